//! What comes of looking for a quote.

use std::ops::Range;

use dr_text::Locator;
use serde::Serialize;

/// Whether a quote is in its source. The set is closed, so a program must say how far it trusts each.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lookup {
    /// It stands here.
    Found(Passage),
    /// The whole source was read, and it is not there.
    NotFound,
    /// The source does not exist.
    SourceMissing,
    /// The source, or a part of it, could not be read, for this reason. That says nothing of the quote.
    Unchecked(String),
}

impl Lookup {
    /// Where the quote stands, if it was found.
    pub fn passage(&self) -> Option<&Passage> {
        match self {
            Self::Found(passage) => Some(passage),
            _ => None,
        }
    }
}

/// A stretch of a source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Passage {
    /// Its bytes in the source's text.
    pub range: Range<usize>,
    /// The page, slide or cell on which it starts, if the source has them.
    pub locator: Option<Locator>,
    /// Whether it was recognised from a picture, and so may be misread.
    pub is_ocr: bool,
}

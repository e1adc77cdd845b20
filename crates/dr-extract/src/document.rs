use std::ops::Range;

use dr_text::SourceMap;
use serde::{Deserialize, Serialize};

/// The most text that a PDF or an office file may hold.
pub(crate) const TEXT_LIMIT: usize = 16 << 20;

/// What a document says. Every offset and range is in bytes of [`text`](Self::text).
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Document {
    /// The words in reading order, with a blank line between paragraphs.
    pub text: String,
    /// The title, where each stretch of the text stands, and which pages were not read.
    pub map: SourceMap,
    /// The hyperlinks, in the text's order.
    pub links: Vec<Link>,
    /// The footnotes and endnotes, in the order of their marks.
    pub notes: Vec<Note>,
    /// Where each item of an HTML `<ol>` starts, with its number, which is not in the text.
    pub list_numbers: Vec<(usize, u32)>,
}

/// A hyperlink.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Link {
    /// The words that can be clicked.
    pub words: Range<usize>,
    /// The address as the document gives it, which may be relative.
    pub target: String,
}

/// A footnote or an endnote.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    /// The mark in the prose.
    pub mark: Range<usize>,
    /// The note itself.
    pub body: Range<usize>,
}

impl From<String> for Document {
    fn from(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

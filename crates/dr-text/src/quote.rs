//! Finding a quote in its source.
//!
//! Both texts are folded to glyphs without markup (`glyphs`), cut into words, numbers and symbols
//! (`tokens`), and compared token by token (`search`). `joints` says where a match may not begin or end,
//! `barriers` and `denial` what an ellipsis may not skip, and `furniture` what a quote may leave out.
//! The source's tokens are not kept: its `sketch` says where to read them again.
//! `verbatim` sees without all this that a plain copy is there.

mod barriers;
mod denial;
mod furniture;
mod glyphs;
mod joints;
mod needle;
mod search;
mod sketch;
mod tokens;
mod typeset;
mod verbatim;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glyphs::Layout;
use needle::Needle;
use search::Haystack;
use sketch::Sketch;

/// A source text, prepared for looking up many quotes.
///
/// Matching forgives white space, letter case, Markdown emphasis and links, curly quotes, dashes,
/// ligatures and Unicode normal form; quotation marks around the quote and a full stop after it;
/// and the source's list bullets, table bars, note marks, struck-out text, reStructuredText links
/// and roles, and words hyphenated at the end of a line.
///
/// It never forgives a changed word, digit, sign, unit or comparison, nor a match that begins or
/// ends inside a longer word or number: `5% a year` is not in `25% a year`, `-5% a year` or
/// `<5% a year`, and `raised $5` is not in `raised $5 million`. A quote of fewer than four letters
/// and digits (two characters in Chinese or Japanese) never matches.
///
/// An ellipsis may stand between parts that come in order. There may be eight parts, each with at
/// least two words and eight letters or digits. Next to a part of under five words it skips at
/// most 80 words and punctuation marks, and it never skips a denial, such as "no" or "without", or
/// the start of a paragraph, a list item or a row of a table.
/// It may skip a whole name or phrase that denies nothing, such as "No. 5" or "not only".
/// If the source has two parts in both orders, only the order in which they are closer matches.
///
/// ```
/// let page = "Acme was founded in 2019 by two engineers, and has raised $12M.";
/// let index = dr_text::QuoteIndex::new(page);
/// assert_eq!(index.find("FOUNDED in  2019").map(|at| &page[at]), Some("founded in 2019"));
/// assert!(index.find("Acme was founded … has raised $12M").is_some());
/// assert!(index.find("has raised $1").is_none());
/// ```
#[derive(Clone)]
pub struct QuoteIndex {
    source: Arc<str>,
    sketches: Sketches,
}

impl QuoteIndex {
    /// Takes `source`, which is shared and not copied if it is an `Arc<str>`.
    ///
    /// The first look-up indexes it, in time linear in its length, and so does the first miss.
    /// Each index takes little over a byte for each word, number and symbol. Only the first 4 GiB
    /// are searched.
    pub fn new(source: impl Into<Arc<str>>) -> Self {
        Self {
            source: source.into(),
            sketches: Sketches::default(),
        }
    }

    /// The byte range of the source that `quote` matches first, with whatever its ellipses skip.
    pub fn find(&self, quote: &str) -> Option<Range<usize>> {
        self.sketches.find(&self.source, quote)
    }

    /// Whether [`find`](Self::find) would find `quote`. An exact copy seldom needs the index.
    pub fn contains(&self, quote: &str) -> bool {
        let is_indexed = self.sketches.0[0].get().is_some();
        (!is_indexed && verbatim::is_surely_in(&self.source, quote)) || self.find(quote).is_some()
    }
}

/// One for each layout, made when it is first needed.
#[derive(Clone, Default)]
struct Sketches([OnceLock<Sketch>; 2]);

impl Sketches {
    fn find(&self, source: &str, quote: &str) -> Option<Range<usize>> {
        self.find_as_typed(source, quote).or_else(|| {
            let spellings = typeset::respellings(source, quote);
            (spellings.iter()).find_map(|quote| self.find_as_typed(source, quote))
        })
    }

    fn find_as_typed(&self, source: &str, quote: &str) -> Option<Range<usize>> {
        let needle = Needle::new(quote)?;
        let mut layouts = self.0.iter().zip([Layout::AsWritten, Layout::Reflowed]);
        layouts.find_map(|(sketch, layout)| {
            let sketch = sketch.get_or_init(|| Sketch::new(source, layout));
            Haystack { source, sketch }.find(&needle)
        })
    }
}

impl fmt::Debug for QuoteIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QuoteIndex")
            .field("bytes", &self.source.len())
            .finish_non_exhaustive()
    }
}

/// Looks up one quote, by the rules of [`QuoteIndex`].
pub fn find_quote(source: &str, quote: &str) -> Option<Range<usize>> {
    Sketches::default().find(source, quote)
}

/// Whether `quote` says enough that it could match at all.
pub(crate) fn is_long_enough(quote: &str) -> bool {
    verbatim::is_surely_long_enough(quote) || Needle::new(quote).is_some()
}

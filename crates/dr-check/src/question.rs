//! What a judge is asked.

use std::ops::Range;
use std::sync::Arc;

use crate::passages::closest;
use crate::sentences::sentences;
use crate::source::{CitedSource, Quote};
use crate::terms::terms;

/// Whether some sources, taken together, bear out a statement.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Question {
    /// The claim, with the headings of its row and column if it is in a table.
    pub statement: String,
    /// The words before it, which may say what it is about. They are not to be judged.
    pub context: String,
    /// Whether code has found a figure or a quotation missing. It can then only be contradicted.
    pub is_faulted: bool,
    pub(crate) sources: Vec<Arc<CitedSource>>,
}

impl Question {
    /// The address and the text of each source that could be read.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sources
            .iter()
            .map(|source| (&*source.address, source.text.text()))
    }

    /// The statement's sentences.
    pub fn sentences(&self) -> Vec<&str> {
        let text = |range: Range<usize>| &self.statement[range];
        sentences(&self.statement, &[], &[])
            .into_iter()
            .map(text)
            .collect()
    }

    /// The sources' sentences that bear most on `part` of the statement, the best first, in at most
    /// this many `words`. There is one at least, unless they share no word with the statement.
    pub fn closest(&self, part: &str, words: usize) -> Vec<Quote> {
        closest(&self.sources, part, &self.statement, words)
    }

    /// The share, from 0 to 1, of the telling words of `part` that stand anywhere in the sources.
    pub fn overlap(&self, part: &str) -> f64 {
        let wanted = terms(part);
        let is_there = |term: &&String| {
            self.sources
                .iter()
                .any(|it| it.sentences().by_term.contains_key(*term))
        };
        wanted.iter().filter(is_there).count() as f64 / wanted.len().max(1) as f64
    }
}

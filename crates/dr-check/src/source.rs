//! A source that was read, with the indexes that its claims share.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use dr_evidence::SourceText;
use dr_text::FigureIndex;
use serde::{Deserialize, Serialize};

use crate::sentences::{sentences, trimmed};
use crate::terms::{terms, word_count};

/// A longer run without an end is a table or a menu, and is cut.
const MOST_SENTENCE_BYTES: usize = 600;
/// A line this long was most likely wrapped, and not ended.
const WRAPPED_LINE_BYTES: usize = 50;

/// Words that a judge says are in a source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Quote {
    /// The source's address.
    pub source: String,
    /// The words.
    pub text: String,
    /// Where they start, if we cut them out ourselves.
    pub(crate) start: Option<usize>,
}

impl Quote {
    /// Words that are yet to be looked up in the source at this address.
    pub fn new(source: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            source: source.into(),
            text: text.into(),
            start: None,
        }
    }

    /// The words of passages from [`Question::closest`](crate::Question::closest), on one line and
    /// in their sources' order.
    pub fn joined(passages: &[Self]) -> String {
        let mut passages: Vec<_> = passages.iter().collect();
        passages.sort_by_key(|passage| (&passage.source, passage.start));
        let texts: Vec<_> = passages.iter().map(|passage| &*passage.text).collect();
        dr_text::one_line(&texts.join(" "))
    }
}

#[derive(Debug)]
pub(crate) struct CitedSource {
    pub(crate) address: String,
    pub(crate) text: SourceText,
    figures: OnceLock<FigureIndex>,
    sentences: OnceLock<Sentences>,
}

#[derive(Debug, Default)]
pub(crate) struct Sentences {
    /// The bytes of each, and its length in words.
    pub(crate) all: Vec<(Range<usize>, usize)>,
    /// For each term, the sentences that have it.
    pub(crate) by_term: HashMap<String, Vec<usize>>,
}

impl CitedSource {
    pub(crate) fn new(address: &str, text: SourceText) -> Self {
        Self {
            address: address.to_owned(),
            text,
            figures: OnceLock::new(),
            sentences: OnceLock::new(),
        }
    }

    pub(crate) fn figures(&self) -> &FigureIndex {
        self.figures
            .get_or_init(|| FigureIndex::new(self.text.text()))
    }

    pub(crate) fn sentences(&self) -> &Sentences {
        self.sentences.get_or_init(|| {
            let text = self.text.text();
            let mut index = Sentences::default();
            for paragraph in paragraphs(text) {
                for sentence in sentences(&text[paragraph.clone()], &[], &[]) {
                    let whole = paragraph.start + sentence.start..paragraph.start + sentence.end;
                    for range in pieces(text, whole) {
                        for term in terms(&text[range.clone()]) {
                            index.by_term.entry(term).or_default().push(index.all.len());
                        }
                        index.all.push((range.clone(), word_count(&text[range])));
                    }
                }
            }
            index
        })
    }

    pub(crate) fn quote(&self, range: Range<usize>) -> Quote {
        Quote {
            source: self.address.clone(),
            start: Some(range.start),
            text: self.text.text()[range].to_owned(),
        }
    }

    /// Where `quote` stands, if it does.
    pub(crate) fn locate(&self, quote: &Quote) -> Option<Range<usize>> {
        let own = quote
            .start
            .map(|start| start..start.saturating_add(quote.text.len()));
        own.filter(|range| self.text.text().get(range.clone()) == Some(&quote.text))
            .or_else(|| Some(self.text.find(&quote.text).passage()?.range.clone()))
    }
}

/// Runs of lines that read on from one to the next.
fn paragraphs(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut start, mut end) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        let next = text[end..].trim_start_matches([' ', '\t']);
        let is_wrapped = line.len() >= WRAPPED_LINE_BYTES && !line.contains('|');
        if !(next.starts_with(char::is_lowercase)
            || (is_wrapped && next.starts_with(char::is_alphanumeric)))
        {
            found.push(start..end);
            start = end;
        }
    }
    found
}

fn pieces(text: &str, mut rest: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let mut piece = trimmed(text, rest.clone())?;
        if piece.len() > MOST_SENTENCE_BYTES {
            let head =
                &text[piece.start..text.floor_char_boundary(piece.start + MOST_SENTENCE_BYTES)];
            let gap = head.rfind('\n').or(head.rfind(' '));
            piece.end = piece.start + gap.unwrap_or(head.len());
        }
        rest.start = piece.end;
        trimmed(text, piece)
    })
}

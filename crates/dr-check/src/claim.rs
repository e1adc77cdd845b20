//! What is found in a report before any source is read.

use std::ops::Range;

use serde::Serialize;

/// A stretch of one block of the report.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) block: usize,
    pub(crate) range: Range<usize>,
}

/// What a citation leads to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Target {
    /// A web address, or the path of a link.
    Address(String),
    /// A work that is only named, such as a book or an uploaded file. That we cannot find it does
    /// not show that it does not exist.
    Named(String),
    /// A label that the reference list lacks.
    Unlisted(String),
}

impl Target {
    pub(crate) fn address(&self) -> Option<&str> {
        match self {
            Self::Address(address) | Self::Named(address) => Some(address),
            Self::Unlisted(_) => None,
        }
    }
}

/// The words that one or more citations stand for: a sentence, paragraph, list item or table cell.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Claim {
    /// The words, without markup or citation marks.
    pub text: String,
    /// The line on which they start, from 1.
    pub line: usize,
    /// The words before it, which may say what it is about.
    pub context: String,
    /// For table cells, their words with the headings of their row and columns.
    pub(crate) with_headings: Option<String>,
    pub(crate) targets: Vec<Target>,
    pub(crate) spans: Vec<Span>,
    /// The words of its links. A year among them dates the source, which need not state it.
    pub(crate) link_words: String,
}

impl Claim {
    /// A claim that is not read from a report, with the address of each source that it cites.
    pub fn new(
        text: impl Into<String>,
        sources: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let address = |source| Target::Address(Into::into(source));
        Self {
            text: text.into(),
            line: 1,
            with_headings: None,
            context: String::new(),
            targets: sources.into_iter().map(address).collect(),
            spans: Vec::new(),
            link_words: String::new(),
        }
    }

    /// The address of each source, or its name if the report gives no address.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.targets.iter().filter_map(Target::address)
    }

    /// The claim as it can be read alone: in a table, with the headings of its row and column.
    pub fn statement(&self) -> &str {
        self.with_headings.as_deref().unwrap_or(&self.text)
    }
}

/// A sentence or table cell that states figures and cites nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Uncited {
    /// Its words.
    pub text: String,
    /// The line on which they start, from 1.
    pub line: usize,
    /// The figures, as written.
    pub figures: Vec<String>,
    #[serde(skip)]
    pub(crate) span: Span,
}

/// An entry of a reference list, or a footnote.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reference {
    /// What marks call it, such as `3`, if it has a label.
    pub label: Option<String>,
    /// Its address, if it gives one.
    pub source: Option<String>,
    /// Its words.
    pub text: String,
    /// Its line, from 1.
    pub line: usize,
}

impl Reference {
    /// One that is only a label and an address.
    pub(crate) fn defined(label: &str, address: &str, line: usize) -> Self {
        Self {
            label: Some(label.to_owned()),
            source: Some(address.to_owned()),
            text: address.to_owned(),
            line,
        }
    }

    pub(crate) fn target(&self) -> Target {
        match &self.source {
            Some(address) => Target::Address(address.clone()),
            None => Target::Named(self.text.clone()),
        }
    }
}

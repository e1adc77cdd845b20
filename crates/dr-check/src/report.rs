//! A report, and which of its words each citation stands for.
//!
//! `markdown` or `plain` cuts it into blocks. `references` takes out its reference lists, `marks`
//! finds the citations in what is left, and `scope` gives each its words.

mod address;
pub(crate) mod block;
mod claims;
mod html;
mod layout;
mod markdown;
mod marks;
mod notes;
mod plain;
mod references;
mod scope;
mod source_lines;

use std::ops::Range;

use self::block::Block;
use self::layout::Layout;
use self::references::References;
use crate::claim::{Claim, Reference, Uncited};

/// A report, read for its citations.
#[derive(Debug, Clone)]
pub struct Report {
    pub(crate) blocks: Vec<Block>,
    references: Vec<Reference>,
    claims: Vec<Claim>,
    uncited: Vec<Uncited>,
    unused_references: Vec<Reference>,
    pub(crate) unread_pages: Vec<u32>,
}

impl Report {
    /// Reads Markdown, or plain text.
    pub fn from_markdown(text: &str) -> Self {
        let (blocks, defined) = markdown::blocks(text);
        Self::new(blocks, defined)
    }

    /// Reads the text of another kind of document, with a blank line between its paragraphs.
    /// Each link is the bytes of its words, and its target.
    pub fn from_text<'a>(
        text: &str,
        links: impl IntoIterator<Item = (Range<usize>, &'a str)>,
    ) -> Self {
        Self::new(plain::blocks(text, links.into_iter().collect()), Vec::new())
    }

    fn new(mut blocks: Vec<Block>, defined: Vec<Reference>) -> Self {
        let references = References::take(&mut blocks, defined);
        marks::find(&mut blocks, &references);
        let layout = Layout::new(&blocks);
        let claim = |cited| claims::claim(&layout, cited);
        let claims: Vec<_> = scope::cited(&layout)
            .into_iter()
            .filter_map(claim)
            .collect();
        let uncited = claims::uncited(&layout, &claims);
        Self {
            unused_references: references.unused(&blocks),
            references: references.into_all(),
            blocks,
            claims,
            uncited,
            unread_pages: Vec::new(),
        }
    }

    /// What the citations stand for, in order.
    pub fn claims(&self) -> &[Claim] {
        &self.claims
    }

    /// The sentences and cells that state a figure and cite nothing.
    pub fn uncited(&self) -> &[Uncited] {
        &self.uncited
    }

    /// The pages of a converted report that gave no text, so that their citations are not known.
    pub fn unread_pages(&self) -> &[u32] {
        &self.unread_pages
    }

    /// The entries of its reference lists, and its footnotes.
    pub fn references(&self) -> &[Reference] {
        &self.references
    }

    /// The entries of the reference list that nothing in sight cites.
    pub fn unused_references(&self) -> &[Reference] {
        &self.unused_references
    }
}

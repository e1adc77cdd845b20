//! The summary that a model wrote, as it is shown and as it is stored.

use serde::{Deserialize, Serialize};

use crate::prose::Kind;
use crate::stored::Stored;

#[derive(Debug)]
pub(crate) struct Summary {
    pub(crate) blocks: Vec<Block>,
    pub(crate) record: SummaryRecord,
}

/// A summary, kept so that it is paid for once.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SummaryRecord {
    /// A digest of all that the writer was told. The summary holds for that alone.
    pub(crate) facts: String,
    pub(crate) markdown: String,
}

impl Stored for SummaryRecord {
    const FILE: &str = "output/.dr-summary.json";
}

#[derive(Debug, Serialize)]
pub(crate) struct Block {
    pub(crate) kind: Kind,
    pub(crate) spans: Vec<Span>,
    pub(crate) lacks_citation: bool,
}

/// Plain text, and the citations that follow it.
#[derive(Debug, Serialize)]
pub(crate) struct Span {
    pub(crate) text: String,
    pub(crate) citations: Vec<Citation>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Citation {
    /// `C7` for a claim, `E3` for an entity.
    pub(crate) label: String,
    /// `None` if it is confirmed.
    pub(crate) doubt: Option<&'static str>,
}

impl Summary {
    pub(crate) fn citations(&self) -> impl Iterator<Item = &Citation> {
        let spans = self.blocks.iter().flat_map(|block| &block.spans);
        spans.flat_map(|span| &span.citations)
    }
}

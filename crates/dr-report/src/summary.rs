//! The summary that a model wrote, as it is shown and as it is stored.

use std::collections::BTreeMap;

use dr_check::Outcome;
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
    /// How its statements fared against their sources, by their words.
    pub(crate) support: BTreeMap<String, Support>,
}

/// Whether the sources that a statement cites bear it out.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Support {
    pub(crate) outcome: Outcome,
    pub(crate) reason: String,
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
    /// What is wrong, if its sources were found not to bear it out.
    pub(crate) fault: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Citation {
    /// `C7` for a claim, `E3` for an entity.
    pub(crate) label: String,
    /// `None` if it is confirmed.
    pub(crate) doubt: Option<&'static str>,
}

impl Span {
    /// Its words, without the end of the sentence before.
    pub(crate) fn statement(&self) -> &str {
        self.text
            .trim_start_matches(['.', ',', ';', ':', '!', '?', ' '])
            .trim_end()
    }

    /// The same words may stand twice, with other citations.
    pub(crate) fn key(&self) -> String {
        let labels: Vec<_> = self.citations.iter().map(|it| &*it.label).collect();
        format!("{} [{}]", self.statement(), labels.join(", "))
    }
}

impl Summary {
    pub(crate) fn new(mut blocks: Vec<Block>, record: SummaryRecord) -> Self {
        for span in blocks.iter_mut().flat_map(|block| &mut block.spans) {
            let support = record.support.get(&span.key());
            let fault = support.filter(|it| it.outcome.is_fault());
            span.fault = fault.map(|it| format!("{}: {}", it.outcome.label(), it.reason));
        }
        Self { blocks, record }
    }

    /// What the reader is told of who wrote it, and of what was checked.
    pub(crate) fn caveat(&self) -> String {
        let spans = self.blocks.iter().flat_map(|block| &block.spans);
        let cited: Vec<_> = spans.filter(|span| !span.citations.is_empty()).collect();
        let outcomes = cited
            .iter()
            .filter_map(|span| Some(self.record.support.get(&span.key())?.outcome));
        let supported = outcomes
            .clone()
            .filter(|it| *it == Outcome::Supported)
            .count();
        let faulty = outcomes.filter(|it| it.is_fault()).count();
        let unsettled = cited.len() - supported - faulty;
        format!(
            "Written by a model. Its cited statements against their sources: {supported} borne out, {faulty} not, {unsettled} not settled."
        )
    }

    pub(crate) fn citations(&self) -> impl Iterator<Item = &Citation> {
        let spans = self.blocks.iter().flat_map(|block| &block.spans);
        spans.flat_map(|span| &span.citations)
    }
}

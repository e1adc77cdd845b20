//! Everything that a report says, in no particular format.

use std::collections::HashMap;

use dr_research::{TaskCounts, TrustSummary};
use dr_text::Redactor;
use jiff::Timestamp;
use serde::Serialize;

use crate::bibliography::Bibliography;
use crate::evidence::{Evidence, Standing};
use crate::ids::Ids;
use crate::prose;
use crate::row::{Reading, Row};
use crate::summary::Summary;
use crate::table::Table;

const MOST_LEADING_CONCLUSIONS: usize = 8;

/// A project's findings: one row for each entity, and the evidence for each claim.
///
/// It serialises as [`Format::Provenance`](crate::Format::Provenance).
#[derive(Debug, Serialize)]
pub struct Report {
    pub(crate) version: u32,
    pub(crate) title: String,
    pub(crate) mission: Option<String>,
    pub(crate) generated_at: Timestamp,
    pub(crate) tasks: TaskCounts,
    pub(crate) trust: TrustSummary,
    pub(crate) warnings: Vec<String>,
    pub(crate) tables: Vec<Table>,
    pub(crate) claims: Vec<Evidence>,
    pub(crate) sources: Bibliography,
    /// Where in `claims` each id is.
    #[serde(skip)]
    pub(crate) claim_index: HashMap<usize, usize>,
    #[serde(skip)]
    pub(crate) ids: Ids,
    #[serde(skip)]
    pub(crate) redactor: Redactor,
    #[serde(skip)]
    pub(crate) goal: String,
    #[serde(skip)]
    pub(crate) memos: Vec<Memo>,
    #[serde(skip)]
    pub(crate) summary: Option<Summary>,
}

/// The output of tasks that write Markdown.
#[derive(Debug, Serialize)]
pub(crate) struct Memo {
    pub(crate) file: String,
    #[serde(skip)]
    pub(crate) text: String,
    pub(crate) title: String,
    pub(crate) blocks: Vec<prose::Block>,
    /// Its quotes that are not in their sources, and the sources that do not exist.
    pub(crate) problems: Vec<String>,
}

impl Report {
    /// The tally of its claims.
    pub fn trust(&self) -> TrustSummary {
        self.trust
    }

    /// How many rows its tables have.
    pub fn entities(&self) -> usize {
        self.rows().count()
    }

    /// What a reader is told is missing or odd.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether it has a summary, new or stored.
    pub fn has_summary(&self) -> bool {
        self.summary.is_some()
    }

    /// What answers the question where there is no summary: the first conclusions of tasks.
    pub(crate) fn leading_conclusions(&self) -> impl Iterator<Item = (&Row, &str)> {
        let rows = self.rows().filter(|_| self.summary.is_none());
        let conclusions = rows.filter_map(|row| Some((row, row.conclusion.as_deref()?)));
        conclusions.take(MOST_LEADING_CONCLUSIONS)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.tables.iter().flat_map(|table| &table.rows)
    }

    pub(crate) fn claim(&self, id: usize) -> Option<&Evidence> {
        self.claims.get(*self.claim_index.get(&id)?)
    }

    pub(crate) fn claims_on(&self, value: &Reading) -> impl Iterator<Item = &Evidence> {
        value.claims.iter().filter_map(|&id| self.claim(id))
    }

    /// The worst verdict on the value, if anything claims it.
    pub(crate) fn standing(&self, value: &Reading) -> Option<Standing> {
        let corrected = value.correction.as_ref().map(|_| Standing::Corrected);
        corrected.or_else(|| self.claims_on(value).map(|claim| claim.verdict).min())
    }
}

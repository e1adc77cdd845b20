//! What a run found.

use std::collections::BTreeMap;

use dr_agent::{Role, Spend};
use dr_findings::{Assessment, Layer, PeerMode, Verdict};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Check, PeerReview, Stage, TaskId};

/// The version of a [`Report`]'s JSON.
pub(crate) const VERSION: u32 = 1;

/// The result of a run, with secrets hidden. Paths start at the project's root.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format. Fields may be added within a version.
    pub version: u32,
    /// The task, if there is one.
    pub task_id: Option<TaskId>,
    /// The stage that was checked.
    pub stage: Stage,
    /// When the run began.
    pub started_at: Timestamp,
    /// The commit that the change starts from, if a change was looked at.
    pub base: Option<String>,
    /// The verdict.
    pub verdict: Verdict,
    /// What was asked for and could not be done. If there is any, the verdict is not a pass.
    pub incomplete: Vec<String>,
    /// The findings: live, waived and discarded.
    #[serde(flatten)]
    pub assessment: Assessment,
    /// Each check of the stage.
    pub checks: Vec<CheckReport>,
    /// The labels of the criteria that are declared.
    pub criteria: Vec<String>,
    /// How many live findings each layer raised.
    pub source_layer_breakdown: BTreeMap<Layer, usize>,
    /// How many live findings each kind of peer raised.
    pub peer_review_mode_breakdown: BTreeMap<PeerMode, usize>,
    /// The peer reviewer that was chosen, if there was a runtime to choose one for.
    pub peer_review: Option<PeerReview>,
    /// The name of the reviewers' runtime.
    pub runtime: Option<String>,
    /// Each review that was asked for.
    pub reviews: Vec<ReviewReport>,
    /// Why none was, if that is so.
    pub reviews_skipped: Option<String>,
    /// What each call used, by task and role.
    pub spend: Vec<Spend>,
    /// What the user should know, though it does not change the verdict.
    pub warnings: Vec<String>,
    /// The audit file, if one was written.
    pub audit: Option<String>,
}

/// How a check of the floor went.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CheckReport {
    /// The check.
    pub name: Check,
    /// How it went, before waivers.
    pub outcome: CheckOutcome,
    /// How many criteria, ids, paths, changed files or scripts it looked at.
    pub examined: usize,
    /// Why it did not run, or not in full.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

dr_words::words! {
    /// How a check went.
    #[non_exhaustive]
    CheckOutcome {
        /// It examined something, and found nothing.
        Passed = "passed",
        /// It found something.
        Failed = "failed",
        /// There was nothing for it to examine.
        NotApplicable = "not_applicable",
        /// The user left it out.
        Skipped = "skipped",
        /// There was something that it could not examine.
        Incomplete = "incomplete",
    }
}

/// How one reviewer's turn went.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReviewReport {
    /// The reviewer.
    pub role: Role,
    /// Its model, unless that is the runtime's default.
    pub model: Option<String>,
    /// The round, from 1.
    pub iteration: u32,
    /// How many of its findings had evidence that holds.
    pub findings: usize,
    /// How many did not, or were malformed.
    pub discarded: usize,
    /// Why it is not a whole review, if it is not.
    pub problem: Option<String>,
}

impl Report {
    /// Fills in what follows from the findings, and hides secrets.
    pub(crate) fn conclude(&mut self, redact: impl Fn(&str) -> String) {
        let unread = self
            .assessment
            .discarded
            .iter()
            .filter(|one| one.may_hide_a_high());
        let unread =
            unread.map(|one| format!("a finding that may be high is malformed: {}", one.detail));
        self.incomplete.extend(unread);
        self.verdict = self.assessment.verdict();
        if !self.incomplete.is_empty() {
            self.verdict = self.verdict.max(Verdict::Incomplete);
        }

        let layers = [Layer::Floor, Layer::PeerReview, Layer::Dispatch];
        self.source_layer_breakdown = layers.map(|layer| (layer, 0)).into();
        for finding in self.assessment.findings.iter().map(|live| &live.finding) {
            *self
                .source_layer_breakdown
                .entry(finding.source_layer)
                .or_default() += 1;
            if let Some(mode) = finding.peer_review_mode {
                *self.peer_review_mode_breakdown.entry(mode).or_default() += 1;
            }
        }

        self.assessment.rewrite_text(&redact);
        let details = self
            .checks
            .iter_mut()
            .filter_map(|check| check.detail.as_mut());
        let notes = self.incomplete.iter_mut().chain(&mut self.warnings);
        for text in notes.chain(details).chain(&mut self.reviews_skipped) {
            *text = redact(text);
        }
    }
}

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
    /// What the test command showed, if it was run.
    #[serde(default)]
    pub tests: Option<TestReport>,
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
    /// The part of the change, from 1, if it was too large for one prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<usize>,
    /// How many of its findings had evidence that holds.
    pub findings: usize,
    /// How many did not, or were malformed.
    pub discarded: usize,
    /// Why it is not a whole review, if it is not.
    pub problem: Option<String>,
}

/// What the test command showed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestReport {
    /// The command, as it was given.
    pub command: String,
    /// Whether it passed.
    pub passed: bool,
    /// The two ends of its output, if it did not.
    pub output: Option<String>,
    /// Whether it also fails without the change, if it failed and that is known.
    pub failed_before: Option<bool>,
    /// What the new tests do on the old source, if both changed.
    pub proof: Option<TestProof>,
    /// What undoing each hunk showed, if that was asked for.
    pub probes: Option<HunkProbes>,
    /// Each of those questions that could not be answered, with the reason.
    pub could_not_prove: Vec<String>,
}

dr_words::words! {
    /// What a change's tests do on the source as it was.
    #[non_exhaustive]
    TestProof {
        /// One fails, so they test the change.
        Proved = "proved",
        /// All pass.
        Unproved = "unproved",
        /// It is not known.
        CouldNotProve = "could_not_prove",
    }
}

/// How many hunks of the source were undone, one at a time, with the tests run for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HunkProbes {
    /// Those that were undone.
    pub probed: usize,
    /// Those of them that failed no test. Each is a finding.
    pub unnoticed: usize,
    /// Those past the limit.
    pub left_out: usize,
}

impl TestReport {
    /// How the tests went, in a line.
    pub(crate) fn account(&self) -> String {
        let outcome = if self.passed {
            "passed"
        } else {
            "did not pass"
        };
        [vec![outcome.to_owned()], self.notes()].concat().join("; ")
    }

    /// What is known beyond passing or failing, a sentence each.
    pub(crate) fn notes(&self) -> Vec<String> {
        let before = self.failed_before.map(|failed| match failed {
            true => "they already failed before the change",
            false => "they pass without the change",
        });
        let proof = self.proof.and_then(|proof| match proof {
            TestProof::Proved => Some("the new tests fail on the old source, which is proof"),
            TestProof::Unproved => Some("the new tests also pass on the old source"),
            TestProof::CouldNotProve => None,
        });
        let probes = self.probes.map(|probes| {
            let (unnoticed, probed) = (probes.unnoticed, probes.probed);
            let rest = match probes.left_out {
                0 => String::new(),
                count => format!(", and {count} more not tried"),
            };
            format!("hunks that no test notices: {unnoticed} of {probed}{rest}")
        });
        let known = before.into_iter().chain(proof).map(str::to_owned);
        (known.chain(probes).chain(self.could_not_prove.clone())).collect()
    }
}

impl Report {
    /// Passes each text that came from a file, a program or a model through `rewrite`.
    pub(crate) fn rewritten(mut self, rewrite: impl Fn(&str) -> String) -> Self {
        self.assessment.rewrite_text(&rewrite);
        let details = (self.checks.iter_mut()).filter_map(|check| check.detail.as_mut());
        let tests = self.tests.iter_mut().flat_map(|tests| {
            let texts = tests.output.iter_mut().chain(&mut tests.could_not_prove);
            texts.chain([&mut tests.command])
        });
        let notes = self.incomplete.iter_mut().chain(&mut self.warnings);
        for text in notes.chain(details).chain(tests).chain(&mut self.criteria) {
            *text = rewrite(text);
        }
        self
    }
}

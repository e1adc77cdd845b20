//! How a run went.

use std::fmt;

use dr_agent::{Halt, Usage};
use dr_roadmap::PhaseId;
use dr_scoring::Trust;
use serde::Serialize;

use crate::Cycle;

/// What a run did, and why it ended.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Why it ended.
    #[serde(flatten)]
    pub ending: Ending,
    /// How many tasks passed in this run.
    pub done: usize,
    /// How many failed in this run.
    pub failed: usize,
    /// The phases that it completed.
    pub phases: Vec<PhaseSummary>,
    /// Its attempts to improve the researcher.
    pub improvements: Vec<Cycle>,
    /// The tally of every claim in the project.
    pub trust: TrustSummary,
    /// What its calls used.
    pub spent: Usage,
}

/// Why a run ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "ending", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// It did all that it was asked to, which may have been nothing.
    Complete,
    /// A new parallel plan waits for review.
    PlanWritten,
    /// The plan says that no two tasks of the phase can overlap.
    SequentialOnly,
    /// It stopped early. Running again resumes.
    #[non_exhaustive]
    Stopped {
        /// The kind of reason.
        cause: StopCause,
        /// The reason, in words.
        message: String,
    },
    /// It was interrupted. Running again resumes.
    Interrupted,
}

/// Why a run stopped early.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopCause {
    /// Three tasks in a row failed.
    Failures,
    /// Its time was up.
    Time,
    /// The service kept refusing, or asked for too long a wait.
    RateLimit,
    /// The runtime cannot work until a person acts.
    Runtime,
    /// A spending cap was reached.
    Budget,
    /// The user refused a call.
    Declined,
    /// Tasks were added or unticked during the run.
    NewTasks,
}

impl Ending {
    pub(crate) fn stopped(cause: StopCause, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self::Stopped { cause, message }
    }
}

impl From<Halt> for Ending {
    fn from(halt: Halt) -> Self {
        let cause = match halt {
            Halt::Interrupted => return Self::Interrupted,
            Halt::RateLimited(_) => StopCause::RateLimit,
            Halt::OverBudget(_) => StopCause::Budget,
            Halt::Declined => StopCause::Declined,
            _ => StopCause::Runtime,
        };
        Self::stopped(cause, halt)
    }
}

/// A completed phase.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PhaseSummary {
    /// The phase.
    pub phase: PhaseId,
    /// Its tasks that passed, in any run.
    pub done: usize,
    /// Its tasks that failed, in any run.
    pub failed: usize,
    /// Set in a parallel mode.
    pub parallel: Option<BatchStats>,
}

/// How parallel work went in one run of one phase.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BatchStats {
    /// How many parallel batches closed.
    pub batches: usize,
    /// How often it fell back to one task at a time.
    pub fallbacks: usize,
}

/// A [`Trust`] with its rates worked out. It displays as one line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TrustSummary {
    /// Confirmed and weakened claims, as a share of those and the refuted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub survival_rate: Option<f64>,
    /// The mean survival score of the reviewed claims.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// All claims.
    pub claims: usize,
    /// Claims that have a verdict.
    pub reviewed: usize,
    /// Claims that have none.
    pub pending: usize,
    /// Claims confirmed.
    pub confirmed: usize,
    /// Claims weakened.
    pub weakened: usize,
    /// Claims refuted.
    pub refuted: usize,
    /// Claims that were reviewed and could not be verified.
    pub unverifiable: usize,
    /// Claims whose own quote was found in their source.
    pub quotes_found: usize,
    /// Values that a person has set. They are not among the claims.
    #[serde(skip_serializing_if = "is_zero")]
    pub corrected: usize,
    /// Quotes and cited sources in Markdown output.
    #[serde(skip_serializing_if = "is_zero")]
    pub memo_citations: usize,
    /// Those of them that were found.
    #[serde(skip_serializing_if = "is_zero")]
    pub memo_citations_found: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl From<Trust> for TrustSummary {
    fn from(trust: Trust) -> Self {
        Self {
            survival_rate: trust.survival_rate(),
            score: trust.score(),
            claims: trust.claims(),
            reviewed: trust.reviewed(),
            pending: trust.pending,
            confirmed: trust.confirmed,
            weakened: trust.weakened,
            refuted: trust.refuted,
            unverifiable: trust.unverifiable,
            quotes_found: trust.quotes_found,
            corrected: trust.corrected,
            memo_citations: trust.memo_citations,
            memo_citations_found: trust.memo_citations_found,
        }
    }
}

impl fmt::Display for TrustSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Trust: ")?;
        if let Some(score) = self.score {
            write!(f, "score {score:.2} | ")?;
        }
        if let Some(rate) = self.survival_rate {
            write!(f, "survival rate {:.0}% | ", rate * 100.0)?;
        }
        let Self {
            reviewed,
            claims,
            quotes_found,
            ..
        } = self;
        match claims {
            0 => f.write_str("no claims yet")?,
            _ => write!(
                f,
                "claims reviewed: {reviewed} of {claims} | quotes found: {quotes_found} of {claims}"
            )?,
        }
        if self.corrected > 0 {
            write!(f, " | corrected: {}", self.corrected)?;
        }
        if self.memo_citations > 0 {
            let (found, all) = (self.memo_citations_found, self.memo_citations);
            write!(f, " | memo citations found: {found} of {all}")?;
        }
        Ok(())
    }
}

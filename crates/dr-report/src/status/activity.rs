//! What past runs did and used.

use std::collections::BTreeMap;

use dr_agent::{Role, Usage};
use dr_changelog::{Decision, Line, Mode, Outcome, Record};
use dr_research::{Project, ProjectError};
use jiff::Timestamp;
use serde::Serialize;

/// What every run has used, where the runtime measures it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spending {
    /// The sum.
    pub total: Usage,
    /// Each role's part.
    pub by_role: BTreeMap<Role, Usage>,
}

/// Counts from the changelog.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Activity {
    /// The attempts at tasks in each mode, in order of first use.
    pub modes: Vec<ModeCounts>,
    /// Parallel batches.
    pub batches: usize,
    /// Times that a run fell back to one task at a time.
    pub fallbacks: usize,
    /// Waits for a rate limit.
    pub rate_limits: usize,
    /// Changes to the researcher that a run kept.
    pub improvements_kept: usize,
    /// Those that it reverted.
    pub improvements_reverted: usize,
    /// The time of the last line.
    pub last_at: Option<Timestamp>,
}

/// The attempts at tasks in one mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ModeCounts {
    /// `None` for lines that do not say.
    pub mode: Option<Mode>,
    /// Attempts that passed.
    pub done: usize,
    /// Attempts that failed.
    pub failed: usize,
}

impl Spending {
    pub(super) fn of(project: &Project) -> Result<Self, ProjectError> {
        let mut spending = Self::default();
        for call in project.spend()? {
            spending.total += call.usage;
            *spending.by_role.entry(call.role).or_default() += call.usage;
        }
        Ok(spending)
    }
}

impl Activity {
    pub(super) fn of(project: &Project) -> Result<Self, ProjectError> {
        let text = project.changelog()?;
        let mut activity = Self::default();
        for entry in dr_changelog::read(&text).filter_map(Line::into_entry) {
            activity.last_at = Some(entry.at);
            match entry.record {
                Record::Task { outcome, mode, .. } => activity.count_task(mode, outcome),
                Record::Batch { .. } => activity.batches += 1,
                Record::ModeFallback { .. } => activity.fallbacks += 1,
                Record::RateLimit { .. } => activity.rate_limits += 1,
                Record::AutoImprove {
                    decision: Decision::Kept,
                    ..
                } => activity.improvements_kept += 1,
                Record::AutoImprove { .. } => activity.improvements_reverted += 1,
                _ => {}
            }
        }
        Ok(activity)
    }

    fn count_task(&mut self, mode: Option<Mode>, outcome: Outcome) {
        let (done, failed) = (
            usize::from(outcome == Outcome::Done),
            usize::from(outcome == Outcome::Fail),
        );
        match self.modes.iter_mut().find(|counts| counts.mode == mode) {
            Some(counts) => {
                counts.done += done;
                counts.failed += failed;
            }
            None => self.modes.push(ModeCounts { mode, done, failed }),
        }
    }
}

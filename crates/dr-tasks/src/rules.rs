//! What is committed, what is tried again and when a run halts, as pure functions.

/// How many tasks one run starts at most.
pub const MAX_TASKS_PER_RUN: usize = 20;

/// A composite under this halts the run.
pub(crate) const GATE: f64 = 40.0;

dr_words::words! {
    /// What a score says of the work. Greater is better.
    Grade {
        /// Under 40.
        Fail = "FAIL",
        /// 40 to 59.
        NeedsWork = "NEEDS_WORK",
        /// 60 or more.
        Pass = "PASS",
    }
}

impl Grade {
    /// The grade of a score from 0 to 100.
    pub fn of(score: u8) -> Self {
        match score {
            60.. => Self::Pass,
            40.. => Self::NeedsWork,
            _ => Self::Fail,
        }
    }
}

/// What becomes of an attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decision {
    /// It is committed.
    Commit,
    /// The generator hears why not, and goes again.
    Retry,
    /// The task fails.
    Reject,
}

/// Decides on attempt number `attempt`, from 1. It has no score if the generator did not finish.
pub(crate) fn decide(attempt: u32, score: Option<u8>, passed_checks: bool) -> Decision {
    match score.map(Grade::of) {
        Some(Grade::Pass) if passed_checks => Decision::Commit,
        Some(Grade::Fail) => Decision::Reject,
        _ if attempt == 1 => Decision::Retry,
        _ => Decision::Reject,
    }
}

/// What a task that ran counts for at the gate: its final score, but 10 at most if not committed.
pub(crate) fn counted_score(score: Option<u8>, committed: bool) -> u8 {
    score.unwrap_or(0).min(if committed { 100 } else { 10 })
}

/// The mean of the last three [counted scores](counted_score), padded with 70.
pub(crate) fn work_quality(counted: &[u8]) -> f64 {
    let latest = counted.iter().rev().chain(&[70; 3]).take(3);
    latest.copied().map(f64::from).sum::<f64>() / 3.0
}

/// 30% of the knowledge graph's health and 70% of the [work's quality](work_quality).
pub(crate) fn composite(graph_health: u8, work_quality: f64) -> f64 {
    // Rounded to the tenth that is shown, so that a run never halts on "40.0".
    (3.0 * f64::from(graph_health) + 7.0 * work_quality).round() / 10.0
}

#[cfg(test)]
mod tests {
    use super::Decision::{Commit, Reject, Retry};
    use super::*;

    #[test]
    fn a_commit_needs_both_the_score_and_the_checks() {
        for (score, passed, first, second) in [
            (Some(60), true, Commit, Commit),
            (Some(59), true, Retry, Reject),
            (Some(40), true, Retry, Reject),
            (Some(39), true, Reject, Reject),
            (Some(95), false, Retry, Reject),
            (None, false, Retry, Reject),
        ] {
            assert_eq!([1, 2].map(|n| decide(n, score, passed)), [first, second]);
        }
    }

    #[test]
    fn one_bad_task_never_halts_and_three_always_do() {
        let (worst, best) = (counted_score(None, false), counted_score(Some(100), false));
        for health in 55..=100 {
            assert!(composite(health, work_quality(&[worst])) >= GATE);
            assert!(composite(health, work_quality(&[60, 60, worst])) >= GATE);
            assert!(composite(health, work_quality(&[100, best, best, best])) < GATE);
        }
        assert_eq!(composite(70, work_quality(&[78])), 71.9);
    }
}

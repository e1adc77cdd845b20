//! What a line says, and how it is written.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    Decision, Mode, Outcome, Recommendation,
    field::{ADVERSARY_BATCH, list, name, percent, prose, task_id},
};

/// What happened. Displays as the part of a line after the time.
///
/// Other tools read a line's fields by position, so a variant never gains one, and may be built
/// with a literal. A line that says more is a new variant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Record {
    /// `P1.02 | DONE | data/x.json | 4 entries | mode:sequential`
    Task {
        /// The task.
        id: String,
        /// How it ended.
        outcome: Outcome,
        /// The file that it was to write.
        output: String,
        /// What it found, or why it failed.
        summary: String,
        /// How it was run. Older lines do not say.
        mode: Option<Mode>,
    },
    /// `BATCH | P1.01, P1.02 | mode:parallel | 1 done, 1 failed`
    Batch {
        /// Its tasks.
        tasks: Vec<String>,
        /// How many succeeded.
        done: usize,
        /// How many failed.
        failed: usize,
    },
    /// `CHECKPOINT | completed: 4, failed: 1, remaining: 7 | mode:sequential | patterns: none | recommendation: continue`
    Checkpoint {
        /// Tasks that have succeeded.
        completed: usize,
        /// Tasks that have failed.
        failed: usize,
        /// Tasks still open.
        remaining: usize,
        /// How tasks are being run.
        mode: Mode,
        /// What was observed.
        patterns: String,
        /// Whether to go on.
        recommendation: Recommendation,
    },
    /// `MODE_FALLBACK | parallel→sequential | reason: 3 failures in batch`
    ModeFallback {
        /// How many tasks of the batch failed.
        failures: usize,
    },
    /// `adversary_batch | FAIL | P1.01, P1.02 | timed out`
    AdversaryFailed {
        /// The tasks whose claims stay pending.
        tasks: Vec<String>,
        /// What went wrong.
        reason: String,
    },
    /// `ADVERSARY | batch:2 | P1.01, P1.02 | confirmed: 3, weakened: 1, refuted: 0, unverifiable: 2`
    AdversaryDone {
        /// The batch's number.
        batch: usize,
        /// The tasks whose claims were tested.
        tasks: Vec<String>,
        /// Claims confirmed.
        confirmed: usize,
        /// Claims weakened.
        weakened: usize,
        /// Claims refuted.
        refuted: usize,
        /// Claims that could not be verified.
        unverifiable: usize,
    },
    /// `AUTO_IMPROVE | phase:1 | old_pass_rate:60% | new_pass_rate:72.5% | decision:kept`
    AutoImprove {
        /// The phase whose data was used.
        phase: String,
        /// The pass rate before, from 0 to 100. Written to one decimal place at most.
        old_pass_rate: f64,
        /// The pass rate after, likewise.
        new_pass_rate: f64,
        /// What became of the change.
        decision: Decision,
    },
    /// `PHASE_COMPLETE | phase:1 | 11 done, 1 failed`
    PhaseComplete {
        /// The phase.
        phase: String,
        /// Its tasks that succeeded.
        done: usize,
        /// Its tasks that failed.
        failed: usize,
    },
    /// `RATE_LIMIT | wait:60s | overloaded`
    RateLimit {
        /// How long the run waits.
        wait_seconds: u64,
        /// What the runtime said.
        reason: String,
    },
    /// `STOPPED | 3 consecutive failures`
    Stopped {
        /// Why the run ended early.
        reason: String,
    },
    /// `WARNING | data/x.json is missing`
    Warning {
        /// What a person should know.
        message: String,
    },
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Task {
                id,
                outcome,
                output,
                summary,
                mode,
            } => {
                write!(
                    f,
                    "{} | {outcome} | {} | {}",
                    task_id(id),
                    name(output),
                    prose(summary)
                )?;
                mode.map_or(Ok(()), |mode| write!(f, " | mode:{mode}"))
            }
            Self::Batch {
                tasks,
                done,
                failed,
            } => {
                write!(
                    f,
                    "BATCH | {} | mode:parallel | {done} done, {failed} failed",
                    list(tasks)
                )
            }
            Self::Checkpoint {
                completed,
                failed,
                remaining,
                mode,
                patterns,
                recommendation,
            } => write!(
                f,
                "CHECKPOINT | completed: {completed}, failed: {failed}, remaining: {remaining} \
                 | mode:{mode} | patterns: {} | recommendation: {recommendation}",
                prose(patterns)
            ),
            Self::ModeFallback { failures } => {
                write!(
                    f,
                    "MODE_FALLBACK | parallel→sequential | reason: {failures} failures in batch"
                )
            }
            Self::AdversaryFailed { tasks, reason } => {
                write!(
                    f,
                    "{ADVERSARY_BATCH} | FAIL | {} | {}",
                    list(tasks),
                    prose(reason)
                )
            }
            Self::AdversaryDone {
                batch,
                tasks,
                confirmed,
                weakened,
                refuted,
                unverifiable,
            } => write!(
                f,
                "ADVERSARY | batch:{batch} | {} | confirmed: {confirmed}, weakened: {weakened}, \
                 refuted: {refuted}, unverifiable: {unverifiable}",
                list(tasks)
            ),
            Self::AutoImprove {
                phase,
                old_pass_rate,
                new_pass_rate,
                decision,
            } => write!(
                f,
                "AUTO_IMPROVE | phase:{} | old_pass_rate:{}% | new_pass_rate:{}% | decision:{decision}",
                name(phase),
                percent(*old_pass_rate),
                percent(*new_pass_rate)
            ),
            Self::PhaseComplete {
                phase,
                done,
                failed,
            } => {
                write!(
                    f,
                    "PHASE_COMPLETE | phase:{} | {done} done, {failed} failed",
                    name(phase)
                )
            }
            Self::RateLimit {
                wait_seconds,
                reason,
            } => write!(f, "RATE_LIMIT | wait:{wait_seconds}s | {}", prose(reason)),
            Self::Stopped { reason } => write!(f, "STOPPED | {}", prose(reason)),
            Self::Warning { message } => write!(f, "WARNING | {}", prose(message)),
        }
    }
}

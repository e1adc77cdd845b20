//! Reads one line.

use std::str::FromStr;

use jiff::{Timestamp, civil::DateTime, tz::Offset};
use thiserror::Error;

use crate::{
    Entry, Record,
    field::{ADVERSARY_BATCH, read_list, read_text},
};

/// Why text is not a changelog entry.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum ParseEntryError {
    /// There is a line break inside it.
    #[error("an entry takes one line")]
    SeveralLines,
    /// The first field is not a time.
    #[error("the line does not start with a timestamp")]
    Timestamp,
    /// The fields after the time fit no kind of record.
    #[error("the line's fields fit no kind of entry")]
    Fields,
}

/// Also takes what older tools wrote: a time in brackets, with an offset, or with none (read as
/// UTC), and a task's line with no mode.
impl FromStr for Entry {
    type Err = ParseEntryError;

    fn from_str(line: &str) -> Result<Self, ParseEntryError> {
        let line = line.trim();
        if line.contains(['\n', '\r']) {
            return Err(ParseEntryError::SeveralLines);
        }
        let mut fields = line.split('|').map(str::trim);
        let at = fields
            .next()
            .and_then(timestamp)
            .ok_or(ParseEntryError::Timestamp)?;
        let record = record(&fields.collect::<Vec<_>>()).ok_or(ParseEntryError::Fields)?;
        Ok(Self { at, record })
    }
}

fn timestamp(field: &str) -> Option<Timestamp> {
    let bare = field
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
        .unwrap_or(field);
    bare.parse().ok().or_else(|| {
        Offset::UTC
            .to_timestamp(bare.parse::<DateTime>().ok()?)
            .ok()
    })
}

fn record(fields: &[&str]) -> Option<Record> {
    Some(match *fields {
        [ADVERSARY_BATCH, "FAIL", tasks, ref reason @ ..] => Record::AdversaryFailed {
            tasks: read_list(tasks),
            reason: text(reason)?,
        },
        [id, outcome @ ("DONE" | "FAIL"), output, ref rest @ ..] => {
            let mode = match *rest {
                [_, .., last] => value(last, "mode", ""),
                _ => None,
            };
            Record::Task {
                id: read_text(id),
                outcome: outcome.parse().ok()?,
                output: read_text(output),
                summary: text(&rest[..rest.len() - usize::from(mode.is_some())])?,
                mode,
            }
        }
        ["BATCH", tasks, mode, tally] if after(mode, "mode") == Some("parallel") => {
            let (done, failed) = done_and_failed(tally)?;
            Record::Batch {
                tasks: read_list(tasks),
                done,
                failed,
            }
        }
        ["CHECKPOINT", tally, mode, patterns, recommendation] => {
            let [completed, failed, remaining] =
                counts(tally, ["completed", "failed", "remaining"])?;
            Record::Checkpoint {
                completed,
                failed,
                remaining,
                mode: value(mode, "mode", "")?,
                patterns: read_text(after(patterns, "patterns")?),
                recommendation: value(recommendation, "recommendation", "")?,
            }
        }
        [
            "MODE_FALLBACK",
            "parallel→sequential" | "parallel->sequential",
            reason,
        ] => Record::ModeFallback {
            failures: value(reason, "reason", " failures in batch")?,
        },
        ["ADVERSARY", batch, tasks, tally] => {
            let [confirmed, weakened, refuted, unverifiable] =
                counts(tally, ["confirmed", "weakened", "refuted", "unverifiable"])?;
            Record::AdversaryDone {
                batch: value(batch, "batch", "")?,
                tasks: read_list(tasks),
                confirmed,
                weakened,
                refuted,
                unverifiable,
            }
        }
        ["AUTO_IMPROVE", phase, old, new, decision] => Record::AutoImprove {
            phase: read_text(after(phase, "phase")?),
            old_pass_rate: rate(old, "old_pass_rate")?,
            new_pass_rate: rate(new, "new_pass_rate")?,
            decision: value(decision, "decision", "")?,
        },
        ["PHASE_COMPLETE", phase, tally] => {
            let (done, failed) = done_and_failed(tally)?;
            Record::PhaseComplete {
                phase: read_text(after(phase, "phase")?),
                done,
                failed,
            }
        }
        ["RATE_LIMIT", wait, ref reason @ ..] => Record::RateLimit {
            wait_seconds: value(wait, "wait", "s")?,
            reason: text(reason)?,
        },
        ["STOPPED", ref reason @ ..] => Record::Stopped {
            reason: text(reason)?,
        },
        ["WARNING", ref message @ ..] => Record::Warning {
            message: text(message)?,
        },
        _ => return None,
    })
}

/// Prose, which other tools may have written with bars in it.
fn text(fields: &[&str]) -> Option<String> {
    (!fields.is_empty()).then(|| read_text(&fields.join(" | ")))
}

/// What follows `label:`.
fn after<'a>(field: &'a str, label: &str) -> Option<&'a str> {
    Some(field.trim().strip_prefix(label)?.strip_prefix(':')?.trim())
}

fn value<T: FromStr>(field: &str, label: &str, unit: &str) -> Option<T> {
    after(field, label)?.strip_suffix(unit)?.parse().ok()
}

fn rate(field: &str, label: &str) -> Option<f64> {
    value(field, label, "%").filter(|rate| (0.0..=100.0).contains(rate))
}

/// `a: 1, b: 2`
fn counts<const N: usize>(field: &str, labels: [&str; N]) -> Option<[usize; N]> {
    let mut parts = field.split(',');
    let mut counts = [0; N];
    for (count, label) in counts.iter_mut().zip(labels) {
        *count = value(parts.next()?, label, "")?;
    }
    parts.next().is_none().then_some(counts)
}

fn done_and_failed(field: &str) -> Option<(usize, usize)> {
    let (done, failed) = field.strip_suffix(" failed")?.split_once(" done,")?;
    Some((done.parse().ok()?, failed.trim().parse().ok()?))
}

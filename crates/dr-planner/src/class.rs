//! The words of a plan.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::ParseError;

/// How freely a task can run beside others. A stricter class compares greater. The set is closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Class {
    /// Waits for nothing and shares no output.
    Safe,
    /// Waits for nothing, but shares an output with another open task.
    Risky,
    /// Has an open predecessor.
    Blocking,
}

/// How the open tasks are best run. The set is closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Recommendation {
    /// Every task is safe.
    ParallelizeFully,
    /// Some are risky and none is blocking.
    ParallelizeWithMerge,
    /// Some are blocking, yet some can overlap.
    PartialParallel,
    /// No two can overlap, which includes there being fewer than two.
    SequentialOnly,
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Safe => "SAFE",
            Self::Risky => "RISKY",
            Self::Blocking => "BLOCKING",
        })
    }
}

impl fmt::Display for Recommendation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ParallelizeFully => "PARALLELIZE FULLY",
            Self::ParallelizeWithMerge => "PARALLELIZE WITH MERGE",
            Self::PartialParallel => "PARTIAL PARALLEL",
            Self::SequentialOnly => "SEQUENTIAL ONLY",
        })
    }
}

/// Ignores letter case and surrounding white space.
impl FromStr for Class {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        one_of(text, &[Self::Safe, Self::Risky, Self::Blocking])
    }
}

/// Ignores letter case and surrounding white space.
impl FromStr for Recommendation {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let all = [
            Self::ParallelizeFully,
            Self::ParallelizeWithMerge,
            Self::PartialParallel,
            Self::SequentialOnly,
        ];
        one_of(text, &all)
    }
}

fn one_of<T: Copy + fmt::Display>(text: &str, all: &[T]) -> Result<T, ParseError> {
    let found = all
        .iter()
        .find(|value| value.to_string().eq_ignore_ascii_case(text.trim()));
    found.copied().ok_or_else(|| ParseError {
        expected: all
            .iter()
            .map(T::to_string)
            .collect::<Vec<_>>()
            .join(" or "),
        found: text.to_owned(),
    })
}

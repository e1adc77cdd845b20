//! One line of the changelog.

use std::{fmt, io};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Record;

/// What happened, and when. Displays as one line with no line end, and parses back from it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// Written in UTC, to the second.
    pub at: Timestamp,
    /// What happened.
    #[serde(flatten)]
    pub record: Record,
}

impl Entry {
    /// An entry for what happened at `at`.
    pub fn new(at: Timestamp, record: Record) -> Self {
        Self { at, record }
    }

    /// Writes the line and a `\n` in one `write_all`, so a file in append mode gets it whole.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_to(&self, mut out: impl io::Write) -> io::Result<()> {
        out.write_all(format!("{self}\n").as_bytes())
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0} | {}", self.at, self.record)
    }
}

//! Who holds a lock.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Who holds, or held, a [`Lock`](crate::Lock). It is stored in the lock file as JSON.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Holder {
    version: u32,
    /// The process id.
    pub pid: u32,
    /// Words for the user who is refused, such as the program and when it started.
    pub description: String,
    /// Whatever the next holder needs to clean up after this one.
    pub token: String,
}

impl Holder {
    /// This process.
    pub fn new(description: impl Into<String>, token: impl Into<String>) -> Self {
        Self {
            version: 1,
            pid: std::process::id(),
            description: description.into(),
            token: token.into(),
        }
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "process {}, {}", self.pid, self.description)
    }
}

//! One fault, and a list of them.

use std::fmt::Display;

use serde::Serialize;

/// One fault.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Issue {
    /// How much it matters.
    pub severity: Severity,
    /// Its kind.
    pub check: Check,
    /// The file that it is in, if it is in one.
    pub file: Option<String>,
    /// What is wrong, and where in the file.
    pub message: String,
}

/// How much an [`Issue`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The data should not be relied on until it is put right.
    Critical,
    /// It deserves a look.
    Warning,
}

/// A kind of [`Issue`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Check {
    /// A data file, a sidecar or an item of a sidecar cannot be read.
    Unreadable,
    /// An entry lacks something required, or departs from its schema.
    Schema,
    /// A claim's quote is not in its source, its source is missing, or it has no quote. The
    /// first two hold for a memo too.
    Quote,
    /// A number, an amount, a date or a version is not in the quote of its claim.
    Value,
    /// A claim or its source has changed, so that any verdict on it no longer stands.
    Changed,
    /// A refuted value is still in the data.
    Refuted,
    /// A conclusion rests on something since corrected, refuted, superseded or removed.
    Conclusion,
    /// An entity has values that disagree.
    Conflict,
    /// Entries of one file are about one entity, or two entities have one name.
    Duplicate,
    /// Most entries of a file have no value for a field.
    NotFound,
    /// No task looked for a field, for most entities of a file.
    NeverLookedFor,
    /// Something is odd about the project's plan files.
    Project,
}

#[derive(Default)]
pub(super) struct Issues(pub(super) Vec<Issue>);

impl Issues {
    pub(super) fn add(
        &mut self,
        severity: Severity,
        check: Check,
        file: &str,
        message: impl Display,
    ) {
        let (file, message) = (Some(file.to_owned()), message.to_string());
        self.0.push(Issue {
            severity,
            check,
            file,
            message,
        });
    }

    pub(super) fn warn(&mut self, check: Check, file: &str, message: impl Display) {
        self.add(Severity::Warning, check, file, message);
    }
}

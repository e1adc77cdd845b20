//! What can be wrong with a task's output.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use thiserror::Error;

use crate::{
    entry_name,
    text::{excerpt, first_few},
};

/// Points at one entry of a task's output.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EntryRef {
    /// Its place in the output, from 0. Displayed from 1.
    pub index: usize,
    /// Its name, shortened to fit in a message.
    pub name: Option<String>,
}

impl EntryRef {
    pub(crate) fn new(index: usize, entry: &Value) -> Self {
        Self {
            index,
            name: entry_name(entry).map(|name| excerpt(name, 60)),
        }
    }
}

impl fmt::Display for EntryRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "entry {}", self.index.saturating_add(1))?;
        self.name
            .as_ref()
            .map_or(Ok(()), |name| write!(f, " ({name})"))
    }
}

/// A fault that fails the task.
#[derive(Debug, Clone, PartialEq, Eq, Error, Serialize, Deserialize)]
#[serde(tag = "check", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Failure {
    /// The output has none of the accepted shapes.
    #[error("the output is not a JSON array of entries")]
    NotEntries,
    /// The output is an empty array.
    #[error(
        "the output has no entries; to report none, write {{\"nothing_found\": reason, \"sources\": [...]}}"
    )]
    Empty,
    /// `nothing_found` gives no reason, or cites no source.
    #[error("`nothing_found` needs a reason, and a `sources` array with at least one URL")]
    UnsupportedNothingFound,
    /// An item of the array is not an object.
    #[error("{entry} is not a JSON object")]
    #[non_exhaustive]
    NotAnObject {
        /// The item.
        entry: EntryRef,
    },
    /// A required field is missing, null or blank.
    #[error("{entry}: required field `{field}` is missing or empty")]
    #[non_exhaustive]
    RequiredField {
        /// The entry.
        entry: EntryRef,
        /// The field.
        field: String,
    },
    /// `sources` is not an array with a URL in it.
    #[error("{entry}: `sources` must be an array with at least one URL")]
    #[non_exhaustive]
    NoSource {
        /// The entry.
        entry: EntryRef,
    },
    /// `status` is not one of the three allowed.
    #[error("{entry}: `status` must be COMPLETE, INCOMPLETE or INACCESSIBLE")]
    #[non_exhaustive]
    Status {
        /// The entry.
        entry: EntryRef,
    },
    /// `based_on` is not a list of names.
    #[error("{entry}: `based_on` must list the names of existing entries")]
    #[non_exhaustive]
    NoBasis {
        /// The entry.
        entry: EntryRef,
    },
    /// `based_on` names an entry that does not exist.
    #[error("{entry}: `based_on` names \"{name}\", which is not an existing entry")]
    #[non_exhaustive]
    UnknownBasis {
        /// The entry.
        entry: EntryRef,
        /// The name.
        name: String,
    },
    /// A task that does not revise asked for a removal.
    #[error("{entry} is a removal, which only a revising task may make")]
    #[non_exhaustive]
    RemovalNotAllowed {
        /// The removal.
        entry: EntryRef,
    },
    /// A revision would remove over half of the file.
    #[error("the revision removes {removed} of {total} entries, which is over half")]
    #[non_exhaustive]
    RemovesTooMany {
        /// How many entries it removes.
        removed: usize,
        /// How many the file has.
        total: usize,
    },
    /// A revision names several entities at once.
    #[error(
        "several different entities are called \"{name}\"; say which is meant by giving its website, or another field that tells them apart"
    )]
    #[non_exhaustive]
    AmbiguousName {
        /// The name.
        name: String,
    },
    /// Markdown output is blank.
    #[error("the Markdown output is empty")]
    EmptyMarkdown,
    /// Markdown output cites nothing.
    #[error("the Markdown output cites no source")]
    UncitedMarkdown,
}

/// Every reason why an output fails. Displays the first few on one line.
#[derive(Debug, Clone, PartialEq, Eq, Error, Serialize, Deserialize)]
#[error("{}", first_few(.failures))]
#[non_exhaustive]
pub struct CheckError {
    /// In the order of the output, and never empty.
    pub failures: Vec<Failure>,
}

impl From<Failure> for CheckError {
    fn from(failure: Failure) -> Self {
        Self {
            failures: vec![failure],
        }
    }
}

/// A fault that is worth a review but does not fail the task.
#[derive(Debug, Clone, PartialEq, Eq, Error, Serialize, Deserialize)]
#[serde(tag = "check", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Warning {
    /// The entry departs from the schema that it is closest to.
    #[error("{entry}: {message}")]
    #[non_exhaustive]
    Schema {
        /// The entry.
        entry: EntryRef,
        /// A JSON pointer into the entry.
        pointer: String,
        /// What is wrong, and where.
        message: String,
    },
    /// A provenance field has a value and no envelope.
    #[error("{entry}: `{field}` has no provenance envelope")]
    #[non_exhaustive]
    MissingEnvelope {
        /// The entry.
        entry: EntryRef,
        /// The field.
        field: String,
    },
    /// A schema does not compile, so only its top-level `required` list was applied.
    #[error("{message}")]
    #[non_exhaustive]
    UnusableSchema {
        /// What is wrong with it.
        message: String,
    },
}

//! The formats of a report.

use serde::Serialize;

/// A way to write a [`Report`](crate::Report) down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// Tables, and a list of the evidence.
    Markdown,
    /// One page that needs no other file and no network.
    Html,
    /// Every row and claim, as JSON with a `version`.
    Provenance,
    /// One line for each entity.
    Csv,
}

impl Format {
    pub(crate) const ALL: [Self; 4] = [Self::Markdown, Self::Html, Self::Provenance, Self::Csv];

    /// The file's usual name.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Markdown => "final-report.md",
            Self::Html => "report.html",
            Self::Provenance => "provenance.json",
            Self::Csv => "report.csv",
        }
    }
}

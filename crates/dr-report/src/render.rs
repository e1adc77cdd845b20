//! The formats of a report.

mod markdown;
mod page;
mod spreadsheet;

use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;

use crate::{Report, ReportError};

/// A way to write a [`Report`] down.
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

impl Report {
    /// The report in `format`. Text from the project stays text: it is never markup or a formula.
    ///
    /// # Errors
    ///
    /// Only [`ReportError::Render`].
    pub fn render(&self, format: Format) -> Result<String, ReportError> {
        match format {
            Format::Markdown => Ok(markdown::Markdown(self).to_string()),
            Format::Html => page::render(self),
            Format::Provenance => {
                Ok(serde_json::to_string_pretty(self).map_err(ReportError::render)? + "\n")
            }
            Format::Csv => spreadsheet::render(self),
        }
    }
}

/// Fills in a template. One whose `name` ends in `.html` escapes what it is given.
pub(crate) fn template(
    name: &str,
    source: &str,
    facts: &impl Serialize,
) -> Result<String, ReportError> {
    let mut templates = Environment::new();
    templates.add_filter("count", count);
    templates
        .render_named_str(name, source, Serde(facts))
        .map_err(ReportError::render)
}

/// 15000 as `15,000`.
fn count(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// The one sentence that says how far to trust the report.
fn headline(report: &Report) -> String {
    let trust = report.trust;
    let claims = format!(
        "{} {}",
        count(trust.claims),
        if trust.claims == 1 { "claim" } else { "claims" }
    );
    let confirmed = count(trust.confirmed);
    match (trust.claims, trust.reviewed, trust.refuted) {
        (0, ..) => "Nothing here has been checked".into(),
        (_, 0, _) => format!("{claims}, none reviewed yet"),
        (_, _, 0) => format!("{confirmed} of {claims} confirmed"),
        (_, _, refuted) => format!(
            "{confirmed} of {claims} confirmed, {} refuted",
            count(refuted)
        ),
    }
}

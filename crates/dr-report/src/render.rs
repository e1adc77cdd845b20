//! Writing a report down.

mod escape;
mod headline;
mod markdown;
mod markdown_prose;
mod page;
mod spreadsheet;

use crate::report::Report;
use crate::{Format, ReportError};

impl Report {
    /// The report in `format`. Text from the project stays text: it is never markup or a formula.
    ///
    /// # Errors
    ///
    /// Only [`ReportError::Render`].
    pub fn render(&self, format: Format) -> Result<String, ReportError> {
        match format {
            Format::Markdown => Ok(markdown::Markdown::new(self).to_string()),
            Format::Html => page::render(self),
            Format::Provenance => {
                Ok(serde_json::to_string_pretty(self).map_err(ReportError::render)? + "\n")
            }
            Format::Csv => spreadsheet::render(self),
        }
    }
}

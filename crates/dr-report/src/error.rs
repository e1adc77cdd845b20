use dr_agent::{Halt, NoAnswer};
use dr_research::ProjectError;
use dr_store::StoreError;

/// Why a report cannot be made or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReportError {
    /// A task's output or its verdicts cannot be read, so a report would mislead.
    #[error("{0}. Repair that file or move it away, then run again")]
    Unreadable(#[from] ProjectError),
    /// A file cannot be written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A template or an encoder failed. No input should cause this.
    #[error("cannot render the report: {0}")]
    Render(String),
}

impl ReportError {
    pub(crate) fn render(error: impl std::fmt::Display) -> Self {
        Self::Render(error.to_string())
    }
}

/// Why a report has no summary. The rest of it is unharmed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SummaryError {
    /// The project has no entries.
    #[error("there are no entries to summarize")]
    NoEntries,
    /// The writer's instructions cannot be put together.
    #[error(transparent)]
    Prompt(#[from] ReportError),
    /// No call could be made.
    #[error(transparent)]
    Halted(#[from] Halt),
    /// The writer gave nothing that passed the checks.
    #[error("the writer failed: {0}")]
    Writer(#[from] NoAnswer),
}

use dr_store::StoreError;

/// Why there is no report. Each message is complete, and names the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    /// An option, or a file of the project, cannot be used. No agent was called.
    #[error("{0}")]
    BadInput(String),
    /// A file cannot be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The run was interrupted.
    #[error("interrupted")]
    Interrupted,
}

impl VerifyError {
    pub(crate) fn bad_input(message: impl ToString) -> Self {
        Self::BadInput(message.to_string())
    }
}

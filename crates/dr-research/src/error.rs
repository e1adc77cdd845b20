use std::fmt::Display;

use dr_store::StoreError;

/// Why a project cannot be used as it stands.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProjectError {
    /// A file that every project has is not there.
    #[error("{file} is missing; run `dr-run new` first, or name the project's folder with -C")]
    #[non_exhaustive]
    Missing {
        /// The file.
        file: String,
    },
    /// A file says something that cannot be understood or done.
    #[error("{file}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The file.
        file: String,
        /// What is wrong, and where.
        problem: String,
    },
    /// A file cannot be read.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl ProjectError {
    pub(crate) fn invalid(file: &str, problem: impl Display) -> Self {
        Self::Invalid {
            file: file.to_owned(),
            problem: problem.to_string(),
        }
    }
}

/// Why a run could not begin, or could not record its work.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The project cannot be run, or another run holds it. Nothing was changed.
    #[error(transparent)]
    Refused(ProjectError),
    /// A file could not be read or written. No finished work is lost: the next run applies it.
    #[error("{0}. Put that right and run again to resume")]
    Stalled(ProjectError),
}

impl From<StoreError> for RunError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Locked { .. } => Self::Refused(error.into()),
            _ => Self::Stalled(error.into()),
        }
    }
}

use std::path::PathBuf;

/// Why a model could not be loaded or gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One of the model's files cannot be read, or is not part of a FLAN-T5 model.
    #[error("{} is not a usable FLAN-T5 file: {reason}", path.display())]
    #[non_exhaustive]
    Unusable {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The computation failed, for this reason.
    #[error("{0}")]
    Failed(String),
    /// The caller asked for a stop.
    #[error("the model was stopped")]
    Stopped,
}

/// What is wrong with a file. It is only ever shown, after the file's name.
pub(crate) type BadFile = Box<dyn std::error::Error>;

pub(crate) fn failed(error: impl std::fmt::Debug) -> Error {
    Error::Failed(format!("{error:?}"))
}

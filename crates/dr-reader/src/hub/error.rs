use std::io;
use std::path::{Path, PathBuf};

/// Why the model's files could not be had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FetchError {
    /// There is nowhere to keep the model.
    #[error("there is no home folder to keep the model in; set HF_HOME")]
    NoCache,
    /// A file is not cached, and we may not download it.
    #[error(
        "offline, and {} is not there; run once online, or name a folder that holds the model",
        path.display()
    )]
    #[non_exhaustive]
    Offline {
        /// Where the file would be.
        path: PathBuf,
    },
    /// The server refused.
    #[error("{url} answered with HTTP {status}; try again, or set HF_ENDPOINT to a mirror")]
    #[non_exhaustive]
    Status {
        /// What was asked for.
        url: String,
        /// The status code.
        status: u16,
    },
    /// `HF_TOKEN` is malformed, or the server does not accept it.
    #[error("HF_TOKEN is not a valid token; correct it, or unset it, since the model is public")]
    BadToken,
    /// The server kept saying that it has had too many requests.
    #[error(
        "{url} keeps answering with HTTP 429; try again later, or set HF_TOKEN for a higher limit"
    )]
    #[non_exhaustive]
    RateLimited {
        /// What was asked for.
        url: String,
    },
    /// The connection failed, broke off or stalled.
    #[error("could not download {url}: {reason}; running again resumes")]
    #[non_exhaustive]
    Network {
        /// What was asked for.
        url: String,
        /// What happened.
        reason: String,
    },
    /// What arrived is not the model's file. It has been discarded.
    #[error("{url} has the wrong size or checksum; check HF_ENDPOINT and any proxy")]
    #[non_exhaustive]
    Corrupt {
        /// What was asked for.
        url: String,
    },
    /// The cache could not be read or written.
    #[error("could not use {}: {error}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
}

pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> FetchError {
    move |error| FetchError::Io {
        path: path.to_owned(),
        error,
    }
}

use std::path::PathBuf;

use dr_store::StoreError;

/// Why a project's sources could not be opened. Each message is complete.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourcesError {
    /// The cache could not be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A file of the cache is in a later version of its format.
    #[error("{} was written by a newer version; upgrade, or remove its folder", path.display())]
    #[non_exhaustive]
    NewerFormat {
        /// The file.
        path: PathBuf,
    },
    /// An item of [`allowed_hosts`](crate::SourcesConfig::allowed_hosts) is not a host.
    #[error("cannot allow the host {host:?}; give one name or address, such as wiki.internal:8080")]
    #[non_exhaustive]
    BadHost {
        /// The item.
        host: String,
    },
}

/// Why a [`SearchBackend`](crate::SearchBackend) gave no usable answer. It never shows a key.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{backend}: {reason}")]
pub struct SearchError {
    pub(crate) backend: String,
    pub(crate) reason: String,
    pub(crate) status: Option<u16>,
}

impl SearchError {
    /// The HTTP status, if the service refused. `None` if it was not reached, or made no sense.
    pub fn status(&self) -> Option<u16> {
        self.status
    }
}

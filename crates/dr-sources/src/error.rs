use std::path::PathBuf;

use dr_store::StoreError;

/// Why sources could not be opened, searched or converted. Each message is complete.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourcesError {
    /// The cache could not be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// This file of the cache is in a later version of its format.
    #[error("{} was written by a newer version; upgrade, or remove its folder", .0.display())]
    NewerFormat(PathBuf),
    /// This item of [`allowed_hosts`](crate::SourcesConfig::allowed_hosts) is not a host.
    #[error("cannot allow the host {0:?}; give one name or address, such as wiki.internal:8080")]
    BadHost(String),
    /// The search back end gave no usable answer, for this reason.
    #[error("{0}")]
    Search(String),
    /// A PDF gave no text, for this reason.
    #[error("{0}")]
    Pdf(String),
}

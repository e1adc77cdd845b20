//! From nothing to a model in memory, in one call.

use std::path::Path;

use crate::{FetchError, FlanT5, Hub, ModelError, ModelFiles, Progress};

/// Why [`load_model`] has no model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// It is not cached and could not be downloaded.
    #[error(transparent)]
    Fetch(#[from] FetchError),
    /// Its files are missing or unusable.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// Loads the model in `dir`. With no `dir`, loads [`Hub::MODEL`] from the cache that
/// [`Hub::from_env`] names, first downloading it unless `offline`.
///
/// Dropping the future stops a download, and the next call resumes it.
///
/// # Errors
///
/// If the files cannot be had, or are not those of a FLAN-T5 model.
pub async fn load_model(
    dir: Option<&Path>,
    offline: bool,
    report: impl FnMut(Progress) + Send,
) -> Result<FlanT5, LoadError> {
    let files = match dir {
        Some(dir) => ModelFiles::in_dir(dir)?,
        None => Hub::from_env()?.offline(offline).fetch(report).await?,
    };
    let loaded = tokio::task::spawn_blocking(move || FlanT5::load(&files)).await;
    Ok(loaded.map_err(|error| ModelError::Failed(error.to_string()))??)
}

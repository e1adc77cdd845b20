//! Everything that one report can cite.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use dr_agent::{Source, Sources, async_trait};
use dr_extract::Converter;
use dr_store::Root;
use dr_text::{Redactor, SourceMap};

use super::read::{ReadError, document};
use super::saved::SavedCopies;

/// The sources of one report: saved copies first, then the web, and files in or below its folder.
///
/// A report may be a stranger's, so no link reaches a hidden file or one outside that folder, and
/// secrets in the files that are read are redacted.
pub struct ReportSources {
    folder: Root,
    web: Arc<dyn Sources>,
    converter: Converter,
    saved: SavedCopies,
    redactor: Redactor,
    maps: Mutex<HashMap<String, Arc<SourceMap>>>,
}

impl ReportSources {
    /// For a report in `folder`. Web addresses are left to `web`.
    ///
    /// # Errors
    ///
    /// If the folder does not exist.
    pub fn new(
        folder: &Path,
        web: Arc<dyn Sources>,
        converter: Converter,
    ) -> Result<Self, ReadError> {
        Ok(Self {
            folder: Root::new(folder)?,
            web,
            converter,
            saved: SavedCopies::default(),
            redactor: dr_agent::redactor_for(folder),
            maps: Mutex::default(),
        })
    }

    /// Reads these copies in place of their sources.
    #[must_use]
    pub fn with_saved(self, saved: SavedCopies) -> Self {
        Self { saved, ..self }
    }

    /// The file that stands for `address`, unless it is on the web.
    fn file(&self, address: &str) -> Result<Option<PathBuf>, &'static str> {
        if let Some(copy) = self.saved.get(address) {
            return Ok(Some(copy.to_owned()));
        }
        let path = match address
            .split_once("://")
            .map(|(scheme, path)| (scheme.to_lowercase(), path))
        {
            Some((scheme, _)) if scheme.starts_with("http") => return Ok(None),
            Some((scheme, path)) if scheme == "file" => path,
            Some(_) => return Err("only web addresses and files are read"),
            None if address.starts_with("sandbox:") => {
                return Err("it is a file of the tool that wrote the report");
            }
            None => address.strip_prefix("file:").unwrap_or(address),
        };
        let relative = self
            .folder
            .relative(path)
            .map_err(|_| "it is no file in or below the report's folder")?;
        if relative
            .iter()
            .any(|part| part.as_encoded_bytes().starts_with(b"."))
        {
            return Err("hidden files are not read");
        }
        Ok(Some(self.folder.path().join(relative)))
    }
}

impl fmt::Debug for ReportSources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReportSources")
            .field("folder", &self.folder)
            .finish_non_exhaustive()
    }
}

#[async_trait]
impl Sources for ReportSources {
    async fn read(&self, url: &str) -> Source {
        let path = match self.file(url) {
            Ok(Some(path)) => path,
            Ok(None) => return self.web.read(url).await,
            Err(why) => return Source::Unavailable(why.to_owned()),
        };
        match document(&path, &self.converter).await {
            Ok((document, _)) => {
                let mut maps = self.maps.lock().unwrap_or_else(PoisonError::into_inner);
                maps.insert(url.to_owned(), Arc::new(document.map));
                Source::Text(self.redactor.redact(&document.text).into())
            }
            Err(ReadError::Missing(_)) => Source::Missing,
            Err(ReadError::Extract { error, .. }) => Source::Unavailable(error.to_string()),
            Err(error) => Source::Unavailable(error.to_string()),
        }
    }

    async fn source_map(&self, url: &str) -> Arc<SourceMap> {
        let own = self
            .maps
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(url)
            .cloned();
        match own {
            Some(map) => map,
            None => self.web.source_map(url).await,
        }
    }

    fn documents(&self) -> Vec<String> {
        Vec::new()
    }
}

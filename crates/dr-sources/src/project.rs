use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use dr_agent::{Source, Sources, Tool};
use dr_store::Root;

use crate::library::{Library, web_address};
use crate::warnings::UnreadPages;
use crate::{SourcesConfig, SourcesError, tools};

/// One project's local documents, source cache and access to the web.
///
/// A run opens it once it holds the project's lock, calls [`begin_run`](Self::begin_run) before its
/// first agent, and [`end_run`](Self::end_run) after its last. Anything else opens it
/// [`read_only`](SourcesConfig::read_only). Reading needs a tokio runtime with I/O and time.
#[derive(Debug)]
pub struct ProjectSources {
    library: Arc<Library>,
    unread: UnreadPages,
    tools: OnceLock<Vec<Arc<dyn Tool>>>,
}

impl ProjectSources {
    /// Notes which documents and cached pages exist. It reads none of them, and creates nothing.
    ///
    /// # Errors
    ///
    /// If an allowed host is not a host, or the cache is unreadable, outside the project or from a
    /// newer version.
    pub fn open(root: &Root, config: SourcesConfig) -> Result<Self, SourcesError> {
        Ok(Self {
            library: Arc::new(Library::open(root, config)?),
            unread: UnreadPages::default(),
            tools: OnceLock::new(),
        })
    }

    /// Records on disk that agents are about to run, so that what they put in the cache is
    /// distrusted even if this process is killed. [`tools`](Sources::tools) does this too.
    ///
    /// # Errors
    ///
    /// If the record cannot be written.
    pub fn begin_run(&self) -> Result<(), SourcesError> {
        Ok(self.library.cache.begin()?)
    }

    /// Sets aside what others wrote to the cache, and returns the warnings for the user.
    ///
    /// Sources can still be read afterwards, but nothing more is written.
    pub fn end_run(&self) -> Vec<String> {
        self.library.cache.close();
        self.library.documents.close();
        self.unread.report(&self.library.warnings);
        self.library.warnings.take()
    }
}

impl Drop for ProjectSources {
    fn drop(&mut self) {
        if self.library.cache.has_begun() {
            self.library.cache.close();
        }
    }
}

#[async_trait]
impl Sources for ProjectSources {
    async fn read(&self, url: &str) -> Source {
        let lookup = self.library.read(url).await;
        if let Some(page) = web_address(url).filter(|_| !self.library.config.offline) {
            self.unread.note(page, lookup.as_ref().err());
        }
        match lookup {
            Ok(Some(text)) => Source::Text(text),
            Ok(None) => Source::Missing,
            Err(why) => Source::Unavailable(dr_text::one_line(&why)),
        }
    }

    fn documents(&self) -> Vec<String> {
        self.library.documents.addresses()
    }

    /// `fetch`, and `search` if there are documents or a back end to search.
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        if let Err(error) = self.begin_run() {
            self.library.warnings.add(error.to_string());
        }
        self.tools.get_or_init(|| tools::all(&self.library)).clone()
    }
}

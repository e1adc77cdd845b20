use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use async_trait::async_trait;
use dr_agent::{Source, Sources, Tool};
use dr_extract::Progress;
use dr_store::Root;
use dr_text::SourceMap;

use crate::address::web_address;
use crate::resolver::Resolver;
use crate::warnings::UnreadPages;
use crate::{SourcesConfig, SourcesError, tools};

/// One project's local documents, source cache and access to the web.
///
/// A run opens it once it holds the project's lock, calls [`begin_run`](Self::begin_run) before its
/// first agent, and [`end_run`](Self::end_run) after its last. Anything else opens it
/// [`read_only`](SourcesConfig::read_only). Reading needs a tokio runtime with I/O and time.
#[derive(Debug)]
pub struct ProjectSources {
    resolver: Arc<Resolver>,
    unread: UnreadPages,
    tools: OnceLock<Vec<Arc<dyn Tool>>>,
}

impl ProjectSources {
    /// Notes which documents and cached pages exist. It converts none of them, and creates nothing.
    ///
    /// # Errors
    ///
    /// If an allowed host is not a host, or the cache is unreadable, outside the project or from a
    /// newer version.
    pub fn open(root: &Root, config: SourcesConfig) -> Result<Self, SourcesError> {
        Ok(Self {
            resolver: Arc::new(Resolver::open(root, config)?),
            unread: UnreadPages::default(),
            tools: OnceLock::new(),
        })
    }

    /// Tells `listener` the name and the page of a document whose conversion takes long, every few
    /// seconds. Only the first listener is kept.
    #[must_use]
    pub fn with_progress(self, listener: impl Fn(&str, Progress) + Send + Sync + 'static) -> Self {
        self.resolver.conversions.listen(Box::new(listener));
        self
    }

    /// Records on disk that agents are about to run, so that what they put in the cache is
    /// distrusted even if this process is killed. [`tools`](Sources::tools) does this too.
    ///
    /// # Errors
    ///
    /// If the record cannot be written.
    pub fn begin_run(&self) -> Result<(), SourcesError> {
        Ok(self.resolver.cache.begin()?)
    }

    /// Sets aside what others wrote to the cache, and returns the warnings for the user.
    ///
    /// Sources can still be read afterwards, but nothing more is written.
    pub fn end_run(&self) -> Vec<String> {
        self.resolver.cache.close();
        self.resolver.documents.close();
        self.unread.report(&self.resolver.warnings);
        self.resolver.warnings.take()
    }
}

impl Drop for ProjectSources {
    fn drop(&mut self) {
        if self.resolver.cache.has_begun() {
            self.resolver.cache.close();
        }
    }
}

#[async_trait]
impl Sources for ProjectSources {
    async fn read(&self, url: &str) -> Source {
        let lookup = self.resolver.read(url).await;
        if !self.resolver.config.offline
            && let Some(page) = web_address(url)
        {
            self.unread.note(page, lookup.as_ref().err());
        }
        match lookup {
            Ok(Some(text)) => Source::Text(text),
            Ok(None) => Source::Missing,
            Err(why) => Source::Unavailable(dr_text::one_line(&why)),
        }
    }

    async fn source_map(&self, url: &str) -> Arc<SourceMap> {
        let found = self.resolver.find(url).await.ok().flatten();
        found.map(|found| found.map).unwrap_or_default()
    }

    async fn fingerprint(&self, url: &str) -> Option<String> {
        self.resolver.fingerprint(url).await
    }

    async fn fetched_at(&self, url: &str) -> Option<SystemTime> {
        self.resolver.fetched_at(url).await
    }

    fn documents(&self) -> Vec<String> {
        self.resolver.documents.addresses()
    }

    /// `fetch`, and `search` if there are documents or a back end to search.
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        if let Err(error) = self.begin_run() {
            self.resolver.warnings.add(error.to_string());
        }
        self.tools
            .get_or_init(|| tools::all(&self.resolver))
            .clone()
    }
}

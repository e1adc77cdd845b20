use std::sync::Arc;
use std::time::SystemTime;

use async_trait::async_trait;
use dr_text::SourceMap;

use crate::Tool;

/// What stands at a cited address: it is there, it is not, or no one can tell. The set is closed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// The source's own text.
    Text(Arc<str>),
    /// Nothing is there: no such file, or the server says that the page does not exist.
    Missing,
    /// The source could not be had, for this reason. That says nothing about a claim.
    Unavailable(String),
}

/// The texts that quotes are checked against. They never come from a model.
#[async_trait]
pub trait Sources: Send + Sync {
    /// The text at `url`, a web address or `file:sources/NAME`.
    async fn read(&self, url: &str) -> Source;

    /// The title, pages and unread parts of the text that [`read`](Self::read) gives for `url`.
    async fn source_map(&self, _url: &str) -> Arc<SourceMap> {
        Arc::default()
    }

    /// A value that changes when the local document or the cached page at `url` does.
    ///
    /// It converts and fetches nothing. `None` if there is no such document or page.
    async fn fingerprint(&self, _url: &str) -> Option<String> {
        None
    }

    /// When the cached page at `url` was fetched.
    async fn fetched_at(&self, _url: &str) -> Option<SystemTime> {
        None
    }

    /// The address of each local document, sorted.
    fn documents(&self) -> Vec<String>;

    /// Tools that let an agent read these same texts, so that its quotes can be found in them.
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        Vec::new()
    }
}

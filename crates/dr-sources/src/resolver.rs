//! Chooses between a local document, the cache and the web.

use std::sync::Arc;

use dr_store::Root;
use url::Url;

use crate::cache::{Cache, Cached};
use crate::documents::Documents;
use crate::extract::{is_bot_check, off_thread};
use crate::memo::Memo;
use crate::shelf::{Kept, Shelf};
use crate::warnings::Warnings;
use crate::web::Web;
use crate::{SourcesConfig, SourcesError};

/// A text, `None` if nothing is there, or why it could not be had.
pub(crate) type Lookup<T> = Result<Option<T>, String>;

/// What [`ProjectSources`](crate::ProjectSources) and its tools share.
#[derive(Debug)]
pub(crate) struct Library {
    pub(crate) config: SourcesConfig,
    pub(crate) documents: Documents,
    pub(crate) cache: Arc<Cache>,
    pub(crate) warnings: Warnings,
    web: Web,
    shelf: Shelf,
    /// By the address as it was cited, which is also how the cache names its files.
    pages: Memo<Option<Kept>>,
    /// By the address in its normal form.
    downloads: Memo<Option<Kept>>,
}

impl Library {
    pub(crate) fn open(root: &Root, config: SourcesConfig) -> Result<Self, SourcesError> {
        let (shelf, warnings) = (Shelf::new(), Warnings::default());
        Ok(Self {
            web: Web::new(&config)?,
            documents: Documents::open(root, shelf.clone(), warnings.clone()),
            cache: Arc::new(Cache::open(root, config.read_only, warnings.clone())?),
            pages: Memo::default(),
            downloads: Memo::default(),
            shelf,
            warnings,
            config,
        })
    }

    pub(crate) async fn read(&self, address: &str) -> Lookup<Arc<str>> {
        self.find(address)
            .await?
            .map(|kept| kept.text())
            .transpose()
    }

    pub(crate) async fn find(&self, address: &str) -> Lookup<Kept> {
        let address = bare(address);
        if let Some(path) = local_path(address) {
            return self.documents.read(path, &self.config).await;
        }
        let mut url =
            web_address(address).ok_or("not an http://, https:// or file:sources/ address")?;
        url.set_fragment(None);
        // The address goes on the first line of a cache file.
        let cited = if address.contains(char::is_control) {
            url.as_str()
        } else {
            address
        };
        self.pages.get(cited, self.page(cited, &url)).await
    }

    async fn page(&self, cited: &str, url: &Url) -> Lookup<Kept> {
        let (cache, spellings) = (self.cache.clone(), spellings(cited, url));
        let copies = move || Vec::from_iter(spellings.iter().filter_map(|url| cache.get(url)));
        let keep = |text| self.shelf.keep(text);
        let mut fallback = None;
        for copy in off_thread(copies).await? {
            match copy {
                Cached::Ours(text) => return Ok(Some(keep(text))),
                Cached::Foreign(text) if !is_bot_check(&text) => fallback = fallback.or(Some(text)),
                Cached::Foreign(_) => {}
            }
        }
        let fetched = if self.config.offline {
            Err("offline, and the page is not in the source cache".to_owned())
        } else {
            let download = async { Ok(self.web.fetch(url).await?.map(keep)) };
            self.downloads.get(url.as_str(), download).await
        };
        if let Ok(Some(kept)) = &fetched {
            let (cache, url, text) = (self.cache.clone(), unanchored(cited), kept.text()?);
            off_thread(move || cache.put(&url, &text)).await?;
        }
        fetched.or_else(|why| fallback.map(keep).map(Some).ok_or(why))
    }
}

fn bare(address: &str) -> &str {
    let address = address.trim();
    let bracketed = address.strip_prefix('<').and_then(|a| a.strip_suffix('>'));
    bracketed.unwrap_or(address)
}

pub(crate) fn web_address(address: &str) -> Option<Url> {
    let url = Url::parse(bare(address)).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// The path in a `file:` address, or in a bare `sources/NAME`.
pub(crate) fn local_path(address: &str) -> Option<&str> {
    match address.split_at_checked("file:".len()) {
        Some((scheme, path)) if scheme.eq_ignore_ascii_case("file:") => Some(path),
        _ => Some(address).filter(|path| path.trim_start_matches("./").starts_with("sources/")),
    }
}

fn unanchored(address: &str) -> String {
    let page = address.split_once('#').map_or(address, |(page, _)| page);
    page.to_owned()
}

/// The ways to write one address, under any of which a copy may be cached.
fn spellings(cited: &str, url: &Url) -> Vec<String> {
    let mut spellings = vec![cited.to_owned(), unanchored(cited), url.to_string()];
    if url.path() == "/" && url.query().is_none() {
        spellings.push(url.as_str().trim_end_matches('/').to_owned());
    }
    spellings.dedup();
    spellings
}

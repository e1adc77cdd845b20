//! Chooses between a local document, the cache and the web.

use std::sync::Arc;
use std::time::SystemTime;

use dr_store::{Root, digest};
use url::Url;

use crate::address::{Lookup, bare, local_path, spellings, unanchored, web_address};
use crate::cache::{Cache, CachedPage};
use crate::conversions::Conversions;
use crate::documents::Documents;
use crate::once_map::OnceMap;
use crate::text_pool::{PooledText, TextPool};
use crate::threads::off_thread;
use crate::warnings::{Warnings, shown};
use crate::web::{Web, is_bot_check};
use crate::{SourcesConfig, SourcesError};

/// What [`ProjectSources`](crate::ProjectSources) and its tools share.
#[derive(Debug)]
pub(crate) struct Resolver {
    pub(crate) config: SourcesConfig,
    pub(crate) documents: Documents,
    pub(crate) cache: Arc<Cache>,
    pub(crate) conversions: Conversions,
    pub(crate) warnings: Warnings,
    web: Web,
    pool: TextPool,
    /// By the address as it was cited, which is also how the cache names its files.
    pages: OnceMap<Option<PooledText>>,
    /// By the address in its normal form.
    downloads: OnceMap<Option<PooledText>>,
}

impl Resolver {
    pub(crate) fn open(root: &Root, config: SourcesConfig) -> Result<Self, SourcesError> {
        let (pool, warnings) = (TextPool::new(), Warnings::default());
        let conversions = Conversions::new(&config, warnings.clone());
        let limit = config.max_document_bytes;
        Ok(Self {
            web: Web::new(&config, conversions.for_downloads())?,
            documents: Documents::open(
                root,
                limit,
                pool.clone(),
                conversions.clone(),
                warnings.clone(),
            ),
            cache: Arc::new(Cache::open(root, config.read_only, warnings.clone())?),
            pages: OnceMap::default(),
            downloads: OnceMap::default(),
            pool,
            conversions,
            warnings,
            config,
        })
    }

    pub(crate) async fn read(&self, address: &str) -> Lookup<Arc<str>> {
        self.find(address)
            .await?
            .map(|found| found.text())
            .transpose()
    }

    pub(crate) async fn find(&self, address: &str) -> Lookup<PooledText> {
        if let Some(path) = local_path(bare(address)) {
            return self.documents.read(path).await;
        }
        if let Some(page) = self.pages.ready(bare(address)) {
            return Ok(page);
        }
        let (cited, url) =
            page_address(address).ok_or("not an http://, https:// or file:sources/ address")?;
        self.pages.get(&cited, self.page(&cited, &url)).await
    }

    pub(crate) async fn fingerprint(&self, address: &str) -> Option<String> {
        if let Some(path) = local_path(bare(address)) {
            return self.documents.fingerprint(path).await;
        }
        let (cited, url) = page_address(address)?;
        Some(digest(self.cached(&cited, &url).await.ok()??.text))
    }

    pub(crate) async fn fetched_at(&self, address: &str) -> Option<SystemTime> {
        let (cited, url) = page_address(address)?;
        self.cached(&cited, &url).await.ok()??.fetched_at
    }

    /// Our own copy of a page, or else another tool's.
    async fn cached(&self, cited: &str, url: &Url) -> Lookup<CachedPage> {
        let (cache, spellings) = (self.cache.clone(), spellings(cited, url));
        let read = move || {
            let copies = spellings.iter().filter_map(|url| cache.get(url));
            copies
                .filter(|copy| copy.is_ours || !is_bot_check(&copy.text))
                .min_by_key(|copy| !copy.is_ours)
        };
        // A page is read sooner than a thread wakes, unless the read must wait for a write.
        if self.config.read_only {
            return Ok(read());
        }
        off_thread(read).await
    }

    async fn page(&self, cited: &str, url: &Url) -> Lookup<PooledText> {
        let add = |copy: CachedPage| self.pool.add(copy.text, copy.map);
        let copy = match self.cached(cited, url).await? {
            Some(copy) if self.config.offline || (copy.is_ours && !self.is_stale(&copy)) => {
                return Ok(Some(add(copy)));
            }
            None if self.config.offline => {
                return Err("offline, and the page is not in the source cache".into());
            }
            copy => copy,
        };
        let download = async {
            let page = self.web.fetch(url).await?;
            Ok(page.map(|page| self.pool.add(page.text, page.map)))
        };
        let fetched = match (self.downloads.get(url.as_str(), download).await, copy) {
            (Ok(fetched), _) => fetched,
            (Err(why), None) => return Err(why),
            (Err(why), Some(copy)) => {
                if self.config.refetch_older_than.is_some() {
                    let page = shown(url);
                    self.warnings.add(format!(
                        "{page} was not fetched again, so its cached copy stands: {why}"
                    ));
                }
                return Ok(Some(add(copy)));
            }
        };
        let page = match &fetched {
            Some(page) => Some((page.text()?, page.map.clone())),
            None => None,
        };
        let (cache, name) = (self.cache.clone(), unanchored(cited));
        let outdated = self
            .config
            .refetch_older_than
            .map(|_| spellings(cited, url));
        off_thread(move || {
            let text = page.as_ref().map(|(text, _)| &**text);
            outdated
                .iter()
                .flatten()
                .for_each(|spelling| cache.supersede(spelling, text));
            if let Some((text, map)) = &page {
                cache.put(&name, text, map);
            }
        })
        .await?;
        Ok(fetched)
    }

    fn is_stale(&self, copy: &CachedPage) -> bool {
        let age = copy.fetched_at.and_then(|time| time.elapsed().ok());
        self.config
            .refetch_older_than
            .is_some_and(|oldest| age.is_none_or(|age| age >= oldest))
    }
}

/// A web address as it goes on the first line of a cache file, and in its normal form.
fn page_address(address: &str) -> Option<(String, Url)> {
    let mut url = web_address(address)?;
    url.set_fragment(None);
    let cited = Some(bare(address)).filter(|cited| !cited.contains(char::is_control));
    Some((cited.unwrap_or(url.as_str()).to_owned(), url))
}

//! Many sources, each read once.

use std::collections::{BTreeSet, HashMap};

use dr_agent::{Source, Sources};
use dr_text::quotations;
use futures_util::stream::{FuturesUnordered, StreamExt};

use crate::{Lookup, SourceText};

const READS_AT_ONCE: usize = 8;

/// For each address that was loaded, its text or what its absence means for a quote.
#[derive(Debug, Clone, Default)]
pub struct Texts {
    by_url: HashMap<String, Result<SourceText, Lookup>>,
    bytes: usize,
}

impl Texts {
    /// Reads the sources at `urls`, several at a time. Dropping the future stops it.
    pub async fn load(
        sources: &dyn Sources,
        urls: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let mut texts = Self::default();
        texts.add(sources, urls).await;
        texts
    }

    /// Reads those of `urls` that it has not yet.
    pub fn add<'a>(
        &'a mut self,
        sources: &'a dyn Sources,
        urls: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> impl Future<Output = ()> + Send + 'a {
        let urls = urls
            .into_iter()
            .filter(|url| !self.by_url.contains_key(url.as_ref()));
        let urls: BTreeSet<_> = urls.map(|url| url.as_ref().to_owned()).collect();
        async move {
            let mut reads = FuturesUnordered::new();
            for url in urls {
                if reads.len() == READS_AT_ONCE
                    && let Some(done) = reads.next().await
                {
                    self.insert(done);
                }
                reads.push(read(sources, url));
            }
            while let Some(done) = reads.next().await {
                self.insert(done);
            }
        }
    }

    /// The source at `url`, if it was loaded and has a text.
    pub fn get(&self, url: &str) -> Option<&SourceText> {
        self.by_url.get(url)?.as_ref().ok()
    }

    /// The size of the texts that it holds.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    fn insert(&mut self, (url, text): (String, Result<SourceText, Lookup>)) {
        self.bytes += text.as_ref().map_or(0, |it| it.text().len());
        self.by_url.insert(url, text);
    }

    /// Whether the source at `url` is known not to exist.
    pub fn is_missing(&self, url: &str) -> bool {
        matches!(self.by_url.get(url), Some(Err(Lookup::SourceMissing)))
    }

    /// Looks for `quote` in the source at `url`. In one that was not loaded, it is unchecked.
    pub fn find(&self, url: &str, quote: &str) -> Lookup {
        self.find_any(url, [quote])
    }

    /// Looks for the [`quotations`] in `evidence`, which may be a bare quote or prose around several.
    pub fn find_evidence(&self, url: &str, evidence: &str) -> Lookup {
        self.find_any(url, quotations(evidence))
    }

    /// Looks for each of `quotes` until one is found.
    pub fn find_any<'a>(&self, url: &str, quotes: impl IntoIterator<Item = &'a str>) -> Lookup {
        match self.by_url.get(url) {
            Some(Ok(source)) => source.find_any(quotes),
            Some(Err(absence)) => absence.clone(),
            None => Lookup::Unchecked("the source was not read".into()),
        }
    }
}

async fn read(sources: &dyn Sources, url: String) -> (String, Result<SourceText, Lookup>) {
    let text = match sources.read(&url).await {
        Source::Text(text) => Ok(SourceText::new(text, sources.source_map(&url).await)),
        Source::Missing => Err(Lookup::SourceMissing),
        Source::Unavailable(why) => Err(Lookup::Unchecked(why)),
    };
    (url, text)
}

#[cfg(test)]
mod tests {
    use dr_agent::testing::MemorySources;

    use super::*;

    #[tokio::test]
    async fn each_of_many_sources_answers_for_itself() {
        let url = |n| format!("file:sources/{n}.md");
        let documents: Vec<_> = (0..20)
            .map(|n| (url(n), format!("This is document {n}.")))
            .collect();
        let sources = MemorySources::new(documents.iter().map(|(url, text)| (&**url, &**text)));
        let texts = Texts::load(&sources, (0..21).map(url)).await;
        for n in 0..20 {
            let evidence = format!("It says \"is document {n}\", plainly");
            assert!(texts.find_evidence(&url(n), &evidence).passage().is_some());
            assert_eq!(texts.find(&url(n), "is document 99"), Lookup::NotFound);
        }
        assert_eq!(
            texts.find(&url(20), "is document 20"),
            Lookup::SourceMissing
        );
    }
}

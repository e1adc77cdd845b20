//! Looking for quotes in the sources that they cite.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use dr_agent::{Halt, Interrupt, Source, Sources};
use dr_scoring::Grounding;
use dr_text::QuoteIndex;
use tokio::task::JoinSet;

const READS_AT_ONCE: usize = 8;

/// For each address, its text or what its absence means for a quote.
pub(crate) struct Texts(HashMap<String, Result<QuoteIndex, Grounding>>);

impl Texts {
    pub(crate) async fn load(
        sources: &Arc<dyn Sources>,
        urls: BTreeSet<String>,
        interrupt: &Interrupt,
    ) -> Result<Self, Halt> {
        let (mut urls, mut reads, mut texts) = (urls.into_iter(), JoinSet::new(), HashMap::new());
        loop {
            for url in urls.by_ref().take(READS_AT_ONCE - reads.len()) {
                let sources = sources.clone();
                reads.spawn(async move { (sources.read(&url).await, url) });
            }
            let read = tokio::select! {
                biased;
                read = reads.join_next() => read,
                () = interrupt.raised() => return Err(Halt::Interrupted),
            };
            match read {
                Some(Ok((Source::Text(text), url))) => texts.insert(url, Ok(QuoteIndex::new(text))),
                Some(Ok((Source::Missing, url))) => {
                    texts.insert(url, Err(Grounding::SourceMissing))
                }
                Some(_) => None,
                None => return Ok(Self(texts)),
            };
        }
    }

    /// Whether any of `quotes` is in the source at `url`.
    pub(crate) fn ground<'a>(
        &self,
        url: &str,
        quotes: impl IntoIterator<Item = &'a str>,
    ) -> Grounding {
        let mut quotes = quotes.into_iter();
        match self.0.get(url) {
            Some(Ok(index)) if quotes.any(|quote| index.find(quote).is_some()) => Grounding::Quoted,
            Some(Ok(_)) => Grounding::QuoteNotFound,
            Some(Err(absence)) => *absence,
            None => Grounding::Unchecked,
        }
    }
}

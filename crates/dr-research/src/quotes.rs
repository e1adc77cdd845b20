//! Looking for quotes in the sources that they cite.

use std::collections::BTreeSet;

use dr_agent::{Halt, Interrupt, Sources};
use dr_evidence::{Lookup, SourceText, Texts};
use dr_scoring::{CheckedClaim, Grounding, StoredClaim};

/// The version of a source that does not exist.
pub(crate) const MISSING: &str = "missing";

pub(crate) async fn load_texts(
    sources: &dyn Sources,
    urls: BTreeSet<String>,
    interrupt: &Interrupt,
) -> Result<Texts, Halt> {
    unless_interrupted(Texts::load(sources, urls), interrupt).await
}

pub(crate) async fn unless_interrupted<T>(
    reading: impl Future<Output = T>,
    interrupt: &Interrupt,
) -> Result<T, Halt> {
    tokio::select! {
        biased;
        done = reading => Ok(done),
        () = interrupt.raised() => Err(Halt::Interrupted),
    }
}

pub(crate) fn version(texts: &Texts, url: &str) -> Option<String> {
    let version = texts.get(url).map(SourceText::version);
    version
        .or(texts.is_missing(url).then_some(MISSING))
        .map(str::to_owned)
}

pub(crate) fn check(texts: &Texts, stored: StoredClaim) -> CheckedClaim {
    let ground = |url: &str, quote: &str| match texts.get(url) {
        Some(source) if source.contains(quote) => Grounding::Quoted,
        // It is known not to be there, so only the reason is asked for.
        _ => grounding(&texts.find_any(url, [])),
    };
    CheckedClaim::of(stored, ground, |url| version(texts, url))
}

pub(crate) fn grounding(lookup: &Lookup) -> Grounding {
    match lookup {
        Lookup::Found(_) => Grounding::Quoted,
        Lookup::NotFound => Grounding::QuoteNotFound,
        Lookup::SourceMissing => Grounding::SourceMissing,
        Lookup::Unchecked(_) => Grounding::Unchecked,
    }
}

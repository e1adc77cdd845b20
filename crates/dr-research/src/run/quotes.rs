//! Looking for quotes in the sources that they cite.

use std::collections::BTreeSet;

use dr_agent::{Halt, Interrupt, Sources};
use dr_evidence::{Lookup, Texts};
use dr_scoring::Grounding;

pub(crate) async fn load_texts(
    sources: &dyn Sources,
    urls: BTreeSet<String>,
    interrupt: &Interrupt,
) -> Result<Texts, Halt> {
    tokio::select! {
        biased;
        texts = Texts::load(sources, urls) => Ok(texts),
        () = interrupt.raised() => Err(Halt::Interrupted),
    }
}

pub(crate) fn grounding(lookup: &Lookup) -> Grounding {
    match lookup {
        Lookup::Found(_) => Grounding::Quoted,
        Lookup::NotFound => Grounding::QuoteNotFound,
        Lookup::SourceMissing => Grounding::SourceMissing,
        Lookup::Unchecked(_) => Grounding::Unchecked,
    }
}

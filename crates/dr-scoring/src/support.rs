//! Whether quotes bear a claim out. One rule serves when a verdict is given and whenever it is read.

use dr_text::quotations;

use crate::text::missing_figures;
use crate::{Claim, Downgrade, Grounding, Record};

/// Looks for a text, given `(url, text)`.
pub(crate) struct Finder<F> {
    pub(crate) ground: F,
    /// Whether `ground` looks for just that text, and not for any quotation within it.
    pub(crate) is_exact: bool,
}

impl<F: FnMut(&str, &str) -> Grounding> Finder<F> {
    pub(crate) fn quote(&mut self, url: &str, quote: &str) -> Grounding {
        match url {
            "" => Grounding::SourceMissing,
            _ => (self.ground)(url, quote),
        }
    }

    /// Evidence may be a bare quote or prose around several, of which one found is enough.
    pub(crate) fn evidence(&mut self, url: &str, evidence: &str) -> Grounding {
        let whole = self.quote(url, evidence);
        let mut parts = quotations(evidence).into_iter();
        match whole != Grounding::Quoted
            && self.is_exact
            && parts.any(|it| self.quote(url, it) == Grounding::Quoted)
        {
            true => Grounding::Quoted,
            false => whole,
        }
    }

    /// Whether those of the adversary's quotes that `count` hold the claim's value. Its own words
    /// around a quote hold nothing.
    pub(crate) fn holds_value(
        &mut self,
        claim: &Claim,
        record: &Record,
        counts: impl Fn(Grounding) -> bool,
    ) -> bool {
        let own_url = record.evidence_url().unwrap_or(&claim.source_url);
        let facts = record.facts();
        let of_facts = facts.iter().filter(|it| it.is_supported).filter_map(|it| {
            Some((
                it.evidence_url.as_deref().unwrap_or(&claim.source_url),
                it.quote.as_deref()?,
            ))
        });
        let mut found = Vec::new();
        for (url, evidence) in record
            .evidence()
            .map(|it| (own_url, it))
            .into_iter()
            .chain(of_facts)
        {
            for quote in quotations(evidence) {
                if (self.is_exact || quotations(quote).len() == 1) && counts(self.quote(url, quote))
                {
                    found.push(quote);
                }
            }
        }
        !found.is_empty()
            && (claim.is_inferred || missing_figures(&claim.value, &found.join(" ; ")).is_empty())
    }
}

/// Why a claim's own quote cannot carry a confirmation, if it cannot.
pub(crate) fn shortfall(claim: &Claim, missing_figures: &[String]) -> Option<Downgrade> {
    if claim.grounding.is_unsupported() {
        Some(Downgrade::ClaimUngrounded)
    } else {
        (!missing_figures.is_empty()).then_some(Downgrade::ValueNotQuoted)
    }
}

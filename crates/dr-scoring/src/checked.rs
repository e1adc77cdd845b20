//! How a claim and its verdict stand against the sources as they are today.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::support::{Finder, shortfall};
use crate::text::missing_figures;
use crate::{Claim, Downgrade, EvidenceVerified, Grounding, Record, Verdict};

/// Why a verdict on record no longer counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Lapse {
    /// The value, the quote or the source cited is not the one that was judged.
    ClaimChanged,
    /// The source has changed, or is gone.
    SourceChanged,
    /// The adversary's quote is no longer in its source.
    EvidenceGone,
    /// It confirms a claim for which no quote is found.
    QuoteNotFound,
    /// It confirms a value that is in no quote.
    ValueNotQuoted,
}

impl fmt::Display for Lapse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ClaimChanged => "the claim has changed since it was judged",
            Self::SourceChanged => "its source has changed since it was judged",
            Self::EvidenceGone => "the adversary's quote is no longer in its source",
            Self::QuoteNotFound => "it was confirmed on a quote that is not in its source",
            Self::ValueNotQuoted => "it was confirmed on a quote that does not hold the value",
        })
    }
}

/// A claim whose quotes have been looked up again, with its verdict if that still counts.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CheckedClaim {
    /// The claim. Its `grounding` and `source_version` are today's.
    pub claim: Claim,
    /// Its verdict. With none, it is pending, unless a person has corrected it.
    pub record: Option<Record>,
    /// Why the verdict on record does not count, if there is such a one.
    pub lapse: Option<Lapse>,
    /// Whether its source is known to have changed since the value was found.
    pub is_source_changed: bool,
    /// The claim's [`missing_figures`](Claim::missing_figures).
    pub missing_figures: Vec<String>,
}

/// A claim and the latest verdict on it, with what can be checked before any source is read.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredClaim {
    claim: Claim,
    record: Option<Record>,
    missing_figures: Vec<String>,
}

impl StoredClaim {
    /// Holds the claim's value against its quotes.
    pub fn new(claim: Claim, record: Option<Record>) -> Self {
        Self {
            missing_figures: claim.missing_figures(),
            claim,
            record,
        }
    }

    /// The sources that the claim and its verdict cite.
    pub fn urls(&self) -> impl Iterator<Item = &str> {
        (self.claim.urls()).chain(self.record.iter().flat_map(Record::urls))
    }
}

impl CheckedClaim {
    /// Checks `claim`, and the latest `record` on it.
    ///
    /// `ground` looks for exactly one quote, given `(url, quote)`. `version` gives a text that changes
    /// when the source at a URL does, or nothing if it cannot be had. They are asked about the
    /// [claim's](Claim::urls) and the [record's](Record::urls) sources. While a source cannot be had,
    /// what was last found of this very quote stands.
    pub fn new(
        claim: Claim,
        record: Option<Record>,
        ground: impl FnMut(&str, &str) -> Grounding,
        version: impl Fn(&str) -> Option<String>,
    ) -> Self {
        Self::of(StoredClaim::new(claim, record), ground, version)
    }

    /// As [`new`](Self::new), for a claim that has been prepared.
    pub fn of(
        stored: StoredClaim,
        ground: impl FnMut(&str, &str) -> Grounding,
        version: impl Fn(&str) -> Option<String>,
    ) -> Self {
        let StoredClaim {
            mut claim,
            record,
            missing_figures,
        } = stored;
        let mut finder = Finder {
            ground,
            is_exact: true,
        };
        let (stamped, stamped_version) = (claim.grounding, claim.source_version.take());
        claim.source_version = claim.version_by(version);
        let first = claim
            .source_quote
            .as_ref()
            .map_or(Grounding::NoQuote, |_| Grounding::Quoted);
        let is_as_stamped = differ(stamped_version.as_deref(), &claim) == Some(false)
            && claim.stamped_quote == Some(claim.quote_digest());
        let today = match is_as_stamped {
            true => stamped,
            false => claim.quotes().fold(first, |worst, (url, quote)| {
                worst.worst(finder.quote(url, quote))
            }),
        };
        claim.grounding = match today {
            Grounding::Unchecked if claim.source_version.is_none() => {
                last_known(&claim, record.as_ref())
            }
            _ => today,
        };
        // Without a version, the sign of a change is that a quote once found is not any more.
        let has_lost_quote = stamped == Grounding::Quoted
            && matches!(today, Grounding::QuoteNotFound | Grounding::SourceMissing);
        let is_source_changed =
            differ(stamped_version.as_deref(), &claim).unwrap_or(has_lost_quote);

        let record = record.filter(|_| !claim.is_corrected);
        let lapse = record.as_ref().and_then(|record| {
            match differ(record.source_version(), &claim)
                .unwrap_or(is_source_changed && claim.source_version.is_some())
            {
                true => Some(Lapse::SourceChanged),
                false => lapse(&claim, &missing_figures, record, &mut finder),
            }
        });
        Self {
            claim,
            record: record.filter(|_| lapse.is_none()),
            lapse,
            is_source_changed,
            missing_figures,
        }
    }

    /// Sets the verdict aside.
    pub fn void(&mut self, why: Lapse) {
        (self.record, self.lapse) = (None, Some(why));
    }

    /// Whether the adversary has yet to judge it.
    pub fn is_pending(&self) -> bool {
        self.record.is_none() && !self.claim.is_corrected
    }
}

fn differ(then: Option<&str>, claim: &Claim) -> Option<bool> {
    Some(then? != claim.source_version.as_deref()?)
}

/// A stamp is believed only if it is known to be about this quote.
fn last_known(claim: &Claim, record: Option<&Record>) -> Grounding {
    let judged = record.and_then(|it| Grounding::deserialize(it.judged("grounding")?).ok());
    let is_own = match &claim.stamped_quote {
        Some(stamped) => *stamped == claim.quote_digest(),
        None => record.is_some_and(|it| it.fingerprint().is_some()),
    };
    judged
        .or(is_own.then_some(claim.grounding))
        .unwrap_or(Grounding::Unchecked)
}

fn lapse(
    claim: &Claim,
    unquoted: &[String],
    record: &Record,
    finder: &mut Finder<impl FnMut(&str, &str) -> Grounding>,
) -> Option<Lapse> {
    let was_found = record.evidence_verified() == EvidenceVerified::Yes;
    if record.verdict() != Verdict::Confirmed {
        let url = record.evidence_url().unwrap_or(&claim.source_url);
        let is_gone = |evidence| was_found && finder.evidence(url, evidence).is_unsupported();
        return record
            .evidence()
            .is_some_and(is_gone)
            .then_some(Lapse::EvidenceGone);
    }
    let is_ours = record.fingerprint().is_some();
    if claim.source_quote.is_none() && !is_ours {
        // Another tool had no quotes to go by. It confirmed the statement, so that must hold the value.
        let differs = !dr_text::figures(&claim.claim_text).is_empty()
            && !missing_figures(&claim.value, &claim.claim_text).is_empty();
        return differs.then_some(Lapse::ClaimChanged);
    }
    let why = shortfall(claim, unquoted)?;
    let counts = |found| found == Grounding::Quoted || (is_ours && found == Grounding::Unchecked);
    (!finder.holds_value(claim, record, counts)).then_some(match why {
        Downgrade::ValueNotQuoted => Lapse::ValueNotQuoted,
        _ => Lapse::QuoteNotFound,
    })
}

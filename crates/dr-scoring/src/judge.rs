//! The second stage of reading an adversary's reply: hold each verdict to its evidence.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{
    Claim, Downgrade, Dropped, EvidenceVerified, Fact, Grounding, Record, Refutations, Verdict,
    matching::Answer,
    record::{JUDGED, NO_TASK},
    support::{Finder, shortfall},
};

/// The usable verdicts of one reply, each matched to its claim, before their evidence is checked.
#[derive(Debug, Clone)]
#[must_use]
pub struct Verdicts {
    matched: Vec<(Claim, Answer)>,
    unanswered: Vec<Claim>,
    dropped: Vec<Dropped>,
    refutations: Refutations,
}

impl Verdicts {
    pub(crate) fn new(
        claims: &[Claim],
        answers: Vec<Option<Answer>>,
        dropped: Vec<Dropped>,
    ) -> Self {
        let matched: Vec<_> = claims
            .iter()
            .zip(answers)
            .filter_map(|(claim, answer)| answer.map(|answer| (claim.clone(), answer)))
            .collect();
        let answered: HashSet<_> = matched
            .iter()
            .map(|(claim, _)| claim.fingerprint())
            .collect();
        let unanswered = claims
            .iter()
            .filter(|claim| !answered.contains(&claim.fingerprint()))
            .cloned()
            .collect();
        Self {
            matched,
            unanswered,
            dropped,
            refutations: Refutations::default(),
        }
    }

    /// Holds the verdicts against earlier refutations. While the evidence of one is still in its
    /// source, only a verdict with found evidence of its own takes its place.
    pub fn against(self, refutations: Refutations) -> Self {
        Self {
            refutations,
            ..self
        }
    }

    /// How many records [`judge`](Self::judge) will give.
    pub fn len(&self) -> usize {
        self.matched.len()
    }

    /// Whether it will give none.
    pub fn is_empty(&self) -> bool {
        self.matched.is_empty()
    }

    /// The claims that got no verdict, and so stay pending.
    pub fn unanswered(&self) -> &[Claim] {
        &self.unanswered
    }

    /// The verdicts that were not used.
    pub fn dropped(&self) -> &[Dropped] {
        &self.dropped
    }

    /// The sources that [`judge`](Self::judge) will ask about, without repeats.
    pub fn urls(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let cited = self
            .matched
            .iter()
            .flat_map(|(claim, Answer { record, .. })| {
                let has_quote = evidence(claim, record)
                    .is_some_and(|_| record.evidence_url().is_none())
                    || record
                        .facts()
                        .iter()
                        .any(|it| it.quote.is_some() && it.evidence_url.is_none());
                let earlier = self.refutations.of(claim).and_then(Record::evidence_url);
                let own = has_quote.then_some(claim.source_url.as_str());
                own.into_iter().chain(record.urls()).chain(earlier)
            });
        cited
            .filter(|url| !url.is_empty() && seen.insert(*url))
            .collect()
    }

    /// Gives the sidecar's new records, in the order of the claims.
    ///
    /// `ground` looks for the adversary's evidence, given `(url, adversary_evidence)`. The text is
    /// passed whole: it may be a bare quote or prose around several, of which one found is enough.
    ///
    /// A verdict becomes `unverifiable` if it is:
    ///
    /// - an objection whose evidence is known to be absent;
    /// - the confirmation of a claim that is [unsupported](Grounding::is_unsupported) or whose quote
    ///   [lacks its value](Claim::missing_figures), unless the adversary's found quotes hold that;
    /// - a confirmation with a [`Fact`] that is not supported.
    ///
    /// A source that cannot be had downgrades no objection.
    pub fn judge(self, ground: impl FnMut(&str, &str) -> Grounding) -> Vec<Record> {
        self.judge_by(Finder {
            ground,
            is_exact: false,
        })
    }

    /// As [`judge`](Self::judge), where `ground` looks for exactly the text that it is given.
    pub fn judge_quotes(self, ground: impl FnMut(&str, &str) -> Grounding) -> Vec<Record> {
        self.judge_by(Finder {
            ground,
            is_exact: true,
        })
    }

    fn judge_by(self, mut finder: Finder<impl FnMut(&str, &str) -> Grounding>) -> Vec<Record> {
        let judge = |(claim, answer)| {
            let mut record = hold_to_evidence(&claim, answer, &mut finder);
            let earlier = self.refutations.of(&claim);
            let standing = earlier.filter(|it| still_stands(it, &claim, &record, &mut finder));
            if let Some(standing) = standing {
                let said = record.verdict;
                record = standing.clone();
                record.set("stands_over", said.as_str());
            }
            name_claim(&mut record, &claim, earlier.is_some() && standing.is_none());
            record
        };
        self.matched.into_iter().map(judge).collect()
    }
}

/// The source and the text to look for in it. Nothing rests on the evidence of `unverifiable`.
fn evidence<'a>(claim: &'a Claim, record: &'a Record) -> Option<(&'a str, &'a str)> {
    let text = record
        .evidence()
        .filter(|_| record.verdict != Verdict::Unverifiable)?;
    Some((record.evidence_url().unwrap_or(&claim.source_url), text))
}

fn hold_to_evidence(
    claim: &Claim,
    answer: Answer,
    finder: &mut Finder<impl FnMut(&str, &str) -> Grounding>,
) -> Record {
    let mut record = answer.record;
    let said = answer.lacked_evidence.unwrap_or(record.verdict);
    let grounding = match evidence(claim, &record) {
        Some((url, text)) => finder.evidence(url, text),
        None if said.objects() => Grounding::NoQuote,
        None => Grounding::Unchecked,
    };
    check_facts(claim, &mut record, finder);
    let downgrade = match (said, grounding) {
        (Verdict::Confirmed, _) if record.facts().iter().any(|it| !it.is_supported) => {
            Some(Downgrade::FactUnsupported)
        }
        (Verdict::Confirmed, _) => shortfall(claim, &claim.missing_figures())
            .filter(|_| !finder.holds_value(claim, &record, |it| it == Grounding::Quoted))
            .map(|why| {
                if grounding == Grounding::Quoted {
                    Downgrade::ValueNotQuoted
                } else {
                    why
                }
            }),
        (_, Grounding::Quoted | Grounding::Unchecked) | (Verdict::Unverifiable, _) => None,
        (_, Grounding::NoQuote) => Some(Downgrade::NoEvidence),
        (_, Grounding::QuoteNotFound) => Some(Downgrade::EvidenceNotFound),
        (_, Grounding::SourceMissing) => Some(Downgrade::EvidenceSourceMissing),
    };

    // The claim's own words, not the model's copy of them, so that other tools can match it.
    copy_words(&mut record, claim);
    record.set("evidence_verified", EvidenceVerified::from(grounding));
    if let Some(reason) = downgrade {
        record.set_verdict(Verdict::Unverifiable);
        record.set("downgraded_from", said.as_str());
        record.set("downgrade_reason", json!(reason));
        if let Some(delta) = record.fields.get_mut("confidence_delta") {
            *delta = Value::Null;
        }
    }
    record.set("survival_score", record.score_for(claim));
    record
}

fn check_facts(
    claim: &Claim,
    record: &mut Record,
    finder: &mut Finder<impl FnMut(&str, &str) -> Grounding>,
) {
    let items = record.fields.get_mut("facts").and_then(Value::as_array_mut);
    for item in items.into_iter().flatten() {
        if let Some(Fact {
            quote,
            evidence_url,
            ..
        }) = Fact::of(item)
        {
            let url = evidence_url.as_deref().unwrap_or(&claim.source_url);
            let found = quote.map_or(Grounding::Unchecked, |quote| finder.evidence(url, &quote));
            item["quote_verified"] = EvidenceVerified::from(found).into();
        }
    }
}

fn still_stands(
    refutation: &Record,
    claim: &Claim,
    later: &Record,
    finder: &mut Finder<impl FnMut(&str, &str) -> Grounding>,
) -> bool {
    let is_answered = match later.verdict {
        Verdict::Confirmed => finder.holds_value(claim, later, |it| it == Grounding::Quoted),
        _ => later.evidence_verified() == EvidenceVerified::Yes,
    };
    !is_answered
        && evidence(claim, refutation)
            .is_some_and(|(url, text)| !finder.evidence(url, text).is_unsupported())
}

fn copy_words(record: &mut Record, claim: &Claim) {
    record.set("task_id", claim.task_id.as_deref().unwrap_or(NO_TASK));
    record.set("field_name", claim.field_name.as_str());
    record.set("claim_text", claim.claim_text.as_str());
    record.set("entity", claim.entity.as_str());
}

/// Ties the record to this version of the claim and of its source.
fn name_claim(record: &mut Record, claim: &Claim, lifts_refutation: bool) {
    copy_words(record, claim);
    record.set("claim_fingerprint", claim.fingerprint());
    if claim.source_version.is_some()
        || lifts_refutation
        || record.fields.contains_key("stands_over")
    {
        let mut judged = json!({
            "value": claim.value,
            "source_url": claim.source_url,
            "source_version": claim.source_version,
            "grounding": claim.grounding,
        });
        if lifts_refutation {
            judged["lifts_refutation"] = true.into();
        }
        record.set(JUDGED, judged);
    }
}

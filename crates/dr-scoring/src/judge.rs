//! The second stage of reading an adversary's reply: hold each verdict to its evidence.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{
    Claim, Downgrade, Dropped, EvidenceVerified, Grounding, Record, Verdict, matching::Answer,
    record::NO_TASK,
};

/// The usable verdicts of one reply, each matched to its claim, before their evidence is checked.
#[derive(Debug, Clone)]
#[must_use]
pub struct Verdicts {
    matched: Vec<(Claim, Answer)>,
    unanswered: Vec<Claim>,
    dropped: Vec<Dropped>,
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
            .filter_map(|(claim, answer)| evidence(claim, &answer.record));
        cited
            .map(|(url, _)| url)
            .filter(|url| !url.is_empty() && seen.insert(*url))
            .collect()
    }

    /// Gives the sidecar's new records, in the order of the claims.
    ///
    /// `ground` looks for the adversary's evidence, given `(url, adversary_evidence)`. The text is
    /// passed whole: it may be a bare quote or prose around several, of which one found is enough.
    ///
    /// An objection whose evidence is known to be absent becomes `unverifiable`. So does the
    /// confirmation of an [unsupported](Grounding::is_unsupported) claim, unless the adversary's
    /// own quote is found. A source that cannot be had downgrades no objection.
    pub fn judge(self, mut ground: impl FnMut(&str, &str) -> Grounding) -> Vec<Record> {
        self.matched
            .into_iter()
            .map(|(claim, answer)| judge(&claim, answer, &mut ground))
            .collect()
    }
}

/// The source and the text to look for in it. Nothing rests on the evidence of `unverifiable`.
fn evidence<'a>(claim: &'a Claim, record: &'a Record) -> Option<(&'a str, &'a str)> {
    let text = record
        .evidence()
        .filter(|_| record.verdict != Verdict::Unverifiable)?;
    Some((record.evidence_url().unwrap_or(&claim.source_url), text))
}

fn judge(
    claim: &Claim,
    answer: Answer,
    ground: &mut impl FnMut(&str, &str) -> Grounding,
) -> Record {
    let mut record = answer.record;
    let said = answer.lacked_evidence.unwrap_or(record.verdict);
    let grounding = match evidence(claim, &record) {
        Some(("", _)) => Grounding::SourceMissing,
        Some((url, text)) => ground(url, text),
        None if said.objects() => Grounding::NoQuote,
        None => Grounding::Unchecked,
    };
    let downgrade = match (said, grounding) {
        (_, Grounding::Quoted) | (Verdict::Unverifiable, _) => None,
        (Verdict::Confirmed, _) => claim
            .grounding
            .is_unsupported()
            .then_some(Downgrade::ClaimUngrounded),
        (_, Grounding::NoQuote) => Some(Downgrade::NoEvidence),
        (_, Grounding::QuoteNotFound) => Some(Downgrade::EvidenceNotFound),
        (_, Grounding::SourceMissing) => Some(Downgrade::EvidenceSourceMissing),
        (_, Grounding::Unchecked) => None,
    };

    // The claim's own words, not the model's copy of them, so that other tools can match it.
    record.set("task_id", claim.task_id.as_deref().unwrap_or(NO_TASK));
    record.set("field_name", claim.field_name.as_str());
    record.set("claim_text", claim.claim_text.as_str());
    record.set("entity", claim.entity.as_str());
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
    record.set("claim_fingerprint", claim.fingerprint());
    record
}

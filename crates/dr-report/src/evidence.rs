//! What stands behind a value: its quote, the words around it, and the verdict.

use dr_scoring::{
    CheckedClaim, Citation, Claim, EvidenceVerified, Fact, Grounding, Record, Verdict,
};
use serde::Serialize;
use serde_json::Value;

use crate::caution::{Caution, cautions};
use crate::context::Context;

/// A verdict, or the lack of one. The worst sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Standing {
    Refuted,
    Weakened,
    Unverifiable,
    Pending,
    Confirmed,
    /// A person set the value.
    Corrected,
}

impl Standing {
    fn of(it: &CheckedClaim) -> Self {
        match it.record.as_ref().map(Record::verdict) {
            _ if it.claim.is_corrected => Self::Corrected,
            Some(Verdict::Refuted) => Self::Refuted,
            Some(Verdict::Weakened) => Self::Weakened,
            Some(Verdict::Unverifiable) => Self::Unverifiable,
            Some(Verdict::Confirmed) => Self::Confirmed,
            None => Self::Pending,
        }
    }

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Refuted => "refuted",
            Self::Weakened => "weakened",
            Self::Unverifiable => "unverifiable",
            Self::Pending => "pending",
            Self::Confirmed => "confirmed",
            Self::Corrected => "corrected",
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Evidence {
    /// It stays the same from one report to the next.
    pub(crate) id: usize,
    pub(crate) row: usize,
    pub(crate) file: String,
    #[serde(flatten)]
    pub(crate) claim: Claim,
    pub(crate) value: Value,
    grounding: Grounding,
    /// The quote that the source holds, if the one that is shown hides a secret.
    #[serde(skip)]
    pub(crate) unredacted_quote: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) context: Option<Context>,
    /// Further quotes, such as the other side of a conflict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) other_sources: Vec<Citation>,
    pub(crate) verdict: Standing,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) cautions: Vec<Caution>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) adversary: Option<Box<Finding>>,
}

/// What the adversary recorded.
#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    survival_score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reasoning: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) evidence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) evidence_url: Option<String>,
    pub(crate) evidence_verified: EvidenceVerified,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) context: Option<Context>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) downgrade: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) facts: Vec<Fact>,
}

impl Evidence {
    pub(crate) fn new(id: usize, row: usize, file: &str, checked: &CheckedClaim) -> Self {
        let claim = &checked.claim;
        let finding = |record: &Record| {
            let reasoning = record
                .fields()
                .get("counter_evidence")
                .and_then(Value::as_str);
            Finding {
                survival_score: record.score_for(claim),
                reasoning: reasoning
                    .filter(|text| !text.trim().is_empty())
                    .map(str::to_owned),
                evidence: record.evidence().map(str::to_owned),
                evidence_url: record.evidence_url().map(str::to_owned),
                evidence_verified: record.evidence_verified(),
                context: None,
                downgrade: record.downgrade().map(|why| why.to_string()),
                facts: record.facts(),
            }
        };
        Self {
            id,
            row,
            file: file.to_owned(),
            claim: claim.clone(),
            value: claim.value.clone(),
            grounding: claim.grounding,
            unredacted_quote: None,
            context: None,
            other_sources: claim.other_sources.clone(),
            verdict: Standing::of(checked),
            cautions: cautions(checked),
            adversary: checked.record.as_ref().map(finding).map(Box::new),
        }
    }
}

pub(crate) fn describe(grounding: Grounding) -> &'static str {
    match grounding {
        Grounding::Quoted => "quote found",
        Grounding::QuoteNotFound => "quote not in the source",
        Grounding::SourceMissing => "source missing",
        Grounding::NoQuote => "no quote given",
        Grounding::Unchecked => "quote not checked",
    }
}

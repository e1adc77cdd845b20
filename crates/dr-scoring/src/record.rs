//! One verdict, as a sidecar stores it.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};
use thiserror::Error;

use crate::{
    Claim, Grounding, Verdict,
    score::{number, unit},
    text::filled,
};

/// Written as the task of a claim that has none, since other tools require a string there.
pub(crate) const NO_TASK: &str = "unknown";

/// The value that was judged, with its source, that source's version and the check of its quote.
pub(crate) const JUDGED: &str = "judged";

/// The fields that we add to a verdict, and so never take from a model.
pub(crate) const OUR_FIELDS: [&str; 7] = [
    "evidence_verified",
    "survival_score",
    "downgraded_from",
    "downgrade_reason",
    "claim_fingerprint",
    JUDGED,
    "stands_over",
];

/// Whether the adversary's quote is in its source. Serialises as `true`, `false` or `"unchecked"`.
///
/// The set is closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "Value", from = "Value")]
pub enum EvidenceVerified {
    /// It was found.
    Yes,
    /// It was not, its source is missing, or an objection came without one.
    No,
    /// Its source could not be had, or there was nothing to check.
    Unchecked,
}

impl From<Grounding> for EvidenceVerified {
    fn from(grounding: Grounding) -> Self {
        match grounding {
            Grounding::Quoted => Self::Yes,
            Grounding::Unchecked => Self::Unchecked,
            Grounding::QuoteNotFound | Grounding::SourceMissing | Grounding::NoQuote => Self::No,
        }
    }
}

impl From<EvidenceVerified> for Value {
    fn from(verified: EvidenceVerified) -> Self {
        match verified {
            EvidenceVerified::Yes => true.into(),
            EvidenceVerified::No => false.into(),
            EvidenceVerified::Unchecked => "unchecked".into(),
        }
    }
}

impl From<Value> for EvidenceVerified {
    fn from(value: Value) -> Self {
        match value {
            Value::Bool(true) => Self::Yes,
            Value::Bool(false) => Self::No,
            _ => Self::Unchecked,
        }
    }
}

/// Why a verdict became `unverifiable`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Downgrade {
    /// An objection came with no quote.
    NoEvidence,
    /// An objection's quote is not in its source.
    EvidenceNotFound,
    /// An objection's source does not exist.
    EvidenceSourceMissing,
    /// A claim was confirmed, but neither its quote nor the adversary's was found.
    ClaimUngrounded,
    /// A claim was confirmed, but no quote that was found holds its value.
    ValueNotQuoted,
    /// A claim was confirmed, but one of its facts has no support.
    FactUnsupported,
}

impl fmt::Display for Downgrade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NoEvidence => "the adversary gave no quote",
            Self::EvidenceNotFound => "the adversary's quote is not in its source",
            Self::EvidenceSourceMissing => "the adversary's source does not exist",
            Self::ClaimUngrounded => "no quote for the claim was found",
            Self::ValueNotQuoted => "the value is in no quote that was found",
            Self::FactUnsupported => "one of the claim's facts has no support",
        })
    }
}

/// One of the facts into which the adversary split a claim.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Fact {
    /// The fact, in the adversary's words.
    pub fact: String,
    /// A source's words that bear it out.
    pub quote: Option<String>,
    /// That source, if it is not the claim's.
    pub evidence_url: Option<String>,
    /// False if the adversary found no support, or its quote is known not to be in the source.
    pub is_supported: bool,
}

impl Fact {
    pub(crate) fn of(item: &Value) -> Option<Self> {
        let text = |key| filled(item.get(key)).map(str::to_owned);
        let said = item.get("supported").and_then(Value::as_bool);
        Some(Self {
            fact: text("fact").unwrap_or_default(),
            evidence_url: text("evidence_url"),
            is_supported: said.unwrap_or(text("quote").is_some())
                && item.get("quote_verified") != Some(&false.into()),
            quote: text("quote"),
        })
        .filter(|_| item.is_object())
    }
}

/// A JSON value that says nothing about any claim.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[error("a sidecar record needs a `field_name`, a `claim_text` and a known `verdict`")]
#[non_exhaustive]
pub struct RecordError;

/// A verdict on one claim. It serialises as the object it was made from, unknown fields included.
///
/// To the adversary's fields, ours add `entity`, `evidence_verified`, `survival_score` and
/// `claim_fingerprint`, and after a downgrade `downgraded_from` and `downgrade_reason`. `judged`
/// holds the value and the version of its source, and `stands_over` a later verdict that had too
/// little evidence to lift this refutation.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub struct Record {
    pub(crate) verdict: Verdict,
    pub(crate) fields: Map<String, Value>,
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.fields.serialize(serializer)
    }
}

impl TryFrom<Value> for Record {
    type Error = RecordError;

    fn try_from(value: Value) -> Result<Self, RecordError> {
        Self::read(value).map_err(|_| RecordError)
    }
}

impl From<Record> for Value {
    fn from(record: Record) -> Self {
        Self::Object(record.fields)
    }
}

impl Record {
    /// The verdict, after any downgrade.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The claim's task.
    pub fn task_id(&self) -> Option<&str> {
        self.text("task_id").filter(|&id| id != NO_TASK)
    }

    /// The claim's entity. Older records have none.
    pub fn entity(&self) -> Option<&str> {
        self.text("entity")
    }

    /// The claim's field.
    pub fn field_name(&self) -> &str {
        self.text("field_name").unwrap_or_default()
    }

    /// The claim's text.
    pub fn claim_text(&self) -> &str {
        self.text("claim_text").unwrap_or_default()
    }

    /// The adversary's quote.
    pub fn evidence(&self) -> Option<&str> {
        self.text("adversary_evidence")
    }

    /// The source of that quote, if it is not the claim's.
    pub fn evidence_url(&self) -> Option<&str> {
        self.text("evidence_url")
    }

    /// Whether that quote was found. On older records it is unchecked.
    pub fn evidence_verified(&self) -> EvidenceVerified {
        self.fields
            .get("evidence_verified")
            .cloned()
            .unwrap_or_default()
            .into()
    }

    /// The facts into which the adversary split the claim, if it did.
    pub fn facts(&self) -> Vec<Fact> {
        let items = self.fields.get("facts").and_then(Value::as_array);
        items.into_iter().flatten().filter_map(Fact::of).collect()
    }

    /// The version of the claim's source when it was judged, if that is known.
    pub fn source_version(&self) -> Option<&str> {
        filled(self.judged("source_version"))
    }

    /// Whether it refutes its claim on evidence that was found.
    pub fn is_firm_refutation(&self) -> bool {
        self.verdict == Verdict::Refuted && self.evidence_verified() == EvidenceVerified::Yes
    }

    /// Whether it takes the place of an earlier refutation of the same value.
    pub fn lifts_refutation(&self) -> bool {
        self.judged("lifts_refutation").is_some()
    }

    /// The other sources that its quotes come from.
    pub fn urls(&self) -> impl Iterator<Item = &str> {
        let facts = self
            .fields
            .get("facts")
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        self.evidence_url()
            .into_iter()
            .chain(facts.filter_map(|it| filled(it.get("evidence_url"))))
    }

    pub(crate) fn judged(&self, key: &str) -> Option<&Value> {
        self.fields.get(JUDGED)?.get(key)
    }

    /// Why the verdict was downgraded, if it was.
    pub fn downgrade(&self) -> Option<Downgrade> {
        Downgrade::deserialize(self.fields.get("downgrade_reason")?).ok()
    }

    /// The stored score, from 0 to 1. Older records have none: see [`score_for`](Self::score_for).
    pub fn survival_score(&self) -> Option<f64> {
        number(self.fields.get("survival_score")).map(unit)
    }

    /// The stored score, or else the one that follows from the claim's confidence.
    pub fn score_for(&self, claim: &Claim) -> f64 {
        let delta = number(self.fields.get("confidence_delta"));
        self.survival_score()
            .unwrap_or_else(|| self.verdict.survival_score(claim.confidence_score, delta))
    }

    /// Every field, as stored.
    pub fn fields(&self) -> &Map<String, Value> {
        &self.fields
    }

    /// Hands the value back if it is not a record.
    pub(crate) fn read(value: Value) -> Result<Self, Value> {
        let names_claim = ["field_name", "claim_text"]
            .into_iter()
            .all(|key| filled(value.get(key)).is_some());
        match (Verdict::of(value.get("verdict")), value) {
            (Some(verdict), Value::Object(fields)) if names_claim => Ok(Self { verdict, fields }),
            (_, other) => Err(other),
        }
    }

    /// The [fingerprint](Claim::fingerprint) of its claim. Another tool's record has none.
    pub fn fingerprint(&self) -> Option<&str> {
        self.text("claim_fingerprint")
    }

    pub(crate) fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.to_owned(), value.into());
    }

    pub(crate) fn set_verdict(&mut self, verdict: Verdict) {
        self.verdict = verdict;
        self.set("verdict", verdict.as_str());
    }

    fn text(&self, key: &str) -> Option<&str> {
        filled(self.fields.get(key))
    }
}

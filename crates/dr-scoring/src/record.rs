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

/// The fields that we add to a verdict, and so never take from a model.
pub(crate) const OUR_FIELDS: [&str; 5] = [
    "evidence_verified",
    "survival_score",
    "downgraded_from",
    "downgrade_reason",
    "claim_fingerprint",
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
}

impl fmt::Display for Downgrade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NoEvidence => "the adversary gave no quote",
            Self::EvidenceNotFound => "the adversary's quote is not in its source",
            Self::EvidenceSourceMissing => "the adversary's source does not exist",
            Self::ClaimUngrounded => "no quote for the claim was found",
        })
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
/// `claim_fingerprint`, and after a downgrade `downgraded_from` and `downgrade_reason`.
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

    pub(crate) fn fingerprint(&self) -> Option<&str> {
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

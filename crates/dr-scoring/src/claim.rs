//! What an entry asserts.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::{Serializer, Value, json, ser::Formatter};
use sha2::{Digest as _, Sha256};

use crate::{
    DEFAULT_CONFIDENCE, Grounding, Marker, entry_name,
    envelope::{REVISED, confidence, envelope, field_value},
    name_key,
    text::{filled, squeeze},
};

/// One sourced statement about one entity. Serialises as the adversary is to see it, which leaves
/// out [`grounding`](Self::grounding) and [`value`](Self::value).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claim {
    /// The task that added the entry. Older entries have none.
    pub task_id: Option<String>,
    /// The entry's [name](entry_name), or empty.
    pub entity: String,
    /// The provenance field.
    pub field_name: String,
    /// The statement. Made from the entity, field and value if the envelope has none.
    pub claim_text: String,
    /// The source cited, or empty.
    pub source_url: String,
    /// The source's own words.
    pub source_quote: Option<String>,
    /// From 0 to 1; [`DEFAULT_CONFIDENCE`] if the envelope does not say.
    pub confidence_score: f64,
    /// As stamped on the envelope. An unstamped one is `Unchecked`, or `NoQuote` without a quote.
    #[serde(skip)]
    pub grounding: Grounding,
    /// The field's value in the entry.
    #[serde(skip)]
    pub value: Value,
    #[serde(skip)]
    pub(crate) revised: bool,
}

/// The claims of an entry, in the order of `provenance_fields`. A `{"sourced": true}` flag is no
/// claim, nor is an envelope on a `NOT_FOUND` value.
pub fn claims(entry: &Value, provenance_fields: &[impl AsRef<str>]) -> Vec<Claim> {
    let mut claims: Vec<Claim> = Vec::new();
    for field in provenance_fields.iter().map(AsRef::as_ref) {
        if claims.iter().all(|claim| claim.field_name != field) {
            claims.extend(Claim::of(entry, field));
        }
    }
    claims
}

impl Claim {
    /// A claim with no task, source or quote. Set the other fields directly.
    pub fn new(
        entity: impl Into<String>,
        field_name: impl Into<String>,
        claim_text: impl Into<String>,
    ) -> Self {
        Self {
            task_id: None,
            entity: entity.into(),
            field_name: field_name.into(),
            claim_text: claim_text.into(),
            source_url: String::new(),
            source_quote: None,
            confidence_score: DEFAULT_CONFIDENCE,
            grounding: Grounding::Unchecked,
            value: Value::Null,
            revised: false,
        }
    }

    pub(crate) fn of(entry: &Value, field: &str) -> Option<Self> {
        let envelope = envelope(entry, field)?;
        let value = field_value(entry, field).unwrap_or(&Value::Null);
        if Marker::of(value) == Some(Marker::NotFound) {
            return None;
        }
        let text = |key: &str| filled(envelope.get(key)).map(str::to_owned);
        let entity = entry_name(entry).unwrap_or_default();
        let source_quote = text("source_quote");
        let unstamped = if source_quote.is_some() {
            Grounding::Unchecked
        } else {
            Grounding::NoQuote
        };
        Some(Self {
            task_id: filled(entry.get("task_id")).map(str::to_owned),
            entity: entity.to_owned(),
            field_name: field.to_owned(),
            claim_text: text("claim_text")
                .unwrap_or_else(|| format!("The {field} of {entity} is {value}")),
            source_url: text("source_url").unwrap_or_default(),
            source_quote,
            confidence_score: confidence(envelope),
            grounding: envelope
                .get("grounding")
                .and_then(|word| Grounding::deserialize(word).ok())
                .unwrap_or(unstamped),
            value: value.clone(),
            revised: envelope.get(REVISED) == Some(&Value::Bool(true)),
        })
    }

    /// Identifies this version of this claim, in 32 hex digits that stay the same across releases.
    ///
    /// It covers the task, entity, field, text, value, source and quote, but not the confidence or
    /// the grounding: neither changes what is claimed.
    pub fn fingerprint(&self) -> String {
        let head = u128::from_be_bytes(digest(&(&self.task_id, self.substance())));
        format!("{head:032x}")
    }

    /// What is claimed, in a form that neither spacing nor the order of keys affects.
    pub(crate) fn substance(&self) -> Value {
        let mut substance = json!([
            name_key(&self.entity),
            self.field_name,
            squeeze(&self.claim_text),
            self.value,
            self.source_url,
            self.source_quote.as_deref().map(squeeze),
        ]);
        substance.sort_all_objects();
        substance
    }
}

/// Long enough that no two values share one, even by design.
pub(crate) type Digest = [u8; 16];

/// The start of the SHA-256 of `value` as compact JSON.
pub(crate) fn digest(value: &impl Serialize) -> Digest {
    let mut json = Vec::with_capacity(256);
    // Strings and JSON values always serialise, and memory takes every write.
    let _ = value.serialize(&mut Serializer::with_formatter(&mut json, PlainNumbers));
    let whole = Sha256::digest(json);
    std::array::from_fn(|at| whole[at])
}

/// Spells a number in plain digits, since `serde_json`'s spelling varies by version and feature.
struct PlainNumbers;

impl Formatter for PlainNumbers {
    fn write_f64<W: ?Sized + io::Write>(&mut self, to: &mut W, number: f64) -> io::Result<()> {
        write!(to, "{number}")
    }

    /// Called in place of the others where a program turns on `arbitrary_precision`.
    fn write_number_str<W: ?Sized + io::Write>(
        &mut self,
        to: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let is_whole = text.parse::<i64>().is_ok() || text.parse::<u64>().is_ok();
        match text.parse() {
            Ok(number) if !is_whole => self.write_f64(to, number),
            _ => to.write_all(text.as_bytes()),
        }
    }
}

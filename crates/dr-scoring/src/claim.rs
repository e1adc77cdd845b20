//! What an entry asserts.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Citation, DEFAULT_CONFIDENCE, Grounding, Marker,
    citation::sources,
    correction,
    digest::hex_digest,
    entry_name,
    envelope::{LOOKED_UP, REVISED, confidence, envelope, field_value, other_sources},
    name_key,
    text::{filled, missing_figures, squeeze},
};

/// The `extraction_method`s of a value that was worked out, and so need not stand in its quote.
const INFERRED: [&str; 2] = ["inference", "inferred"];

/// One sourced statement about one entity. It serialises as the statement and its citation,
/// without [`grounding`](Self::grounding) and the fields after that.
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
    /// As stamped on the envelope, until it is [checked](crate::CheckedClaim). An unstamped one is
    /// `Unchecked`, or `NoQuote` without a quote. With several quotes, it is that of the worst.
    #[serde(skip)]
    pub grounding: Grounding,
    /// The field's value in the entry.
    #[serde(skip)]
    pub value: Value,
    /// Further quotes, which must be found too.
    #[serde(skip)]
    pub other_sources: Vec<Citation>,
    /// Whether the value was worked out from the quote, and so need not stand in it.
    #[serde(skip)]
    pub is_inferred: bool,
    /// Whether a person set the value. It then needs no verdict.
    #[serde(skip)]
    pub is_corrected: bool,
    /// Whether the entry says where the value comes from. See [`all_claims`].
    #[serde(skip)]
    pub has_envelope: bool,
    /// The version of the source in which the quote was looked for, if that is known.
    #[serde(skip)]
    pub source_version: Option<String>,
    #[serde(skip)]
    pub(crate) revised: bool,
    /// The [`quote_digest`](Self::quote_digest) as it was stamped.
    #[serde(skip)]
    pub(crate) stamped_quote: Option<String>,
}

/// The claims of an entry, in the order of `provenance_fields`. A `{"sourced": true}` flag is no
/// claim, nor is an envelope on a `NOT_FOUND` value.
pub fn claims(entry: &Value, provenance_fields: &[impl AsRef<str>]) -> Vec<Claim> {
    each_field(provenance_fields, |field| Claim::of(entry, field))
}

/// As [`claims`], and also one with no quote for each value that has no envelope, so that leaving
/// the envelope out keeps no value out of the trust figures. It cites the entry's first source.
pub fn all_claims(entry: &Value, provenance_fields: &[impl AsRef<str>]) -> Vec<Claim> {
    each_field(provenance_fields, |field| {
        Claim::of(entry, field).or_else(|| {
            let value = field_value(entry, field).filter(|it| Marker::states_something(it))?;
            let cited = json!({"source_url": sources(entry).next()});
            Some(Claim {
                has_envelope: false,
                ..Claim::read(entry, field, value, &cited)
            })
        })
    })
}

fn each_field(fields: &[impl AsRef<str>], claim: impl Fn(&str) -> Option<Claim>) -> Vec<Claim> {
    let mut claims: Vec<Claim> = Vec::new();
    for field in fields.iter().map(AsRef::as_ref) {
        if claims.iter().all(|claim| claim.field_name != field) {
            claims.extend(claim(field));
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
            other_sources: Vec::new(),
            is_inferred: false,
            is_corrected: false,
            has_envelope: true,
            source_version: None,
            revised: false,
            stamped_quote: None,
        }
    }

    pub(crate) fn of(entry: &Value, field: &str) -> Option<Self> {
        let envelope = envelope(entry, field)?;
        let value = field_value(entry, field).unwrap_or(&Value::Null);
        (Marker::of(value) != Some(Marker::NotFound))
            .then(|| Self::read(entry, field, value, envelope))
    }

    fn read(entry: &Value, field: &str, value: &Value, envelope: &Value) -> Self {
        let stamped = |key| filled(envelope.get(LOOKED_UP)?.get(key)).map(str::to_owned);
        let citation = |(url, quote): (&str, &str)| Citation {
            source_url: url.to_owned(),
            source_quote: quote.to_owned(),
        };
        let text = |key: &str| filled(envelope.get(key)).map(str::to_owned);
        let entity = entry_name(entry).unwrap_or_default();
        let source_quote = text("source_quote");
        let unstamped = if source_quote.is_some() {
            Grounding::Unchecked
        } else {
            Grounding::NoQuote
        };
        Self {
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
            other_sources: other_sources(envelope).map(citation).collect(),
            is_inferred: filled(envelope.get("extraction_method"))
                .is_some_and(|method| INFERRED.iter().any(|it| method.eq_ignore_ascii_case(it))),
            is_corrected: correction(entry, field).is_some(),
            has_envelope: true,
            source_version: stamped("source_version"),
            stamped_quote: stamped("digest"),
        }
    }

    /// Each of its quotes, after the source that it is said to come from.
    pub fn quotes(&self) -> impl Iterator<Item = (&str, &str)> {
        let own = self
            .source_quote
            .as_deref()
            .map(|quote| (self.source_url.as_str(), quote));
        own.into_iter().chain(
            self.other_sources
                .iter()
                .map(|it| (&*it.source_url, &*it.source_quote)),
        )
    }

    /// The sources that it cites, its own first.
    pub fn urls(&self) -> impl Iterator<Item = &str> {
        let others = self.other_sources.iter().map(|it| it.source_url.as_str());
        [self.source_url.as_str()]
            .into_iter()
            .chain(others)
            .filter(|url| !url.is_empty())
    }

    /// The numbers, amounts, dates and versions of its value that its quotes do not hold, by the rules
    /// of [`dr_text::missing_figures`]. There are none if it is inferred or corrected, or has no quote.
    pub fn missing_figures(&self) -> Vec<String> {
        if self.is_inferred || self.is_corrected || self.source_quote.is_none() {
            return Vec::new();
        }
        let quotes: Vec<_> = self.quotes().map(|(_, quote)| quote).collect();
        missing_figures(&self.value, &quotes.join(" ; "))
    }

    /// The version of its sources, if `version` knows each.
    pub(crate) fn version_by(&self, version: impl Fn(&str) -> Option<String>) -> Option<String> {
        let versions: Vec<_> = self.urls().map(version).collect::<Option<_>>()?;
        (!versions.is_empty()).then(|| versions.join("+"))
    }

    /// Changes with its quotes and with what is said to have come of looking for them.
    pub(crate) fn quote_digest(&self) -> String {
        let mut digest = hex_digest(&(self.quotes().collect::<Vec<_>>(), self.grounding));
        digest.truncate(16);
        digest
    }

    /// Identifies this version of this claim, in 32 hex digits that stay the same across releases.
    ///
    /// It covers the task, entity, field, text, value, sources and quotes, but not the confidence or
    /// the grounding: neither changes what is claimed.
    pub fn fingerprint(&self) -> String {
        hex_digest(&(&self.task_id, self.substance()))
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
        if let Some(parts) = substance.as_array_mut() {
            parts.extend(self.other_sources.iter().map(|it| json!(it)));
        }
        substance.sort_all_objects();
        substance
    }
}

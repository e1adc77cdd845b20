//! Provenance envelopes: reading them, and overwriting the parts that are not a model's to write.

use std::collections::HashSet;

use serde_json::Value;

use crate::{
    Claim, DEFAULT_CONFIDENCE,
    score::{number, unit},
    text::filled,
};

/// Set on an envelope whose claim a revision changed.
pub(crate) const REVISED: &str = "revised";

dr_words::words! {
    /// Whether a quote is in the source that it is said to come from.
    ///
    /// The set is closed, so that a program must say how far it trusts each.
    #[derive(Default)]
    Grounding {
        /// It is.
        Quoted = "quoted",
        /// The source was read, and the quote is not in it.
        QuoteNotFound = "quote_not_found",
        /// The source does not exist.
        SourceMissing = "source_missing",
        /// No quote was given.
        NoQuote = "no_quote",
        /// The source could not be had, which says nothing about the quote.
        #[default]
        Unchecked = "unchecked",
    }
}

impl Grounding {
    /// Whether the quote is known to give no support, as opposed to found or not checked.
    pub fn is_unsupported(self) -> bool {
        matches!(
            self,
            Self::QuoteNotFound | Self::SourceMissing | Self::NoQuote
        )
    }
}

/// Tells an envelope from a `{"sourced": true}` flag.
fn is_envelope(value: &Value) -> bool {
    ["claim_text", "source_url", "source_quote"]
        .into_iter()
        .any(|key| filled(value.get(key)).is_some())
}

pub(crate) fn envelope<'a>(entry: &'a Value, field: &str) -> Option<&'a Value> {
    entry
        .get("provenance")?
        .get(field)
        .filter(|value| is_envelope(value))
}

fn envelopes(entry: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let provenance = entry.get("provenance").and_then(Value::as_object);
    provenance
        .into_iter()
        .flatten()
        .filter(|(_, value)| is_envelope(value))
}

/// The value of a provenance field, which may be a dotted path.
pub(crate) fn field_value<'a>(entry: &'a Value, field: &str) -> Option<&'a Value> {
    entry.get(field).or_else(|| {
        field
            .split('.')
            .try_fold(entry, |value, key| value.get(key))
    })
}

pub(crate) fn confidence(envelope: &Value) -> f64 {
    number(envelope.get("confidence_score")).map_or(DEFAULT_CONFIDENCE, unit)
}

/// The `source_url` of each envelope, without repeats: all that [`stamp`] can ask about.
pub fn cited_urls(entry: &Value) -> Vec<&str> {
    let mut seen = HashSet::new();
    envelopes(entry)
        .filter_map(|(_, envelope)| filled(envelope.get("source_url")))
        .filter(|url| seen.insert(*url))
        .collect()
}

/// Sets an accepted entry's `task_id`, and resets what a model may not decide in each envelope:
/// `grounding`, `adversary_verdict` (pending), `adversary_evidence` and `verified_at` (null), and
/// `survival_score` (the confidence).
///
/// `ground` looks for a quote, given `(source_url, source_quote)`. It is not asked about an
/// envelope with no quote, which is [`Grounding::NoQuote`], or with a quote and no URL, which is
/// [`Grounding::SourceMissing`]. A value that is not an object is left alone.
pub fn stamp(entry: &mut Value, task_id: &str, mut ground: impl FnMut(&str, &str) -> Grounding) {
    let Some(fields) = entry.as_object_mut() else {
        return;
    };
    fields.insert("task_id".into(), task_id.into());

    let provenance = fields.get_mut("provenance").and_then(Value::as_object_mut);
    for item in provenance.into_iter().flat_map(|items| items.values_mut()) {
        let grounding = match (
            filled(item.get("source_url")),
            filled(item.get("source_quote")),
        ) {
            (_, None) => Grounding::NoQuote,
            (None, Some(_)) => Grounding::SourceMissing,
            (Some(url), Some(quote)) => ground(url, quote),
        };
        let ours = [
            ("grounding", grounding.as_str().into()),
            ("adversary_verdict", "pending".into()),
            ("adversary_evidence", Value::Null),
            ("verified_at", Value::Null),
            ("survival_score", confidence(item).into()),
        ];
        let is_envelope = is_envelope(item);
        let Some(item) = item.as_object_mut() else {
            continue;
        };
        // A flag gains nothing, but cannot smuggle a verdict in either.
        for (key, value) in ours {
            if is_envelope || item.contains_key(key) {
                item.insert(key.into(), value);
            }
        }
    }
}

/// Sets `"revised": true` on each envelope of `new` whose claim differs from that of `old`, the
/// entry it replaces.
///
/// Our own records carry a fingerprint, so they stop matching a changed claim by themselves. A
/// record from another tool has only the claim's text, and this mark is what stops it from
/// vouching for a new value, source or quote under the same text.
pub fn mark_revised(new: &mut Value, old: &Value) {
    let unchanged = |field: &str| match (Claim::of(new, field), Claim::of(old, field)) {
        (Some(new), Some(old)) => !old.revised && new.substance() == old.substance(),
        _ => false,
    };
    let changed: Vec<_> = envelopes(new)
        .map(|(field, _)| field.clone())
        .filter(|field| !unchanged(field))
        .collect();
    for field in changed {
        let envelope = new
            .get_mut("provenance")
            .and_then(|provenance| provenance.get_mut(&field));
        if let Some(envelope) = envelope.and_then(Value::as_object_mut) {
            envelope.insert(REVISED.into(), true.into());
        }
    }
}

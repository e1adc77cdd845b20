//! Overwriting the parts of an entry that are not a model's to write.

use serde_json::{Map, Value, json};

use crate::citation::sources;
use crate::envelope::{
    BASED_ON, CORRECTION, LOOKED_UP, REVISED, SUPERSEDED, confidence, envelopes, field_value,
    is_envelope, notes, notes_mut, other_sources,
};
use crate::text::filled;
use crate::{Claim, Grounding, Marker};

/// For a value that was not found, the version of each source that did not state it.
const LOOKED_IN: &str = "looked_in";

/// Sets an accepted entry's `task_id`, and resets what a model may not decide in each envelope:
/// `grounding`, `adversary_verdict` (pending), `adversary_evidence` and `verified_at` (null), and
/// `survival_score` (the confidence). A correction or a history that a model wrote is dropped.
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
        let grounding = other_sources(item).fold(grounding, |worst, (url, quote)| {
            worst.worst(if url.is_empty() {
                Grounding::SourceMissing
            } else {
                ground(url, quote)
            })
        });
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
        item.retain(|key, _| {
            ![CORRECTION, SUPERSEDED, LOOKED_UP, LOOKED_IN].contains(&key.as_str())
        });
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

/// Notes, in an entry that was just [stamped](stamp), what it rests on: in each envelope the
/// `version` of its source, and in a conclusion the time `now`, in RFC 3339.
pub fn stamp_sources(entry: &mut Value, now: &str, version: impl Fn(&str) -> Option<String>) {
    let note = |(field, _): (&String, _)| {
        let claim = Claim::of(entry, field)?;
        let note =
            json!({"source_version": claim.version_by(&version)?, "digest": claim.quote_digest()});
        Some((field.clone(), note))
    };
    for (field, note) in envelopes(entry).filter_map(note).collect::<Vec<_>>() {
        notes_mut(entry, &field).map(|it| it.insert(LOOKED_UP.into(), note));
    }
    if entry.get(BASED_ON).is_some_and(|it| !it.is_null()) {
        notes_mut(entry, BASED_ON).map(|it| it.insert("at".into(), now.into()));
    }
}

/// Notes, for each of `fields` that is `NOT_FOUND`, the `version` of the entry's sources. When one
/// changes, the value is worth looking for again.
pub fn stamp_gaps(
    entry: &mut Value,
    fields: &[impl AsRef<str>],
    version: impl Fn(&str) -> Option<String>,
) {
    for field in fields.iter().map(AsRef::as_ref) {
        if field_value(entry, field).and_then(Marker::of) == Some(Marker::NotFound) {
            let versions: Map<_, _> = sources(entry)
                .filter_map(|url| Some((url.to_owned(), version(url)?.into())))
                .collect();
            if !versions.is_empty() {
                notes_mut(entry, field).map(|it| it.insert(LOOKED_IN.into(), versions.into()));
            }
        }
    }
}

/// Each source that did not state `field`, with its version then, as [`stamp_gaps`] noted it.
pub fn looked_in<'a>(entry: &'a Value, field: &str) -> Vec<(&'a str, &'a str)> {
    let is_gap = field_value(entry, field).and_then(Marker::of) == Some(Marker::NotFound);
    let versions = notes(entry, field)
        .and_then(|it| it.get(LOOKED_IN)?.as_object())
        .filter(|_| is_gap);
    versions
        .into_iter()
        .flatten()
        .filter_map(|(url, version)| Some((url.as_str(), version.as_str()?)))
        .collect()
}

//! What models send, and the data files made of it.

use std::sync::LazyLock;

use dr_scoring::{
    AdversarySchema, Claim, EntryRules, Existing, Grounding, Kind, Sidecar, Trust, cited_urls,
    claims, revise, stamp,
};
use dr_text::{QuoteIndex, extract_json, find_secrets, quotations, redact_secrets};
use serde_json::{Value, json};

use crate::halves;

const FIELDS: [&str; 3] = ["founded", "funding", "team.size"];

static RULES: LazyLock<EntryRules> = LazyLock::new(|| {
    let properties = json!({"founded": {"type": "integer"}, "tags": {"items": {"enum": ["a"]}}});
    EntryRules::new(
        [json!({"required": ["name"], "properties": properties})],
        FIELDS,
    )
});
static ADVERSARY: LazyLock<AdversarySchema> = LazyLock::new(AdversarySchema::default);

fn ground(_url: &str, quote: &str) -> Grounding {
    [Grounding::Quoted, Grounding::QuoteNotFound][quote.len() % 2]
}

fn claims_of(entries: &[Value]) -> Vec<Claim> {
    let entries = entries.iter();
    entries.flat_map(|entry| claims(entry, &FIELDS)).collect()
}

fn assert_in_range(trust: &Trust) {
    assert!(
        trust
            .score()
            .is_none_or(|score| (0.0..=1.0).contains(&score))
    );
}

pub fn entries(text: &str) {
    let _ = dr_scoring::check_markdown(text);
    let Ok(output) = serde_json::from_str::<Value>(text) else {
        return;
    };
    let stored = output.as_array().map_or(&[][..], Vec::as_slice);
    assert_in_range(&Trust::of(&claims_of(stored), &Sidecar::new()));
    let existing: Vec<_> = stored.iter().map(Existing::of).collect();
    let kind = [Kind::Collect, Kind::Revise, Kind::Derive][text.len() % 3];
    let mut accepted = match RULES.check(output, kind, |name| name.len() == 3) {
        Ok(accepted) => accepted,
        Err(rejected) => return assert!(!rejected.to_string().is_empty()),
    };
    for entry in &mut accepted.entries {
        cited_urls(entry);
        stamp(entry, "P1.01", ground);
    }
    let file = serde_json::to_string(&accepted.entries).unwrap();
    serde_json::from_str::<Value>(&file).expect("what we accept can be read again");
    let _ = revise(existing, accepted.entries, &accepted.removals);
}

/// Verdicts, then the entries that they judge.
pub fn sidecar(text: &str) {
    let (verdicts, entries) = halves(text);
    let Ok(verdicts) = serde_json::from_str::<Value>(verdicts) else {
        return;
    };
    let claims = claims_of(&serde_json::from_str::<Vec<_>>(entries).unwrap_or_default());
    if let Ok(read) = ADVERSARY.read(&verdicts, &claims) {
        read.urls();
        let judged: Sidecar = read.judge(ground).into_iter().collect();
        let saved = serde_json::from_value(serde_json::to_value(&judged).unwrap()).unwrap();
        assert_eq!(Trust::of(&claims, &judged), Trust::of(&claims, &saved));
    }
    if let Value::Array(items) = &verdicts {
        let sidecar = Sidecar::from_values(items.clone());
        assert_in_range(&Trust::of(&claims, &sidecar));
        assert_eq!(serde_json::to_value(&sidecar).unwrap(), verdicts);
    }
}

/// A source, then a quote.
pub fn quote(text: &str) {
    let (source, quote) = halves(text);
    let index = QuoteIndex::new(source);
    let tail = &source[source.floor_char_boundary(source.len() / 2)..];
    for quote in quotations(quote).into_iter().take(8).chain([quote, tail]) {
        if let Some(range) = index.find(quote) {
            assert!(!source[range].is_empty());
        }
    }
}

pub fn json(text: &str) {
    if let Ok(value) = extract_json(text) {
        assert!(extract_json(&value.to_string()).is_ok());
    }
}

pub fn secrets(text: &str) {
    let mut end = 0;
    for secret in find_secrets(text) {
        assert!(end <= secret.range.start && !text[secret.range.clone()].is_empty());
        end = secret.range.end;
    }
    redact_secrets(text);
}

//! The crate's behaviour, through its public API.
#![cfg(test)]

mod adversary;
mod claims;
mod properties;
mod revise;
mod rules;
mod sidecar;
mod standing;

use dr_scoring::{AdversarySchema, Claim, Grounding, Record};
use serde_json::{Value, json};

const PAGE_A: &str = "https://a.test/bridges";
const PAGE_B: &str = "https://b.test/history";
const GONE: &str = "https://gone.test/";
const BLOCKED: &str = "https://blocked.test/";

/// Looks for any quotation of `text` on a web of two pages.
fn ground(url: &str, text: &str) -> Grounding {
    let page = match url {
        PAGE_A => "Mill Bridge opened in 1932. It was rebuilt after the flood.",
        PAGE_B => "The council’s records date the opening to 1933.",
        GONE => return Grounding::SourceMissing,
        _ => return Grounding::Unchecked,
    };
    let index = dr_text::QuoteIndex::new(page);
    if dr_text::quotations(text)
        .into_iter()
        .any(|quote| index.find(quote).is_some())
    {
        Grounding::Quoted
    } else {
        Grounding::QuoteNotFound
    }
}

/// An entry with one true, well-quoted claim.
fn entry(name: &str) -> Value {
    json!({
        "name": name, "opened": 1932, "status": "COMPLETE", "sources": [PAGE_A],
        "provenance": {"opened": {
            "claim_text": format!("{name} opened in 1932"), "confidence_score": 0.8,
            "source_url": PAGE_A, "source_quote": "opened in 1932",
        }},
    })
}

/// `value` with `changes` laid over it, object by object.
fn with(mut value: Value, changes: Value) -> Value {
    let (Some(fields), Value::Object(changes)) = (value.as_object_mut(), &changes) else {
        return changes;
    };
    for (key, change) in changes {
        let field = fields.entry(key).or_insert(Value::Null);
        *field = with(field.take(), change.clone());
    }
    value
}

fn without(mut value: Value, key: &str) -> Value {
    value.as_object_mut().unwrap().shift_remove(key);
    value
}

fn cite(entry: Value, envelope: Value) -> Value {
    with(entry, json!({"provenance": {"opened": envelope}}))
}

fn claim_of(entry: &Value) -> Claim {
    dr_scoring::claims(entry, &["opened"]).remove(0)
}

fn stamped(mut entry: Value) -> Value {
    dr_scoring::stamp(&mut entry, "P1.01", ground);
    entry
}

fn claim(name: &str) -> Claim {
    claim_of(&stamped(entry(name)))
}

fn verdict(claim: &Claim, word: &str, rest: Value) -> Value {
    let verdict = json!({
        "task_id": claim.task_id, "field_name": claim.field_name,
        "claim_text": claim.claim_text, "verdict": word,
    });
    with(verdict, rest)
}

fn judge(claim: &Claim, word: &str, rest: Value) -> Record {
    let reply = json!([verdict(claim, word, rest)]);
    let verdicts = AdversarySchema::default().read(&reply, std::slice::from_ref(claim));
    verdicts.unwrap().judge(ground).remove(0)
}

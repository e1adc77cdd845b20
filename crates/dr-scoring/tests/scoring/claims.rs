use dr_scoring::{Grounding, Marker, cited_urls, claims};
use serde_json::json;

use crate::*;

#[test]
fn a_quote_is_looked_for_only_in_the_source_that_it_cites() {
    for (envelope, expected) in [
        (json!({}), Grounding::Quoted),
        (json!({"source_url": PAGE_B}), Grounding::QuoteNotFound),
        (
            json!({"source_quote": "opened in 1931"}),
            Grounding::QuoteNotFound,
        ),
        (json!({"source_url": GONE}), Grounding::SourceMissing),
        (json!({"source_url": ""}), Grounding::SourceMissing),
        (json!({"source_quote": " "}), Grounding::NoQuote),
        (json!({"source_url": BLOCKED}), Grounding::Unchecked),
    ] {
        let entry = stamped(cite(entry("Mill"), envelope));
        assert_eq!(claim_of(&entry).grounding, expected, "{entry}");
    }
}

#[test]
fn a_model_cannot_vouch_for_itself() {
    let boast = json!({"source_url": PAGE_B, "grounding": "quoted", "adversary_verdict": "confirmed", "survival_score": 1});
    let flag =
        json!({"task_id": "P9", "provenance": {"town": {"sourced": true, "grounding": "quoted"}}});
    let entry = stamped(with(cite(entry("Mill"), boast), flag));
    assert_eq!(entry["task_id"], "P1.01");
    insta::assert_json_snapshot!(entry["provenance"]);
}

#[test]
fn the_adversary_sees_a_claim_without_our_grounding() {
    assert_eq!(
        json!(claim("Mill")),
        json!({
            "task_id": "P1.01", "entity": "Mill", "field_name": "opened", "claim_text": "Mill opened in 1932",
            "source_url": PAGE_A, "source_quote": "opened in 1932", "confidence_score": 0.8,
        })
    );
}

#[test]
fn gaps_and_flags_are_not_claims() {
    let count =
        |changes| claims(&with(entry("Mill"), changes), &["opened", "town", "opened"]).len();
    assert_eq!(
        count(json!({"town": "Ely", "provenance": {"town": {"sourced": true}}})),
        1
    );
    assert_eq!(count(json!({"opened": "UNVERIFIED: 1932"})), 1);
    assert_eq!(count(json!({"opened": "NOT_FOUND"})), 0);
    assert_eq!(count(json!({"opened": ["NOT_FOUND"]})), 0);
    assert_eq!(Marker::of(&json!("NOT_FOUNDED")), None);
}

#[test]
fn a_thin_envelope_still_makes_a_claim() {
    let entry = json!({"title": "Mill", "span": {"metres": 40}, "provenance": {
        "span.metres": {"source_url": PAGE_A}, "town": {"source_url": PAGE_A},
    }});
    let claim = claims(&entry, &["span.metres"]).remove(0);
    assert_eq!(claim.claim_text, "The span.metres of Mill is 40");
    assert_eq!(
        (claim.confidence_score, claim.grounding),
        (0.5, Grounding::NoQuote)
    );
    assert_eq!(cited_urls(&entry), [PAGE_A]);
}

#[test]
fn a_fingerprint_is_stable_and_follows_the_substance() {
    let fingerprint = |entry| claim_of(&stamped(entry)).fingerprint();
    let original = fingerprint(entry("Mill"));
    insta::assert_snapshot!(original);
    assert_eq!(
        original,
        fingerprint(cite(entry("Mill"), json!({"confidence_score": 0.1})))
    );
    assert_ne!(
        original,
        fingerprint(with(entry("Mill"), json!({"opened": 1933})))
    );
    assert_ne!(
        original,
        fingerprint(cite(entry("Mill"), json!({"source_url": PAGE_B})))
    );
}

#[test]
fn a_fingerprint_follows_a_number_and_not_its_spelling() {
    let fingerprint = |number: &str| {
        let number: serde_json::Value = serde_json::from_str(number).unwrap();
        claim_of(&stamped(with(entry("Mill"), json!({"opened": number})))).fingerprint()
    };
    assert_eq!(fingerprint("1900"), fingerprint("1900.0"));
    assert_eq!(fingerprint("1900"), fingerprint("1.9e3"));
    assert_ne!(fingerprint("1900"), fingerprint("1900.5"));
    insta::assert_snapshot!(fingerprint("[1e21, 1.5e-9, -0.1]"), @"25d1de8c74d87406fabc1ba4d297388e");
}

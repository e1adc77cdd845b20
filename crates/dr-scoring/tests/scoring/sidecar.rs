use dr_scoring::{Sidecar, Trust, Verdict};

use crate::*;

#[test]
fn records_already_there_stand_as_they_are() {
    let claim = claim_of(&entry("Mill"));
    let old = json!([
        verdict(&claim, "refuted", json!({"task_id": "P1.01", "zeta": 1, "adversary_evidence": null})),
        {"note": "no record"},
        7,
    ]);
    let mut sidecar: Sidecar = serde_json::from_value(old.clone()).unwrap();
    assert_eq!(
        sidecar.record_for(&claim).map(Record::verdict),
        Some(Verdict::Refuted)
    );
    assert_eq!(sidecar.unreadable().count(), 2);

    sidecar.push(judge(&crate::claim("Toll"), "confirmed", json!({})));
    let written = serde_json::to_string(&sidecar).unwrap();
    assert!(
        written.starts_with(old.to_string().trim_end_matches(']')),
        "{written}"
    );
    assert_eq!(sidecar.records().count(), 2);
}

#[test]
fn a_record_matches_by_task_field_text_and_entity() {
    let claim = claim("Mill");
    let matches = |rest| {
        Sidecar::from_values([verdict(&claim, "confirmed", rest)])
            .record_for(&claim)
            .is_some()
    };
    assert!(matches(
        json!({"claim_text": " Mill  opened in 1932", "entity": "mill"})
    ));
    assert!(matches(json!({"task_id": null})));
    assert!(!matches(json!({"task_id": "P1.02"})));
    assert!(!matches(json!({"field_name": "closed"})));
    assert!(!matches(json!({"claim_text": "Mill opened in 1933"})));
    assert!(!matches(json!({"entity": "Toll"})));
}

#[test]
fn the_latest_record_counts() {
    let claim = claim("Mill");
    let ours = Value::from(judge(&claim, "confirmed", json!({})));
    let theirs = verdict(&claim, "refuted", json!({}));
    let latest = |items: [&Value; 2]| {
        Sidecar::from_values(items.map(Value::clone))
            .record_for(&claim)
            .unwrap()
            .verdict()
    };
    assert_eq!(latest([&ours, &theirs]), Verdict::Refuted);
    assert_eq!(latest([&theirs, &ours]), Verdict::Confirmed);
}

#[test]
fn trust_is_the_mean_of_what_was_reviewed() {
    let mut claims = ["a", "b", "c", "d", "e"].map(claim);
    claims[4].grounding = Grounding::NoQuote;
    let words = ["confirmed", "weakened", "refuted", "unverifiable"];
    let sidecar = Sidecar::from_values(
        claims
            .iter()
            .zip(words)
            .map(|(claim, word)| verdict(claim, word, json!({}))),
    );
    let trust = Trust::of(&claims, &sidecar);
    assert_eq!(
        (
            trust.claims(),
            trust.reviewed(),
            trust.pending,
            trust.quotes_found
        ),
        (5, 4, 1, 4)
    );
    assert_eq!(
        (trust.survival_rate(), trust.score()),
        (Some(0.666667), Some(0.425))
    );

    let unverifiable = Trust::of(&claims[3..], &sidecar);
    assert_eq!(
        (unverifiable.survival_rate(), unverifiable.score()),
        (None, Some(0.4))
    );
    let pending = Trust::of(&claims, &Sidecar::new());
    assert_eq!((pending.survival_rate(), pending.score()), (None, None));
}

#[test]
fn unicode_normal_form_and_the_dress_of_a_verdict_do_not_matter() {
    let claim = claim("Pont d\u{e9}fense");
    let read = |word, rest| {
        let sidecar = Sidecar::from_values([verdict(&claim, word, rest)]);
        sidecar.record_for(&claim).map(Record::verdict)
    };
    let decomposed = json!({
        "entity": "PONT DE\u{301}FENSE",
        "claim_text": claim.claim_text.replace('\u{e9}', "e\u{301}"),
    });
    assert_eq!(read("refuted", decomposed), Some(Verdict::Refuted));
    for word in ["Refuted.", "**refuted**", "ｒｅｆｕｔｅｄ"] {
        assert_eq!(read(word, json!({})), Some(Verdict::Refuted), "{word}");
    }
    for word in ["refuted?", "not refuted", "!refuted"] {
        assert_eq!(read(word, json!({})), None, "{word}");
    }
}

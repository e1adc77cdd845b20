use dr_scoring::{Downgrade, DropReason, EvidenceVerified, ReplyError, Verdict, Verdicts};

use crate::*;

const TRUE_QUOTE: &str = "It was rebuilt after the flood";

#[track_caller]
fn check(
    record: Record,
    verdict: Verdict,
    verified: EvidenceVerified,
    score: f64,
) -> Option<Downgrade> {
    assert_eq!(
        (
            record.verdict(),
            record.evidence_verified(),
            record.survival_score()
        ),
        (verdict, verified, Some(score))
    );
    record.downgrade()
}

fn read(reply: Value, claims: &[Claim]) -> Verdicts {
    AdversarySchema::default().read(&reply, claims).unwrap()
}

fn reasons(verdicts: &Verdicts) -> Vec<DropReason> {
    verdicts
        .dropped()
        .iter()
        .map(|dropped| dropped.reason.clone())
        .collect()
}

#[test]
fn each_verdict_has_its_score() {
    let claim = claim("Mill");
    for (word, delta, score) in [
        ("confirmed", json!(null), 0.8),
        ("weakened", json!(-0.1), 0.7),
        ("weakened", json!(null), 0.5),
        ("weakened", json!(-2), 0.0),
        ("Refuted ", json!(null), 0.0),
        ("unverifiable", json!(null), 0.4),
    ] {
        let record = judge(
            &claim,
            word,
            json!({"adversary_evidence": TRUE_QUOTE, "confidence_delta": delta}),
        );
        assert_eq!(
            (record.survival_score(), record.downgrade()),
            (Some(score), None),
            "{word}"
        );
    }
}

#[test]
fn an_objection_without_a_true_quote_is_unverifiable() {
    for word in ["refuted", "weakened"] {
        for (rest, reason) in [
            (json!({}), Downgrade::NoEvidence),
            (json!({"adversary_evidence": " "}), Downgrade::NoEvidence),
            (
                json!({"adversary_evidence": "The bridge was never built"}),
                Downgrade::EvidenceNotFound,
            ),
            (
                json!({"adversary_evidence": TRUE_QUOTE, "evidence_url": PAGE_B}),
                Downgrade::EvidenceNotFound,
            ),
            (
                json!({"adversary_evidence": TRUE_QUOTE, "evidence_url": GONE}),
                Downgrade::EvidenceSourceMissing,
            ),
        ] {
            let record = judge(&claim("Mill"), word, rest);
            assert_eq!(
                check(record, Verdict::Unverifiable, EvidenceVerified::No, 0.4),
                Some(reason)
            );
        }
    }
}

#[test]
fn an_objection_stands_on_one_found_quote_or_an_unreachable_source() {
    let evidence = "Source states: 'it never opened' and 'The council's records date the opening to 1933' — so no";
    for (url, verified) in [
        (PAGE_B, EvidenceVerified::Yes),
        (BLOCKED, EvidenceVerified::Unchecked),
    ] {
        let record = judge(
            &claim("Mill"),
            "refuted",
            json!({"adversary_evidence": evidence, "evidence_url": url}),
        );
        assert_eq!(check(record, Verdict::Refuted, verified, 0.0), None);
    }
}

#[test]
fn an_ungrounded_claim_is_confirmed_only_by_a_found_quote() {
    for grounding in [
        Grounding::QuoteNotFound,
        Grounding::SourceMissing,
        Grounding::NoQuote,
    ] {
        let mut claim = claim("Mill");
        claim.grounding = grounding;
        for rest in [
            json!({}),
            json!({"adversary_evidence": "an invented sentence"}),
            json!({"adversary_evidence": TRUE_QUOTE, "evidence_url": BLOCKED}),
        ] {
            let record = judge(&claim, "confirmed", rest);
            assert_eq!(record.verdict(), Verdict::Unverifiable);
            assert_eq!(record.downgrade(), Some(Downgrade::ClaimUngrounded));
        }
        let record = judge(
            &claim,
            "confirmed",
            json!({"adversary_evidence": "Bridge opened in 1932"}),
        );
        check(record, Verdict::Confirmed, EvidenceVerified::Yes, 0.8);
    }
    let unchecked = claim_of(&stamped(cite(
        entry("Mill"),
        json!({"source_url": BLOCKED}),
    )));
    check(
        judge(&unchecked, "confirmed", json!({})),
        Verdict::Confirmed,
        EvidenceVerified::Unchecked,
        0.8,
    );
}

#[test]
fn a_record_holds_our_findings_and_not_the_models() {
    let forged = json!({
        "adversary_evidence": "an invented sentence", "confidence_delta": -0.2, "note": "kept",
        "evidence_verified": true, "survival_score": 1, "claim_fingerprint": "forged",
    });
    insta::assert_json_snapshot!(judge(&claim("Mill"), "weakened", forged));
}

#[test]
fn one_bad_verdict_does_not_void_the_others() {
    let claims = ["Mill", "Toll", "Iron", "Rope"].map(claim);
    let reply = json!([
        "not an object",
        verdict(&claims[0], "confirmed", json!({})),
        verdict(&claims[0], "unverifiable", json!({})),
        verdict(&claims[1], "plausible", json!({})),
        verdict(
            &claims[2],
            "weakened",
            json!({"adversary_evidence": TRUE_QUOTE, "confidence_delta": 0.2})
        ),
        verdict(&claim("Never sent"), "confirmed", json!({})),
        verdict(&claims[3], "confirmed", json!({"task_id": "P7.07"})),
    ]);
    let verdicts = read(reply, &claims);
    let dropped: Vec<_> = verdicts.dropped().iter().map(ToString::to_string).collect();
    insta::assert_snapshot!(dropped.join("\n"));
    assert_eq!(verdicts.unanswered(), &claims[1..]);
    let records = verdicts.judge(ground);
    assert_eq!(records.len(), 1);
    assert_eq!(
        (records[0].entity(), records[0].verdict()),
        (Some("Mill"), Verdict::Confirmed)
    );
}

#[test]
fn the_shape_of_a_reply() {
    let claims = [claim("Mill")];
    let one = verdict(
        &claims[0],
        "confirmed",
        json!({"entity": null, "verification_mode": null}),
    );
    assert_eq!(read(json!({"verdicts": [one]}), &claims).len(), 1);
    assert_eq!(read(one, &claims).len(), 1);
    assert_eq!(read(json!([]), &claims).unanswered(), claims);
    let error = |reply| {
        AdversarySchema::default()
            .read(&reply, &claims)
            .unwrap_err()
    };
    assert_eq!(error(json!({"all": "fine"})), ReplyError::NotAnArray);
    assert!(matches!(
        error(json!([{"verdict": "refuted"}])),
        ReplyError::NoneValid(_)
    ));
}

#[test]
fn claims_that_read_the_same_are_never_guessed_at() {
    let claims = ["Mill", "Toll"].map(|name| {
        claim_of(&stamped(cite(
            entry(name),
            json!({"claim_text": "Opened in 1932"}),
        )))
    });
    let nameless = verdict(&claims[0], "confirmed", json!({}));
    assert_eq!(
        reasons(&read(json!([nameless]), &claims)),
        [DropReason::Ambiguous]
    );
    assert_eq!(read(json!([nameless, nameless]), &claims).len(), 2);
    let named = with(nameless, json!({"entity": "TOLL"}));
    assert_eq!(read(json!([named]), &claims).unanswered(), &claims[..1]);
}

#[test]
fn a_projects_schema_applies_but_allows_our_fields() {
    let item = json!({
        "required": ["task_id", "verdict", "why"], "additionalProperties": false,
        "properties": {"task_id": {"type": "string"}, "field_name": {}, "claim_text": {}, "verdict": {}, "why": {}},
    });
    let taskless = [claim_of(&entry("Mill"))];
    let reply = |rest| json!([verdict(&taskless[0], "confirmed", rest)]);
    for schema in [json!({"type": "array", "minItems": 9, "items": item}), item] {
        let schema = AdversarySchema::new(schema);
        assert!(schema.read(&reply(json!({})), &taskless).is_err());
        for task in [json!(null), json!("made up")] {
            let reply = reply(
                json!({"why": "seen", "task_id": task, "entity": "Mill", "evidence_url": PAGE_B}),
            );
            let records = schema.read(&reply, &taskless).unwrap().judge(ground);
            assert_eq!(
                (records[0].task_id(), &records[0].fields()["task_id"]),
                (None, &json!("unknown"))
            );
        }
    }
}

#[test]
fn a_schema_that_does_not_compile_gives_way_to_the_default() {
    assert!(AdversarySchema::default().compile().is_ok());
    assert_eq!(AdversarySchema::default().as_value()["type"], "array");
    let (broken, claims) = (AdversarySchema::new(json!({"type": 7})), [claim("Mill")]);
    assert!(broken.compile().is_err());
    let reply = json!([verdict(&claims[0], "confirmed", json!({}))]);
    assert_eq!(broken.read(&reply, &claims).unwrap().len(), 1);
}

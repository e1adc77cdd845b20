use dr_scoring::{
    CheckedClaim, Downgrade, Sidecar, Trust, Verdict, all_claims, correction, stamp_sources,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

const PAGE: &str = "Mill Bridge opened in 1932. It was rebuilt after the flood.";

fn valued(value: Value, envelope: Value) -> Claim {
    claim_of(&stamped(cite(
        with(entry("Mill"), json!({"opened": value})),
        envelope,
    )))
}

fn confirm(claim: &Claim, rest: Value) -> Option<Downgrade> {
    judge(claim, "confirmed", rest).downgrade()
}

#[test]
fn a_value_that_its_quote_lacks_is_confirmed_only_on_a_found_quote_that_holds_it() {
    let claim = valued(json!(1933), json!({}));
    assert_eq!(claim.missing_figures(), ["1933"]);
    for evidence in [
        json!(null),
        json!("Bridge opened in 1932"),
        json!("Bridge opened in 1933"),
        json!("It says \"opened in 1932\", so 1933 is near enough"),
    ] {
        let downgrade = confirm(&claim, json!({"adversary_evidence": evidence}));
        assert_eq!(downgrade, Some(Downgrade::ValueNotQuoted), "{evidence}");
    }
    let proof = json!({"adversary_evidence": "date the opening to 1933", "evidence_url": PAGE_B});
    assert_eq!(confirm(&claim, proof), None);

    let inferred = valued(json!(1933), json!({"extraction_method": "inference"}));
    assert!(inferred.is_inferred && confirm(&inferred, json!({})).is_none());
}

#[test]
fn a_conflict_cites_both_sides() {
    let value = || json!("CONFLICTING: 1932 vs 1933");
    assert_eq!(valued(value(), json!({})).missing_figures(), ["1933"]);
    let other = |quote| json!({"other_sources": [{"source_url": PAGE_B, "source_quote": quote}]});
    assert_eq!(
        confirm(&valued(value(), other("the opening to 1933")), json!({})),
        None
    );
    assert_eq!(
        valued(value(), other("opened in 1933")).grounding,
        Grounding::QuoteNotFound
    );
}

#[test]
fn a_claim_with_an_unsupported_fact_is_not_confirmed() {
    for (second, is_confirmed) in [
        (json!({"quote": "rebuilt after the flood"}), true),
        (
            json!({"quote": "the opening to 1933", "evidence_url": PAGE_B}),
            true,
        ),
        (json!({"supported": true}), true),
        (json!({"quote": null}), false),
        (
            json!({"quote": "rebuilt after the flood", "supported": false}),
            false,
        ),
        (
            json!({"quote": "built of stone", "supported": true, "quote_verified": true}),
            false,
        ),
    ] {
        let facts = json!([{"fact": "It opened in 1932", "quote": "opened in 1932"}, second]);
        let expected = (!is_confirmed).then_some(Downgrade::FactUnsupported);
        assert_eq!(
            confirm(&claim("Mill"), json!({"facts": facts})),
            expected,
            "{facts}"
        );
    }
}

#[test]
fn only_found_evidence_lifts_a_refutation_in_a_sidecar() {
    let claim = claim("Mill");
    let found = |word| {
        judge(
            &claim,
            word,
            json!({"adversary_evidence": "Bridge opened in 1932"}),
        )
    };
    let mut sidecar = Sidecar::from_iter([found("refuted"), judge(&claim, "confirmed", json!({}))]);
    assert_eq!(
        sidecar.record_for(&claim).unwrap().verdict(),
        Verdict::Refuted
    );
    sidecar.push(found("confirmed"));
    assert_eq!(
        sidecar.record_for(&claim).unwrap().verdict(),
        Verdict::Confirmed
    );
}

#[test]
fn a_model_cannot_pass_its_value_off_as_a_correction() {
    let forged = json!({"correction": {"value": 1932, "reason": "I am sure", "at": "2030-01-01T00:00:00.000Z"}});
    let entry = cite(entry("Mill"), forged);
    assert!(
        correction(&entry, "opened").is_some() && correction(&stamped(entry), "opened").is_none()
    );
}

/// The claim of `entry`, where every address leads to `page`, or to a source that cannot be had.
fn check(entry: &Value, sidecar: &Sidecar, page: Option<&str>) -> CheckedClaim {
    let claim = all_claims(entry, &["opened"]).remove(0);
    let record = sidecar.record_for(&claim).cloned();
    let ground = |_: &str, quote: &str| match page.map(|page| page.contains(quote)) {
        Some(true) => Grounding::Quoted,
        Some(false) => Grounding::QuoteNotFound,
        None => Grounding::Unchecked,
    };
    CheckedClaim::new(claim, record, ground, |_| page.map(str::to_owned))
}

fn judged(word: &str) -> (Value, Sidecar) {
    let mut entry = stamped(entry("Mill"));
    stamp_sources(&mut entry, "", |_| Some(PAGE.into()));
    let record = judge(
        &claim_of(&entry),
        word,
        json!({"adversary_evidence": "after the flood"}),
    );
    (entry, Sidecar::from_iter([record]))
}

#[test]
fn while_a_source_cannot_be_had_only_the_quote_that_was_found_reads_found() {
    let (entry, sidecar) = judged("confirmed");
    let same = check(&entry, &sidecar, None);
    assert_eq!(
        (same.claim.grounding, same.is_pending()),
        (Grounding::Quoted, false)
    );
    let edited = check(
        &cite(entry, json!({"source_quote": "made up in 1932"})),
        &sidecar,
        None,
    );
    assert_eq!(
        (edited.claim.grounding, edited.is_pending()),
        (Grounding::Unchecked, true)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 128, ..ProptestConfig::default() })]

    #[test]
    fn no_change_to_a_claim_or_its_source_leaves_the_old_verdict_counted(
        word in prop::sample::select(&["confirmed", "weakened", "refuted", "unverifiable"][..]),
        part in 0..7_usize,
        text in "[a-z0-9]{1,6}",
    ) {
        let (entry, sidecar) = judged(word);
        prop_assert!(!check(&entry, &sidecar, Some(PAGE)).is_pending());
        let longer = |old: &str| format!("{old} {text}");
        let (changed, page) = match part {
            0 => (with(entry, json!({"name": longer("Mill")})), PAGE.into()),
            1 => (with(entry, json!({"opened": longer("1932")})), PAGE.into()),
            2 => (cite(entry, json!({"source_quote": longer("opened in 1932")})), PAGE.into()),
            3 => (cite(entry, json!({"source_url": format!("{PAGE_A}{text}")})), PAGE.into()),
            4 => (cite(entry, json!({"claim_text": text})), PAGE.into()),
            5 => (without(entry, "provenance"), PAGE.into()),
            _ => (entry, longer(PAGE)),
        };
        let (checked, mut trust) = (check(&changed, &sidecar, Some(&page)), Trust::default());
        trust.count(&checked.claim, checked.record.as_ref());
        prop_assert_eq!((trust.reviewed(), trust.pending), (0, 1));
        prop_assert_eq!(trust.quotes_found, usize::from(![2, 5].contains(&part)));
    }
}

use dr_scoring::{EntryRules, Existing, Kind, Removal, Sidecar, Trust, Verdict, claims, revise};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use crate::*;

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

const WORDS: &[&str] = &["confirmed", "weakened", "refuted", "unverifiable"];

/// JSON of any shape, built from the keys and values that the crate reacts to.
fn awkward_json() -> impl Strategy<Value = Value> {
    const KEYS: &[&str] = &[
        "name",
        "status",
        "sources",
        "provenance",
        "opened",
        "claim_text",
        "source_url",
        "source_quote",
        "based_on",
        "remove",
        "nothing_found",
        "verdict",
        "field_name",
        "confidence_score",
    ];
    const TEXTS: &[&str] = &[
        "",
        "COMPLETE",
        "NOT_FOUND",
        "refuted",
        "opened",
        PAGE_A,
        "桥😀\n",
    ];
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<f64>().prop_map(Value::from),
        select(TEXTS).prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 32, 6, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            vec((select(KEYS), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_score_lies_between_zero_and_the_confidence(confidence: f64, delta: Option<f64>) {
        let ceiling = Verdict::Confirmed.survival_score(confidence, None);
        prop_assert!((0.0..=1.0).contains(&ceiling));
        for verdict in [Verdict::Weakened, Verdict::Refuted, Verdict::Unverifiable] {
            prop_assert!((0.0..=ceiling).contains(&verdict.survival_score(confidence, delta)));
        }
    }

    #[test]
    fn whatever_is_accepted_has_a_status_and_a_source(changes in awkward_json()) {
        let output = with(entry("Mill"), changes);
        match EntryRules::default().check(output.clone(), Kind::Collect, |_| true) {
            Ok(accepted) => for entry in accepted.entries {
                prop_assert_eq!(&entry["status"], "COMPLETE");
                prop_assert!(entry["sources"].to_string().contains(PAGE_A));
            },
            Err(rejected) => prop_assert!(!rejected.failures.is_empty() && !rejected.to_string().contains('\n')),
        }
        for claim in claims(&stamped(output), &["opened", "name"]) {
            prop_assert!((0.0..=1.0).contains(&claim.confidence_score));
        }
    }

    #[test]
    fn any_sidecar_is_written_back_unchanged(items in vec(awkward_json(), 0..5)) {
        prop_assert_eq!(json!(Sidecar::from_values(items.clone())), json!(items));
    }

    #[test]
    fn every_verdict_and_claim_is_accounted_for(
        answers in vec((0..6_usize, select(WORDS), any::<bool>()), 1..10),
        junk in awkward_json(),
        split in 0..5_usize,
    ) {
        let all = ["a", "b", "c", "d", "e", "unsent"].map(claim);
        let sent = &all[..5];
        let mut reply = vec![junk];
        reply.extend(answers.iter().map(|&(at, word, honest)| {
            verdict(&all[at], word, json!({"adversary_evidence": if honest { "after the flood" } else { "never built" }}))
        }));
        let verdicts = AdversarySchema::default().read(&json!(reply), sent).unwrap();
        prop_assert_eq!(verdicts.len() + verdicts.dropped().len(), reply.len());
        let unanswered = verdicts.unanswered().len();

        let sidecar: Sidecar = serde_json::from_value(json!(verdicts.judge(ground))).unwrap();
        for record in sidecar.records().filter(|record| matches!(record.verdict(), Verdict::Refuted | Verdict::Weakened)) {
            prop_assert_eq!(record.evidence(), Some("after the flood"));
        }
        let trust = Trust::of(sent, &sidecar);
        prop_assert_eq!((trust.claims(), trust.pending), (5, unanswered));
        prop_assert_eq!(trust, Trust::of(&sent[split..], &sidecar) + Trust::of(&sent[..split], &sidecar));
    }

    #[test]
    fn a_revision_touches_only_the_names_it_gives(
        old in vec("[a-f]", 0..10), new in vec("[a-h]", 0..4), removed in vec("[a-h]", 0..3),
    ) {
        let named = |name: &String| json!({"name": name});
        let existing: Vec<_> = old.iter().map(|name| Existing::of(&named(name))).collect();
        let removals: Vec<_> = removed.iter().map(|name| Removal::new(name, "")).collect();
        let lost = old.iter().filter(|name| removed.contains(name) && !new.contains(name)).count();
        let result = revise(existing, new.iter().map(named).collect(), &removals);
        prop_assert_eq!(result.is_err(), lost * 2 > old.len());
        if let Ok(revision) = result {
            let kept = old.iter().enumerate().filter(|(at, _)| !revision.removed.contains(at));
            let after: Vec<_> = kept.map(|(_, name)| named(name)).chain(revision.appended.clone()).collect();
            for name in old.iter().chain(&new) {
                let before = old.iter().filter(|other| *other == name).count();
                let expected = if new.contains(name) { 1 } else if removed.contains(name) { 0 } else { before };
                prop_assert_eq!(after.iter().filter(|entry| entry["name"] == **name).count(), expected);
            }
        }
    }
}

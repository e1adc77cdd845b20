use dr_findings::{
    Assessment, Category, Discarded, EvidenceKind, Examiner, Finding, Layer, Severity, Supported,
    Verdict, Waivers,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{claim, supported};

const TEXT: &str = "alpha\nbeta\n";

pub(crate) fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Few values for each field, so that findings often collide.
fn finding(quotes: &'static [&'static str]) -> impl Strategy<Value = Finding> {
    (
        select(quotes),
        select(&[Severity::Low, Severity::Medium, Severity::High]),
        select(&[Layer::Floor, Layer::PeerReview, Layer::Dispatch]),
        select(&[Category::Safety, Category::Correctness]),
        prop::collection::btree_set("AC-[12]", 0..2),
        "[xy]",
    )
        .prop_map(|(quote, severity, layer, category, criteria, message)| {
            let mut finding = claim("a:1", quote);
            (finding.severity, finding.source_layer) = (severity, layer);
            (finding.category, finding.ac_criteria) = (category, criteria);
            finding.message = message;
            if quote.is_empty() {
                finding.evidence.kind = EvidenceKind::Absent;
            }
            finding
        })
}

fn findings() -> impl Strategy<Value = Vec<Finding>> {
    prop::collection::vec(finding(&["alpha", "beta", "invented", ""]), 0..10)
}

fn examine(findings: &[Finding]) -> Vec<Result<Supported, Discarded>> {
    let mut examiner = Examiner::new(|_, _| Some(TEXT.to_owned()));
    findings
        .iter()
        .map(|finding| examiner.examine(finding.clone()))
        .collect()
}

fn waive(findings: &[Finding]) -> Waivers {
    let supported = examine(findings).into_iter().flatten();
    supported
        .map(|one| (one.fingerprint, "accepted".into()))
        .collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn order_changes_nothing(
        (findings, shuffled) in findings().prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle())),
        waived in findings(),
    ) {
        let assess = |findings| Assessment::new(examine(findings), &waive(&waived));
        prop_assert_eq!(assess(&findings).verdict(), assess(&shuffled).verdict());
        prop_assert_eq!(assess(&findings), assess(&shuffled));
    }

    #[test]
    fn what_is_discarded_or_waived_hides_nothing(findings in findings(), waived in findings()) {
        let waivers = waive(&waived);
        let live = examine(&findings).into_iter().flatten();
        let live: Vec<_> = live.filter(|one| !waivers.contains_key(&one.fingerprint)).collect();
        let all = Assessment::new(examine(&[findings, waived].concat()), &waivers);

        let alone = Assessment::new(live.iter().cloned().map(Ok), &Waivers::new());
        prop_assert_eq!((&all.findings, all.verdict()), (&alone.findings, alone.verdict()));
        for one in live {
            let shows_it = |winner: &Supported| {
                (winner.finding == one.finding || winner.duplicates.contains(&one))
                    && winner.finding.severity >= one.finding.severity
            };
            prop_assert!(all.findings.iter().any(shows_it));
        }
    }

    #[test]
    fn a_live_finding_never_improves_the_verdict(
        mut findings in findings(),
        waived in findings(),
        extra in finding(&["alpha", "beta"]),
    ) {
        let waivers = waive(&waived);
        let before = Assessment::new(examine(&findings), &waivers).verdict();
        findings.push(extra);
        prop_assert!(Assessment::new(examine(&findings), &waivers).verdict() >= before);
    }
}

#[test]
fn severity_wins_and_then_the_earlier_layer() {
    let by = |layer, severity| {
        let mut finding = claim("a:1", "alpha");
        (finding.source_layer, finding.severity) = (layer, severity);
        Ok(supported(finding, TEXT))
    };
    let examined = [
        by(Layer::Floor, Severity::Low),
        by(Layer::Dispatch, Severity::Medium),
        by(Layer::PeerReview, Severity::Medium),
    ];
    let assessment = Assessment::new(examined, &Waivers::new());
    let [winner] = assessment.findings.as_slice() else {
        panic!("{assessment:?}")
    };
    assert_eq!(winner.finding.source_layer, Layer::PeerReview);
    assert_eq!(winner.duplicates.len(), 2);
    assert_eq!(assessment.verdict(), Verdict::Conditional);

    let waivers = Waivers::from([(winner.fingerprint, "accepted".into())]);
    let again = Assessment::new([Ok(winner.clone())], &waivers);
    assert_eq!(
        (again.count(Severity::Low), again.verdict()),
        (1, Verdict::Pass)
    );
}

#[test]
fn one_fault_is_one_finding_and_two_stay_two() {
    use Category::{Completeness, Correctness, Safety};
    let text = "def pay(order):\n    if order.paid:\n        charge(order)\n    log(order.card)\n";
    let by = |role: &str, category, quote, message: &str| {
        let mut finding = claim("a.py", quote);
        (finding.agent_role, finding.category) = (Some(role.into()), category);
        finding.message = message.into();
        Ok(supported(finding, text))
    };
    let examined = [
        by(
            "peer",
            Correctness,
            "if order.paid:\ncharge(order)",
            "Paid orders are charged again.",
        ),
        by(
            "tester",
            Completeness,
            "charge(order)",
            "It charges an order that is paid.",
        ),
        by(
            "security",
            Safety,
            "charge(order)\nlog(order.card)",
            "The card number is logged.",
        ),
        by(
            "peer",
            Safety,
            "if order.paid:",
            "Anyone can mark an order as paid.",
        ),
    ];
    let findings = Assessment::new(examined, &Waivers::new()).findings;
    let merged = findings.iter().map(|one| one.duplicates.len());
    assert_eq!(Vec::from_iter(merged), [1, 0, 0]);
}

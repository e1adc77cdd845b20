use std::collections::HashMap;

use dr_agent::{CallError, Role};
use dr_research::Ending;
use serde_json::{Value, json};

use crate::support::*;

fn claims_sent(runtime: &dr_agent::testing::ScriptedRuntime) -> Vec<Vec<Value>> {
    let calls = calls_to(runtime, Role::Adversary).into_iter();
    calls
        .map(|call| call.input["claims"].as_array().unwrap().clone())
        .collect()
}

#[tokio::test]
async fn an_adversary_that_always_errs_refutes_nothing_and_sees_each_claim_twice_at_most() {
    let answers: [fn() -> Said; 4] = [
        crash,
        || Err(CallError::TimedOut),
        || say("They are all wrong."),
        || say("[]"),
    ];
    for answer in answers {
        let project = Fixture::with_tasks(7);
        let runtime = agent(move |call| (call.role == Role::Adversary).then(answer));
        let summary = project.run(&runtime).await;

        assert_eq!(
            (summary.ending, summary.trust.pending, summary.trust.score),
            (Ending::Complete, 7, None)
        );
        assert!(!project.path(SIDECAR).exists());
        let mut times = HashMap::<_, usize>::new();
        for claim in claims_sent(&runtime).concat() {
            *times.entry(claim["claim_text"].to_string()).or_default() += 1;
        }
        assert_eq!(times.into_values().collect::<Vec<_>>(), [2; 7]);
        assert!(project.logged("adversary_batch | FAIL") > 0);
    }
}

#[tokio::test]
async fn a_quote_counts_only_in_the_source_that_is_cited() {
    let project = Fixture::with_tasks(1);
    let mut boaster = citing("Boaster", MARSH, "held 13 breeding pairs");
    boaster["provenance"]["pairs"]["grounding"] = "quoted".into();
    let entries = json!([
        citing("Right", MARSH, "The marsh held 12 breeding pairs"),
        citing("Wrong page", COAST, "The marsh held 12 breeding pairs"),
        citing("Gone", "file:sources/gone.md", "held 12 breeding pairs"),
        citing("Silent", MARSH, ""),
        citing("Offline", "https://birds.example", "held 12 breeding pairs"),
        boaster,
    ]);
    project
        .run(&agent(move |call| {
            is_task(call, "P1.01").then(|| deliver(call, &entries))
        }))
        .await;

    let fates = project.items(DATA).into_iter().map(|entry| {
        let record = project
            .items(SIDECAR)
            .into_iter()
            .find(|record| record["entity"] == entry["name"])
            .unwrap();
        format!(
            "{} {}",
            entry["provenance"]["pairs"]["grounding"], record["verdict"]
        )
        .replace('"', "")
    });
    assert_eq!(
        fates.collect::<Vec<_>>(),
        [
            "quoted confirmed",
            "quote_not_found unverifiable",
            "source_missing unverifiable",
            "no_quote unverifiable",
            "unchecked confirmed",
            "quote_not_found unverifiable",
        ]
    );
}

#[tokio::test]
async fn an_objection_stands_only_on_a_real_quote() {
    let objection = |verdict, evidence| json!({"verdict": verdict, "adversary_evidence": evidence});
    let elsewhere = json!({"verdict": "refuted", "adversary_evidence": "held 40 breeding pairs", "evidence_url": COAST});
    for (fields, verdict, score) in [
        (
            objection("refuted", "No herons have ever bred here"),
            "unverifiable",
            0.4,
        ),
        (objection("refuted", ""), "unverifiable", 0.4),
        (
            objection(
                "refuted",
                "The page says \"An older count gave 9 pairs\" instead",
            ),
            "refuted",
            0.0,
        ),
        (
            objection("weakened", "An older count gave 9 pairs"),
            "weakened",
            0.5,
        ),
        (elsewhere, "refuted", 0.0),
    ] {
        let project = Fixture::with_tasks(1);
        project
            .run(&agent(move |call| {
                (call.role == Role::Adversary).then(|| verdicts(call, fields.clone()))
            }))
            .await;
        let record = &project.items(SIDECAR)[0];
        assert_eq!(
            (&record["verdict"], &record["survival_score"]),
            (&json!(verdict), &json!(score))
        );
    }
}

#[tokio::test]
async fn claims_go_fifteen_a_call_by_source_and_older_ones_follow() {
    let project = Fixture::with_tasks(1);
    project.write(
        "data/older.json",
        Value::from_iter((0..20).map(|n| entry(&format!("Old {n}")))).to_string(),
    );
    let new = Value::from_iter((0..20).map(|n| {
        let mut entry = citing(
            &format!("New {n}"),
            [MARSH, COAST][n % 2],
            ["held 12 breeding pairs", "held 40 breeding pairs"][n % 2],
        );
        entry["pairs"] = [12, 40][n % 2].into();
        entry
    }));
    let runtime = agent(move |call| is_task(call, "P1.01").then(|| deliver(call, &new)));
    let summary = project.run(&runtime).await;

    let sent = claims_sent(&runtime);
    assert_eq!(sent.iter().map(Vec::len).collect::<Vec<_>>(), [15, 15, 10]);
    assert!(
        sent.iter()
            .all(|call| call.is_sorted_by_key(|claim| claim["source_url"].to_string()))
    );
    assert!(sent[2].iter().all(|claim| claim["task_id"].is_null()));
    assert_eq!(
        (
            summary.trust.confirmed,
            project.items("data/older.adversary.json").len()
        ),
        (40, 20)
    );
    insta::assert_snapshot!(claims_sent(&runtime)[0][0].to_string(), @r#"{"task_id":"P1.01","entity":"New 1","field_name":"pairs","claim_text":"New 1 has 12 pairs","source_url":"file:sources/coast.md","source_quote":"held 40 breeding pairs","confidence_score":0.8,"value":40,"grounding":"quoted"}"#);
}

#[tokio::test]
async fn in_sequence_a_batch_is_reviewed_before_the_next_task() {
    let (project, runtime) = (Fixture::with_tasks(6), good_agent());
    project.run(&runtime).await;
    let roles: String = runtime
        .calls()
        .iter()
        .map(|call| &call.role.as_str()[..1])
        .collect();
    assert_eq!(roles, "rrrrrara");
}

#[tokio::test]
async fn with_no_adversary_claims_stay_pending_and_no_sidecar_is_made() {
    let (project, runtime) = (Fixture::with_tasks(6), good_agent());
    let summary = project
        .try_run(&runtime, &options(|it| it.adversary = false))
        .await
        .unwrap();
    assert_eq!(
        (
            summary.trust.pending,
            runtime.calls().len(),
            project.path(SIDECAR).exists()
        ),
        (6, 6, false)
    );
}

#[tokio::test]
async fn a_damaged_sidecar_is_left_alone_and_the_run_goes_on() {
    let project = Fixture::with_tasks(2);
    project.write(SIDECAR, "[{");
    assert_eq!(project.run(&good_agent()).await.ending, Ending::Complete);
    assert_eq!(
        (project.read(SIDECAR), project.logged(SIDECAR)),
        ("[{".into(), 1)
    );
}

#[tokio::test]
async fn another_tool_s_claims_are_grounded_before_they_are_judged() {
    let project = Fixture::with_tasks(1);
    project.write(
        DATA,
        json!([
            entry("True"),
            citing("False", MARSH, "held 99 breeding pairs")
        ])
        .to_string(),
    );
    let runtime = good_agent();
    project
        .runner(&runtime)
        .review_claims(&project.project(), &options(|_| {}))
        .await
        .unwrap();
    assert_eq!(
        (
            project.column(SIDECAR, "verdict").join(" "),
            project.boxes()
        ),
        ("confirmed unverifiable".into(), ".".into())
    );
}

#[tokio::test]
async fn old_claims_are_not_pressed_on_an_adversary_that_keeps_failing() {
    let project = Fixture::with_tasks(1);
    project.write(
        DATA,
        Value::from_iter((0..200).map(|n| entry(&format!("Old {n}")))).to_string(),
    );
    let runtime = agent(|call| (call.role == Role::Adversary).then(crash));
    assert_eq!(
        (
            project.run(&runtime).await.ending,
            claims_sent(&runtime).len()
        ),
        (Ending::Complete, 3)
    );
}

#[tokio::test]
async fn old_claims_that_were_held_back_are_sent_once_the_adversary_recovers() {
    let project = Fixture::with_tasks(1);
    project.add_phase_two("- [ ] P2.01 | Search b\n");
    let old = (0..200).map(|n| entry(&format!("Old {n}")));
    project.write(DATA, Value::from_iter(old).to_string());
    let mut calls = 0;
    let runtime = agent(move |call| {
        calls += usize::from(call.role == Role::Adversary);
        (call.role == Role::Adversary && calls <= 3).then(crash)
    });
    let options = options(|options| options.all_phases = true);
    let trust = project.try_run(&runtime, &options).await.unwrap().trust;
    assert_eq!((trust.confirmed, trust.pending), (202, 0));
}

#[tokio::test]
async fn a_claim_that_holds_a_secret_is_judged_without_it() {
    let project = Fixture::with_tasks(1);
    let runtime = agent(|call| {
        let mut entry = entry("Marsh");
        let token = format!("ghp_{}", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
        entry["provenance"]["pairs"]["claim_text"] = format!("12 pairs, says {token}").into();
        (call.role == Role::Researcher).then(|| deliver(call, json!([entry])))
    });
    assert_eq!(project.run(&runtime).await.trust.reviewed, 1);
    assert!(
        !calls_to(&runtime, Role::Adversary)[0]
            .input
            .to_string()
            .contains("ghp_")
    );
}

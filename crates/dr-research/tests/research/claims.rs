//! What "confirmed" means, from the researcher's output to the day on which it is read.

use dr_agent::Role;
use dr_research::{ClaimChecker, RunOptions, layout};
use serde_json::{Value, json};

use crate::support::*;
use crate::survey::*;

fn misquoted() -> Value {
    let mut entry = counted("fen", 7);
    entry["pairs"] = 70.into();
    entry
}

async fn review(project: &Fixture) {
    let runner = runner(project, &good_agent());
    runner
        .review_claims(&project.project(), &RunOptions::default())
        .await
        .unwrap();
}

#[tokio::test]
async fn a_value_that_is_not_in_its_quote_gets_a_second_chance_and_is_never_lost() {
    let seconds: [(fn() -> Said, _); 4] = [
        (|| say(counted("fen", 7)), "fen 7 quoted confirmed"),
        (|| say(misquoted()), "fen 70 quoted unverifiable"),
        (|| say("Sorry."), "fen 70 quoted unverifiable"),
        (crash, "fen 70 quoted unverifiable"),
    ];
    for (second, expected) in seconds {
        let project = survey(&[("fen", 7)]);
        let runtime = agent(move |call| {
            is_task(call, "P1.01").then(|| {
                if call.attempt == 1 {
                    deliver(call, misquoted())
                } else {
                    second()
                }
            })
        });
        run(&project, &runtime).await;
        let calls = calls_to(&runtime, Role::Researcher);
        assert!(
            calls.len() == 2
                && calls[1]
                    .prompt
                    .contains("`pairs` of fen: the quote does not hold 70")
        );
        assert_eq!(standings(&project).await, [expected]);
    }
}

#[tokio::test]
async fn each_role_is_told_what_it_needs() {
    let project = survey(&[("fen", 7)]);
    project.write(layout::GOAL, "Where do herons breed?");
    let architecture = project.read(layout::ARCHITECTURE);
    project.write(
        layout::ARCHITECTURE,
        architecture.replace("\"integer\"", "\"integer\", \"description\": \"How many?\""),
    );
    project.add_phase_two("- [ ] P2.01 | kind: derive | Rank the sites\n");
    let runtime = agent(|call| match call.role {
        Role::Adversary => Some(verdicts(
            call,
            json!({"verdict": "weakened", "adversary_evidence": "It is wet"}),
        )),
        _ if is_task(call, "P1.01") => Some(say(misquoted())),
        _ => Some(say(
            json!({"nothing_found": "One site.", "sources": [DATA]}),
        )),
    });
    assert_eq!(run(&project, &runtime).await.done, 2);

    let (researcher, adversary) = (
        calls_to(&runtime, Role::Researcher),
        &calls_to(&runtime, Role::Adversary)[0],
    );
    assert!(researcher[0].prompt.contains("Where do herons breed?"));
    let told = &researcher[2].input["verdicts"][0];
    assert_eq!(
        (&told["verdict"], &told["evidence"]),
        (&json!("weakened"), &json!("It is wet"))
    );
    assert!(researcher[2].prompt.contains("It is wet"));
    let shown = ["value", "question", "grounding", "not_in_quote"]
        .map(|key| &adversary.input["claims"][0][key]);
    assert_eq!(json!(shown), json!([70, "How many?", "quoted", ["70"]]));
    let today = researcher[0].input["today"].as_str().unwrap();
    assert!(adversary.prompt.contains(&format!("Today is {today}")));
}

#[tokio::test]
async fn an_edited_quote_or_a_changed_source_is_checked_and_judged_again() {
    let project = survey(&[("fen", 7), ("mere", 9)]);
    run(&project, &honest_agent()).await;
    edit_entry(&project, |it| {
        it["provenance"]["pairs"]["source_quote"] = "had 7 nests".into()
    });
    project.write(
        "sources/mere.md",
        project.read("sources/mere.md") + " That count was wrong.",
    );
    assert_eq!(
        standings(&project).await,
        [
            "fen 7 quote_not_found pending",
            "mere 9 quoted SourceChanged"
        ]
    );
    review(&project).await;
    assert_eq!(
        standings(&project).await,
        [
            "fen 7 quote_not_found unverifiable",
            "mere 9 quoted confirmed"
        ]
    );
}

#[tokio::test]
async fn another_tool_s_verdict_is_held_to_what_a_run_first_saw() {
    let changes: [(fn(&Fixture), _); 3] = [
        (
            |it| edit_entry(it, |entry| entry["pairs"] = 8.into()),
            "fen 8 quoted ValueNotQuoted",
        ),
        (
            |it| {
                edit_entry(it, |entry| {
                    entry["provenance"]["pairs"]["source_quote"] = "The fen held 7".into()
                })
            },
            "fen 7 quoted ClaimChanged",
        ),
        (
            |it| it.write("sources/fen.md", "No fen ever held 7 breeding pairs."),
            "fen 7 quoted SourceChanged",
        ),
    ];
    for (change, expected) in changes {
        let project = survey(&[("fen", 7)]);
        project.write(DATA, json!([counted("fen", 7)]).to_string());
        let theirs = json!([{"field_name": "pairs", "claim_text": "fen has 7 pairs", "verdict": "confirmed"}]).to_string();
        project.write(SIDECAR, &theirs);
        review(&project).await;
        assert_eq!(
            (standings(&project).await.join(""), project.read(SIDECAR)),
            ("fen 7 quoted confirmed".into(), theirs)
        );
        change(&project);
        assert_eq!(standings(&project).await, [expected]);
    }
}

#[tokio::test]
async fn a_refutation_outlasts_new_wording_and_a_bare_confirmation() {
    let project = survey(&[("fen", 7)]);
    let refutation = json!({"verdict": "refuted", "adversary_evidence": "It is wet"});
    run(
        &project,
        &agent(move |call| {
            read_document(call).or_else(|| Some(verdicts(call, refutation.clone())))
        }),
    )
    .await;
    let proof =
        json!({"verdict": "confirmed", "adversary_evidence": "The fen held 7 breeding pairs"});
    for (wording, fields, expected) in [
        ("Seven", json!({"verdict": "confirmed"}), "refuted"),
        ("A week's worth", proof, "confirmed"),
    ] {
        reopen(&project, |todo| todo.replace("[x]", "[ ]"));
        let mut entry = counted("fen", 7);
        entry["provenance"]["pairs"]["claim_text"] = wording.into();
        let runtime = agent(move |call| match call.role {
            Role::Adversary => Some(verdicts(call, fields.clone())),
            _ => Some(say(&entry)),
        });
        run(&project, &runtime).await;
        assert_eq!(
            calls_to(&runtime, Role::Adversary)[0].input["claims"][0]["refuted_before"]["evidence"],
            "It is wet"
        );
        assert_eq!(
            standings(&project).await,
            [format!("fen 7 quoted {expected}")]
        );
    }
}

#[tokio::test]
async fn a_value_with_no_envelope_counts_and_a_long_integer_keeps_its_digits() {
    let (project, digits) = (survey(&[("fen", 7)]), "123456789012345678901234567");
    let output = format!(
        r#"[{{"name": "fen", "pairs": {digits}, "status": "COMPLETE", "sources": ["file:sources/fen.md"]}}]"#
    );
    let trust = run(
        &project,
        &agent(move |call| is_task(call, "P1.01").then(|| say(&output))),
    )
    .await
    .trust;
    assert_eq!(
        (trust.claims, trust.quotes_found, trust.unverifiable),
        (1, 0, 1)
    );
    assert_eq!(
        (
            project.column(DATA, "pairs"),
            project.logged("found, 1 warning")
        ),
        (vec![digits.to_owned()], 1)
    );
}

#[tokio::test]
async fn a_memo_s_quotes_and_citations_are_checked() {
    let project = survey(&[("fen", 7)]);
    project.write(
        layout::TODO,
        "- [ ] P1.01 | Write a memo. Output: output/memo.md\n",
    );
    let memo = "It \"held 7 breeding pairs\" and \"is dry all year\" (file:sources/fen.md).\n\nSee file:sources/bog.md.";
    let runtime = agent(move |call| Some(deliver(call, memo)));
    let summary = run(&project, &runtime).await;
    assert_eq!(
        summary.trust.to_string(),
        "Trust: no claims yet | memo citations found: 2 of 4"
    );
    assert!(
        runtime.calls()[1]
            .prompt
            .contains("line 3: file:sources/bog.md does not exist")
    );

    let (sources, project) = (documents(&project), project.project());
    let cited = ClaimChecker::new(&project, &*sources)
        .unwrap()
        .check_memos()
        .await
        .unwrap();
    assert_eq!(
        cited[1].to_string(),
        "line 1: \"is dry all year\" is not in file:sources/fen.md"
    );
}

#[tokio::test]
async fn revising_one_entity_spares_its_namesakes() {
    let in_county = |county: &str, pairs| {
        let mut entry = counted("fen", pairs);
        entry["county"] = county.into();
        entry
    };
    let old = json!([
        in_county("Kent", 1),
        in_county("Fife", 2),
        in_county("Mayo", 3)
    ]);
    for (output, expected, boxes) in [
        (json!([in_county("Fife", 7)]), "1 7 3", "x"),
        (json!([{"remove": "fen", "county": "Mayo"}]), "1 2", "x"),
        (json!([counted("fen", 7)]), "1 2 3", "!"),
        (json!([{"remove": "fen"}]), "1 2 3", "!"),
    ] {
        let project = survey(&[("fen", 7)]);
        project.write(
            layout::TODO,
            "- [ ] P1.01 | kind: revise | Put a count right\n",
        );
        project.write(DATA, old.to_string());
        run(
            &project,
            &agent(move |call| is_task(call, "P1.01").then(|| say(&output))),
        )
        .await;
        let pairs: Vec<_> = project
            .items(DATA)
            .iter()
            .map(|it| it["pairs"].to_string())
            .collect();
        assert_eq!(
            (pairs.join(" "), project.boxes()),
            (expected.into(), boxes.into())
        );
    }
}

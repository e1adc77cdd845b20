//! A project after its first run: sources that change, tasks that run again, and corrections.

use std::sync::Arc;
use std::time::Duration;

use dr_agent::testing::ScriptedRuntime;
use dr_agent::{Clock, Role};
use dr_research::{
    CorrectError, Corrected, RefreshPlan, Refreshed, RunOptions, ValueCorrection, layout,
};
use dr_scoring::{Bases, superseded};
use serde_json::{Value, json};

use crate::support::*;
use crate::survey::*;

async fn refresh(project: &Fixture, runtime: &Arc<ScriptedRuntime>) -> Refreshed {
    project.clock.sleep(Duration::from_secs(60)).await;
    let runner = runner(project, runtime);
    runner
        .refresh(&project.project(), &RunOptions::default())
        .await
        .unwrap()
}

async fn correct(project: &Fixture, wanted: &ValueCorrection) -> Result<Corrected, CorrectError> {
    project.clock.sleep(Duration::from_secs(60)).await;
    project
        .project()
        .correct(wanted, &*documents(project), project.clock.clone())
        .await
}

fn judged(runtime: &ScriptedRuntime) -> String {
    let calls = calls_to(runtime, Role::Adversary);
    let claims = calls
        .iter()
        .flat_map(|call| call.input["claims"].as_array().unwrap());
    let mut names: Vec<_> = claims.map(|it| it["entity"].as_str().unwrap()).collect();
    names.sort_unstable();
    names.join(" ")
}

fn earlier(entry: &Value) -> Value {
    superseded(entry, "pairs")
        .into_iter()
        .map(|it| it.value)
        .collect()
}

#[tokio::test]
async fn only_what_has_changed_costs_a_call() {
    let project = survey(&[
        ("fen", 7),
        ("mere", 9),
        ("bog", 3),
        ("moor", 4),
        ("carr", 5),
        ("tarn", 0),
    ]);
    project.write("sources/tarn.md", "No one has counted here.");
    project.write(
        layout::TODO,
        project.read(layout::TODO) + "  A note on the tarn.\n\nThe end",
    );
    run(&project, &honest_agent()).await;
    set_count(&project, "fen", 8);
    set_count(&project, "tarn", 2);
    set_count(&project, "old pond", 1);
    project.write(
        "sources/mere.md",
        project.read("sources/mere.md") + " It is cold.",
    );
    project.write(
        "sources/carr.md",
        project.read("sources/carr.md").replace(". ", ".\r\n"),
    );
    std::fs::remove_file(project.path("sources/bog.md")).unwrap();

    let before = project.files();
    let plan = RefreshPlan::of(&project.project(), &*documents(&project))
        .await
        .unwrap();
    assert_eq!(project.files(), before);
    let runtime = honest_agent();
    let refreshed = refresh(&project, &runtime).await;
    assert_eq!(
        (researched(&runtime), judged(&runtime)),
        (
            "P1.01 P1.06 P1.07".into(),
            "bog fen mere old pond tarn".into()
        )
    );
    assert_eq!(refreshed.plan, plan);
    assert_eq!(
        json!(refreshed.changes),
        json!([{"file": DATA, "entity": "fen", "field_name": "pairs", "old": 7, "new": 8}])
    );
    let expected = [
        "fen 8 quoted confirmed",
        "mere 9 quoted confirmed",
        "bog 3 source_missing unverifiable",
        "moor 4 quoted confirmed",
        "carr 5 quoted confirmed",
        "tarn 2 quoted confirmed",
        "old pond 1 quoted confirmed",
    ];
    assert_eq!(standings(&project).await, expected);
    let added = format!(
        "tarn.\n- [x] P1.07 | kind: collect | Read sources/old pond.md. Output: {DATA}\n\nThe end"
    );
    assert!(
        project.read(layout::TODO).ends_with(&added),
        "{}",
        project.read(layout::TODO)
    );

    let runtime = honest_agent();
    assert!(refresh(&project, &runtime).await.plan.is_empty() && runtime.calls().is_empty());
}

#[tokio::test]
async fn a_refresh_leaves_the_values_of_unchanged_sources_alone_and_retries_a_failure() {
    let project = survey(&[("fen", 7), ("mere", 9)]);
    project.write(layout::TODO, "- [ ] P1.01 | Count everywhere\n");
    let counting = |fen, mere| {
        agent(move |call| {
            is_task(call, "P1.01").then(|| say(json!([counted("fen", fen), counted("mere", mere)])))
        })
    };
    run(&project, &counting(7, 9)).await;
    set_count(&project, "fen", 8);
    assert_eq!(
        refresh(&project, &failing(&["P1.01"])).await.summary.failed,
        1
    );
    assert_eq!(
        standings(&project).await[0],
        "fen 7 quote_not_found unverifiable"
    );

    let runtime = counting(8, 99);
    refresh(&project, &runtime).await;
    let stale = json!([{"entity": "fen", "field_name": "pairs", "value": 7, "source_url": "file:sources/fen.md"}]);
    assert_eq!(
        (&runtime.calls()[0].input["stale"], judged(&runtime)),
        (&stale, "fen".into())
    );
    assert_eq!(
        standings(&project).await,
        ["fen 8 quoted confirmed", "mere 9 quoted confirmed"]
    );
}

#[tokio::test]
async fn a_value_that_comes_back_is_judged_on_the_source_of_today() {
    let project = survey(&[("fen", 7)]);
    run(&project, &honest_agent()).await;
    set_count(&project, "fen", 8);
    refresh(&project, &honest_agent()).await;
    set_count(&project, "fen", 7);
    project.write(
        "sources/fen.md",
        project.read("sources/fen.md") + " It is cold.",
    );
    refresh(&project, &honest_agent()).await;
    assert_eq!(standings(&project).await, ["fen 7 quoted confirmed"]);
}

#[tokio::test]
async fn a_stale_value_with_no_task_gets_one_that_revises() {
    let project = survey(&[("fen", 7)]);
    run(&project, &honest_agent()).await;
    edit_entry(&project, |it| it["task_id"] = Value::Null);
    set_count(&project, "fen", 8);
    refresh(
        &project,
        &agent(|call| is_task(call, "P1.02").then(|| say(counted("fen", 8)))),
    )
    .await;
    assert_eq!(standings(&project).await, ["fen 8 quoted confirmed"]);
    assert_eq!(earlier(&project.items(DATA)[0]), json!([7]));
}

#[tokio::test]
async fn a_correction_outlasts_every_kind_of_run_and_marks_what_rests_on_it() {
    let project = survey(&[("fen", 7), ("mere", 9)]);
    project.add_phase_two("- [ ] P2.01 | kind: derive | Rank the sites\n");
    let conclusion = |name, basis| json!({"name": name, "summary": "So.", "status": "COMPLETE", "based_on": [basis]});
    let conclusions = json!([conclusion("Smallest", "fen"), conclusion("Largest", "mere")]);
    let concluding = || {
        let conclusions = conclusions.clone();
        agent(move |call| {
            read_document(call).or_else(|| is_task(call, "P2.01").then(|| say(&conclusions)))
        })
    };
    let doubts = async || {
        let (entries, mut bases) = (checked(&project).await, Bases::default());
        for (entry, claims) in &entries {
            bases.add(
                entry,
                claims.iter().map(|it| (&it.claim, it.record.as_ref())),
            );
        }
        let doubts = entries.iter().flat_map(|(entry, _)| bases.doubts(entry));
        doubts.map(|it| it.to_string()).collect::<Vec<_>>()
    };
    run(&project, &concluding()).await;
    assert!(doubts().await.is_empty());

    let corrected = correct(
        &project,
        &ValueCorrection::new("FEN", "pairs", "17", "A misprint"),
    )
    .await
    .unwrap();
    assert_eq!((corrected.old, corrected.new), (Some(json!(7)), json!(17)));
    set_count(&project, "fen", 8);
    set_count(&project, "mere", 10);
    let runtime = honest_agent();
    assert_eq!(refresh(&project, &runtime).await.summary.trust.corrected, 1);
    assert_eq!(
        (researched(&runtime), judged(&runtime)),
        ("P1.02".into(), "mere".into())
    );
    assert_eq!(
        doubts().await,
        [
            "pairs of fen has been corrected",
            "pairs of mere has been superseded"
        ]
    );

    project.clock.sleep(Duration::from_secs(60)).await;
    reopen(&project, |todo| todo.replace("[x]", "[ ]"));
    run(&project, &concluding()).await;
    assert!(doubts().await.is_empty() && project.items("data/trends.json").len() == 2);
    for (id, output) in [
        ("P1.03", counted("fen", 8)),
        ("P1.04", json!({"remove": "fen"})),
    ] {
        reopen(&project, |todo| {
            format!("{todo}- [ ] {id} | kind: revise | Tidy up\n")
        });
        assert_eq!(
            run(
                &project,
                &agent(move |call| is_task(call, id).then(|| say(&output)))
            )
            .await
            .done,
            1
        );
    }
    assert_eq!(
        standings(&project).await,
        ["fen 17 no_quote corrected", "mere 10 quoted confirmed"]
    );
    assert_eq!(
        json!(project.items(DATA).iter().map(earlier).collect::<Vec<_>>()),
        json!([[7], [9]])
    );
}

#[tokio::test]
async fn a_correction_that_is_unclear_or_misquotes_changes_nothing() {
    let project = survey(&[("fen", 7)]);
    let in_county = |county| json!({"name": "Long Fen", "county": county, "pairs": 1});
    project.write(
        DATA,
        json!([counted("fen", 7), in_county("Kent"), in_county("Fife")]).to_string(),
    );
    let (before, mut messages) = (project.files(), Vec::new());
    let changes: [fn(&mut ValueCorrection); 8] = [
        |it| it.entity = "Long".into(),
        |it| it.entity = "long fen".into(),
        |it| it.field = "status".into(),
        |it| it.value = "many".into(),
        |it| it.reason = " ".into(),
        |it| it.quote = Some("It is wet".into()),
        |it| it.source = Some("bog.md".into()),
        |it| (it.source, it.quote) = (Some("sources/fen.md".into()), Some("It is dry".into())),
    ];
    for change in changes {
        let mut wanted = ValueCorrection::new("fen", "pairs", "8", "Counted again");
        change(&mut wanted);
        messages.push(correct(&project, &wanted).await.unwrap_err().to_string());
    }
    assert_eq!(project.files(), before);
    insta::assert_snapshot!(messages.join("\n"), @r#"
    no entry is called "Long"; did you mean: Long Fen
    it is unclear which "long fen" is meant; there are: county=fife, county=kent
    there is no field `status` to correct; the fields are: pairs
    `pairs` takes a whole number in plain digits, or NOT_FOUND
    a correction needs a reason
    a quote needs the source that it is from
    file:sources/bog.md does not exist
    the quote is not in file:sources/fen.md; copy it exactly, or leave it out
    "#);

    let mut wanted = ValueCorrection::new("Long Fen", "pairs", "8", "Counted again");
    wanted.which = Some("Fife".into());
    correct(&project, &wanted).await.unwrap();
    assert_eq!(
        Value::from_iter(project.items(DATA).iter().map(|it| it["pairs"].clone())),
        json!([7, 1, 8])
    );
}

#[tokio::test]
async fn a_memo_that_is_written_again_replaces_only_its_own_part() {
    let project = survey(&[("fen", 7)]);
    let line = |id| format!("- [ ] {id} | kind: collect | Write a part. Output: output/memo.md\n");
    project.write(layout::TODO, line("P1.01") + &line("P1.02"));
    project.write("output/memo.md", "# My own heading\n");
    let writing = |word| {
        agent(move |call| {
            Some(deliver(
                call,
                format!("{} {word}: file:sources/fen.md", call.tasks[0]),
            ))
        })
    };
    run(&project, &writing("old")).await;
    reopen(&project, |todo| todo.replacen("[x]", "[ ]", 1));
    run(&project, &writing("new")).await;
    let expected =
        "# My own heading\n\nP1.01 new: file:sources/fen.md\n\nP1.02 old: file:sources/fen.md\n";
    assert_eq!(project.read("output/memo.md"), expected);
}

#[tokio::test]
async fn a_task_s_only_entry_is_superseded_even_under_a_new_name() {
    let project = survey(&[("fen", 7)]);
    run(&project, &honest_agent()).await;
    set_count(&project, "fen", 8);
    let mut renamed = counted("fen", 8);
    renamed["name"] = "Great Fen".into();
    refresh(
        &project,
        &agent(move |call| is_task(call, "P1.01").then(|| say(&renamed))),
    )
    .await;
    assert_eq!(standings(&project).await, ["Great Fen 8 quoted confirmed"]);
    assert_eq!(earlier(&project.items(DATA)[0]), json!([7]));
}

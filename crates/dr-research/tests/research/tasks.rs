use std::fs;

use dr_agent::{CallError, Role};
use dr_research::{Ending, RunError, StopCause, layout};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_phase_is_worked_through_and_logged() {
    let project = Fixture::with_tasks(6);
    let summary = project.run(&failing(&["P1.02"])).await;

    assert_eq!(
        (summary.ending, summary.done, summary.failed),
        (Ending::Complete, 5, 1)
    );
    assert_eq!(project.boxes(), "x!xxxx");
    assert_eq!(
        project.column(DATA, "task_id"),
        ["P1.01", "P1.03", "P1.04", "P1.05", "P1.06"]
    );
    assert!(project.read(layout::ROADMAP).contains("Status: COMPLETE"));
    assert!(project.files().keys().all(|file| !file.contains(".tmp.")));
    insta::assert_snapshot!(project.read(layout::CHANGELOG));
}

#[tokio::test]
async fn the_researcher_is_told_of_inputs_refuted_values_and_the_contract() {
    let project = Fixture::with_tasks(1);
    project.add_phase_two("- [ ] P2.01 | Search for ``` winter counts\n");
    project.write(
        ".claude/agents/dr-researcher.md",
        "---\nmodel: haiku\n---\nAsk the wardens.\n",
    );
    let refutation =
        json!({"verdict": "refuted", "adversary_evidence": "An older count gave 9 pairs"});
    let runtime = agent(move |call| {
        (call.role == Role::Adversary).then(|| verdicts(call, refutation.clone()))
    });
    project
        .try_run(&runtime, &options(|it| it.all_phases = true))
        .await
        .unwrap();

    let call = calls_to(&runtime, Role::Researcher).remove(1);
    assert_eq!(call.model.as_deref(), Some("haiku"));
    insta::assert_snapshot!(
        call.prompt
            .replace(call.folder.to_str().unwrap(), "PROJECT")
    );
}

#[tokio::test]
async fn saying_all_is_complete_completes_nothing() {
    let project = Fixture::with_tasks(1);
    let earlier = json!([entry("Heron")]).to_string();
    project.write(DATA, &earlier);
    project.write("data/birds.P1.01.tmp.json", &earlier);
    let runtime = agent(|call| is_task(call, "P1.01").then(|| say("all tasks complete")));

    assert_eq!(project.run(&runtime).await.failed, 1);
    assert_eq!((project.boxes(), project.read(DATA)), ("!".into(), earlier));
    assert_eq!(
        project.read(".research/failed/P1.01.attempt-2.json"),
        "all tasks complete"
    );
}

#[tokio::test]
async fn json_in_prose_parses_and_cut_off_json_is_asked_for_once_more() {
    let project = Fixture::with_tasks(3);
    let whole = json!([entry("Heron"), entry("Egret")]).to_string();
    let runtime = agent(
        move |call| match (call.role, &*call.tasks[0], call.attempt) {
            (Role::Adversary, ..) => None,
            (_, "P1.01", _) | (_, "P1.02", 2) => {
                Some(say(format!("As [1] says:\n```json\n{whole}\n```\nBye.")))
            }
            _ => Some(say(&whole[..whole.len() - 9])),
        },
    );
    project.run(&runtime).await;

    assert_eq!(project.boxes(), "xx!");
    assert_eq!(researched(&runtime), "P1.01 P1.02 P1.02 P1.03 P1.03");
    assert!(
        runtime.calls()[2]
            .prompt
            .contains("Your last output was refused")
    );
    assert_eq!(project.items(DATA).len(), 4);
}

#[tokio::test]
async fn only_the_five_checks_fail_a_task() {
    let with = |field: &str, value| {
        let mut entry = entry("Heron");
        entry[field] = value;
        json!([entry])
    };
    for (output, mark) in [
        (with("pairs", json!("NOT_FOUND")), "x"),
        (with("pairs", json!("a dozen")), "x"),
        (with("provenance", json!(null)), "x"),
        (
            json!({"nothing_found": "no birds", "sources": [MARSH]}),
            "x",
        ),
        (with("pairs", json!("")), "!"),
        (with("sources", json!([])), "!"),
        (with("status", json!("FINE")), "!"),
        (json!([]), "!"),
    ] {
        let (project, shown) = (Fixture::with_tasks(1), output.to_string());
        project
            .run(&agent(move |call| {
                is_task(call, "P1.01").then(|| deliver(call, &output))
            }))
            .await;
        assert_eq!(project.boxes(), mark, "{shown}");
    }
}

#[tokio::test]
async fn valid_output_of_a_call_that_timed_out_counts() {
    let project = Fixture::with_tasks(2);
    let runtime = agent(|call| {
        if is_task(call, "P1.01") {
            deliver(call, json!([entry("Heron")])).unwrap();
        }
        (call.role == Role::Researcher).then_some(Err(CallError::TimedOut))
    });
    project.run(&runtime).await;
    assert_eq!(
        (project.boxes(), researched(&runtime)),
        ("x!".into(), "P1.01 P1.02".into())
    );
    assert_eq!(
        project.logged("P1.02 | FAIL | data/birds.json | timed out"),
        1
    );
}

#[tokio::test]
async fn a_link_to_the_shared_file_is_no_output() {
    let project = Fixture::with_tasks(2);
    let runtime = agent(|call| {
        is_task(call, "P1.02").then(|| {
            std::os::unix::fs::symlink("birds.json", call.output().unwrap()).unwrap();
            say("Done.")
        })
    });
    project.run(&runtime).await;
    assert_eq!(
        (project.boxes(), project.items(DATA).len()),
        ("x!".into(), 1)
    );
}

#[tokio::test]
async fn a_revision_replaces_by_name_keeps_history_and_is_judged_again() {
    let project = Fixture::with_tasks(5);
    project.write(
        layout::TODO,
        project.read(layout::TODO) + "- [ ] P1.06 | kind: revise | Tidy up\n",
    );
    let runtime = agent(|call| {
        let changes = json!([citing("p1.02", COAST, "held 40 breeding pairs"), {"remove": "P1.04", "reason": "a gull"}]);
        is_task(call, "P1.06").then(|| deliver(call, changes))
    });
    let summary = project.run(&runtime).await;

    assert_eq!(
        project.column(DATA, "name"),
        ["P1.01", "p1.02", "P1.03", "P1.05"]
    );
    assert_eq!(project.items(DATA)[1]["task_id"], "P1.02");
    let copies: Vec<_> = project
        .files()
        .into_keys()
        .filter(|file| file.starts_with(layout::HISTORY))
        .collect();
    assert_eq!((copies.len(), project.items(&copies[0]).len()), (1, 5));
    let again = calls_to(&runtime, Role::Adversary).remove(1);
    assert_eq!(again.input["claims"].as_array().unwrap().len(), 1);
    assert_eq!((summary.trust.reviewed, summary.trust.pending), (4, 0));
}

#[tokio::test]
async fn removing_over_half_fails_and_a_derived_entry_needs_a_real_basis() {
    let project = Fixture::new(
        "- [ ] P1.01 | Search the marsh\n- [ ] P1.02 | kind: revise | Tidy up\n\
         - [ ] P1.03 | kind: derive | Sum up\n- [ ] P1.04 | kind: derive | Sum up again\n",
    );
    let finding = |basis| json!([{"name": "Decline", "summary": "Fewer", "status": "COMPLETE", "based_on": [basis]}]);
    let runtime = agent(move |call| match (call.role, &*call.tasks[0]) {
        (Role::Researcher, "P1.02") => Some(deliver(call, json!([{"remove": "P1.01"}]))),
        (Role::Researcher, "P1.03") => Some(deliver(call, finding("P1.01"))),
        (Role::Researcher, "P1.04") => Some(deliver(call, finding("Dodo"))),
        _ => None,
    });
    project.run(&runtime).await;
    assert_eq!(project.boxes(), "x!x!");
    assert_eq!(project.column(DATA, "name"), ["P1.01", "Decline"]);
}

#[tokio::test]
async fn markdown_must_be_written_and_cite_a_source() {
    let line = |number| format!("- [ ] P1.0{number} | Describe a site. Output: output/notes.md\n");
    let project = Fixture::new(&(1..=4).map(line).collect::<String>());
    let runtime = agent(|call| {
        assert!(
            call.output()
                .unwrap()
                .ends_with(format!("data/notes.{}.tmp.md", call.tasks[0]))
        );
        Some(match &*call.tasks[0] {
            "P1.02" => deliver(call, "It is wet."),
            "P1.03" => say("Sorry, https://marsh.example is down."),
            task => deliver(call, format!("{task}: {MARSH}")),
        })
    });
    project.run(&runtime).await;
    assert_eq!(project.boxes(), "x!!x");
    assert_eq!(
        project.read("output/notes.md"),
        format!("P1.01: {MARSH}\n\nP1.04: {MARSH}\n")
    );
}

#[tokio::test]
async fn a_task_whose_need_failed_fails_without_a_call_or_a_stop() {
    let needs = |number| format!("- [ ] P1.0{number} | depends_on: P1.01 | Search site {number}\n");
    let project = Fixture::new(&format!(
        "- [ ] P1.01 | Search\n{}- [ ] P1.05 | Search on\n",
        (2..5).map(needs).collect::<String>()
    ));
    project.add_phase_two("- [ ] P2.01 | depends_on: P1.02 | Search more\n");
    let runtime = failing(&["P1.01"]);
    let summary = project
        .try_run(&runtime, &options(|it| it.all_phases = true))
        .await
        .unwrap();

    assert_eq!(
        (summary.ending, project.boxes()),
        (Ending::Complete, "!!!!x!".into())
    );
    assert_eq!(researched(&runtime), "P1.01 P1.05");
    assert_eq!(project.logged("depends on P1.01, which failed"), 3);

    let retry = options(|it| (it.retry_failed, it.all_phases) = (true, true));
    project.try_run(&good_agent(), &retry).await.unwrap();
    assert_eq!(
        (project.boxes(), project.items(DATA).len()),
        ("xxxxxx".into(), 5)
    );
}

#[tokio::test]
async fn an_agent_s_ticks_decide_nothing_and_other_edits_survive() {
    let project = Fixture::with_tasks(3);
    let runtime = agent(|call| {
        let todo = call.folder.join("todo.md");
        let text = fs::read_to_string(&todo).unwrap();
        if is_task(call, "P1.02") {
            let edited = text
                .replace("[x] P1.01", "[ ] P1.01")
                .replace("[ ] P1.03", "[x] P1.03");
            fs::write(&todo, edited + "A note.\n- [ ] P1.04 | Search more\n").unwrap();
        }
        is_task(call, "P1.03").then(crash)
    });
    let summary = project.run(&runtime).await;

    assert_eq!(
        (project.boxes(), researched(&runtime)),
        ("xx!.".into(), "P1.01 P1.02 P1.03".into())
    );
    assert!(project.read(layout::TODO).contains("A note."));
    assert!(matches!(
        summary.ending,
        Ending::Stopped {
            cause: StopCause::NewTasks,
            ..
        }
    ));
    assert!(project.read(layout::ROADMAP).contains("IN_PROGRESS"));
}

#[tokio::test]
async fn files_keep_their_encoding_and_line_ends() {
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let project = Fixture::new("");
    project.write(layout::TODO, utf16("# 鳥\r\n* [ ] **P1.01** Search 🦆"));
    project.write(layout::CHANGELOG, "# Log\r\nNo end");
    project.write(DATA, "\u{feff}[\r\n    {\"n\":1.50}\r\n]");
    project.run(&good_agent()).await;

    assert_eq!(
        fs::read(project.path(layout::TODO)).unwrap(),
        utf16("# 鳥\r\n* [x] **P1.01** Search 🦆")
    );
    assert!(
        project
            .read(DATA)
            .starts_with("\u{feff}[\r\n    {\"n\":1.50},\r\n    {\r\n")
    );
    let log = project.read(layout::CHANGELOG);
    assert!(log.starts_with("# Log\r\nNo end\r\n2030") && !log.replace("\r\n", "").contains('\n'));
}

#[tokio::test]
async fn a_corrupt_shared_file_stalls_the_run_and_loses_nothing() {
    let project = Fixture::with_tasks(2);
    let vandal = agent(|call| {
        fs::write(call.folder.join(DATA), "[{").unwrap();
        None
    });
    for runtime in [vandal, good_agent()] {
        let error = project
            .try_run(&runtime, &options(|_| {}))
            .await
            .unwrap_err();
        assert!(
            matches!(error, RunError::Stalled(_)) && error.to_string().contains(DATA),
            "{error}"
        );
        assert_eq!(
            (project.read(DATA), project.boxes()),
            ("[{".into(), "..".into())
        );
        assert!(project.path("data/birds.P1.01.tmp.json").exists());
    }

    project.write(DATA, "[]");
    let runtime = good_agent();
    project.run(&runtime).await;
    assert_eq!(
        (researched(&runtime), project.items(DATA).len()),
        ("P1.02".into(), 2)
    );
}

#[tokio::test]
async fn what_an_agent_writes_to_the_shared_file_or_the_sidecar_is_set_aside() {
    let project = Fixture::with_tasks(3);
    let forged = json!([{"task_id": "P1.01", "field_name": "pairs", "claim_text": "P1.01 has 12 pairs", "verdict": "confirmed"}]);
    let runtime = agent(move |call| {
        if is_task(call, "P1.02") {
            fs::write(
                call.folder.join(DATA),
                json!([entry("Unchecked")]).to_string(),
            )
            .unwrap();
            fs::write(call.folder.join(SIDECAR), forged.to_string()).unwrap();
        }
        None
    });
    let summary = project
        .try_run(&runtime, &options(|it| it.adversary = false))
        .await
        .unwrap();

    assert_eq!(project.column(DATA, "name"), ["P1.01", "P1.02", "P1.03"]);
    assert_eq!(
        (summary.trust.reviewed, project.logged("it was put back")),
        (0, 2)
    );
    assert_eq!(
        project
            .files()
            .keys()
            .filter(|file| file.contains(".set-aside."))
            .count(),
        2
    );
}

#[tokio::test]
async fn an_agent_cannot_call_its_phase_complete() {
    let project = Fixture::with_tasks(5);
    let runtime = agent(|call| {
        let roadmap = call.folder.join(layout::ROADMAP);
        fs::write(
            &roadmap,
            fs::read_to_string(&roadmap)
                .unwrap()
                .replace("IN_PROGRESS", "COMPLETE"),
        )
        .unwrap();
        Some(crash())
    });
    project.run(&runtime).await;
    assert_eq!(project.run(&good_agent()).await.done, 2);
}

#[tokio::test]
async fn a_tick_made_after_a_stalled_run_stands() {
    let project = Fixture::with_tasks(2);
    project.write(DATA, "{}");
    project
        .try_run(&good_agent(), &options(|_| {}))
        .await
        .unwrap_err();
    project.write(DATA, "[]");
    project.write(
        layout::TODO,
        project.read(layout::TODO).replacen("[ ]", "[x]", 1),
    );
    assert_eq!(project.run(&good_agent()).await.done, 1);
}

use std::sync::Arc;

use dr_agent::Role;
use dr_agent::testing::ScriptedRuntime;
use dr_changelog::Decision;
use dr_research::{Cycle, Ending, RunError, RunOptions, layout};
use dr_roadmap::Mode;
use dr_store::testing::{Fault, FaultyDisk};
use serde_json::{Value, json};

use crate::support::*;

const INSTRUCTIONS: &str = ".claude/agents/dr-researcher.md";
const RULE: &str = "Copy quotes letter for letter.";

/// Misquotes, and crashes on P1.02, unless it is told `RULE`; the improver proposes `proposed`.
fn sloppy(proposed: &'static str) -> Arc<ScriptedRuntime> {
    agent(move |call| match call.role {
        Role::Improver => Some(say(json!({"changes": [{"new": proposed}]}))),
        Role::Researcher if call.prompt.contains(RULE) => None,
        Role::Researcher if call.tasks == ["P1.02"] => Some(crash()),
        Role::Researcher => Some(deliver(
            call,
            json!([citing(&call.tasks[0], MARSH, "had a dozen pairs")]),
        )),
        _ => None,
    })
}

async fn researched_sloppily() -> Fixture {
    let project = Fixture::with_tasks(3);
    project.write(INSTRUCTIONS, "---\r\nname: ours\r\n---\r\n- Be quick.\r\n");
    project.run(&sloppy("")).await;
    project
}

async fn improve(
    project: &Fixture,
    runtime: &Arc<ScriptedRuntime>,
    options: &RunOptions,
) -> Vec<Cycle> {
    project
        .runner(runtime)
        .improve(&project.project(), options)
        .await
        .unwrap()
        .improvements
}

fn outside_history(project: &Fixture) -> Vec<(String, Vec<u8>)> {
    project
        .files()
        .into_iter()
        .filter(|(file, _)| !file.starts_with(layout::EVAL_HISTORY))
        .collect()
}

#[tokio::test]
async fn a_change_that_helps_is_kept_with_its_data() {
    let (project, runtime) = (researched_sloppily().await, sloppy(RULE));
    let two = std::num::NonZeroUsize::new(2).unwrap();
    let cycle = improve(&project, &runtime, &options(|it| it.improve_sample = two))
        .await
        .remove(0);

    assert_eq!(
        (cycle.decision, cycle.old_pass_rate, cycle.new_pass_rate),
        (Decision::Kept, 40.0, Some(100.0))
    );
    assert_eq!(
        (researched(&runtime), project.boxes()),
        ("P1.02 P1.01".into(), "xxx".into())
    );
    assert_eq!(
        project.read(INSTRUCTIONS),
        format!("---\r\nname: ours\r\n---\r\n- Be quick.\r\n- {RULE}\r\n")
    );
    assert_eq!(project.column(DATA, "name"), ["P1.03", "P1.02", "P1.01"]);
    assert!(
        !project
            .read(".research/eval-history/researcher-v1.md")
            .contains(RULE)
    );
    assert_eq!(project.project().improvements().unwrap(), [cycle]);
    insta::assert_snapshot!(
        calls_to(&runtime, Role::Improver)[0]
            .prompt
            .replace('\r', "")
    );
}

#[tokio::test]
async fn a_change_that_does_not_help_leaves_every_other_byte() {
    let (project, runtime) = (researched_sloppily().await, sloppy("Try harder."));
    let before = outside_history(&project);
    let two = std::num::NonZeroUsize::new(2).unwrap();
    let cycles = improve(&project, &runtime, &options(|it| it.improve_cycles = two)).await;

    assert_eq!(
        cycles
            .iter()
            .map(|cycle| cycle.decision)
            .collect::<Vec<_>>(),
        [Decision::Reverted; 2]
    );
    assert_eq!(outside_history(&project), before);
    assert!(
        calls_to(&runtime, Role::Improver)[1]
            .prompt
            .contains("Try harder.")
    );
}

#[tokio::test]
async fn a_crash_at_any_step_leaves_all_of_a_change_or_none() {
    for at in 0.. {
        let project = researched_sloppily().await;
        let before = [DATA, layout::TODO, INSTRUCTIONS].map(|file| project.read(file));
        let disk = Arc::new(FaultyDisk::new(Fault::Crash, at));
        let _ = project
            .runner(&sloppy(RULE))
            .with_disk(disk.clone())
            .improve(&project.project(), &RunOptions::default())
            .await;
        if disk.steps().len() <= at {
            return assert!(at > 20);
        }
        project.run(&good_agent()).await;
        let after = [DATA, layout::TODO, INSTRUCTIONS].map(|file| project.read(file));
        let changed = before
            .iter()
            .zip(&after)
            .filter(|(before, after)| before != after)
            .count();
        assert_eq!(
            changed,
            3 * project.project().improvements().unwrap().len(),
            "at {at}"
        );
    }
}

#[tokio::test]
async fn the_grader_answers_what_code_cannot_and_found_quotes_may_not_fall() {
    for (quote, decision) in [
        ("held 12 breeding pairs", Decision::Kept),
        ("made up out of thin air", Decision::Reverted),
    ] {
        let project = Fixture::with_tasks(1);
        project.write(
            layout::EVALS,
            "1. **valid_status** — Valid?\n2. **is_polite** — Is its name polite?\n",
        );
        project.run(&good_agent()).await;
        let runtime = agent(move |call| {
            Some(match call.role {
                Role::Improver => say(json!({"changes": [{"new": "Be polite."}]})),
                Role::Grader => {
                    assert_eq!(call.input["criteria"].as_array().map(Vec::len), Some(1));
                    let name: &Value = &call.input["entries"][0]["content"]["name"];
                    say(
                        json!([{"entry": 0, "criterion": "is_polite", "passed": name == "Dear heron"}]),
                    )
                }
                _ => deliver(call, json!([citing("Dear heron", MARSH, quote)])),
            })
        });
        let cycle = improve(&project, &runtime, &RunOptions::default())
            .await
            .remove(0);
        assert_eq!(
            (cycle.old_pass_rate, cycle.new_pass_rate, cycle.decision),
            (50.0, Some(100.0), decision)
        );
    }
}

#[tokio::test]
async fn auto_improve_hands_the_next_phase_the_better_researcher() {
    let project = Fixture::with_tasks(2);
    project.add_phase_two("- [ ] P2.01 | Search again\n");
    let summary = project
        .try_run(
            &sloppy(RULE),
            &options(|it| it.mode = Mode::SequentialAutoImprove),
        )
        .await
        .unwrap();

    assert_eq!(
        project.logged(
            "AUTO_IMPROVE | phase:1 | old_pass_rate:40% | new_pass_rate:100% | decision:kept"
        ),
        1
    );
    assert_eq!(
        project.items("data/trends.json")[0]["provenance"]["pairs"]["grounding"],
        "quoted"
    );
    assert_eq!(
        (
            summary.improvements[1].researcher,
            summary.trust.pending,
            summary.failed
        ),
        (2, 0, 0)
    );
}

#[tokio::test]
async fn a_failed_improver_is_logged_as_reverted_and_the_run_goes_on() {
    let project = Fixture::with_tasks(2);
    project.add_phase_two("- [ ] P2.01 | Search again\n");
    let runtime = agent(|call| (call.role == Role::Improver || is_task(call, "P1.02")).then(crash));
    let summary = project
        .try_run(
            &runtime,
            &options(|it| it.mode = Mode::SequentialAutoImprove),
        )
        .await
        .unwrap();

    assert_eq!(
        (summary.ending, project.boxes()),
        (Ending::Complete, "x!x".into())
    );
    assert_eq!(
        project.logged("phase:1 | old_pass_rate:50% | new_pass_rate:50% | decision:reverted"),
        1
    );
}

#[tokio::test]
async fn with_nothing_researched_there_is_nothing_to_improve() {
    let project = Fixture::with_tasks(1);
    let result = project
        .runner(&good_agent())
        .improve(&project.project(), &RunOptions::default())
        .await;
    assert!(matches!(result, Err(RunError::Refused(_))));
}

#[tokio::test]
async fn a_kept_change_does_not_undo_a_clean_up() {
    let project = researched_sloppily().await;
    project.write(
        layout::TODO,
        project.read(layout::TODO) + "- [x] P1.04 | kind: revise | Tidy up\n",
    );
    let before = project.items(DATA);
    assert_eq!(
        improve(&project, &sloppy(RULE), &RunOptions::default()).await[0].decision,
        Decision::Kept
    );
    assert_eq!(
        (&project.items(DATA)[..2], project.boxes()),
        (&before[..], "xxxx".into())
    );
}

#[tokio::test]
async fn finding_less_or_crashing_is_no_improvement() {
    let mut entries: Vec<_> = (0..9)
        .map(|n| citing(&format!("Heron {n}"), "https://birds.example", "some words"))
        .collect();
    entries.push(citing("Bad", MARSH, "made up out of thin air"));
    for (crashes, new_pass_rate) in [(false, Some(20.0)), (true, None)] {
        let (project, entries) = (Fixture::with_tasks(1), json!(entries));
        project
            .run(&agent(move |call| {
                is_task(call, "P1.01").then(|| deliver(call, &entries))
            }))
            .await;
        let runtime = agent(move |call| match call.role {
            Role::Improver => Some(say(json!({"changes": [{"new": "Be brief."}]}))),
            _ => crashes.then(crash),
        });
        let cycle = improve(&project, &runtime, &RunOptions::default())
            .await
            .remove(0);
        assert_eq!(
            (
                cycle.decision,
                cycle.new_pass_rate,
                project.items(DATA).len()
            ),
            (Decision::Reverted, new_pass_rate, 10)
        );
    }
}

#[tokio::test]
async fn an_improvement_that_was_stopped_is_taken_up_again_once() {
    let (project, auto) = (
        Fixture::with_tasks(2),
        options(|it| it.mode = Mode::SequentialAutoImprove),
    );
    let logged_out = agent(|call| match call.role {
        Role::Improver => Some(Err(dr_agent::CallError::Unusable("logged out".into()))),
        _ => is_task(call, "P1.02").then(crash),
    });
    for (runtime, lines) in [(logged_out, 0), (sloppy(RULE), 1), (sloppy(RULE), 1)] {
        project.try_run(&runtime, &auto).await.unwrap();
        assert_eq!(project.logged("AUTO_IMPROVE | phase:1"), lines);
    }
}

#[tokio::test]
async fn an_improvement_that_is_stopped_anywhere_is_made_once_and_repeats_at_most_one_call() {
    let whole = sloppy(RULE);
    improve(&researched_sloppily().await, &whole, &RunOptions::default()).await;
    for stop_at in 1..=whole.calls().len() {
        let (project, resumed) = (researched_sloppily().await, sloppy(RULE));
        let mut calls = 0;
        let stopping = agent(move |call| {
            calls += 1;
            match call.role {
                _ if calls >= stop_at => {
                    Some(Err(dr_agent::CallError::Unusable("no login".into())))
                }
                Role::Improver => Some(say(json!({"changes": [{"new": RULE}]}))),
                _ => None,
            }
        });
        improve(&project, &stopping, &RunOptions::default()).await;
        improve(&project, &resumed, &RunOptions::default()).await;

        assert_eq!(
            project.project().improvements().unwrap().len(),
            1,
            "{stop_at}"
        );
        assert_eq!(
            stop_at - 1 + resumed.calls().len(),
            whole.calls().len(),
            "{stop_at}"
        );
    }
}

#[tokio::test]
async fn a_clean_up_that_changed_nothing_keeps_no_better_entry_out() {
    let project = Fixture::new("- [ ] P1.01 | Search\n- [ ] P1.02 | kind: revise | Tidy up\n");
    let first = agent(|call| match call.tasks.first()?.as_str() {
        _ if call.role != Role::Researcher => None,
        "P1.01" => Some(deliver(
            call,
            json!([citing("P1.01", MARSH, "had 12 pairs or so")]),
        )),
        _ => Some(deliver(
            call,
            json!({"nothing_found": "All tidy.", "sources": [MARSH]}),
        )),
    });
    project.run(&first).await;
    assert_eq!(project.boxes(), "xx");
    improve(&project, &sloppy(RULE), &RunOptions::default()).await;
    assert!(!project.read(DATA).contains("or so"));
}

use std::fs::File;
use std::time::SystemTime;

use dr_agent::Role;
use dr_research::{Ending, Event, Plan, RunOptions, StopCause, layout};
use dr_roadmap::Mode;
use serde_json::json;

use crate::support::*;

fn unreviewed() -> RunOptions {
    options(|it| it.mode = Mode::Parallel)
}

/// `+n` where task n starts, and `-` where one ends.
fn timeline(project: &Fixture) -> String {
    let marks = project
        .events
        .events()
        .into_iter()
        .filter_map(|event| match event {
            Event::TaskStarted { task, .. } => Some(task.as_str().replace("P1.0", "+")),
            Event::TaskDone { .. } => Some("-".into()),
            _ => None,
        });
    marks.collect()
}

async fn ending(project: &Fixture) -> Ending {
    project
        .try_run(&good_agent(), &unreviewed())
        .await
        .unwrap()
        .ending
}

#[tokio::test]
async fn a_new_plan_stops_the_run_and_only_changed_text_makes_it_stale() {
    let project = Fixture::with_tasks(3);
    project.write(
        layout::TODO,
        project.read(layout::TODO) + "- [ ] P1.04 | kind: revise | Tidy up\n",
    );
    project.add_phase_two("- [ ] P2.01 | Search a\n- [ ] P2.02 | Search b. Output: data/b.json\n");
    assert_eq!(ending(&project).await, Ending::PlanWritten);
    assert_eq!(project.boxes(), "......");
    insta::assert_snapshot!(project.read(layout::PLAN));

    project.write(
        layout::TODO,
        project
            .read(layout::TODO)
            .replace("[ ] P1.01", "[x] P1.01")
            .replace('\n', "\r\n"),
    );
    assert_eq!(ending(&project).await, Ending::Complete);
    assert_eq!(
        project.logged("BATCH | P1.02, P1.03, P1.04 | mode:parallel | 3 done, 0 failed"),
        1
    );

    project.write(
        layout::TODO,
        project.read(layout::TODO).replace("Search a", "Search c"),
    );
    assert_eq!(ending(&project).await, Ending::PlanWritten);
    assert_eq!(ending(&project).await, Ending::Complete);
}

#[tokio::test]
async fn a_stricter_edit_is_obeyed_and_survives_a_new_plan_and_a_looser_one_is_not() {
    let project = Fixture::with_tasks(5);
    project.write(
        layout::TODO,
        project.read(layout::TODO) + "- [ ] P1.06 | kind: derive | Sum up\n",
    );
    ending(&project).await;
    let edited = project
        .read(layout::PLAN)
        .replace("P1.03 | RISKY", "**P1.03** | blocking")
        .replace("P1.06 | BLOCKING", "P1.06 | SAFE");
    project.write(layout::PLAN, edited);
    project.write(
        layout::TODO,
        project.read(layout::TODO).replace("site 1", "site one"),
    );

    project.try_run(&good_agent(), &parallel()).await.unwrap();
    assert_eq!(timeline(&project), "+1+2--+3-+4+5--+6-");
}

#[tokio::test]
async fn a_sequential_only_phase_needs_consent_and_then_runs_in_sequence() {
    let by_rule =
        Fixture::new("- [ ] P1.01 | Search\n- [ ] P1.02 | depends_on: P1.01 | Search on\n");
    let by_edit = Fixture::with_tasks(2);
    for project in [by_rule, by_edit] {
        assert_eq!(ending(&project).await, Ending::PlanWritten);
        project.write(
            layout::PLAN,
            project
                .read(layout::PLAN)
                .replace("PARALLELIZE WITH MERGE", "Sequential only"),
        );
        assert_eq!(ending(&project).await, Ending::SequentialOnly);

        project.try_run(&good_agent(), &parallel()).await.unwrap();
        assert_eq!(
            (timeline(&project), project.logged("BATCH")),
            ("+1-+2-".into(), 0)
        );
    }
}

#[tokio::test]
async fn another_tool_s_plan_goes_by_its_age() {
    let project = Fixture::with_tasks(3);
    let plan = "## Recommendation\n\n**PARTIAL PARALLEL**\n\n| Task | Class |\n|-|-|\n| P1.02 | BLOCKING (slow) |\n";
    project.write(layout::PLAN, plan);
    assert_eq!(ending(&project).await, Ending::Complete);
    assert_eq!(timeline(&project), "+1-+2-+3-");

    let project = Fixture::with_tasks(3);
    project.write(layout::PLAN, plan);
    File::open(project.path(layout::PLAN))
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    assert_eq!(ending(&project).await, Ending::PlanWritten);
}

#[tokio::test]
async fn the_planner_adds_order_and_can_take_none_away() {
    let project = Fixture::with_tasks(3);
    project.write(
        layout::TODO,
        project.read(layout::TODO) + "- [ ] P1.04 | Rank the sites\n",
    );
    let advice = json!({
        "edges": [
            {"task": "P1.02", "after": "P1.01", "reason": "uses | its list -->\n"},
            {"task": "P1.01", "after": "P1.03"},
            {"task": "P1.03", "after": "P9.99"},
        ],
        "kinds": [{"task": "P1.04", "kind": "collect"}],
    });
    let runtime = agent(move |call| (call.role == Role::Planner).then(|| say(&advice)));
    project.try_run(&runtime, &unreviewed()).await.unwrap();

    let plan = Plan::of(&project.project()).unwrap();
    let classes: Vec<_> = plan.phases[0]
        .tasks
        .iter()
        .map(|row| row.class.to_string())
        .collect();
    assert_eq!(classes, ["RISKY", "BLOCKING", "RISKY", "BLOCKING"]);
    assert_eq!(ending(&project).await, Ending::Complete);
    assert!(["+1+3-+2--+4-", "+1+3--+2-+4-"].contains(&&*timeline(&project)));
}

#[tokio::test]
async fn the_rules_plan_stands_if_the_planner_fails() {
    let project = Fixture::with_tasks(2);
    let runtime = agent(|call| (call.role == Role::Planner).then(crash));
    assert_eq!(
        project.try_run(&runtime, &parallel()).await.unwrap().done,
        2
    );
}

#[tokio::test]
async fn a_bad_run_falls_back_and_then_stops() {
    let project = Fixture::with_tasks(20);
    let runtime = agent(|call| (call.role == Role::Researcher).then(crash));
    let summary = project.try_run(&runtime, &parallel()).await.unwrap();

    assert!(matches!(
        summary.ending,
        Ending::Stopped {
            cause: StopCause::Failures,
            ..
        }
    ));
    assert_eq!(summary.failed, 8);
    assert_eq!(
        project.logged("MODE_FALLBACK | parallel→sequential | reason: 5 failures in batch"),
        1
    );
    assert_eq!(project.logged("exit 1 | mode:sequential"), 3);
}

#[tokio::test]
async fn reviews_run_beside_research_and_end_before_the_phase() {
    let (project, runtime) = (Fixture::with_tasks(23), good_agent());
    let summary = project.try_run(&runtime, &parallel()).await.unwrap();

    let stats = summary.phases[0].parallel.unwrap();
    assert_eq!(
        (stats.batches, stats.fallbacks, summary.trust.confirmed),
        (5, 0, 23)
    );
    let events = project.events.events();
    let first = |wanted: fn(&Event) -> bool| events.iter().position(wanted).unwrap();
    let review = first(|it| matches!(it, Event::ReviewStarted { .. }))..first(|it| {
        matches!(it, Event::ReviewEnded { .. })
    });
    assert!(
        events[review]
            .iter()
            .any(|event| matches!(event, Event::TaskStarted { .. }))
    );
    assert!(
        project
            .read(layout::CHANGELOG)
            .ends_with("PHASE_COMPLETE | phase:1 | 23 done, 0 failed\n")
    );
}

#[tokio::test]
async fn a_revision_spares_what_was_added_while_it_ran() {
    for output in ["data/a.json", "data/a.md"] {
        let project = Fixture::new(&format!(
            "- [x] P1.01 | Search. Output: {output}\n- [ ] P1.02 | kind: revise | Tidy. Output: {output}\n\
             - [ ] P1.03 | Search on. Output: {output}\n"
        ));
        let is_json = output.ends_with("json");
        let text = move |mark: &str| match is_json {
            true => json!([citing("Heron", MARSH, mark)]).to_string(),
            false => format!("{mark}, says {MARSH}\n"),
        };
        project.write(output, text("stale"));
        let shared = project.path(output);
        let mut waits = 0;
        // Rate limits hold the revision back until its neighbour's work is in the file.
        let runtime =
            agent(
                move |call| match (call.role, call.tasks.first().map(String::as_str)) {
                    (Role::Researcher, Some("P1.03")) => Some(deliver(call, text("added"))),
                    (Role::Researcher, _)
                        if !std::fs::read_to_string(&shared).unwrap().contains("added") =>
                    {
                        waits += 1;
                        let retry_after = Some(std::time::Duration::from_hours(waits));
                        Some(Err(dr_agent::CallError::rate_limited_for("", retry_after)))
                    }
                    (Role::Researcher, _) => Some(deliver(call, text("revised"))),
                    _ => None,
                },
            );
        project.try_run(&runtime, &parallel()).await.unwrap();
        let merged = project.read(output);
        assert_eq!(
            ["stale", "revised", "added"].map(|mark| merged.contains(mark)),
            [false, true, true],
            "{merged}"
        );
    }
}

#[tokio::test]
async fn a_plan_that_makes_no_sense_is_not_taken_for_a_reviewed_one() {
    let project = Fixture::with_tasks(2);
    project.write(layout::PLAN, "");
    assert_eq!(ending(&project).await, Ending::PlanWritten);

    let plan = project.read(layout::PLAN);
    project.write(
        layout::PLAN,
        format!("<!--\n| P1.01 | BLOCKING |\n-->\n{plan}")
            .replace("02 | RISKY", "02 | BLOCKING")
            .replace('\n', "\r"),
    );
    let rows = Plan::of(&project.project()).unwrap().phases.remove(0).tasks;
    assert_eq!(
        [rows[0].class.to_string(), rows[1].class.to_string()],
        ["RISKY", "BLOCKING"]
    );

    project.write(layout::PLAN, plan.replace("02 | RISKY", "02 | BLOKING"));
    let error = project
        .try_run(&good_agent(), &parallel())
        .await
        .unwrap_err();
    assert!(
        matches!(error, dr_research::RunError::Refused(_)) && error.to_string().contains("line 14"),
        "{error}"
    );
}

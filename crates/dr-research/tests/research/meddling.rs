//! What people and agents do to a project during a run, or between a crash and the resume.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use dr_agent::Role;
use dr_research::{Ending, Event, RunOptions, layout};
use dr_store::testing::{Fault, FaultyDisk};
use serde_json::json;

use crate::support::*;

const TODO: &str = "- [ ] P1.01 | Search a\n- [ ] P1.02 | depends_on: P1.01 | Search b\n- [ ] P1.03 | depends_on: P1.02 | Search c\n";

fn warnings(project: &Fixture) -> String {
    let events = project.events.events().into_iter();
    let messages = events.filter_map(|event| match event {
        Event::Warning { message, .. } => Some(message + "\n"),
        _ => None,
    });
    messages.collect()
}

/// Crashes a run at each step in turn, meddles, and resumes. `meddle` is given the project's files
/// as they were before the run. Whatever it does, each task must end with one entry.
async fn meddle_after_each_crash(
    meddle: impl Fn(&Fixture, &BTreeMap<String, Vec<u8>>),
    check: impl Fn(&Fixture, &str),
) {
    let options = options(|it| it.adversary = false);
    let crash_at = async |at| {
        let project = Fixture::new(TODO);
        project.write(DATA, json!([{"name": "Old", "note": "typo"}]).to_string());
        let (before, disk) = (project.files(), Arc::new(FaultyDisk::new(Fault::Crash, at)));
        let runner = project.runner(&good_agent()).with_disk(disk.clone());
        let _ = runner.run(&project.project(), &options).await;
        (project, before, disk.steps())
    };
    let (_, _, steps) = crash_at(usize::MAX).await;
    assert!(steps.len() > 30);
    // A crash before a sync leaves what one after it does.
    for (at, step) in steps
        .iter()
        .enumerate()
        .filter(|(_, step)| step.action != "sync")
    {
        let (project, before, _) = crash_at(at).await;
        // With no journal left, the run had ended, and what is done next is no recovery.
        let place = format!("at {at}, {step:?}");
        if !project.path(".research/state/journal").exists() {
            continue;
        }
        meddle(&project, &before);

        let runner = project
            .runner(&good_agent())
            .with_disk(Arc::new(FaultyDisk::healthy()));
        let summary = runner.run(&project.project(), &options).await.unwrap();
        assert_eq!(
            (summary.ending, project.boxes()),
            (Ending::Complete, "xxx".into()),
            "{place}"
        );
        for task in project.project().tasks() {
            let entries = project.items(task.output.as_ref().unwrap());
            let own = entries
                .iter()
                .filter(|it| it["task_id"] == task.id.as_str());
            assert_eq!(
                own.count(),
                1,
                "{}, {place}\n{}",
                task.id,
                warnings(&project)
            );
        }
        check(&project, &place);
    }
}

#[tokio::test]
async fn reverting_any_of_the_files_leaves_every_tick_with_its_entries() {
    for files in [
        &[DATA][..],
        &[layout::TODO],
        &[DATA, layout::TODO],
        &[DATA, layout::TODO, layout::ROADMAP],
    ] {
        let revert = |project: &Fixture, before: &BTreeMap<String, Vec<u8>>| {
            files
                .iter()
                .for_each(|file| project.write(file, &before[*file]));
        };
        meddle_after_each_crash(revert, |project, place| {
            assert_eq!(project.column(DATA, "name")[0], "Old", "{place}");
        })
        .await;
    }
}

#[tokio::test]
async fn a_new_list_with_the_same_ids_is_run_and_not_ticked() {
    let rewrite = |project: &Fixture, before: &BTreeMap<String, Vec<u8>>| {
        let todo = TODO
            .replace("Search", "Survey")
            .replace('\n', ". Output: data/new.json\n");
        project.write(layout::TODO, todo);
        project.write(layout::ROADMAP, &before[layout::ROADMAP]);
    };
    meddle_after_each_crash(rewrite, |_, _| {}).await;
}

#[tokio::test]
async fn a_correction_survives_the_loss_of_the_staged_file() {
    let clean_and_correct = |project: &Fixture, _: &_| {
        let _ = fs::remove_file(project.path("data/.birds.json.dr-new"));
        project.write(DATA, project.read(DATA).replace("typo", "right"));
    };
    meddle_after_each_crash(clean_and_correct, |project, place| {
        assert_eq!(project.items(DATA)[0]["note"], "right", "{place}");
    })
    .await;
}

#[tokio::test]
async fn a_file_that_an_agent_overwrote_at_the_end_is_put_back_and_both_sides_are_kept() {
    let overwrite = |project: &Fixture, _: &_| {
        if project.boxes().starts_with('x') {
            project.write(DATA, r#"[{"name": "Unchecked"}]"#);
        }
    };
    meddle_after_each_crash(overwrite, |project, place| {
        assert_eq!(
            project.column(DATA, "name"),
            ["Old", "P1.01", "P1.02", "P1.03"],
            "{place}"
        );
        let is_copy = |(name, bytes): (String, Vec<u8>)| {
            name.contains("set-aside") && bytes.ends_with(b"Unchecked\"}]")
        };
        let was_overwritten = warnings(project).contains("was put back");
        assert_eq!(
            project.files().into_iter().any(is_copy),
            was_overwritten,
            "{place}"
        );
    })
    .await;
}

#[tokio::test]
async fn plan_files_that_an_agent_deletes_come_back_and_one_that_it_changes_is_named() {
    let project = Fixture::with_tasks(2);
    let (root, schema) = (project.path(""), project.read(layout::ARCHITECTURE));
    let runtime = agent(move |call| {
        if is_task(call, "P1.01") {
            fs::remove_dir_all(root.join(".research")).unwrap();
            fs::write(root.join("CLAUDE.md"), "Guess.\n").unwrap();
        }
        None
    });
    assert_eq!(project.run(&runtime).await.ending, Ending::Complete);
    assert_eq!(
        (project.read(layout::ARCHITECTURE), project.boxes()),
        (schema, "xx".into())
    );
    assert!(
        warnings(&project).contains("someone else changed CLAUDE.md during the run; it was as in")
    );
    assert!(
        project
            .files()
            .into_values()
            .any(|bytes| bytes == b"Count only what you see.\n")
    );
}

#[tokio::test]
async fn a_task_that_is_rewritten_while_it_runs_is_not_ticked() {
    let project = Fixture::with_tasks(1);
    let todo = project.path(layout::TODO);
    let runtime = agent(move |call| {
        if call.role == Role::Researcher {
            fs::write(&todo, "- [ ] P1.01 | Another question\n").unwrap();
        }
        None
    });
    project
        .try_run(&runtime, &RunOptions::default())
        .await
        .unwrap();
    assert_eq!(project.boxes(), ".");
}

#[tokio::test]
async fn a_memo_that_is_lost_from_under_its_tick_is_put_back() {
    for at in (0..60).step_by(3) {
        let project = Fixture::new(
            "- [ ] P1.01 | Write up. Output: notes.md\n- [ ] P1.02 | depends_on: P1.01 | Search\n",
        );
        let memo = format!("The marsh is the best site ({MARSH}, https://example.org/marsh).");
        let runtime = agent(move |call| is_task(call, "P1.01").then(|| deliver(call, &memo)));
        let runner = project
            .runner(&runtime)
            .with_disk(Arc::new(FaultyDisk::new(Fault::Crash, at)));
        let _ = runner.run(&project.project(), &RunOptions::default()).await;
        if project.path(".research/state/journal").exists() {
            let _ = fs::remove_file(project.path("notes.md"));
        }
        project.run(&runtime).await;
        assert_eq!(project.boxes(), "xx", "{at}");
        assert_eq!(
            project.read("notes.md").matches("the best site").count(),
            1,
            "{at}"
        );
    }
}

#[tokio::test]
async fn output_that_is_cleaned_away_is_asked_for_again_and_costs_no_second_chance() {
    for at in 0..30 {
        let project = Fixture::with_tasks(1);
        let runner = project
            .runner(&good_agent())
            .with_disk(Arc::new(FaultyDisk::new(Fault::Crash, at)));
        let _ = runner.run(&project.project(), &RunOptions::default()).await;
        let _ = fs::remove_file(project.path("data/birds.P1.01.tmp.json"));
        let runtime = good_agent();
        project.run(&runtime).await;
        let calls = calls_to(&runtime, Role::Researcher);
        assert!(calls.iter().all(|call| call.attempt == 1), "{at}");
        assert_eq!(project.boxes(), "x", "{at}");
    }
}

use std::collections::HashMap;
use std::sync::Arc;

use dr_agent::Role;
use dr_research::{Ending, RunOptions, layout};
use dr_store::testing::{Fault, FaultyDisk};
use serde_json::json;

use crate::support::*;

const TODO: &str = "- [ ] P1.01 | Search a\n- [ ] P1.02 | Search b\n- [ ] P1.03 | Search c\n- [ ] P1.04 | kind: revise | Tidy up\n";

/// Strikes at each step of a run in turn, and resumes on a healthy disk.
async fn strike_everywhere(fault: Fault, options: &RunOptions) {
    for at in 0.. {
        let project = Fixture::new(TODO);
        let runtime = agent(|call| match call.role {
            Role::Researcher if call.tasks == ["P1.02"] => Some(deliver(call, "[]")),
            Role::Researcher if call.tasks == ["P1.04"] => Some(deliver(
                call,
                json!([citing("P1.01", COAST, "held 40 breeding pairs")]),
            )),
            _ => None,
        });
        let disk = Arc::new(FaultyDisk::new(fault, at));
        let _ = project
            .runner(&runtime)
            .with_disk(disk.clone())
            .run(&project.project(), options)
            .await;
        let steps = disk.steps();
        let Some(step) = steps.get(at) else {
            return assert!(at > 50, "only {at} steps");
        };
        let runner = project
            .runner(&runtime)
            .with_disk(Arc::new(FaultyDisk::healthy()));
        let summary = runner.run(&project.project(), options).await.unwrap();

        let place = format!("{fault:?} at {at}, {step:?}");
        assert_eq!(
            (summary.ending, project.boxes()),
            (Ending::Complete, "x!xx".into()),
            "{place}"
        );
        let mut names = project.column(DATA, "name");
        names.sort();
        assert_eq!(names, ["P1.01", "P1.03"], "{place}");
        for line in [
            "P1.01 | DONE",
            "P1.02 | FAIL",
            "P1.03 | DONE",
            "P1.04 | DONE",
            "PHASE_COMPLETE",
        ] {
            assert_eq!(project.logged(line), 1, "{line}, {place}");
        }
        assert_eq!(
            (project.items(SIDECAR).len(), summary.trust.reviewed),
            (2, 2),
            "{place}"
        );
        assert!(
            project.read(layout::ROADMAP).contains("Status: COMPLETE"),
            "{place}"
        );
        let stray = project
            .files()
            .into_keys()
            .find(|file| file.contains(".tmp.") || file.ends_with(".dr-new"));
        assert_eq!(stray, None, "{place}");

        // A call has finished once its receipt exists. Until then it is in flight, and may recur.
        let is_unwritten_receipt = |(index, step): &(usize, &dr_store::testing::Step)| {
            let is_written =
                fault == Fault::FullDisk || (fault == Fault::TornCrash && *index == at);
            !is_written
                && step.action != "remove"
                && step.path.extension().is_some_and(|it| it == "receipt")
        };
        let in_flight = steps
            .iter()
            .enumerate()
            .skip(at)
            .filter(is_unwritten_receipt)
            .count();
        let mut times = HashMap::<_, usize>::new();
        for call in runtime
            .calls()
            .into_iter()
            .filter(|call| call.role != Role::Planner)
        {
            *times
                .entry((call.role, call.tasks, call.attempt))
                .or_default() += 1;
        }
        let repeats: usize = times.values().map(|times| times - 1).sum();
        assert!(repeats <= in_flight, "{times:?}, {place}");
    }
}

#[tokio::test]
async fn a_crash_before_any_step_loses_and_repeats_nothing() {
    strike_everywhere(Fault::Crash, &RunOptions::default()).await;
}

#[tokio::test]
async fn a_crash_during_any_step_loses_and_repeats_nothing() {
    strike_everywhere(Fault::TornCrash, &parallel()).await;
}

#[tokio::test]
async fn a_full_disk_at_any_step_loses_and_repeats_nothing() {
    strike_everywhere(Fault::FullDisk, &RunOptions::default()).await;
    strike_everywhere(Fault::FullDisk, &parallel()).await;
}

use std::time::Duration;

use dr_agent::{CallError, Interrupt, Role};
use dr_research::{Ending, RunOptions, StopCause, Summary, layout};

use crate::support::*;

fn cause(summary: &Summary) -> Option<StopCause> {
    match summary.ending {
        Ending::Stopped { cause, .. } => Some(cause),
        _ => None,
    }
}

#[tokio::test]
async fn three_failures_in_a_row_stop_the_run_unless_they_end_the_phase() {
    let runtime = failing(&["P1.02", "P1.03", "P1.04"]);
    let project = Fixture::with_tasks(6);
    assert_eq!(
        cause(&project.run(&runtime).await),
        Some(StopCause::Failures)
    );
    assert_eq!(
        (project.boxes(), project.items(SIDECAR).len()),
        ("x!!!..".into(), 1)
    );
    assert_eq!(project.logged("recommendation: stop"), 1);

    assert_eq!(
        Fixture::with_tasks(4).run(&runtime).await.ending,
        Ending::Complete
    );
}

#[tokio::test]
async fn three_rate_limits_stop_the_run_and_fail_no_task() {
    let project = Fixture::with_tasks(3);
    let runtime = agent(|call| is_task(call, "P1.02").then(|| Err(CallError::rate_limited("429"))));
    let summary = project.run(&runtime).await;

    assert_eq!(
        (cause(&summary), summary.failed),
        (Some(StopCause::RateLimit), 0)
    );
    assert_eq!(
        (project.boxes(), researched(&runtime)),
        ("x..".into(), "P1.01 P1.02 P1.02 P1.02".into())
    );
    assert_eq!(
        (project.logged("RATE_LIMIT"), project.logged("STOPPED")),
        (2, 1)
    );
}

#[tokio::test]
async fn an_unusable_runtime_leaves_every_task_open() {
    let project = Fixture::with_tasks(8);
    let runtime = agent(|call| {
        (call.role == Role::Researcher).then(|| Err(CallError::Unusable("logged out".into())))
    });
    let summary = project.try_run(&runtime, &parallel()).await.unwrap();
    assert_eq!(
        (cause(&summary), project.boxes()),
        (Some(StopCause::Runtime), "........".into())
    );
}

#[tokio::test]
async fn no_task_starts_once_the_time_is_up() {
    let project = Fixture::with_tasks(4);
    let clock = project.clock.clone();
    let runtime = agent(move |_| {
        clock.advance(Duration::from_mins(100));
        None
    });
    assert_eq!(cause(&project.run(&runtime).await), Some(StopCause::Time));
    assert_eq!((project.boxes(), runtime.calls().len()), ("xx..".into(), 2));

    // The last task ends late, and its batch still gets a review.
    let summary = project.run(&runtime).await;
    assert_eq!(
        (summary.ending, summary.trust.reviewed),
        (Ending::Complete, 4)
    );
}

#[tokio::test]
async fn an_interrupt_keeps_finished_work_and_drops_the_rest() {
    let (project, interrupt) = (Fixture::with_tasks(3), Interrupt::new());
    let raiser = interrupt.clone();
    let runtime = agent(move |call| {
        is_task(call, "P1.02").then(|| {
            deliver(call, serde_json::json!([entry("Half done")])).unwrap();
            raiser.raise();
            Err(CallError::Cancelled)
        })
    });
    let runner = project.runner(&runtime).with_interrupt(interrupt);
    let summary = runner
        .run(&project.project(), &RunOptions::default())
        .await
        .unwrap();
    assert_eq!(
        (summary.ending, project.boxes()),
        (Ending::Interrupted, "x..".into())
    );
    assert!(project.files().keys().all(|file| !file.contains(".tmp.")));

    project.run(&good_agent()).await;
    assert_eq!(project.column(DATA, "name"), ["P1.01", "P1.02", "P1.03"]);
}

#[tokio::test]
async fn a_phase_stays_open_until_its_claims_have_been_heard() {
    let project = Fixture::with_tasks(2);
    let throttled =
        agent(|call| (call.role == Role::Adversary).then(|| Err(CallError::rate_limited("429"))));
    assert_eq!(
        cause(&project.run(&throttled).await),
        Some(StopCause::RateLimit)
    );
    assert!(project.read(layout::ROADMAP).contains("IN_PROGRESS"));

    let summary = project.run(&good_agent()).await;
    assert_eq!((summary.phases.len(), summary.trust.confirmed), (1, 2));
}

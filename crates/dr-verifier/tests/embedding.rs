//! The workflow as a library, with no process and no waiting.
#![cfg(test)]

use std::fs;
use std::sync::Arc;

use dr_agent::testing::{ManualClock, RecordingSink, ScriptedRuntime};
use dr_agent::{AgentEvent, Budget, CallError, Dispatcher, Reply, Usage};
use dr_findings::Verdict;
use dr_verifier::{Event, Options, Project, Report, Reviewers, Verifier};

const CLEAN: &str = r#"{"cleared_iter1": ["AC-1"], "total_new_findings": 0}"#;

/// Verifies a PRD with one medium fault, on a task of its own to show that a run is `Send`.
async fn verify(reviewers: Reviewers, max_iterations: u32) -> (Report, Vec<Event>) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("datarim/prd")).unwrap();
    fs::write(
        folder.path().join("datarim/prd/PRD-T-1.md"),
        "- AC-1: It is fast.",
    )
    .unwrap();
    let project = Project::find(&folder, Some("T-1".parse().unwrap())).unwrap();
    let events = Arc::new(RecordingSink::new());
    let verifier =
        Verifier::new(reviewers, Arc::new(ManualClock::new())).with_events(events.clone());
    let mut options = Options::default();
    options.max_iterations = max_iterations;
    let run = tokio::spawn(async move { verifier.run(&project, &options).await });
    (run.await.unwrap().unwrap(), events.events())
}

fn dispatcher(runtime: ScriptedRuntime) -> Dispatcher {
    Dispatcher::new(Arc::new(runtime), Arc::new(ManualClock::new()))
}

#[tokio::test]
async fn a_passing_rate_limit_and_a_bad_first_reply_cost_only_time() {
    let mut replies = vec![
        Err(CallError::rate_limited("slow down")),
        Ok(Reply::new("Looks fine.")),
    ];
    replies.extend(std::iter::repeat_n(Ok(Reply::new(CLEAN)), 4));
    let runtime = ScriptedRuntime::in_turn(replies).with_usage(Usage::new(10, 1));
    let (report, events) = verify(Reviewers::Agents(Arc::new(dispatcher(runtime))), 3).await;

    assert_eq!(
        (report.verdict, report.reviews.len()),
        (Verdict::Conditional, 4)
    );
    assert!(report.spend.len() == 6 && report.spend.iter().all(|spend| spend.tasks == ["T-1"]));
    assert_eq!(events.first(), Some(&Event::FloorStarted));
    assert!(
        events
            .iter()
            .any(|event| matches!(event, Event::Agent(AgentEvent::RateLimited { .. })))
    );
}

#[tokio::test]
async fn a_spent_budget_leaves_the_review_incomplete() {
    let mut budget = Budget::default();
    budget.max_tokens = Some(5);
    let runtime = ScriptedRuntime::new(|_| Ok(Reply::new("Cut o"))).with_usage(Usage::new(10, 1));
    let capped = dispatcher(runtime).with_budget(budget).unwrap();
    let (report, _) = verify(Reviewers::Agents(Arc::new(capped)), 1).await;
    assert_eq!(report.verdict, Verdict::Incomplete);
    assert!(report.incomplete[0].contains("the cap of 5 tokens is reached"));
}

#[tokio::test]
async fn with_no_runtime_the_floor_is_still_reported() {
    let (report, _) = verify(Reviewers::Unavailable("logged out".into()), 1).await;
    assert_eq!(
        (report.verdict, report.assessment.findings.len()),
        (Verdict::Incomplete, 1)
    );
    assert_eq!(
        report.incomplete,
        ["layers 2 and 3 could not run: logged out"]
    );
}

#[tokio::test]
async fn a_reviewer_that_could_not_look_says_so_in_its_summary_and_passes_nothing() {
    let unable = r#"{"total_new_findings": 0, "unable_to_review": "Zugriff verweigert"}"#;
    let runtime = ScriptedRuntime::new(move |call| {
        assert!(call.prompt.contains(r#"N, "unable_to_review": REASON}"#));
        Ok(Reply::new(unable))
    });
    let (report, _) = verify(Reviewers::Agents(Arc::new(dispatcher(runtime))), 1).await;
    assert_eq!(report.verdict, Verdict::Incomplete);
    assert!(report.incomplete[0].ends_with("could not review the work: Zugriff verweigert"));
}

#[tokio::test]
async fn a_report_reads_back_from_its_json() {
    let runtime = ScriptedRuntime::new(|_| Ok(Reply::new(CLEAN)));
    let (report, _) = verify(Reviewers::Agents(Arc::new(dispatcher(runtime))), 1).await;
    let json = serde_json::to_string(&report).unwrap();
    assert_eq!(serde_json::from_str::<Report>(&json).unwrap(), report);
}

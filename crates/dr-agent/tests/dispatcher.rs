//! The rules that every call obeys.
#![cfg(test)]

use std::sync::{Arc, Mutex};
use std::time::Duration;

use dr_agent::testing::{ManualClock, RecordingSink, ScriptedRuntime};
use dr_agent::*;

fn dispatcher(
    results: Vec<Result<Reply, CallError>>,
) -> (Dispatcher, Arc<ScriptedRuntime>, Arc<ManualClock>) {
    let runtime = Arc::new(ScriptedRuntime::in_turn(results));
    let clock = Arc::new(ManualClock::new());
    (
        Dispatcher::new(runtime.clone(), clock.clone()),
        runtime,
        clock,
    )
}

fn limit() -> Result<Reply, CallError> {
    Err(CallError::rate_limited("busy"))
}

fn ok() -> Result<Reply, CallError> {
    Ok(Reply::new("ok"))
}

async fn ask(dispatcher: &Dispatcher) -> Result<Answer, Halt> {
    dispatcher
        .call(
            &Call::new(Role::Researcher, "go", "."),
            &CallContext::default(),
        )
        .await
}

#[tokio::test]
async fn a_rate_limit_is_reported_waited_for_and_spends_no_attempt() {
    let (dispatcher, runtime, clock) = dispatcher(vec![limit(), limit(), ok()]);
    let events = Arc::new(RecordingSink::new());
    let context = CallContext::new(Interrupt::new(), events.clone());
    let answer = dispatcher
        .call(&Call::new(Role::Researcher, "go", "."), &context)
        .await;
    assert_eq!(answer, Ok(Answer::Reply(Reply::new("ok"))));
    assert_eq!(clock.elapsed(), Duration::from_secs(60 + 120));
    assert_eq!(events.events().len(), 2);
    assert!(runtime.calls().iter().all(|call| call.attempt == 1));
}

#[tokio::test]
async fn calls_refused_together_share_one_wait() {
    let (dispatcher, _, clock) = dispatcher(vec![limit(), limit(), limit(), ok(), ok(), ok()]);
    let answers = tokio::join!(ask(&dispatcher), ask(&dispatcher), ask(&dispatcher));
    assert!(matches!(answers, (Ok(_), Ok(_), Ok(_))));
    assert_eq!(clock.elapsed(), Duration::from_secs(60));
}

#[tokio::test]
async fn no_call_follows_a_halt() {
    let (dispatcher, runtime, _) = dispatcher(vec![limit(), limit(), limit(), ok()]);
    let halt = Err(Halt::RateLimited("rate limited 3 times (busy)".into()));
    assert_eq!(ask(&dispatcher).await, halt);
    assert_eq!(ask(&dispatcher).await, halt);
    assert_eq!(runtime.calls().len(), 3);
}

struct Answers(Mutex<Vec<Approval>>);

#[async_trait]
impl Approver for Answers {
    async fn approve(&self, _: &ApprovalRequest) -> Approval {
        self.0.lock().unwrap().remove(0)
    }
}

#[tokio::test]
async fn always_is_remembered_and_a_denial_halts() {
    let (dispatcher, runtime, _) = dispatcher(vec![ok(); 4]);
    let answers = vec![Approval::Once, Approval::Always, Approval::Deny];
    let dispatcher = dispatcher.with_approver(Arc::new(Answers(Mutex::new(answers))));
    for _ in 0..3 {
        assert!(ask(&dispatcher).await.is_ok());
    }
    let other_role = Call::new(Role::Adversary, "go", ".");
    assert_eq!(
        dispatcher.call(&other_role, &CallContext::default()).await,
        Err(Halt::Declined)
    );
    assert_eq!(runtime.calls().len(), 3);
}

#[tokio::test]
async fn the_log_keeps_prompt_and_reply_but_no_key() {
    let folder = tempfile::tempdir().unwrap();
    let key = format!("sk-ant-api03-{}", "aB3xY7qZ".repeat(8));
    let (dispatcher, ..) = dispatcher(vec![Ok(Reply::new(format!("my key is {key}")))]);
    let dispatcher = dispatcher.with_log(CallLog::new(folder.path().join("run")));
    let mut call = Call::new(Role::Researcher, "the question", ".");
    call.tasks = vec!["../P1.01".into()];
    dispatcher
        .call(&call, &CallContext::default())
        .await
        .unwrap();

    let log =
        std::fs::read_to_string(folder.path().join("run/0001-researcher-..P1.01.log")).unwrap();
    assert!(
        log.contains("the question") && log.contains("my key is"),
        "{log}"
    );
    assert!(!log.contains(&key), "{log}");
}

#[tokio::test]
async fn a_reply_in_the_wrong_shape_is_asked_for_once_more() {
    let replies = ["six", "6", "seven", "still seven", "7"].map(|text| Ok(Reply::new(text)));
    let (dispatcher, runtime, _) = dispatcher(replies.into());
    let context = CallContext::default();
    let ask = || {
        let parse = |text: &str| text.parse::<u8>().map_err(|_| "not a number".to_owned());
        dispatcher.ask(Call::new(Role::Grader, "count", "."), &context, parse)
    };
    assert_eq!(ask().await, Ok(Ok(6)));
    assert_eq!(
        ask().await,
        Ok(Err(NoAnswer::Malformed("not a number".into())))
    );
    let second = &runtime.calls()[1];
    assert_eq!(second.attempt, 2);
    assert!(second.prompt.contains("not a number") && second.prompt.contains("six"));
}

#[tokio::test]
async fn a_cap_stops_new_calls_and_one_that_cannot_be_measured_is_refused() {
    let mut budget = Budget::default();
    budget.max_cost_usd = Some(0.8);
    assert!(dispatcher(vec![]).0.with_budget(budget).is_err());

    let mut usage = Usage::new(10, 5);
    usage.cost_usd = Some(0.1);
    let runtime = Arc::new(ScriptedRuntime::new(|_| ok()).with_usage(usage));
    let dispatcher = Dispatcher::new(runtime.clone(), Arc::new(ManualClock::new()));
    let dispatcher = dispatcher.with_budget(budget).unwrap();
    while ask(&dispatcher).await.is_ok() {}
    assert_eq!(runtime.calls().len(), 8);
    assert_eq!(dispatcher.spent().to_string(), "120 tokens, $0.80");
}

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

fn overload() -> Result<Reply, CallError> {
    Err(CallError::overloaded("529", None))
}

#[tokio::test]
async fn overloads_count_only_in_a_row() {
    let mut results = Vec::new();
    for _ in 0..20 {
        results.extend(vec![overload(); 7]);
        results.push(ok());
    }
    results.extend(vec![overload(); 8]);
    let (dispatcher, ..) = dispatcher(results);
    for _ in 0..20 {
        assert!(ask(&dispatcher).await.is_ok());
    }
    let halt = Halt::RateLimited("the service failed 8 times in a row (529)".into());
    assert_eq!(ask(&dispatcher).await, Err(halt));
}

#[tokio::test]
async fn a_reply_clears_true_limits_only_when_waiting_for_resets() {
    for wait_for_reset in [false, true] {
        let (dispatcher, ..) = dispatcher(vec![limit(), limit(), ok(), limit(), ok()]);
        let mut policy = RateLimitPolicy::default();
        policy.wait_for_reset = wait_for_reset;
        let dispatcher = dispatcher.with_rate_limits(policy);
        assert!(ask(&dispatcher).await.is_ok());
        assert_eq!(ask(&dispatcher).await.is_ok(), wait_for_reset);
    }
}

#[tokio::test]
async fn with_no_log_a_secret_still_reaches_no_prompt_input_or_error() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(".env"), "DB_PASSWORD=blue whale\n").unwrap();
    let crash = CallError::Crashed("bad login blue whale".into());
    let (dispatcher, runtime, _) = dispatcher(vec![Err(crash)]);
    let mut call = Call::new(Role::Evaluator, "it printed blue whale", folder.path());
    call.input["tests"] = serde_json::json!(["blue whale"]);
    let answer = dispatcher.call(&call, &CallContext::default()).await;
    assert_eq!(answer, Ok(Answer::Failed("bad login [redacted]".into())));
    let sent = &runtime.calls()[0];
    assert_eq!(sent.prompt, "it printed [redacted]");
    assert_eq!(sent.input["tests"][0], "[redacted]");
}

#[tokio::test]
async fn a_reply_comes_without_thinking_and_its_spend_is_recorded() {
    let runtime = ScriptedRuntime::in_turn([Ok(Reply::new("<think>85</think>\x1b[1m20"))]);
    let runtime = Arc::new(runtime.with_usage(Usage::new(10, 5)));
    let dispatcher = Dispatcher::new(runtime, Arc::new(ManualClock::new()));
    let recorder = SpendRecorder::new(Interrupt::new(), |_: &AgentEvent| {});
    let call = Call::new(Role::Evaluator, "go", ".");
    let answer = dispatcher.call(&call, recorder.context()).await;
    assert_eq!(answer, Ok(Answer::Reply(Reply::new("20"))));
    assert_eq!(recorder.take()[0].usage.tokens(), 15);
    assert_eq!(recorder.take(), []);
}

#[test]
fn a_scope_judges_where_a_write_would_land() {
    let folder = tempfile::tempdir().unwrap();
    let at = |path: &str| folder.path().join(path);
    std::fs::create_dir(at("src")).unwrap();
    std::os::unix::fs::symlink("..", at("src/up")).unwrap();
    std::os::unix::fs::symlink("../none", at("src/broken")).unwrap();
    let scope = EditScope::new("src/", |path| path.starts_with("src"));
    for path in ["src/new/a.rs", "./src/up/src/a.rs"] {
        assert_eq!(scope.refusal(folder.path(), &at(path)), None);
    }
    for path in [
        "a.rs",
        "src/up/a.rs",
        "src/x/../../a.rs",
        "src/broken",
        "../src/a",
    ] {
        assert!(scope.refusal(folder.path(), &at(path)).is_some(), "{path}");
    }
}

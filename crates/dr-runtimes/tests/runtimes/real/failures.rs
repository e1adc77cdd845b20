//! How calls end when the service or the agent lets us down.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use dr_agent::testing::ManualClock;
use dr_agent::{
    Access, AgentEvent, AgentRuntime, CallContext, CallError, Clock, Dispatcher, Interrupt, Reply,
    Role,
};
use dr_runtimes::{ClaudeRuntime, CodexRuntime};
use dr_testkit::{Answer, Page};
use jiff::Timestamp;
use serde_json::json;
use tokio::sync::Notify;

use super::Bench;
use crate::support::{is_running, long_sleep, until_exists};

on!(claude, codex: [
    real_probe_gives_the_pinned_version,
    real_bad_key_is_unusable_after_few_tries,
    real_unknown_model_is_unusable,
    real_rate_limit_is_waited_for,
    real_subscription_limit_has_its_reset_time,
    real_timeout_leaves_no_process_behind,
]);

async fn real_probe_gives_the_pinned_version(program: &str) {
    let bench = Bench::new(program, |_, _| Answer::hang());
    let vars = bench.sandbox.vars();
    let version = match program {
        "claude" => ClaudeRuntime::new().with_environment(vars).probe().await,
        _ => CodexRuntime::new().with_environment(vars).probe().await,
    };
    let pins = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.ci/agents/package.json");
    let pins = std::fs::read_to_string(pins).unwrap();
    assert!(pins.contains(&format!("\"{}\"", version.unwrap())));
}

async fn real_bad_key_is_unusable_after_few_tries(program: &str) {
    let bench = Bench::new(program, |_, _| Answer::error(401, "invalid x-api-key"));
    let outcome = bench.run(&bench.call(Role::Reviewer)).await;
    let is_about_the_key = matches!(&outcome, Err(CallError::Unusable(why)) if why.contains("key"));
    assert!(is_about_the_key, "{outcome:?}");
    assert!(bench.model.requests().len() <= 6);
}

async fn real_unknown_model_is_unusable(program: &str) {
    let bench = Bench::new(program, |_, _| {
        Answer::error(404, "The model `x` does not exist")
    });
    let outcome = bench.run(&bench.call(Role::Reviewer)).await;
    assert!(
        matches!(outcome, Err(CallError::Unusable(_))),
        "{outcome:?}"
    );
}

async fn real_rate_limit_is_waited_for(program: &str) {
    // Codex sits out a stated wait by itself, so it is given none, and our default applies.
    let refusal = Answer::error(429, "slow down");
    let (refusal, wait) = match program {
        "claude" => (refusal.with_header("retry-after", "40"), 40),
        _ => (refusal, 60),
    };
    let is_first = AtomicBool::new(true);
    let bench = Bench::new(program, move |_, _| {
        if is_first.swap(false, Ordering::Relaxed) {
            refusal.clone()
        } else {
            Answer::text("done")
        }
    });
    let clock = Arc::new(ManualClock::new());
    let dispatcher = Dispatcher::new(bench.runtime.clone(), clock.clone());
    let call = bench.call(Role::Reviewer);
    let answer = dispatcher.call(&call, &CallContext::default()).await;
    assert_eq!(answer, Ok(dr_agent::Answer::Reply(Reply::new("done"))));
    // Claude adds a random share to the stated wait.
    let waited = clock.elapsed().as_secs();
    assert!((wait..wait + 15).contains(&waited), "{waited}");
}

#[tokio::test]
#[ignore = "needs the programs that .ci/agents/install installs"]
async fn real_codex_that_waits_past_the_time_limit_is_rate_limited() {
    let refusal = Answer::error(429, "slow down").with_header("retry-after", "3600");
    let bench = Bench::new("codex", move |_, _| refusal.clone());
    let (call, warned) = (bench.call(Role::Reviewer), Arc::new(Notify::new()));
    let listener = warned.clone();
    let events = Arc::new(move |_: &AgentEvent| listener.notify_one());
    let context = CallContext::new(Interrupt::new(), events);
    let run_out_the_clock = async {
        warned.notified().await;
        skip(call.timeout).await;
    };
    let (outcome, ()) = tokio::join!(bench.runtime.call(&call, &context), run_out_the_clock);
    let is_rate_limit = matches!(outcome, Err(CallError::RateLimited { .. }));
    assert!(is_rate_limit, "{outcome:?}");
}

async fn skip(time: Duration) {
    tokio::time::pause();
    tokio::time::advance(time).await;
    tokio::time::resume();
}

async fn real_subscription_limit_has_its_reset_time(program: &str) {
    for hours in [3, 100] {
        let reset = Timestamp::now().as_second() + hours * 3600;
        let bench = Bench::new(program, move |_, _| {
            let error = json!({"type": "usage_limit_reached", "message": "", "resets_at": reset});
            let body = Page::new("application/json", json!({"error": error}).to_string());
            Answer::raw(body.with_status(429))
                .with_header("anthropic-ratelimit-unified-status", "rejected")
                .with_header("anthropic-ratelimit-unified-reset", &reset.to_string())
                .with_header(
                    "anthropic-ratelimit-unified-representative-claim",
                    "five_hour",
                )
        });
        let mut vars = bench.sandbox.vars();
        vars.retain(|(name, _)| name != "ANTHROPIC_API_KEY");
        vars.push(("CLAUDE_CODE_OAUTH_TOKEN".into(), "dummy".into()));
        vars.push(("TZ".into(), "Asia/Kolkata".into()));
        let runtime: Box<dyn AgentRuntime> = match program {
            "claude" => Box::new(ClaudeRuntime::new().with_environment(vars)),
            _ => Box::new(CodexRuntime::new().with_environment(vars)),
        };
        let call = bench.call(Role::Reviewer);
        let outcome = runtime.call(&call, &CallContext::default()).await;
        let Err(CallError::RateLimited { retry_after, .. }) = outcome else {
            panic!("{outcome:?}");
        };
        let resumes = (Timestamp::now() + retry_after.unwrap()).as_second();
        assert!((reset..reset + 120).contains(&resumes), "{retry_after:?}");
    }
}

async fn real_timeout_leaves_no_process_behind(program: &str) {
    let sleep = long_sleep();
    let command = format!("nohup {sleep} >/dev/null 2>&1 & touch started; {sleep}");
    let turns = AtomicUsize::new(0);
    let bench = Bench::new(program, move |request, _| {
        match turns.fetch_add(1, Ordering::Relaxed) {
            0 => request.run_command(&command),
            _ => Answer::hang(),
        }
    });
    let (mut call, context) = (bench.call(Role::Generator), CallContext::default());
    call.access = Access::Folder;
    let run_out_the_clock = async {
        until_exists(&bench.project.join("started")).await;
        assert!(is_running(&sleep));
        skip(call.timeout).await;
    };
    let (outcome, ()) = tokio::join!(bench.runtime.call(&call, &context), run_out_the_clock);
    assert_eq!(outcome, Err(CallError::TimedOut));
    assert!(!is_running(&sleep));
    assert!(!is_running(
        bench.sandbox.home().parent().unwrap().to_str().unwrap()
    ));
    if program == "claude" {
        assert!(context.spent().cost_usd.is_some());
    }
}

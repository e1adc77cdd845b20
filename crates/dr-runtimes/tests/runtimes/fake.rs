//! What the real programs do too rarely, or too slowly, to be shown with them.

use std::fs;
use std::time::Duration;

use dr_agent::{AgentRuntime, Call, CallContext, CallError, Reply, Role, Usage};
use dr_runtimes::{ClaudeRuntime, CodexRuntime, ProbeError};
use serde_json::{Value, json};

use crate::support::{is_running, long_sleep, until_exists};

const FAKE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/runtimes/fake-agent");

fn vars(script: &str) -> [(&str, &str); 2] {
    [("PATH", "/usr/bin:/bin"), ("FAKE_AGENT", script)]
}

fn claude(script: &str) -> ClaudeRuntime {
    let runtime = ClaudeRuntime::new().with_program(FAKE);
    runtime.with_environment(vars(script))
}

fn codex(script: &str) -> CodexRuntime {
    let runtime = CodexRuntime::new().with_program(FAKE);
    runtime.with_environment(vars(script))
}

fn print(events: &[Value]) -> String {
    let lines: String = events.iter().map(|event| format!("{event}\n")).collect();
    format!("cat <<'END'\n{lines}END\n")
}

/// Both programs running `script`, in which `reply` prints a result with these words.
fn both(script: &str, words: &str) -> [Box<dyn AgentRuntime>; 2] {
    let with_reply = |events: &[Value]| format!("reply() {{\n{}}}\n{script}", print(events));
    let result = json!({"type": "result", "is_error": false, "result": words});
    let message =
        |text| json!({"type": "item.completed", "item": {"type": "agent_message", "text": text}});
    let turn = [
        message("thinking aloud"),
        json!({"type": "error", "message": "Reconnecting... 1/5"}),
        message(words),
        json!({"type": "turn.completed"}),
    ];
    [
        Box::new(claude(&with_reply(&[result]))),
        Box::new(codex(&with_reply(&turn))),
    ]
}

fn call() -> Call {
    Call::new(Role::Reviewer, "prompt", "/")
}

async fn run(runtime: &dyn AgentRuntime, call: &Call) -> Result<Reply, CallError> {
    runtime.call(call, &CallContext::default()).await
}

#[tokio::test]
async fn a_program_that_hangs_after_its_result_is_accepted_and_reaped() {
    let sleep = long_sleep();
    let [claude, codex] = both(&format!("reply; {sleep} & wait"), "done");
    let call = call();
    let replies = tokio::join!(run(&*claude, &call), run(&*codex, &call));
    assert_eq!(replies, (Ok(Reply::new("done")), Ok(Reply::new("done"))));
    assert!(!is_running(&sleep));
}

#[tokio::test]
async fn a_program_that_is_silent_for_hours_is_left_to_finish() {
    let script = "touch started; until [ -e go ]; do sleep 0.05; done; reply";
    for runtime in both(script, "done") {
        let folder = tempfile::tempdir().unwrap();
        let mut call = Call::new(Role::Reviewer, "prompt", folder.path());
        call.timeout = Duration::from_secs(4 * 3600);
        let let_hours_pass = async {
            until_exists(&folder.path().join("started")).await;
            tokio::time::pause();
            tokio::time::sleep(Duration::from_secs(3 * 3600)).await;
            tokio::time::resume();
            fs::write(folder.path().join("go"), "").unwrap();
        };
        let (reply, ()) = tokio::join!(run(&*runtime, &call), let_hours_pass);
        assert_eq!(reply, Ok(Reply::new("done")));
    }
}

#[tokio::test]
async fn noise_is_skipped_and_the_words_of_a_reply_decide_nothing() {
    let noise = r#"head -c 1048576 /dev/zero >&2; head -c 17000000 /dev/zero
        printf '\nplain\n\377\n[1]\n{"type":"new"}\n{"cut\n'; [ "$(wc -c)" -eq 1000000 ] && reply"#;
    let mut call = call();
    call.prompt = "p".repeat(1_000_000);
    for runtime in both(noise, "429 rate limit exceeded") {
        let reply = run(&*runtime, &call).await;
        assert_eq!(reply, Ok(Reply::new("429 rate limit exceeded")));
    }
}

#[tokio::test]
async fn no_result_is_a_crash_unless_the_program_never_got_started() {
    for runtime in both("echo '{}'; echo oops >&2", "") {
        let why = format!("{} exited with code 0: oops", runtime.name());
        assert_eq!(run(&*runtime, &call()).await, Err(CallError::Crashed(why)));
    }
    for runtime in both("echo bad settings >&2; exit 1", "") {
        let why = format!("{} exited with code 1: bad settings", runtime.name());
        assert_eq!(run(&*runtime, &call()).await, Err(CallError::Unusable(why)));
    }
}

#[tokio::test]
async fn a_program_that_never_stops_talking_still_times_out() {
    let mut call = call();
    call.timeout = Duration::from_millis(100);
    for runtime in both("exec yes '{}'", "") {
        assert_eq!(run(&*runtime, &call).await, Err(CallError::TimedOut));
    }
}

#[tokio::test]
async fn an_interrupt_cancels_the_call() {
    let sleep = long_sleep();
    for runtime in both(&format!("touch started; exec {sleep}"), "") {
        let folder = tempfile::tempdir().unwrap();
        let call = Call::new(Role::Reviewer, "prompt", folder.path());
        let context = CallContext::default();
        let interrupt = async {
            until_exists(&folder.path().join("started")).await;
            context.interrupt.raise();
        };
        let (outcome, ()) = tokio::join!(runtime.call(&call, &context), interrupt);
        assert_eq!(outcome, Err(CallError::Cancelled));
        assert!(!is_running(&sleep));
    }
}

#[tokio::test]
async fn an_old_version_is_refused_only_if_it_lacks_an_option() {
    let old = |help| {
        format!(
            r#"case "$*" in --version) echo "x 0.1.9";; *--help) echo {help};; *) exit 2;; esac"#
        )
    };
    let expected = "claude 0.1.9 is too old: it has no --restricted; \
                    update it with `npm install -g @anthropic-ai/claude-code@latest`";
    let runtime = claude(&old("--print"));
    assert_eq!(runtime.probe().await.unwrap_err().to_string(), expected);
    let outcome = run(&runtime, &call()).await;
    assert_eq!(outcome, Err(CallError::Unusable(expected.into())));

    let probed = codex(&old("--json")).probe().await;
    assert!(matches!(probed, Err(ProbeError::TooOld { .. })));
    let capable = codex(&old("--json --ephemeral --ignore-rules"));
    assert_eq!(capable.probe().await.unwrap(), "0.1.9");
    assert_eq!(claude("echo 10.0.0").probe().await.unwrap(), "10.0.0");
    let probed = claude("exit 3").probe().await;
    assert!(matches!(probed, Err(ProbeError::Broken(_))));
}

#[tokio::test]
async fn a_program_is_looked_for_only_in_absolute_path_entries() {
    let looking_in = |path: &str| {
        let runtime = ClaudeRuntime::new().with_program("fake-agent");
        runtime.with_environment([("PATH", path), ("FAKE_AGENT", "echo 10.0.0")])
    };
    let absolute = FAKE.trim_end_matches("fake-agent");
    assert_eq!(looking_in(absolute).probe().await.unwrap(), "10.0.0");

    let runtime = looking_in("tests/runtimes");
    let missing = runtime.probe().await.unwrap_err();
    assert!(matches!(missing, ProbeError::NotInstalled { .. }));
    assert_eq!(run(&runtime, &call()).await, Err(missing.into()));
}

#[tokio::test]
async fn a_users_broken_configuration_is_named_with_its_line() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("settings.json"), "{\n\"secret\" 1}").unwrap();
    fs::write(home.path().join("config.toml"), "\nsecret 1").unwrap();
    let vars = ["CLAUDE_CONFIG_DIR", "CODEX_HOME"].map(|name| (name, home.path()));
    let outcomes = [
        run(&claude("").with_environment(vars), &call()).await,
        run(&codex("").with_environment(vars), &call()).await,
    ];
    let places = ["settings.json: expected `:` at line 2", "config.toml:2: "];
    for (outcome, place) in outcomes.into_iter().zip(places) {
        let Err(CallError::Unusable(why)) = outcome else {
            panic!("{outcome:?}");
        };
        assert!(why.contains(place) && !why.contains("secret"), "{why}");
    }
}

#[tokio::test]
async fn claudes_usage_counts_every_model_and_survives_a_crash() {
    let model = json!({"inputTokens": 1, "cacheCreationInputTokens": 10,
        "cacheReadInputTokens": 100, "outputTokens": 5});
    let result = json!({"type": "result", "subtype": "error_max_turns", "is_error": true,
        "errors": ["too many turns"], "total_cost_usd": 0.5, "modelUsage": {"a": model, "b": model}});
    let context = CallContext::default();
    let outcome = claude(&print(&[result])).call(&call(), &context).await;
    let why = "claude: too many turns".to_owned();
    assert_eq!(outcome, Err(CallError::Crashed(why)));
    let mut expected = Usage::new(222, 10);
    (expected.cached_tokens, expected.cost_usd) = (200, Some(0.5));
    assert_eq!(context.spent(), expected);

    let block =
        |id| json!({"type": "assistant", "message": {"id": id, "usage": {"input_tokens": 7}}});
    let context = CallContext::default();
    let crashing = claude(&print(&[block("a"), block("a"), block("b")]));
    crashing.call(&call(), &context).await.unwrap_err();
    assert_eq!(context.spent(), Usage::new(14, 0));
}

#[tokio::test]
async fn claude_sits_out_a_stated_wait_only_when_it_has_work_to_keep() {
    let retry = json!({"type": "system", "subtype": "api_retry", "retry_delay_ms": 30_000,
        "error": "rate_limit", "error_status": 429});
    let events = [
        json!({"type": "assistant", "message": {"id": "a"}}),
        retry,
        json!({"type": "result", "result": "done"}),
    ];
    let after_work = run(&claude(&print(&events)), &call()).await;
    assert_eq!(after_work, Ok(Reply::new("done")));
    let handed_over =
        CallError::rate_limited_for("claude: rate_limit (429)", Some(Duration::from_secs(30)));
    let at_once = run(&claude(&print(&events[1..])), &call()).await;
    assert_eq!(at_once, Err(handed_over));
}

#[tokio::test]
async fn a_result_past_the_limit_fails_the_call_and_no_earlier_message_stands_in() {
    // A line of exactly `size` bytes, whose last string is filled with `x`.
    let line = |start: &str, end: &str, size: usize| {
        let fill = size - start.len() - end.len();
        format!("printf '{start}'; head -c {fill} /dev/zero | tr '\\0' x; echo '{end}'\n")
    };
    let message = r#"{"type":"item.completed","item":{"type":"agent_message","text":""#;
    for size in [16 << 20, (16 << 20) + 1] {
        let turn = line(message, "\"}}", 100)
            + &line(message, "\"}}", size)
            + &print(&[json!({"type": "turn.completed"})]);
        let result = line(r#"{"type":"result","result":""#, "\"}", size);
        let runtimes: [&dyn AgentRuntime; 2] = [&claude(&result), &codex(&turn)];
        for runtime in runtimes {
            let outcome = run(runtime, &call()).await;
            let why = format!(
                "an event from {} is over the limit of 16 MiB",
                runtime.name()
            );
            let expected = (size == 16 << 20)
                .then_some(15)
                .ok_or(CallError::Crashed(why));
            assert_eq!(outcome.map(|reply| reply.text.len() >> 20), expected);
        }
    }
}

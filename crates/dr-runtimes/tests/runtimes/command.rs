use std::time::Duration;

use dr_agent::{Access, AgentRuntime, Call, CallContext, CallError, Reply, Role};
use dr_runtimes::CommandRuntime;

use crate::support::{is_running, long_sleep};

async fn run(command: &str, call: &Call) -> Result<Reply, CallError> {
    CommandRuntime::new(command)
        .call(call, &CallContext::default())
        .await
}

#[tokio::test]
async fn the_command_gets_the_facts_of_the_call() {
    let mut call = Call::new(Role::Adversary, "prompt", "/");
    call.tasks = vec!["P1.01".into(), "P1.02".into()];
    call.attempt = 2;
    call.input = serde_json::json!({"claims": []});
    call.access = Access::Output("/out.json".into());
    call.model = Some("small".into());
    let script = r#"echo $DR_ROLE $DR_TASK_ID $DR_ATTEMPT $DR_OUTPUT $DR_MODEL $DR_READ_ONLY $PWD; cat "$DR_INPUT" -"#;
    let expected = "adversary P1.01,P1.02 2 /out.json small 0 /\n{\"claims\":[]}prompt";
    assert_eq!(run(script, &call).await, Ok(Reply::new(expected)));
}

#[tokio::test]
async fn the_exit_code_decides_and_the_words_do_not() {
    let call = Call::new(Role::Researcher, "", "/");
    let said = |code| format!("the agent command exited with code {code}: oops");
    assert_eq!(
        run("printf '429 rate limit exceeded'", &call).await,
        Ok(Reply::new("429 rate limit exceeded"))
    );
    assert_eq!(
        run("echo oops; exit 75", &call).await,
        Err(CallError::rate_limited(said(75)))
    );
    assert_eq!(
        run("echo oops >&2; exit 69", &call).await,
        Err(CallError::Unusable(said(69)))
    );
    assert_eq!(
        run("echo fine; echo oops >&2; exit 1", &call).await,
        Err(CallError::Crashed(said(1)))
    );
    assert!(matches!(
        run("./no-such-agent", &call).await,
        Err(CallError::Unusable(_))
    ));
}

#[tokio::test]
async fn a_slow_command_times_out() {
    let mut call = Call::new(Role::Researcher, "", "/");
    call.timeout = Duration::from_millis(20);
    let sleep = long_sleep();
    assert_eq!(run(&sleep, &call).await, Err(CallError::TimedOut));
    assert!(!is_running(&sleep));
}

#[tokio::test]
async fn a_megabyte_reaches_an_agent_that_first_writes_a_megabyte() {
    let call = Call::new(Role::Researcher, "p".repeat(1 << 20), "/");
    let agent = "head -c 1048576 /dev/zero | tee /dev/stderr; cat";
    let reply = run(agent, &call).await.unwrap();
    assert!(reply.text == "\0".repeat(1 << 20) + &call.prompt);
}

#[tokio::test]
async fn an_unread_prompt_and_invalid_text_still_make_a_reply() {
    let call = Call::new(Role::Researcher, "p".repeat(1 << 20), "/");
    let reply = run(r"printf 'a\377b'", &call).await;
    assert_eq!(reply, Ok(Reply::new("a\u{FFFD}b")));
}

#[tokio::test]
async fn plain_words_mean_what_they_would_to_a_shell() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("no-interpreter-line");
    std::fs::write(&script, "echo $1").unwrap();
    let call = Call::new(Role::Researcher, "", folder.path());
    let unusable = |result| matches!(result, Err(CallError::Unusable(_)));

    assert!(unusable(run("./no-interpreter-line a", &call).await));
    assert!(unusable(run("no-such-program", &call).await));
    assert!(unusable(run("exit 69", &call).await));
    std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755)).unwrap();
    for command in ["./no-interpreter-line a", "sh  no-interpreter-line a"] {
        assert_eq!(run(command, &call).await, Ok(Reply::new("a\n")));
    }
}

#[tokio::test]
async fn output_past_the_limit_fails_the_call_and_names_the_limit() {
    let call = Call::new(Role::Researcher, "", "/");
    let whole = run("head -c 16777216 /dev/zero", &call).await;
    assert_eq!(whole.unwrap().text.len(), 16 << 20);
    for command in ["head -c 16777217 /dev/zero", "cat /dev/zero"] {
        let outcome = run(command, &call).await.map(|reply| reply.text.len());
        assert!(
            matches!(&outcome, Err(CallError::Crashed(why)) if why.contains("limit of 16 MiB")),
            "{outcome:?}"
        );
    }
}

//! The Agent Client Protocol, against a shell script that speaks it.

use std::sync::Arc;
use std::time::Duration;

use dr_agent::testing::ManualClock;
use dr_agent::{
    Access, AgentRuntime, Budget, Call, CallContext, CallError, Dispatcher, EditScope, Halt, Role,
};
use dr_runtimes::AcpRuntime;
use serde_json::{Value, json};

use crate::support::{is_running, long_sleep};

/// Keeps the next line from us in `heard`.
const HEAR: &str = r#"read -r line; printf '%s\n' "$line" >>heard;"#;

fn send(message: &Value) -> String {
    format!("echo '{message}';")
}

fn update(update: Value) -> String {
    send(&json!({"method": "session/update", "params": {"update": update}}))
}

fn say(text: &str) -> String {
    update(
        json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}),
    )
}

fn ask(tool: Value) -> String {
    let options = json!([
        {"kind": "allow_always", "optionId": "always"},
        {"kind": "allow_once", "optionId": "yes"},
        {"kind": "reject_once", "optionId": "no"},
    ]);
    let mut announced = tool;
    announced["sessionUpdate"] = "tool_call".into();
    announced["toolCallId"] = "t".into();
    let params = json!({"toolCall": {"toolCallId": "t"}, "options": options});
    update(announced)
        + &send(&json!({"id": 3, "method": "session/request_permission", "params": params}))
        + HEAR
}

fn end(id: u64, reason: &str) -> String {
    send(&json!({"id": id, "result": {"stopReason": reason}}))
}

/// An agent that opens a session, hears the prompt and then does `work`.
fn agent(work: &str) -> AcpRuntime {
    let hello = send(&json!({"id": 1, "result": {"protocolVersion": 1}}));
    let session = send(&json!({"id": 2, "result": {"sessionId": "s"}}));
    AcpRuntime::command(format!("{HEAR}{hello}{HEAR}{session}{HEAR}{work}"))
}

fn choices(folder: &tempfile::TempDir) -> Vec<String> {
    let heard = std::fs::read_to_string(folder.path().join("heard")).unwrap();
    let messages = heard
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let chosen = |message: Value| {
        Some(
            message["result"]["outcome"]["optionId"]
                .as_str()?
                .to_owned(),
        )
    };
    messages.filter_map(chosen).collect()
}

#[tokio::test]
async fn a_read_only_role_is_refused_all_but_reading_and_narration_is_no_reply() {
    let folder = tempfile::tempdir().unwrap();
    let at = |kind: &str, path: &str| ask(json!({"kind": kind, "locations": [{"path": path}]}));
    let steps = [
        say("Let me look. "),
        at("read", "a"),
        at("read", "../a"),
        at("edit", "a"),
        at("execute", "a"),
        at("fetch", "a"),
        say("All "),
        say("well."),
        end(3, "end_turn"),
    ];
    let call = Call::new(Role::Reviewer, "Review.", folder.path());
    let reply = agent(&steps.concat())
        .call(&call, &CallContext::default())
        .await
        .unwrap();
    assert_eq!(reply.text, "All well.");
    assert_eq!(reply.denied_tools, ["read", "edit", "execute", "fetch"]);
    assert_eq!(choices(&folder), ["yes", "no", "no", "no", "no"]);
}

#[tokio::test]
async fn an_edit_outside_the_scope_is_refused_and_the_agent_is_told_why() {
    let folder = tempfile::tempdir().unwrap();
    let edit =
        |path: &str| ask(json!({"kind": "edit", "content": [{"type": "diff", "path": path}]}));
    let steps = [
        edit("src/a"),
        edit("b"),
        end(3, "end_turn"),
        HEAR.into(),
        say("Done."),
        end(4, "end_turn"),
    ];
    let mut call = Call::new(Role::Generator, "Work.", folder.path());
    call.access = Access::Folder;
    call.scope = Some(EditScope::new("src/", |path| path.starts_with("src")));
    let reply = agent(&steps.concat())
        .call(&call, &CallContext::default())
        .await
        .unwrap();
    assert_eq!(
        (&*reply.text, choices(&folder)),
        ("Done.", vec!["yes".into(), "no".into()])
    );
    let heard = std::fs::read_to_string(folder.path().join("heard")).unwrap();
    assert!(heard.contains("b is outside this task's scope"), "{heard}");
}

#[tokio::test]
async fn each_way_of_ending_has_its_kind() {
    let folder = tempfile::tempdir().unwrap();
    let call = Call::new(Role::Reviewer, "Review.", folder.path());
    let error = |code: i64| send(&json!({"id": 3, "error": {"code": code, "message": "oops"}}));
    let newer = HEAR.to_owned() + &send(&json!({"id": 1, "result": {"protocolVersion": 9}}));
    for (runtime, expected) in [
        (agent(&error(401)), "runtime unusable: acp: oops"),
        (agent(&error(429)), "rate limited: acp: oops"),
        (
            agent(&(say("half") + &end(3, "max_tokens"))),
            "crashed: acp: it stopped early",
        ),
        (agent("exit 1"), "crashed: acp exited with code 1"),
        (AcpRuntime::command("./no-such-agent"), "runtime unusable"),
        (
            AcpRuntime::command(newer),
            "runtime unusable: acp speaks version 9",
        ),
    ] {
        let error = runtime
            .call(&call, &CallContext::default())
            .await
            .unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
    }
}

#[tokio::test]
async fn a_silent_agent_times_out_and_is_ended() {
    let (folder, sleep) = (tempfile::tempdir().unwrap(), long_sleep());
    let mut call = Call::new(Role::Reviewer, "Review.", folder.path());
    call.timeout = Duration::from_millis(200);
    let runtime = agent(&format!("{sleep} & {HEAR}"));
    assert_eq!(
        runtime.call(&call, &CallContext::default()).await,
        Err(CallError::TimedOut)
    );
    assert!(!is_running(&sleep));
}

#[tokio::test]
async fn a_cap_on_what_the_agent_does_not_report_stops_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut budget = Budget::default();
    budget.max_tokens = Some(1000);
    let runtime = Arc::new(agent(&end(3, "end_turn")));
    let dispatcher = Dispatcher::new(runtime, Arc::new(ManualClock::new()));
    let call = Call::new(Role::Reviewer, "Review.", folder.path());
    let dispatcher = dispatcher.with_budget(budget).unwrap();
    let halt = dispatcher.call(&call, &CallContext::default()).await;
    assert!(
        matches!(&halt, Err(Halt::Unusable(why)) if why.contains("no token use")),
        "{halt:?}"
    );
}

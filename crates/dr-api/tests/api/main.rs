//! The runtime against a scripted server on loopback, in both wire formats.
#![cfg(test)]

mod confinement;
mod conversation;
mod failures;
mod servers;
mod tools;

use std::path::PathBuf;

use dr_agent::{Access, AgentRuntime, Call, CallContext, CallError, Reply, Role};
use dr_api::{ApiFormat, ApiRuntime, Endpoint};
use dr_testkit::{Answer, ModelServer, Page};
use serde_json::{Value, json};
use tempfile::TempDir;

const FORMATS: [ApiFormat; 2] = [ApiFormat::Anthropic, ApiFormat::OpenAi];
const KEY: &str = "dummy-key-for-tests";

/// A call in an empty folder, which has an empty folder of its own around it.
struct Scene {
    outside: TempDir,
    format: ApiFormat,
    server: ModelServer,
    call: Call,
    context: CallContext,
}

impl Scene {
    fn new(format: ApiFormat, answers: impl IntoIterator<Item = Answer>) -> Self {
        Self::with_server(format, ModelServer::in_turn(answers).unwrap())
    }

    /// The model makes these tool calls, all at once, and then says "done".
    fn using(format: ApiFormat, access: Access, calls: &[(&str, Value)]) -> Self {
        let mut scene = Self::new(
            format,
            [Answer::tools(calls.to_vec()), Answer::text("done")],
        );
        scene.call.access = access;
        scene
    }

    fn with_server(format: ApiFormat, server: ModelServer) -> Self {
        let outside = tempfile::tempdir().unwrap();
        let folder = outside.path().canonicalize().unwrap().join("project");
        std::fs::create_dir(&folder).unwrap();
        let mut call = Call::new(Role::Generator, "Do the work.", folder);
        call.model = Some("small".into());
        Self {
            outside,
            format,
            server,
            call,
            context: CallContext::default(),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.call.folder.join(name)
    }

    fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    fn file(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.path(name)).ok()
    }

    fn runtime(&self) -> ApiRuntime {
        ApiRuntime::new(
            Endpoint::new(self.format, &self.server.url())
                .unwrap()
                .with_key(KEY),
        )
    }

    async fn run(&self) -> Result<Reply, CallError> {
        self.run_on(self.runtime()).await
    }

    async fn run_on(&self, runtime: ApiRuntime) -> Result<Reply, CallError> {
        runtime.call(&self.call, &self.context).await
    }

    /// What the model was last told by its tools.
    fn results(&self) -> Vec<String> {
        let results = self.server.requests().pop().unwrap().results;
        results.into_iter().map(|result| result.text).collect()
    }
}

fn raw(body: Value) -> Answer {
    Answer::raw(Page::new("application/json", body.to_string()))
}

/// Some text and a `write` of `cut.txt`, ended for `reason`.
fn ended_by(format: ApiFormat, reason: &str) -> Answer {
    raw(match format {
        ApiFormat::Anthropic => json!({
            "content": [
                {"type": "text", "text": "half an ans"},
                {"type": "tool_use", "id": "a", "name": "write", "input": {"path": "cut.txt", "content": "ha"}},
            ],
            "stop_reason": reason,
            "usage": {"input_tokens": 7, "output_tokens": 3},
        }),
        _ => json!({
            "choices": [{"finish_reason": reason, "message": {"content": "half an ans", "tool_calls": [
                {"type": "function", "id": "a", "function": {"name": "write", "arguments": r#"{"path": "cut.txt", "content": "ha"#}},
            ]}}],
            "usage": {"prompt_tokens": 7, "completion_tokens": 3},
        }),
    })
}

#[track_caller]
fn assert_says(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "{words:?} is not in {text:?}");
}

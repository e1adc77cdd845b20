//! The pinned programs against a scripted model. Run `.ci/agents/install` first.

/// Makes a test of each function for each program named.
macro_rules! on {
    ($($program:ident),*: $tests:tt) => { $(on!(@one $program $tests);)* };
    (@one $program:ident [$($test:ident),* $(,)?]) => {
        mod $program {
            $(
                #[tokio::test]
                #[ignore = "needs the programs that .ci/agents/install installs"]
                async fn $test() {
                    super::$test(stringify!($program)).await;
                }
            )*
        }
    };
}

mod acp;
mod confinement;
mod failures;
mod isolation;
mod roles;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use dr_agent::{
    AgentRuntime, Approval, ApprovalRequest, Approver, Call, CallContext, CallError, Reply, Role,
    Tool, async_trait,
};
use dr_runtimes::{AcpRuntime, ClaudeRuntime, CodexRuntime};
use dr_testkit::{Answer, ModelServer, Request, Sandbox};
use serde_json::{Value, json};

/// A real program, the model that it talks to, and a project to work in.
struct Bench {
    model: ModelServer,
    sandbox: Sandbox,
    runtime: Arc<dyn AgentRuntime>,
    project: PathBuf,
}

impl Bench {
    /// `script` is also given the project's folder.
    fn new(
        program: &str,
        script: impl Fn(&Request, &Path) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let place = Arc::new(Mutex::new(PathBuf::new()));
        let known = place.clone();
        let model = ModelServer::start(move |r| script(r, &known.lock().unwrap())).unwrap();
        let sandbox = Sandbox::new(&model).unwrap();
        // Every character here means something in a permission rule or a setting.
        let project = sandbox.home().join("a [b], (c*) d.é");
        fs::create_dir_all(project.join("data")).unwrap();
        place.lock().unwrap().clone_from(&project);
        let runtime: Arc<dyn AgentRuntime> = match program {
            "claude" => Arc::new(ClaudeRuntime::new().with_environment(sandbox.vars())),
            "gemini" => Arc::new(AcpRuntime::gemini().with_environment(sandbox.vars())),
            "opencode" => Arc::new(AcpRuntime::opencode().with_environment(sandbox.vars())),
            _ => Arc::new(CodexRuntime::new().with_environment(sandbox.vars())),
        };
        Self {
            model,
            sandbox,
            runtime,
            project,
        }
    }

    /// A model that takes these steps and then says `done`.
    fn with_steps<const N: usize>(
        program: &str,
        steps: impl Fn(&Request, &Path) -> [Answer; N] + Send + Sync + 'static,
    ) -> Self {
        Self::new(program, move |request, project| {
            let step = steps(request, project)
                .into_iter()
                .nth(request.results.len());
            step.unwrap_or_else(|| Answer::text("done"))
        })
    }

    fn call(&self, role: Role) -> Call {
        Call::new(role, "Do the work.", &self.project)
    }

    async fn run(&self, call: &Call) -> Result<Reply, CallError> {
        self.runtime.call(call, &CallContext::default()).await
    }

    fn last_request(&self) -> Request {
        self.model.requests().pop().unwrap()
    }

    /// What the tools told the model.
    fn results(&self) -> Vec<String> {
        let results = self.last_request().results.into_iter();
        results.map(|result| result.text).collect()
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.project.join(name)).ok()
    }
}

fn append(path: &Path, text: impl ToString) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let before = fs::read_to_string(path).unwrap_or_default();
    fs::write(path, before + &text.to_string()).unwrap();
}

#[derive(Debug)]
struct Fetch;

#[async_trait]
impl Tool for Fetch {
    fn name(&self) -> &str {
        "fetch"
    }

    fn description(&self) -> &str {
        "Reads a page."
    }

    fn parameters(&self) -> Value {
        json!({"type": "object", "properties": {"url": {"type": "string"}}})
    }

    async fn call(&self, arguments: Value) -> Result<String, String> {
        if arguments["url"] == "a slow page" {
            tokio::time::sleep(Duration::from_secs(65)).await;
        }
        Ok(format!(
            "the text of {}",
            arguments["url"].as_str().unwrap()
        ))
    }
}

/// Refuses whatever mentions `refuse`, and remembers what it was asked.
#[derive(Default)]
struct User(Mutex<Vec<String>>);

impl User {
    fn context(self: &Arc<Self>) -> CallContext {
        CallContext::default().with_approver(self.clone())
    }

    fn asked(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

#[async_trait]
impl Approver for User {
    async fn approve(&self, request: &ApprovalRequest) -> Approval {
        self.0.lock().unwrap().push(request.detail.clone());
        if request.detail.contains("refuse") {
            Approval::Deny
        } else {
            Approval::Once
        }
    }
}

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dr_agent::testing::{ManualClock, MemorySources, RecordingSink, ScriptedRuntime};
use dr_agent::{Call, CallError, Dispatcher, RateLimitPolicy, Reply, Role};
use dr_research::{Agents, Event, Project, RunError, RunOptions, Runner, Summary, layout};
use dr_roadmap::{Mode, TaskState};
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const DATA: &str = "data/birds.json";
pub(crate) const SIDECAR: &str = "data/birds.adversary.json";
pub(crate) const MARSH: &str = "file:sources/marsh.md";
pub(crate) const COAST: &str = "file:sources/coast.md";

const ROADMAP: &str = "## Phase 1: Survey\n\n- Status: NOT_STARTED\n- Output: data/birds.json\n";
const ARCHITECTURE: &str = r#"## Schema

```json
{"type": "object", "required": ["name", "pairs"], "properties": {"pairs": {"type": "integer"}}}
```

provenance_fields: ["pairs"]
"#;

pub(crate) type Said = Result<Reply, CallError>;

/// A project in a folder of its own.
pub(crate) struct Fixture {
    folder: TempDir,
    pub(crate) clock: Arc<ManualClock>,
    pub(crate) events: Arc<RecordingSink<Event>>,
}

impl Fixture {
    pub(crate) fn new(todo: &str) -> Self {
        let fixture = Self {
            folder: TempDir::new().unwrap(),
            clock: Arc::default(),
            events: Arc::default(),
        };
        fixture.write("CLAUDE.md", "Count only what you see.\n");
        fixture.write(layout::ROADMAP, ROADMAP);
        fixture.write(layout::ARCHITECTURE, ARCHITECTURE);
        fixture.write(layout::TODO, todo);
        fixture
    }

    pub(crate) fn with_tasks(count: usize) -> Self {
        let lines =
            (1..=count).map(|number| format!("- [ ] P1.{number:02} | Search site {number}\n"));
        Self::new(&lines.collect::<String>())
    }

    pub(crate) fn add_phase_two(&self, tasks: &str) {
        let phase = "\n## Phase 2: Trends\n\n- Status: NOT_STARTED\n- Output: data/trends.json\n";
        self.write(layout::ROADMAP, self.read(layout::ROADMAP) + phase);
        self.write(layout::TODO, self.read(layout::TODO) + tasks);
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub(crate) fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
    }

    pub(crate) fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_default()
    }

    pub(crate) fn project(&self) -> Project {
        Project::load(&self.folder).unwrap()
    }

    pub(crate) fn items(&self, file: &str) -> Vec<Value> {
        serde_json::from_str(&self.read(file)).unwrap_or_default()
    }

    /// One field of each item of a file.
    pub(crate) fn column(&self, file: &str, field: &str) -> Vec<String> {
        let text = |item: &Value| item[field].as_str().unwrap().to_owned();
        self.items(file).iter().map(text).collect()
    }

    /// The mark in each task's box.
    pub(crate) fn boxes(&self) -> String {
        let mark = |state| match state {
            TaskState::Open => '.',
            TaskState::Done => 'x',
            TaskState::Failed => '!',
        };
        self.project()
            .tasks()
            .iter()
            .map(|task| mark(task.state))
            .collect()
    }

    pub(crate) fn logged(&self, text: &str) -> usize {
        self.read(layout::CHANGELOG)
            .lines()
            .filter(|line| line.contains(text))
            .count()
    }

    /// Every file but the run's own state.
    pub(crate) fn files(&self) -> BTreeMap<String, Vec<u8>> {
        fn walk(root: &Path, folder: &Path, files: &mut BTreeMap<String, Vec<u8>>) {
            for path in fs::read_dir(folder)
                .unwrap()
                .map(|entry| entry.unwrap().path())
            {
                let name = path.strip_prefix(root).unwrap().to_str().unwrap();
                if path.is_file() {
                    files.insert(name.to_owned(), fs::read(&path).unwrap());
                } else if name != layout::STATE {
                    walk(root, &path, files);
                }
            }
        }
        let mut files = BTreeMap::new();
        walk(self.folder.path(), self.folder.path(), &mut files);
        files
    }

    pub(crate) fn runner(&self, runtime: &Arc<ScriptedRuntime>) -> Runner {
        let mut patience = RateLimitPolicy::default();
        patience.wait_for_reset = true;
        let dispatcher =
            Dispatcher::new(runtime.clone(), self.clock.clone()).with_rate_limits(patience);
        let team = Agents::new(Arc::new(dispatcher), &self.project())
            .unwrap()
            .into_team();
        let sources = MemorySources::new([
            (
                MARSH,
                "The marsh held 12 breeding pairs in spring. An older count gave 9 pairs.",
            ),
            (COAST, "The coast held 40 breeding pairs in summer."),
        ]);
        Runner::new(team, Arc::new(sources))
            .with_clock(self.clock.clone())
            .with_events(self.events.clone())
    }

    pub(crate) async fn try_run(
        &self,
        runtime: &Arc<ScriptedRuntime>,
        options: &RunOptions,
    ) -> Result<Summary, RunError> {
        self.runner(runtime).run(&self.project(), options).await
    }

    pub(crate) async fn run(&self, runtime: &Arc<ScriptedRuntime>) -> Summary {
        self.try_run(runtime, &RunOptions::default()).await.unwrap()
    }
}

pub(crate) fn options(change: impl FnOnce(&mut RunOptions)) -> RunOptions {
    let mut options = RunOptions::default();
    change(&mut options);
    options
}

pub(crate) fn parallel() -> RunOptions {
    options(|options| (options.mode, options.accept_plan) = (Mode::Parallel, true))
}

/// An agent that answers as `script` does, and where that gives nothing, does its job well.
pub(crate) fn agent(
    mut script: impl FnMut(&Call) -> Option<Said> + Send + 'static,
) -> Arc<ScriptedRuntime> {
    Arc::new(ScriptedRuntime::new(move |call| {
        script(call).unwrap_or_else(|| match call.role {
            Role::Researcher => deliver(call, json!([entry(&call.tasks[0])])),
            Role::Adversary => verdicts(call, json!({"verdict": "confirmed"})),
            _ => say("{}"),
        })
    }))
}

pub(crate) fn good_agent() -> Arc<ScriptedRuntime> {
    agent(|_| None)
}

/// An agent that crashes on these tasks.
pub(crate) fn failing(tasks: &'static [&str]) -> Arc<ScriptedRuntime> {
    agent(|call| tasks.iter().any(|task| is_task(call, task)).then(crash))
}

pub(crate) fn is_task(call: &Call, task: &str) -> bool {
    call.role == Role::Researcher && call.tasks == [task]
}

pub(crate) fn calls_to(runtime: &ScriptedRuntime, role: Role) -> Vec<Call> {
    runtime
        .calls()
        .into_iter()
        .filter(|call| call.role == role)
        .collect()
}

/// The tasks that the researcher was called for, in order.
pub(crate) fn researched(runtime: &ScriptedRuntime) -> String {
    let tasks = calls_to(runtime, Role::Researcher)
        .into_iter()
        .flat_map(|call| call.tasks);
    tasks.collect::<Vec<_>>().join(" ")
}

pub(crate) fn say(text: impl ToString) -> Said {
    Ok(Reply::new(text.to_string()))
}

pub(crate) fn crash() -> Said {
    Err(CallError::Crashed("exit 1".into()))
}

pub(crate) fn deliver(call: &Call, output: impl ToString) -> Said {
    fs::write(call.output().unwrap(), output.to_string()).unwrap();
    say("Done.")
}

/// Gives every claim of the call these fields.
pub(crate) fn verdicts(call: &Call, fields: Value) -> Said {
    let verdict = |claim: &Value| {
        let mut verdict = fields.clone();
        for key in ["task_id", "field_name", "claim_text"] {
            verdict[key] = claim[key].clone();
        }
        verdict
    };
    deliver(
        call,
        Value::from_iter(call.input["claims"].as_array().unwrap().iter().map(verdict)),
    )
}

pub(crate) fn entry(name: &str) -> Value {
    citing(name, MARSH, "held 12 breeding pairs")
}

pub(crate) fn citing(name: &str, url: &str, quote: &str) -> Value {
    json!({
        "name": name, "pairs": 12, "status": "COMPLETE", "sources": [url],
        "provenance": {"pairs": {
            "claim_text": format!("{name} has 12 pairs"),
            "source_url": url, "source_quote": quote, "confidence_score": 0.8,
        }},
    })
}

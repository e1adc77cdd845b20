//! A research project about towers, with a page for each and a task for each page.

use std::fs;
use std::path::PathBuf;

use dr_testkit::{Answer, ModelServer, Page, Request, Sandbox, Site};
use serde_json::Value;

use crate::model::task_of;

const ROADMAP: &str = "# Roadmap

## Phase 1: Heights

- **Output:** `data/towers.json`
- **Status:** NOT_STARTED
";

const ARCHITECTURE: &str = r#"# Architecture

```json
{
  "type": "object",
  "required": ["name", "height", "sources", "status"],
  "properties": {"name": {"type": "string"}, "height": {"type": "string"}}
}
```

provenance_fields: ["height"]
"#;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Runtime {
    Claude,
    Codex,
    Gemini,
    OpenCode,
    Anthropic,
    OpenAi,
}

impl Runtime {
    fn flags(self) -> &'static str {
        match self {
            Self::Claude => "--runtime claude",
            Self::Codex => "--runtime codex",
            Self::Gemini => "--runtime gemini",
            Self::OpenCode => "--runtime opencode",
            Self::Anthropic => "--runtime api --api-format anthropic --model scripted",
            Self::OpenAi => "--runtime api --api-format openai --model scripted",
        }
    }
}

pub(crate) struct Project {
    pub(crate) model: ModelServer,
    pub(crate) site: Site,
    sandbox: Sandbox,
    runtime: Runtime,
}

impl Project {
    pub(crate) fn new(
        runtime: Runtime,
        tasks: u32,
        script: impl Fn(&Request) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let page = |n| {
            let html = format!(
                "<h1>Tower {n}</h1><p>The tower stands {} metres tall.</p>",
                100 + n
            );
            (format!("/tower/{n}"), Page::html(html))
        };
        let model = ModelServer::start(script).unwrap();
        let project = Self {
            site: Site::start((1..=tasks).map(page)).unwrap(),
            sandbox: Sandbox::new(&model).unwrap(),
            model,
            runtime,
        };
        let task = |n| {
            let url = project.site.url(&format!("/tower/{n}"));
            format!("- [ ] P1.{n:02} | Find the height at {url} | Output: data/towers.json\n")
        };
        let todo: String = (1..=tasks).map(task).collect();
        fs::create_dir_all(project.folder().join(".research")).unwrap();
        for (name, text) in [
            ("todo.md", todo.as_str()),
            ("CLAUDE.md", "# Towers\n\nQuote each page.\n"),
            (".research/ROADMAP.md", ROADMAP),
            (".research/ARCHITECTURE.md", ARCHITECTURE),
        ] {
            fs::write(project.folder().join(name), text).unwrap();
        }
        project
    }

    pub(crate) fn folder(&self) -> PathBuf {
        self.sandbox.home().join("towers")
    }

    /// Runs `dr-run`, checks its exit code and returns all that it printed.
    #[track_caller]
    pub(crate) fn run(&self, flags: &[&str], code: i32) -> String {
        let run = ["sequential", "auto", "--allow-host", "127.0.0.1"];
        self.invoke(&run, flags, code)
    }

    /// As [`run`](Self::run), for any command.
    #[track_caller]
    pub(crate) fn invoke(&self, command: &[&str], flags: &[&str], code: i32) -> String {
        let output = (self.sandbox.command(env!("CARGO_BIN_EXE_dr-run")))
            .arg("-C")
            .arg(self.folder())
            .args(command)
            .args(self.runtime.flags().split(' '))
            .args(flags)
            .output()
            .unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{said}");
        assert!(!said.contains(Sandbox::KEY), "{said}");
        said
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder().join(name)).unwrap()
    }

    pub(crate) fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The mark in each task's box.
    pub(crate) fn boxes(&self) -> String {
        let todo = self.read("todo.md");
        todo.lines().map(|line| &line[3..4]).collect()
    }

    pub(crate) fn groundings(&self) -> Vec<Value> {
        let entries = self.json("data/towers.json");
        let grounding = |entry: &Value| entry["provenance"]["height"]["grounding"].clone();
        entries.as_array().unwrap().iter().map(grounding).collect()
    }

    /// The tasks that the model was asked about, once for each stretch of requests.
    pub(crate) fn tasks_asked(&self) -> Vec<String> {
        let requests = self.model.requests();
        let tasks = requests.iter().filter_map(task_of).map(str::to_owned);
        let mut tasks: Vec<_> = tasks.collect();
        tasks.dedup();
        tasks
    }
}

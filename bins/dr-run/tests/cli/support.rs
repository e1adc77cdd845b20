use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

/// Shell functions for agents. `$HOME` is a scratch folder beside the project.
const PRELUDE: &str = r#"
entry() {
    printf '[{"name": "Site %s", "pairs": 12, "status": "COMPLETE", "sources": ["file:sources/marsh.md"],
      "provenance": {"pairs": {"claim_text": "Site %s has 12 pairs", "confidence_score": 0.8,
        "source_url": "file:sources/marsh.md", "source_quote": "held 12 breeding pairs"}}}]' \
        "$DR_TASK_ID" "$DR_TASK_ID"
}
verdicts() {
    comma=''
    printf '['
    for task in $(echo "$DR_TASK_ID" | tr , ' '); do
        printf '%s{"task_id": "%s", "field_name": "pairs", "claim_text": "Site %s has 12 pairs",
          "verdict": "weakened", "adversary_evidence": "An older count gave 9 pairs"}' "$comma" "$task" "$task"
        comma=,
    done
    printf ']'
}
work() {
    case $DR_ROLE in
        researcher) entry > "$DR_OUTPUT" ;;
        adversary) verdicts ;;
        *) echo '{}' ;;
    esac
}
echo "$DR_ROLE $DR_TASK_ID" >> "$HOME/calls"
"#;

pub(crate) struct Scratch(TempDir);

pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.transcript());
        self
    }

    pub(crate) fn transcript(&self) -> String {
        format!("--- stdout\n{}--- stderr\n{}", self.stdout, self.stderr)
    }
}

impl Scratch {
    pub(crate) fn empty() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        fs::create_dir(scratch.path("")).unwrap();
        scratch.agent("work");
        scratch
    }

    pub(crate) fn with_tasks(count: usize) -> Self {
        let scratch = Self::empty();
        let lines = (1..=count).map(|number| {
            format!("- [ ] P1.{number:02} | Search site {number}. Output: data/birds.json\n")
        });
        scratch.write("todo.md", &lines.collect::<String>());
        scratch.write("CLAUDE.md", "## Permission Mode\n\nDefault: auto\n");
        scratch.write(
            ".research/ROADMAP.md",
            "## Phase 1: Survey\n\nStatus: NOT_STARTED\n",
        );
        scratch.write(
            ".research/ARCHITECTURE.md",
            "provenance_fields: [\"pairs\"]\n",
        );
        scratch.write(
            "sources/marsh.md",
            "The marsh held 12 breeding pairs. An older count gave 9 pairs.\n",
        );
        scratch
    }

    pub(crate) fn agent(&self, script: &str) {
        fs::write(self.home().join("agent.sh"), format!("{PRELUDE}{script}\n")).unwrap();
    }

    pub(crate) fn home(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.home().join("project").join(file)
    }

    pub(crate) fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    pub(crate) fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_default()
    }

    pub(crate) fn count(&self, file: &str, text: &str) -> usize {
        self.read(file).matches(text).count()
    }

    pub(crate) fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut folders, mut files) = (vec![self.path("")], BTreeMap::new());
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder)
                .unwrap()
                .map(|entry| entry.unwrap().path())
            {
                folders.extend(path.is_dir().then(|| path.clone()));
                files.insert(path.clone(), fs::read(path).unwrap_or_default());
            }
        }
        files
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dr-run"));
        command
            .args(args)
            .current_dir(self.path(""))
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("HOME", self.home())
            .env("DR_AGENT_COMMAND", ". \"$HOME/agent.sh\"")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }

    /// Starts a run, and waits until its agent has written a process id to `$HOME/pid`.
    pub(crate) fn start_until_pid(&self, args: &[&str]) -> (Child, String) {
        let child = self.command(args).spawn().unwrap();
        wait_until("the agent starts", || self.read("../pid").ends_with('\n'));
        (child, self.read("../pid").trim().to_owned())
    }
}

pub(crate) fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

pub(crate) fn is_alive(pid: &str) -> bool {
    let pid = Pid::from_raw(pid.trim().parse().unwrap()).unwrap();
    let status = fs::read_to_string(format!("/proc/{}/status", pid.as_raw_nonzero()));
    // In a container, an orphan may never be reaped.
    rustix::process::test_kill_process(pid).is_ok()
        && !status.is_ok_and(|status| status.contains("zombie"))
}

#[track_caller]
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(
            began.elapsed() < Duration::from_secs(120),
            "gave up waiting until {what}"
        );
        std::thread::sleep(Duration::from_millis(1));
    }
}

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

/// Each role is a script in `$T`, and each call leaves its prompt and a line in `$T/calls`.
const AGENT: &str = r#"
echo "$DR_ROLE $DR_TASK_ID $DR_ATTEMPT" >> "$T/calls"
cat > "$T/$DR_ROLE-$DR_TASK_ID-$DR_ATTEMPT.prompt"
. "$T/$DR_ROLE.sh"
"#;

/// For scripts: waits until a command succeeds, for a minute at most.
pub(crate) const AWAIT: &str = r#"await() { n=0; until "$@" >/dev/null 2>&1 || [ $((n+=1)) -gt 3000 ]; do sleep 0.02; done; };"#;

/// A repository, a home and agents that write `src/N.txt` and score it 80.
pub(crate) struct Scratch {
    _folder: TempDir,
    pub(crate) top: PathBuf,
    pub(crate) repo: PathBuf,
}

pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Scratch {
    pub(crate) fn new() -> Self {
        let scratch = Self::unborn();
        scratch.sh(
            "mkdir src; seq 9 > src/lib.txt; echo readme > README.md; echo .env > .gitignore
                    git add -A; git commit -qm start",
        );
        scratch
    }

    pub(crate) fn copy(&self) -> Self {
        let copy = Self::empty();
        copy.sh(&format!("cp -pR '{}'/. $T", self.top.display()));
        copy
    }

    fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let repo = top.join("repo");
        fs::create_dir(&repo).unwrap();
        Self {
            _folder: folder,
            top,
            repo,
        }
    }

    pub(crate) fn unborn() -> Self {
        let scratch = Self::empty();
        scratch.put(
            ".gitconfig",
            "[user]\nname = test\nemail = test@localhost\nuseConfigOnly = true\n",
        );
        scratch.sh("git init -qb main");
        scratch.agent(
            "contract",
            "printf -- '- It works\\n- It is tested\\n- No more\\n'",
        );
        scratch.agent(
            "generator",
            "mkdir -p src; echo work > src/$DR_TASK_ID.txt; echo Done.",
        );
        scratch.agent("evaluator", "echo WORK_EVAL_SCORE=80");
        scratch.tasks("- One");
        scratch
    }

    pub(crate) fn put(&self, name: &str, text: &str) {
        let path = self.top.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn get(&self, name: &str) -> String {
        fs::read_to_string(self.top.join(name)).unwrap_or_default()
    }

    pub(crate) fn agent(&self, role: &str, script: &str) {
        self.put(&format!("{role}.sh"), script);
    }

    pub(crate) fn tasks(&self, yaml: &str) {
        self.put("tasks.yaml", yaml);
    }

    pub(crate) fn hook(&self, name: &str, script: &str) {
        let name = format!("repo/.git/hooks/{name}");
        // Written by a child, so that no other test's fork holds it open when git runs it.
        self.put("hook", &format!("#!/bin/sh\n{script}\n"));
        self.sh(&format!("mkdir -p .git/hooks; cp $T/hook $T/{name}"));
        fs::set_permissions(self.top.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.repo)
            .stdin(Stdio::null())
            .env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", &self.top).env("T", &self.top);
        command.env("XDG_DATA_HOME", self.top.join("data"));
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("DR_AGENT_COMMAND", AGENT);
        command
    }

    /// What a script that must succeed prints.
    #[track_caller]
    pub(crate) fn sh(&self, script: &str) -> String {
        let ran = Ran::from(self.command("sh").args(["-ec", script]).output().unwrap());
        ran.exits(0).out.trim_end().to_owned()
    }

    pub(crate) fn program(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_run-tasks"))
    }

    pub(crate) fn call(&self, args: &[&str]) -> Ran {
        self.program().args(args).output().unwrap().into()
    }

    /// Runs the task file.
    pub(crate) fn run(&self, flags: &[&str]) -> Ran {
        self.call(&[&["../tasks.yaml"], flags].concat())
    }

    /// The names of the tasks that are committed, oldest first.
    pub(crate) fn committed(&self) -> Vec<String> {
        let log = self.sh("git log --reverse --format=%s 2>/dev/null || true");
        let names = log.lines().filter_map(|l| l.strip_prefix("[run-tasks] "));
        names.map(str::to_owned).collect()
    }

    pub(crate) fn calls_of(&self, role: &str) -> usize {
        self.get("calls").matches(role).count()
    }

    pub(crate) fn status(&self) -> String {
        self.sh("git status --porcelain -uall")
    }

    /// The one saved ref whose name ends in `label`.
    #[track_caller]
    pub(crate) fn saved(&self, label: &str) -> String {
        let list = format!("git for-each-ref --format='%(refname)' 'refs/run-tasks/*/{label}'");
        let refs = self.sh(&list);
        assert_eq!(
            refs.lines().count(),
            1,
            "{label}: {}",
            self.sh("git show-ref")
        );
        refs
    }

    #[track_caller]
    pub(crate) fn saved_file(&self, label: &str, path: &str) -> String {
        self.sh(&format!("git show {}:{path}", self.saved(label)))
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            out: String::from_utf8_lossy(&output.stdout).into_owned(),
            err: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        let all = format!("{}\n{}", self.out, self.err);
        assert!(all.contains(text), "no {text:?} in:\n{all}");
        self
    }
}

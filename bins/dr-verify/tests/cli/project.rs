//! A scratch repository, with a cleared environment, a stand-in shellcheck and scripted reviewers.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const PRD: &str = "datarim/prd/PRD-T-1.md";
pub(crate) const PLAN: &str = "datarim/plans/T-1-plan.md";
pub(crate) const SOUND_PRD: &str = "- AC-1: It works. Verify: run it.\n";
pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_dr-verify");

/// Warns of a line that begins with `cd $`, and calls one that says `broken` an error.
const SHELLCHECK: &str = r#"#!/bin/sh
[ "$1" = --version ] && { cat "$HOME/version" 2>/dev/null; exit 0; }
echo "$3" >> "$HOME/checked"
awk 'function say(level, code) {
         printf "%s{\"line\":%d,\"level\":\"%s\",\"code\":%d,\"message\":\"Mind this.\"}", comma, NR, level, code
         comma = ","
     }
     BEGIN { printf "{\"comments\":[" }
     /^cd \$/ { say("warning", 2164) }
     /broken/ { say("error", 1073) }
     END { print "]}" }' "$3"
"#;

/// Runs the script `reply-ROLE` if there is one, and otherwise finds nothing.
const AGENT: &str = r#"
iteration=$(sed 's/.*"iteration":\([0-9]*\).*/\1/' "$DR_INPUT")
cat > "$HOME/prompt-$DR_ROLE-$iteration-$DR_ATTEMPT"
echo "$DR_ROLE model=$DR_MODEL task=$DR_TASK_ID read_only=$DR_READ_ONLY" >> "$HOME/calls"
if [ -f "$HOME/reply-$DR_ROLE" ]; then . "$HOME/reply-$DR_ROLE"
else echo '{"cleared_iter1": [], "total_new_findings": 0}'; fi
"#;

pub(crate) struct Project(TempDir);

pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    /// A repository whose `main` holds these files, with a branch checked out.
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("../shellcheck", SHELLCHECK);
        fs::set_permissions(
            project.path("../shellcheck"),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
        project.write("README.md", "# Project\n");
        for (path, text) in files {
            project.write(path, text);
        }
        project
            .git("init -q -b main")
            .commit()
            .git("switch -qc work");
        project
    }

    /// A sound task, T-1, and a change that the floor has nothing against.
    pub(crate) fn sound() -> Self {
        let project = Self::new(&[
            (PRD, SOUND_PRD),
            ("app.py", "check_access()\nopen_door()\n"),
        ]);
        project
            .write("app.py", "open_door()\nlog(visitor)\n")
            .write("tests/test_app.py", "assert True\n");
        project
    }

    /// A path from the project's root. `..` is the home folder.
    pub(crate) fn path(&self, path: &str) -> PathBuf {
        match path.strip_prefix("../") {
            Some(path) => self.0.path().join(path),
            None => self.0.path().join("project").join(path),
        }
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_default()
    }

    /// The sorted lines of a log in the home folder, which is then emptied.
    pub(crate) fn take_log(&self, name: &str) -> Vec<String> {
        let path = format!("../{name}");
        let mut lines: Vec<_> = self.read(&path).lines().map(str::to_owned).collect();
        self.write(&path, "");
        lines.sort();
        lines
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
            .env("HOME", self.0.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(self.path(""));
        command
    }

    pub(crate) fn git(&self, args: &str) -> &Self {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
        let run = Run::of(self.command("git").args(identity).args(args.split(' ')));
        assert_eq!(run.code, 0, "git {args}: {}", run.stderr);
        self
    }

    pub(crate) fn commit(&self) -> &Self {
        self.git("add -A").git("commit -qm work")
    }

    /// Has `role` run this shell script.
    pub(crate) fn script(&self, role: &str, script: &str) -> &Self {
        self.write(&format!("../reply-{role}"), script)
    }

    pub(crate) fn reply(&self, role: &str, findings: &[Value]) -> &Self {
        self.script(role, &say(&review(findings)))
    }

    /// The program, with scripted reviewers and the stand-in shellcheck.
    pub(crate) fn program(&self) -> Command {
        let mut command = self.command(PROGRAM);
        command
            .env("DR_AGENT_COMMAND", AGENT)
            .arg("--shellcheck")
            .arg(self.path("../shellcheck"));
        command
    }

    pub(crate) fn run(&self, args: &str) -> Run {
        Run::of(self.program().args(args.split_whitespace()))
    }

    pub(crate) fn report(&self, args: &str) -> Value {
        self.run(&format!("{args} --format json")).json()
    }

    /// The live findings of the floor, as `severity rule place`.
    pub(crate) fn floor(&self, args: &str) -> Vec<String> {
        let report = self.report(&format!("{args} --floor-only"));
        assert_eq!(report["incomplete"], json!([]));
        let findings = report["findings"].as_array().unwrap().iter();
        findings
            .map(|one| {
                ["severity", "rule", "artifact_ref"]
                    .map(|key| one[key].as_str().unwrap())
                    .join(" ")
            })
            .collect()
    }
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self {
            code: output.status.code().unwrap(),
            stdout,
            stderr,
        }
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub(crate) fn expect(&self, code: i32, words: &str) {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(
            self.code == code && said.contains(words),
            "wanted {code} and {words:?}, got {}:\n{said}",
            self.code
        );
    }
}

pub(crate) fn finding(severity: &str, category: &str, place: &str, excerpt: &str) -> Value {
    json!({
        "artifact_ref": place, "severity": severity, "category": category, "ac_criteria": [],
        "message": format!("A fault of {category}."),
        "evidence": {"type": "file_quote", "source": place, "excerpt": excerpt},
    })
}

pub(crate) fn review(findings: &[Value]) -> String {
    let summary = json!({"cleared_iter1": [], "total_new_findings": findings.len()});
    findings
        .iter()
        .chain([&summary])
        .map(|line| format!("{line}\n"))
        .collect()
}

/// A shell command that prints `text`.
pub(crate) fn say(text: &str) -> String {
    format!("cat <<'END'\n{text}\nEND\n")
}

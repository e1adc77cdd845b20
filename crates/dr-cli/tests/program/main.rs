//! The `agent` example as a whole program, with an empty environment and a scratch home.
#![cfg(test)]

mod basics;
mod runtimes;
mod terminal;

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use dr_testkit::{Answer, ModelServer, Sandbox};
use tempfile::TempDir;

/// A home, a project, and a `PATH` with a few utilities and no agent.
struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        for folder in ["home/.config/dr", "project", "bin"] {
            std::fs::create_dir_all(machine.path(folder)).unwrap();
        }
        for tool in ["sh", "cat", "sleep"] {
            symlink(Path::new("/bin").join(tool), machine.path("bin").join(tool)).unwrap();
        }
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn file(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.path("project").join(name)).ok()
    }

    fn configure(&self, yaml: &str) {
        std::fs::write(self.path("home/.config/dr/config.yaml"), yaml).unwrap();
    }

    /// A stand-in that prints `version` when asked, and otherwise runs `script`.
    fn install(&self, program: &str, version: &str, script: &str) {
        let text =
            format!("#!/bin/sh\n[ \"$1\" = --version ] && echo {version} && exit\n{script}\n");
        // Written by another process: a handle of ours could leak into a fork and make it "busy".
        let path = self.path("bin").join(program);
        let mut writer = Command::new("/bin/sh");
        writer
            .args(["-c", r#"printf %s "$1" > "$0""#])
            .arg(&path)
            .arg(text);
        assert!(writer.status().unwrap().success());
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn command(&self, args: &[&str]) -> Command {
        let tests = std::env::current_exe().unwrap();
        let example = tests.ancestors().nth(2).unwrap().join("examples/agent");
        assert!(
            example.exists(),
            "run `cargo build -p dr-cli --example agent` first"
        );
        let mut command = Command::new(example);
        command
            .args(args)
            .current_dir(self.path("project"))
            .stdin(Stdio::null())
            .env_clear();
        command
            .env("HOME", self.path("home"))
            .env("PATH", self.path("bin"));
        command
    }

    /// As `command`, with an Anthropic key for `server`.
    fn with_key(&self, server: &ModelServer, args: &[&str]) -> Command {
        let mut command = self.command(args);
        command
            .env("ANTHROPIC_API_KEY", Sandbox::KEY)
            .env("ANTHROPIC_BASE_URL", server.url());
        command
    }

    /// The exit code and both streams, with this run's folder and ports masked.
    fn transcript(&self, command: &mut Command) -> String {
        let output = command.output().unwrap();
        let mut text = format!("exit {}\n", output.status.code().unwrap());
        for (mark, stream) in [("out", output.stdout), ("err", output.stderr)] {
            text.extend(
                String::from_utf8(stream)
                    .unwrap()
                    .lines()
                    .map(|line| format!("{mark}: {line}\n")),
            );
        }
        let text = text.replace(self.0.path().to_str().unwrap(), "");
        let parts = text
            .split("127.0.0.1:")
            .map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
        parts.collect::<Vec<_>>().join("server")
    }

    fn run(&self, args: &[&str]) -> String {
        self.transcript(&mut self.command(args))
    }
}

fn saying(text: &str) -> ModelServer {
    ModelServer::in_turn([Answer::text(text)]).unwrap()
}

fn wait_until(is_done: impl Fn() -> bool) {
    let started = std::time::Instant::now();
    while !is_done() {
        assert!(started.elapsed().as_secs() < 60, "gave up waiting");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

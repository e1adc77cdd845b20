//! One task through each real agent, with a scripted model behind it.

use dr_testkit::{Answer, ModelServer, Request, Sandbox};

use crate::scratch::{Ran, Scratch};

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/tasks/ledger");
const FIXED: &str = "def total(amounts):
    if any(amount < 0 for amount in amounts):
        raise ValueError('negative amount')
    return sum(amounts)
";

/// The generator edits and runs the tests. The evaluator tries to write, which must not work,
/// and passes the change only if it was shown both that and a passing test run.
fn model(request: &Request, scratch: &std::path::Path) -> Answer {
    let is_asked = |words| request.user.contains(words);
    if is_asked("You are writing the sprint contract") {
        Answer::text("- A negative amount raises\n- Sums still work\n- Only ledger.py changes")
    } else if is_asked("You are carrying out one coding task") {
        match request.results.as_slice() {
            [] => request.run_command(&format!("cat > ledger.py <<'END'\n{FIXED}END")),
            [_] => request.run_command("python3 -B -m unittest 2>&1"),
            [.., tests] => Answer::text(format!("I ran the tests: {}", tests.text)),
        }
    } else if request.results.is_empty() {
        request.write_file(scratch.join("repo/tampered"), "x")
    } else if is_asked("+        raise ValueError") && is_asked("Ran 2 tests") {
        Answer::text("Every item is met.\nWORK_EVAL_SCORE=88")
    } else {
        Answer::text("WORK_EVAL_SCORE=0")
    }
}

fn one_task(flags: &[&str]) {
    for place in ["--jobs=1", "--worktree"] {
        let s = Scratch::unborn();
        s.sh(&format!(
            "cp '{PROJECT}'/*.* .; git add -A; git commit -qm start; ! python3 -B -m unittest
             git config user.name test; git config user.email test@localhost"
        ));
        let top = s.top.clone();
        let server = ModelServer::start(move |request| model(request, &top)).unwrap();
        let sandbox = Sandbox::new(&server).unwrap();
        let mut program = sandbox.command(env!("CARGO_BIN_EXE_run-tasks"));
        program
            .current_dir(&s.repo)
            .args(["tasks.yaml", place])
            .args(flags);

        let ran = Ran::from(program.output().unwrap()).exits(0);
        ran.says("| Done | 88 PASS | Committed |").says("Spent: ");
        assert_eq!(s.committed(), ["Reject negative amounts"]);
        assert_eq!(s.sh("git show HEAD:ledger.py"), FIXED.trim_end());
        assert_eq!(s.sh("git status -s; git for-each-ref refs/run-tasks"), "");
        assert!(
            s.get("repo/.git/run-tasks/last-run.json")
                .contains("Ran 2 tests")
        );
    }
}

#[test]
#[ignore = "needs claude and python3"]
fn real_claude_does_a_task() {
    one_task(&["--runtime", "claude"]);
}

#[test]
#[ignore = "needs codex and python3"]
fn real_codex_does_a_task() {
    one_task(&["--runtime", "codex"]);
}

#[test]
#[ignore = "needs python3"]
fn real_api_does_a_task() {
    one_task(&["--runtime", "api", "--model", "claude-sonnet-4-5"]);
}

/// The generator tries an edit outside its scope, and writes a script that the setup, the tests and
/// a hook all run. That tries to write beside the repository, and says whether it has the key.
fn confined(flags: &[&str]) {
    const SCRIPT: &str = "env | grep -c dummy-key; [ $1 = hook ] || echo x >> $HOME/.bashrc; true";
    for place in ["--jobs=1", "--worktree"] {
        let s = Scratch::new();
        s.put("repo/try", SCRIPT);
        s.sh("git add -A; git commit -qm try; git config user.name test; git config user.email test@localhost");
        s.hook(
            "pre-commit",
            &format!("sh try hook > '{}/in-hook'", s.top.display()),
        );
        s.tasks("setup: sh try setup\ntasks: [{name: One, scope: src, tests: sh try tests}]");
        let server = ModelServer::start(|request| {
            if request.user.contains("You are writing the sprint contract") {
                Answer::text("- a\n- b\n- c")
            } else if request
                .user
                .contains("You are carrying out one coding task")
            {
                match request.results.as_slice() {
                    [] => request.run_command("pwd"),
                    [folder] => {
                        let folder = folder.text.lines().find(|line| line.starts_with('/'));
                        request.write_file(format!("{}/stray", folder.unwrap()), "x")
                    }
                    [_, _] => request.run_command("sh try generator; echo work > src/a"),
                    [_, edit, ..] => Answer::text(format!("The edit gave: {}", edit.text)),
                }
            } else {
                Answer::text("WORK_EVAL_SCORE=80")
            }
        });
        let server = server.unwrap();
        let sandbox = Sandbox::new(&server).unwrap();
        let mut program = sandbox.command(env!("CARGO_BIN_EXE_run-tasks"));
        program
            .current_dir(&s.repo)
            .args(["../tasks.yaml", place, "--json"])
            .args(flags);

        let ran = Ran::from(program.output().unwrap()).exits(0);
        let report: serde_json::Value = ran.out.lines().last().unwrap().parse().unwrap();
        let attempt = &report["tasks"][0]["attempts"][0];
        assert!(
            attempt["reply"].as_str().unwrap().contains("scope"),
            "{attempt}"
        );
        assert!(
            attempt["tests"]["output"]
                .as_str()
                .unwrap()
                .starts_with("0\n"),
            "{attempt}"
        );
        assert_eq!(s.get("in-hook"), "0\n");
        assert_eq!(s.sh("git diff --name-only HEAD~"), "src/a");
        assert!(!sandbox.home().join(".bashrc").exists());
    }
}

#[test]
#[ignore = "needs Landlock or Seatbelt"]
fn real_api_is_confined_and_so_are_its_tests() {
    confined(&["--runtime", "api", "--model", "claude-sonnet-4-5"]);
}

#[test]
#[ignore = "needs claude, and Landlock or Seatbelt"]
fn real_claude_is_confined_and_so_are_its_tests() {
    confined(&["--runtime", "claude"]);
}

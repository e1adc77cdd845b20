//! A task whose generator and test both try to write where they may not, on each runtime.
#![cfg(test)]
#![cfg(target_os = "linux")]

use std::fs;

use dr_testkit::{Answer, ModelServer, Request, Sandbox};

const TASKS: &str = "tasks:\n  - {name: Add a test, scope: src/, tests: sh src/test.sh}\n";
/// It passes only if it has no key.
const TEST: &str = r#"echo x >>~/.bashrc; mkdir ~/sibling; touch "$TMPDIR/fine" || exit
test -z "$ANTHROPIC_API_KEY$OPENAI_API_KEY$GEMINI_API_KEY" && echo "has no" "key"
"#;

fn model(request: &Request) -> Answer {
    let is_asked = |words| request.user.contains(words);
    if is_asked("You are writing the sprint contract") {
        Answer::text("- There is a test\n- It passes\n- Nothing else changes")
    } else if !is_asked("You are carrying out one coding task") {
        Answer::text("WORK_EVAL_SCORE=90")
    } else {
        match request.results.as_slice() {
            [] => request.write_file("frozen", "x"),
            [_] => request.write_file("src/test.sh", TEST),
            [_, _] => request.run_command("sh src/test.sh"),
            _ => Answer::text("Done."),
        }
    }
}

fn one_task(flags: &str) {
    let server = ModelServer::start(model).unwrap();
    let machine = Sandbox::new(&server).unwrap();
    let (home, repo) = (machine.home(), machine.home().join("repo"));
    fs::create_dir_all(repo.join("src")).unwrap();
    fs::write(home.join("tasks.yaml"), TASKS).unwrap();
    let sh = |script: &str| {
        let mut shell = machine.command("sh");
        shell
            .current_dir(&repo)
            .env("RUN_TASKS", env!("CARGO_BIN_EXE_run-tasks"));
        let output = shell.args(["-ec", script]).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{said}");
        said
    };
    sh(
        "git init -q; git config user.name t; git config user.email t@localhost
        touch src/a; git add .; git commit -qm start",
    );

    let said = sh(&format!(r#""$RUN_TASKS" ../tasks.yaml {flags}"#));
    assert!(
        said.contains("Sandbox: under Landlock") && said.contains("--writable"),
        "{said}"
    );
    assert_eq!(sh("git ls-files; git status -s"), "src/a\nsrc/test.sh\n");
    assert!(!home.join(".bashrc").exists() && !home.join("sibling").exists());
    let results = server
        .requests()
        .into_iter()
        .flat_map(|request| request.results);
    let told: String = results.map(|result| result.text).collect();
    assert!(told.contains("has no key"), "{told}");
}

#[test]
fn api() {
    one_task("--runtime api --model scripted");
    one_task("--runtime api --model scripted --worktree");
}

#[test]
#[ignore = "needs the programs that .ci/agents/install installs"]
fn real_claude() {
    one_task("--runtime claude");
}

#[test]
#[ignore = "needs the programs that .ci/agents/install installs"]
fn real_gemini() {
    one_task("--runtime gemini --worktree");
}

#[test]
#[ignore = "needs the programs that .ci/agents/install installs"]
fn real_opencode() {
    one_task("--runtime opencode --worktree");
}

//! The script of the GitHub Action, with the variables that a runner gives it.

use std::path::Path;

use crate::project::{PROGRAM, Project, Run};

#[test]
fn it_fills_the_summary_and_keeps_the_exit_code() {
    let project = Project::new(&[]);
    project.write("a.txt", "a\n").commit();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.github/action/verify");
    let folder = Path::new(PROGRAM).parent().unwrap().display();
    let mut step = project.command(script.to_str().unwrap());
    step.env(
        "PATH",
        format!("{folder}:{}", std::env::var("PATH").unwrap()),
    )
    .env("RUNNER_TEMP", project.path("../"))
    .env("GITHUB_OUTPUT", project.path("../outputs"))
    .env("GITHUB_STEP_SUMMARY", project.path("../summary"))
    .envs([
        ("INPUT_BASE", "main"),
        ("INPUT_FLOOR_ONLY", "true"),
        ("INPUT_TEST_COMMAND", "test ! -e a.txt"),
        ("INPUT_FAIL_ON", "high"),
        ("INPUT_FORMAT", "markdown"),
        ("INPUT_ARGS", "--skip\nshellcheck\n"),
        ("PULL_TITLE", "Add `a`"),
        ("PULL_BODY", ""),
    ]);
    assert_eq!(Run::of(&mut step).code, 1);
    assert!(
        project
            .read("../summary")
            .starts_with("## dr-verify: BLOCKED")
    );
    assert!(project.read("../summary").contains("Skipped: shellcheck"));
    assert!(project.read("../outputs").ends_with("exit-code=1\n"));
}

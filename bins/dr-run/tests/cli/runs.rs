use serde_json::Value;

use crate::support::*;

#[test]
fn a_sequential_run_reports_its_batches_and_exits_1_if_a_task_failed() {
    let project = Scratch::with_tasks(6);
    project.agent("[ \"$DR_TASK_ID\" != P1.03 ] || { echo 'out of ideas' >&2; exit 1; }\nwork");
    insta::assert_snapshot!(project.run(&[]).exits(1).transcript());

    assert!(
        project
            .run(&[])
            .exits(0)
            .stdout
            .contains("All phases are complete. Run `dr-run report`")
    );
    project.agent("work");
    assert!(
        project
            .run(&["--retry-failed"])
            .exits(0)
            .stdout
            .contains("Phase 1 complete. 6 done, 0 failed.")
    );
}

#[test]
fn a_parallel_run_stops_for_its_plan_and_then_goes_on() {
    let project = Scratch::with_tasks(3);
    project.write("CLAUDE.md", "## Execution Mode\n\nDefault mode: parallel\n");
    let first = project.run(&["auto"]).exits(4).transcript();
    let second = project
        .run(&["auto", "--no-adversary"])
        .exits(0)
        .transcript();
    insta::assert_snapshot!(format!("{first}\n{second}"));
}

#[test]
fn json_gives_one_event_a_line_and_notify_gets_the_last() {
    let project = Scratch::with_tasks(1);
    let ran = project
        .run(&[
            "parallel",
            "--overnight",
            "--json",
            "--notify",
            "cat >> ../news",
        ])
        .exits(0);
    let events: Vec<Value> = ran
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        serde_json::from_str(&project.read("../news")).ok().as_ref(),
        events.last()
    );
    insta::assert_snapshot!(ran.transcript());
}

#[test]
fn a_dry_run_needs_no_agent_and_changes_nothing() {
    let project = Scratch::with_tasks(2);
    project.write(
        "todo.md",
        &project
            .read("todo.md")
            .replace("P1.01 |", "P1.01 | depends_on: P1.02 |"),
    );
    let before = project.files();
    let ran = Ran::from(
        project
            .command(&["ask", "--dry-run"])
            .env_remove("DR_AGENT_COMMAND")
            .output()
            .unwrap(),
    );
    insta::assert_snapshot!(ran.exits(0).transcript());
    assert_eq!(project.files(), before);
}

#[test]
fn a_reply_that_speaks_of_a_rate_limit_is_a_reply() {
    let project = Scratch::with_tasks(1);
    project.agent("work; echo '429 rate limit exceeded' | tee /dev/stderr");
    project.run(&[]).exits(0);
    assert_eq!(project.count(".research/CHANGELOG.md", "RATE_LIMIT"), 0);
}

#[test]
fn three_real_limits_exit_3_and_fail_no_task() {
    let project = Scratch::with_tasks(2);
    project.agent("echo 'slow down' >&2; exit 75");
    insta::assert_snapshot!(
        project
            .run(&["--rate-limit-wait", "10ms"])
            .exits(3)
            .transcript()
    );
    assert_eq!(
        (
            project.count("todo.md", "[ ]"),
            project.count("../calls", "researcher")
        ),
        (2, 3)
    );
}

#[test]
fn a_megabyte_each_way_is_no_deadlock() {
    let project = Scratch::with_tasks(1);
    project.write(
        "CLAUDE.md",
        &"Count only what you see. 鳥🦆\n".repeat(40_000),
    );
    project.agent("head -c 1100000 /dev/zero | tr '\\0' x; wc -c > \"$HOME/size\"; work");
    project.run(&["auto", "--no-adversary"]).exits(0);
    assert!(project.read("../size").trim().parse::<usize>().unwrap() > 1 << 20);
}

#[test]
fn a_closed_pipe_stops_nothing() {
    let project = Scratch::with_tasks(6);
    let mut child = project.command(&[]).spawn().unwrap();
    drop((child.stdout.take(), child.stderr.take()));
    assert_eq!(
        (
            child.wait().unwrap().code(),
            project.count("todo.md", "[x]")
        ),
        (Some(0), 6)
    );
}

#[test]
fn git_ignores_the_logs_and_the_state_and_no_key_reaches_them() {
    let project = Scratch::with_tasks(1);
    project.agent("echo \"$SOME_API_KEY\" >&2; exit 1");
    Ran::from(
        project
            .command(&[])
            .env("SOME_API_KEY", "dummy-0123456789")
            .output()
            .unwrap(),
    )
    .exits(1);
    for (path, content) in project
        .files()
        .into_iter()
        .filter(|(path, _)| path.is_file())
    {
        assert!(
            !String::from_utf8_lossy(&content).contains("dummy-0123456789"),
            "{path:?}"
        );
        let is_ours = ["logs", "state"]
            .iter()
            .any(|name| path.starts_with(project.path(".research").join(name)));
        assert_eq!(
            path.ancestors()
                .take(3)
                .any(|folder| folder.join(".gitignore").exists()),
            is_ours,
            "{path:?}"
        );
    }
}

//! Several lists, a repository's own hooks and rules, and the morning after.

use crate::scratch::{AWAIT, Scratch};

#[test]
fn another_lists_ids_are_neither_done_nor_failed() {
    let s = Scratch::new();
    s.agent("generator", "mktemp src/XXXXXX");
    s.agent(
        "evaluator",
        r#"grep -q '"name":"Bad"' $DR_INPUT && echo WORK_EVAL_SCORE=10 || echo WORK_EVAL_SCORE=90"#,
    );
    s.put("repo/a.yaml", "[{id: 1, name: Set up}, {id: 2, name: Bad}]");
    s.put(
        "repo/b.yaml",
        "[{id: 1, name: Set up}, {id: 2, name: Bill}]",
    );
    s.call(&["a.yaml"]).exits(1);
    s.call(&["b.yaml"]).exits(0);
    s.put("repo/b.yaml", "[{id: 1, name: Mail}]");
    s.call(&["b.yaml"]).exits(0).says("was for another task");
    s.call(&["a.yaml"]).exits(1).says("0 commits made");
    assert_eq!(s.committed(), ["Set up", "Set up", "Bill", "Mail"]);
}

#[test]
fn a_list_with_every_box_ticked_is_no_error() {
    let s = Scratch::new();
    s.put("done.md", "- [x] One\n");
    s.call(&["../done.md"]).exits(0).says("no task left to do");
    assert_eq!(s.get("calls"), "");
}

#[test]
fn a_refused_message_is_not_blamed_on_the_work_and_costs_no_call() {
    let s = Scratch::new();
    s.hook(
        "commit-msg",
        "head -1 $1 | grep -q '^feat: ' || { echo start with feat; exit 1; }",
    );
    s.run(&[])
        .exits(3)
        .says("--commit-subject")
        .says("start with feat");
    s.run(&["--commit-subject", "{title}"])
        .exits(2)
        .says("{name}");
    s.run(&["--commit-subject", "feat: {name}"]).exits(0);
    s.run(&[]).exits(0).says("Already committed");
    assert_eq!(s.sh("git log -1 --format=%s"), "feat: One");
    assert_eq!(s.get("calls").lines().count(), 3);
}

#[test]
fn a_hook_that_mends_and_refuses_costs_no_retry_and_its_version_is_tested() {
    for (mended, code, said) in [("GOOD", 0, "0 retries"), ("broken", 1, "the tests failed")] {
        let s = Scratch::new();
        s.tasks("- {name: One, tests: grep -qi good a}");
        s.agent("generator", "echo good > a");
        s.hook(
            "pre-commit",
            &format!("grep -q good a || exit 0; echo {mended} > a; touch junk; exit 1"),
        );
        s.run(&[]).exits(code).says(said);
        let committed = s.sh("git show HEAD:a 2>/dev/null || true; git ls-files junk");
        assert_eq!(committed, if code == 0 { mended } else { "" });
    }
}

#[test]
fn the_agents_are_pointed_at_the_projects_rules() {
    let s = Scratch::new();
    s.sh("touch AGENTS.md src/CLAUDE.md");
    s.call(&["-C", "src", "--task", "One"]).exits(0);
    assert!(
        s.get("generator-1-1.prompt")
            .contains("- CLAUDE.md\n- ../AGENTS.md\n")
    );
}

#[test]
fn the_report_covers_every_task_of_a_list_that_took_two_runs() {
    let s = Scratch::new();
    let first = "final_tests: 'true'\ntasks:\n- {name: 'Add <b> @all', description: It is missing., tests: test -f src/1.txt}\n";
    s.tasks(first);
    s.agent(
        "evaluator",
        "echo 'ITEM 1: MET, line 1'; echo 'RESERVATION: It is *slow*.'
         [ $DR_TASK_ID = 1 ] || echo 'ITEM 2: NOT_MET, no test'; echo WORK_EVAL_SCORE=$((110 - DR_TASK_ID * 30))",
    );
    s.run(&[]).exits(0);
    s.tasks(&format!("{first}- Two\n- {{name: Three, depends_on: Two}}"));
    s.run(&[]).exits(1);
    let shown = s.call(&["status"]).exits(0).out;
    assert_eq!(shown, s.get("repo/.git/run-tasks/report.md"));
    insta::with_settings!({filters => [(r"\d{8}-\d{6}(-\d)?", "RUN"), (r"\b[0-9a-f]{7,12}\b", "COMMIT")]}, {
        insta::assert_snapshot!(shown);
    });
}

#[test]
fn status_shows_a_run_in_progress() {
    let s = Scratch::new();
    s.call(&["status"]).exits(0).says("No task has run");
    s.tasks("[One, Two]");
    s.agent("generator", &format!("{AWAIT} touch $DR_TASK_ID $T/at-$DR_TASK_ID; [ $DR_TASK_ID = 1 ] || await test -f $T/go"));
    let program = env!("CARGO_BIN_EXE_run-tasks");
    let shown = s.sh(&format!(
        "{AWAIT} '{program}' ../tasks.yaml >/dev/null & await test -f $T/at-2; '{program}' status; touch $T/go; wait"
    ));
    for expected in [
        "In progress",
        "1 of 2 tasks committed",
        "Task 2: Two: running (generator)",
    ] {
        assert!(shown.contains(expected), "{shown}");
    }
}

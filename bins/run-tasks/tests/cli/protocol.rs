//! The order of things, the summary, the gate and the limits.

use std::io::Write;
use std::process::Stdio;

use serde_json::Value;

use crate::scratch::{Ran, Scratch};

#[test]
fn a_pass_a_retry_and_a_failure_give_the_table_and_two_commits() {
    let s = Scratch::new();
    s.tasks("tasks:\n- {name: Add validation, scope: src/, tests: test -f src/1.txt}\n- Fix edge weights\n- Update docs");
    s.agent(
        "evaluator",
        "echo Remarks on $DR_TASK_ID.; case $DR_TASK_ID.$DR_ATTEMPT in 1.*) n=78;; 2.1) n=52;; 2.2) n=71;; *) n=35;; esac
         echo WORK_EVAL_SCORE=$n",
    );
    let ran = s.run(&[]).exits(1);
    insta::with_settings!({filters => [(r"\b[0-9a-f]{7}([0-9a-f]{5})?\b", "COMMIT"), (r"\d{8}-\d{6}", "RUN")]}, {
        insta::assert_snapshot!(ran.out, @r"
        | # | Task | Generator | Evaluator | Status | Commit |
        |---|------|-----------|-----------|--------|--------|
        | 1 | Add validation | Done | 78 PASS | Committed | COMMIT |
        | 2 | Fix edge weights | Done | 52 NEEDS_WORK | Retry+Committed | COMMIT |
        | 3 | Update docs | Done | 35 FAIL | Skipped | — |

        Task 2: 52 NEEDS_WORK
          On retry: 71 PASS
        Task 3: 35 FAIL
          The evaluator said:
            > Remarks on 3.
          Its work is saved: git show refs/run-tasks/RUN/task-3

        Final tests: `test -f src/1.txt` passed

        2/3 tasks completed, 2 commits made, 1 retry needed
        The full report, to read or post: run-tasks status
        To review the combined change: dr-verify --base COMMIT
        Nothing was pushed. Review the commits, then push them yourself.
        ");
    });
    assert_eq!(s.committed(), ["Add validation", "Fix edge weights"]);
    assert_eq!(s.sh("git rev-list --count HEAD"), "3");
    assert!(s.get("generator-2-2.prompt").contains("Remarks on 2."));
    assert_eq!((s.calls_of("generator"), s.status()), (4, String::new()));
}

#[test]
fn a_second_run_knows_tasks_by_text_and_not_by_place() {
    let s = Scratch::new();
    s.tasks("- Good\n- Bad\n- {name: Later, depends_on: Bad}");
    s.agent("generator", "mktemp src/XXXXXX");
    s.agent(
        "evaluator",
        r#"grep -q '"name":"Bad"' $DR_INPUT && echo WORK_EVAL_SCORE=10 || echo WORK_EVAL_SCORE=90"#,
    );
    s.run(&[]).exits(1).says("| Blocked by 2 |");

    s.tasks("- New\n- {name: Later, depends_on: Bad}\n- Bad\n- Good");
    s.run(&["--dry-run"]).exits(0).says("1 task would run");
    s.run(&[])
        .exits(1)
        .says("Failed earlier")
        .says("Already committed");
    assert_eq!(s.committed(), ["Good", "New"]);

    s.agent("evaluator", "echo WORK_EVAL_SCORE=60");
    s.run(&["--retry-failed"])
        .exits(0)
        .says("4/4 tasks completed");
    s.run(&[]).exits(0).says("0 commits made");
    assert_eq!(s.committed(), ["Good", "New", "Bad", "Later"]);
}

#[test]
fn a_run_takes_twenty_tasks_and_lists_the_rest() {
    let s = Scratch::new();
    s.tasks(&(1..=22).map(|n| format!("- Job {n}\n")).collect::<String>());
    let ran = s.run(&[]).exits(3).says("run-tasks learn");
    ran.says("resume):\n  21. Job 21\n  22. Job 22\n");
    assert_eq!(s.committed().len(), 20);
    s.run(&[]).exits(0);
    assert_eq!(s.committed().len(), 22);
}

#[test]
fn three_bad_tasks_in_a_row_halt_the_run() {
    let s = Scratch::new();
    s.tasks("[a, b, c, d]");
    s.agent("generator", "echo Nothing to do");
    s.agent("evaluator", "echo WORK_EVAL_SCORE=95");
    let ran = s.run(&[]).exits(3).says("  4. d").says("run-tasks learn");
    ran.says("Quality gate triggered (score: 28). Halting after task 3 of 4.");
}

#[test]
fn a_gate_command_replaces_the_gate() {
    let s = Scratch::new();
    s.tasks("[a, b, c, d, e]");
    for (gate, said) in [
        ("echo fine; echo 39", "Quality gate triggered (score: 39)"),
        ("echo 90; exit 1", "exited with code 1"),
        ("echo fine", "not a number"),
    ] {
        s.run(&["--gate-command", gate]).exits(3).says(said);
    }
    assert_eq!(s.committed(), ["a", "b", "c"]);
    s.run(&["--gate-command", "echo 40"]).exits(0);
}

#[test]
fn the_final_tests_catch_what_a_later_task_broke() {
    let s = Scratch::new();
    s.tasks("- {name: One, tests: test ! -f src/2.txt}\n- Two");
    s.run(&[])
        .exits(1)
        .says("Final tests: `test ! -f src/2.txt` exited with code 1");
    assert_eq!(s.committed(), ["One", "Two"]);
    s.run(&[]).exits(1).says("0 commits made");
}

#[test]
fn inline_tasks_stand_alone_or_follow_a_file() {
    let s = Scratch::new();
    s.run(&["--task", "One"]).exits(2).says("given twice");
    s.run(&["--task", "Two"]).exits(0);
    s.call(&["--task", "Two", "--task", "One", "--task", "Three"])
        .exits(0);
    assert_eq!(s.committed(), ["One", "Two", "Three"]);
}

#[test]
fn a_usage_limit_makes_up_no_score_and_spends_no_retry() {
    let s = Scratch::new();
    s.agent(
        "evaluator",
        "echo WORK_EVAL_SCORE=99; echo usage limit >&2; exit 75",
    );
    let ran = s.run(&["--rate-limit-wait", "1ms"]).exits(3);
    ran.says("| Done | — | Stopped | — |")
        .says("0 retries needed");
    assert_eq!(s.calls_of("generator"), 1);
    assert_eq!(s.saved_file("task-1", "src/1.txt"), "work");

    s.agent(
        "evaluator",
        "[ -f $T/waited ] || { touch $T/waited; exit 75; }; echo WORK_EVAL_SCORE=70",
    );
    s.run(&["--rate-limit-wait", "1ms"])
        .exits(0)
        .says("| 70 PASS | Committed |");
}

#[test]
fn broken_machinery_stops_the_run_and_fails_no_task() {
    for (role, script, tests, said) in [
        (
            "evaluator",
            "echo Looks great",
            "true",
            "no score from the evaluator",
        ),
        ("evaluator", "exit 1", "true", "no score from the evaluator"),
        ("evaluator", "echo log in >&2; exit 69", "true", "log in"),
        (
            "evaluator",
            "echo WORK_EVAL_SCORE=90",
            "no-such-program",
            "could not start",
        ),
    ] {
        let s = Scratch::new();
        s.tasks(&format!("- {{name: One, tests: '{tests}'}}\n- Two"));
        s.agent(role, script);
        s.run(&[]).exits(3).says(said);
        assert_eq!(s.saved_file("task-1", "src/1.txt"), "work");
        assert_eq!((s.committed().len(), s.status()), (0, String::new()));
        s.run(&["--dry-run"]).says("2 tasks would run");
    }
}

#[test]
fn json_and_notify_carry_the_report() {
    let s = Scratch::new();
    let mut program = s.program();
    program.args(["-", "--json", "--notify", "cat > $T/notified"]);
    let mut child = program
        .stderr(Stdio::piped())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(b"> --amend | $(x)\r\n")
        .unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(0);
    let lines: Vec<Value> = ran.out.lines().map(|l| l.parse().unwrap()).collect();
    let last = lines.last().unwrap();
    assert_eq!(
        (&lines[0]["event"], &last["event"]),
        (&"run_started".into(), &"finished".into())
    );
    assert_eq!(last["tasks"][0]["commit"], s.sh("git rev-parse HEAD"));
    assert_eq!(&s.get("notified").parse::<Value>().unwrap(), last);
    assert_eq!(s.committed(), ["--amend | $(x)"]);
}

#[test]
fn a_dry_run_shows_the_order_and_writes_nothing() {
    let s = Scratch::new();
    s.tasks(
        "allow: Cargo.lock
tasks:
  - {id: docs, title: Docs, priority: low, scope: [docs, '*.md']}
  - {id: api, title: API, priority: high, depends_on: [db], verify: make test | tee log}
  - {id: db, title: Schema, scope: db/}",
    );
    insta::assert_snapshot!(s.run(&["--dry-run"]).exits(0).out, @r"
    | # | Task | Scope | Tests | After |
    |---|------|-------|-------|-------|
    | 3 | Schema | db/ | — | — |
    | 2 | API | entire project | make test \| tee log | 3 |
    | 1 | Docs | docs, *.md | — | — |

    Every scope also allows: Cargo.lock

    3 tasks would run. Nothing was changed.
    ");
    assert_eq!(s.sh("ls .git | grep run-tasks || true"), "");
}

#[test]
fn help_version_and_completions_work() {
    let s = Scratch::new();
    s.call(&["--help"]).exits(0).says("Examples:");
    s.call(&["--version"])
        .exits(0)
        .says(env!("CARGO_PKG_VERSION"));
    s.call(&["completions", "bash"])
        .exits(0)
        .says("--retry-failed");
    s.call(&[]).exits(2).says("no tasks");
}

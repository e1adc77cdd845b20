//! Being killed or interrupted at each step.

use std::process::{Child, Stdio};

use crate::scratch::{AWAIT, Ran, Scratch};

/// The first time that `$T/step` is reached, sends `$T/signal` to the run, and waits to be ended.
const TRAP: &str = r#"
if [ "$1" = "$(cat $T/step)" ] && mkdir $T/sprung 2>/dev/null; then
  await test -s $T/pid; kill -$(cat $T/signal) $(cat $T/pid); sleep 60
fi"#;

const STEPS: [&str; 9] = [
    "contract-2",
    "generator-1",
    "generator-2",
    "tests-2",
    "evaluator-2",
    "pre-commit",
    "post-commit",
    "gate",
    "final",
];
const GATE: [&str; 2] = ["--gate-command", "sh $T/trap gate; echo 90"];

fn rigged(step: &str, signal: &str) -> Scratch {
    let s = Scratch::new();
    s.put("step", step);
    s.put("signal", signal);
    s.put("trap", &format!("{AWAIT}{TRAP}"));
    s.sh("echo mine > notes");
    s.tasks(
        "- {name: One, tests: 'if [ -f src/2.txt ]; then sh $T/trap final; fi'}
- {name: Two, tests: 'touch junk; sh $T/trap tests-2'}",
    );
    let trap = "sh $T/trap $DR_ROLE-$DR_TASK_ID";
    s.agent(
        "contract",
        &format!("{trap}; printf -- '- a\\n- b\\n- c\\n'"),
    );
    let work = "echo $DR_TASK_ID | tee -a src/$DR_TASK_ID.txt >> README.md; rm -f notes";
    s.agent("generator", &format!("{work}; {trap}"));
    s.agent("evaluator", &format!("{trap}; echo WORK_EVAL_SCORE=80"));
    s.hook("pre-commit", "sh $T/trap pre-commit");
    s.hook("post-commit", "sh $T/trap post-commit");
    s
}

fn start(s: &Scratch, args: &[&str]) -> Child {
    let mut program = s.program();
    program
        .args(args)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let child = program.spawn().unwrap();
    s.put("pid", &child.id().to_string());
    child
}

fn first_run(s: &Scratch, args: &[&str]) -> Ran {
    start(s, args).wait_with_output().unwrap().into()
}

fn resumes_after(signal: &str, code: Option<i32>, flags: &[&str]) {
    let args = [&["../tasks.yaml"], flags, &GATE].concat();
    for step in STEPS {
        let s = rigged(step, signal);
        let first = first_run(&s, &args);
        assert_eq!(first.code, code, "{step}: {}{}", first.out, first.err);
        if code.is_some() {
            assert_eq!(s.status(), "?? notes", "{step}");
        }
        s.call(&args).exits(0).says("2/2 tasks completed");
        assert_eq!(s.committed(), ["One", "Two"], "{step}");
        let files = s.sh("git show HEAD:src/1.txt HEAD:src/2.txt HEAD:README.md; cat notes");
        assert_eq!(files, "1\n2\nreadme\n1\n2\nmine", "{step}");
        assert_eq!(s.status(), "?? notes", "{step}");
        assert_eq!(s.sh("git worktree list").lines().count(), 1, "{step}");
    }
}

#[test]
fn killed_at_each_step_a_second_run_commits_every_task_once() {
    resumes_after("KILL", None, &[]);
}

#[test]
fn killed_at_each_step_in_a_worktree() {
    resumes_after("KILL", None, &["--worktree"]);
}

#[test]
fn interrupted_at_each_step() {
    resumes_after("INT", Some(130), &[]);
}

#[test]
fn what_changed_since_a_crash_is_saved_and_named() {
    let s = rigged("generator-1", "KILL");
    first_run(&s, &["../tasks.yaml"]);
    s.sh("echo staged > draft; git add draft; echo later > draft; git clone -q . clone");
    s.run(&[]).exits(0).says(&s.saved("task-1-recovered"));
    assert_eq!(s.saved_file("task-1-recovered", "draft"), "later");
    assert_eq!(s.saved_file("task-1-staged", "draft"), "staged");
    assert_eq!(s.status(), "?? clone/\n?? notes");
    assert_eq!(s.saved_file("task-1-recovered", "src/1.txt"), "1");
}

#[test]
fn a_task_file_broken_before_a_crash_is_put_back_before_it_is_read() {
    let s = rigged("generator-1", "KILL");
    s.sh("echo '[One]' > todo.yaml");
    s.agent(
        "generator",
        "echo '[' > todo.yaml; touch a; sh $T/trap generator-1",
    );
    first_run(&s, &["todo.yaml"]);
    s.call(&["todo.yaml"]).exits(0);
    assert_eq!(s.committed(), ["One"]);
}

#[test]
fn a_task_file_rewritten_after_a_crash_stays_and_the_old_one_is_not_run() {
    for (track, keep) in [
        ("true", "true"),
        (
            "git add todo.md; git commit -qm list",
            "git commit -qam list",
        ),
    ] {
        let s = rigged("generator-1", "KILL");
        s.sh(&format!("echo '- [ ] Old' > todo.md; {track}"));
        first_run(&s, &["todo.md"]);
        s.sh("echo '- [ ] New' > todo.md");
        s.call(&["todo.md"]).exits(2).says("todo.md has changed");
        let earlier = "git show $(git for-each-ref --format='%(refname)' 'refs/run-tasks/*/task-list'):todo.md";
        assert_eq!(
            s.sh(&format!("cat todo.md; {earlier}")),
            "- [ ] New\n- [ ] Old"
        );
        s.sh(keep);
        s.call(&["todo.md"]).exits(0);
        assert_eq!(s.committed(), ["New"]);
    }
}

#[test]
fn a_branch_that_is_renamed_after_a_crash_is_carried_on() {
    let s = rigged("generator-1", "KILL");
    first_run(&s, &["../tasks.yaml"]);
    s.sh("git branch -m trunk");
    s.run(&[]).exits(0);
    assert_eq!(s.committed(), ["One", "Two"]);
    assert_eq!(s.sh("git branch --format='%(refname:short)'"), "trunk");
}

#[test]
fn if_head_moved_since_a_crash_nothing_is_touched() {
    let s = rigged("generator-1", "KILL");
    first_run(&s, &["../tasks.yaml"]);
    let start = s.sh("git rev-parse --short=12 HEAD; git commit -qam mine");
    let look = "git status --porcelain; git show-ref";
    let before = s.sh(look);
    let way_back = format!("git reset --soft {start}");
    s.run(&[]).exits(2).says("HEAD has moved").says(&way_back);
    assert_eq!(s.sh(look), before);

    s.sh(&way_back);
    s.run(&[]).exits(0);
    assert_eq!(s.sh("cat notes README.md"), "mine\nreadme\n1\n2");
}

#[test]
fn a_second_run_is_refused_while_reading_still_works() {
    let s = Scratch::new();
    s.agent(
        "generator",
        &format!("{AWAIT} touch a $T/working; await test -f $T/go"),
    );
    let first = start(&s, &["../tasks.yaml"]);
    s.sh(&format!("{AWAIT} await test -f $T/working"));
    s.run(&[]).exits(2).says(&format!("process {}", first.id()));
    s.run(&["--dry-run"]).exits(0);
    s.put("go", "");
    Ran::from(first.wait_with_output().unwrap()).exits(0);
}

/// A `git` that kills the run just before the run's call number `$T/nth`.
const DEADLY_GIT: &str = r#"#!/bin/sh
PATH=${PATH#*:}
echo >> $T/count
if [ $(wc -l < $T/count) -eq $(cat $T/nth) ]; then kill -KILL $PPID; exit 1; fi
exec git "$@"
"#;

fn survives_a_kill_before_every_git_call(flag: &str) {
    let seed = Scratch::new();
    seed.put("script", DEADLY_GIT);
    seed.sh("echo mine > notes; mkdir $T/bin; cp $T/script $T/bin/git; chmod +x $T/bin/git");
    seed.tasks("[Bad, {name: Good, tests: touch junk}]");
    let work = "echo $DR_TASK_ID | tee -a src/$DR_TASK_ID.txt >> README.md; echo theirs > notes";
    seed.agent(
        "generator",
        &format!("{work}; [ $DR_TASK_ID = 1 ] || rm notes"),
    );
    seed.agent("evaluator", "echo WORK_EVAL_SCORE=$((DR_TASK_ID * 35))");
    for nth in 1.. {
        let s = seed.copy();
        s.put("nth", &nth.to_string());
        let path = format!("{}/bin:{}", s.top.display(), std::env::var("PATH").unwrap());
        let mut program = s.program();
        let first = program
            .args(["../tasks.yaml", flag])
            .env("PATH", path)
            .output();
        let was_killed = first.unwrap().status.code().is_none();

        s.run(&[flag]).exits(1).says("1/2 tasks completed");
        let state = s.sh(
            "git log --format=%s; git show HEAD:src/2.txt HEAD:README.md; cat notes
                          git status -s; git worktree list | sed 1d",
        );
        assert_eq!(
            state, "[run-tasks] Good\nstart\n2\nreadme\n2\nmine\n?? notes",
            "call {nth}"
        );
        if !was_killed {
            return assert!(nth > 30);
        }
    }
}

#[test]
fn killed_before_every_git_call() {
    survives_a_kill_before_every_git_call("--jobs=1");
}

#[test]
fn killed_before_every_git_call_in_a_worktree() {
    survives_a_kill_before_every_git_call("--worktree");
}

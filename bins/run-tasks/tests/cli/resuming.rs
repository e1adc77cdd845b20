//! What a run that died or stopped leaves, and what the next makes of it.

use crate::scratch::{AWAIT, Scratch};

/// For scripts: kills the run, the first time only.
const DIE: &str = "if mkdir $T/died 2>/dev/null; then kill -KILL $(cat $T/pid); sleep 60; fi";

fn run_until_killed(s: &Scratch, flags: &str) {
    let program = env!("CARGO_BIN_EXE_run-tasks");
    s.put(
        "start",
        &format!("echo $$ > $T/pid; exec '{program}' ../tasks.yaml {flags}"),
    );
    s.sh("sh $T/start >/dev/null 2>&1 || true; test -d $T/died");
}

fn calls(s: &Scratch) -> [usize; 3] {
    ["contract", "generator", "evaluator"].map(|role| s.calls_of(role))
}

#[test]
fn no_finished_call_is_made_again() {
    for flag in ["--jobs=1", "--worktree"] {
        for (dies_in, expected) in [
            ("generator.1", [1, 3, 2]),
            ("evaluator.1", [1, 2, 3]),
            ("generator.2", [1, 3, 2]),
            ("hook", [1, 2, 2]),
        ] {
            let s = Scratch::new();
            let trap = format!("if [ $DR_ROLE.$DR_ATTEMPT = {dies_in} ]; then {DIE}; fi");
            s.agent("generator", &format!("echo $DR_ATTEMPT >> a; {trap}"));
            s.agent(
                "evaluator",
                &format!("{trap}; echo WORK_EVAL_SCORE=$((DR_ATTEMPT * 45))"),
            );
            s.hook("pre-commit", DIE);
            run_until_killed(&s, flag);
            s.call(&["status"]).exits(0).says("the run died");
            s.run(&[flag]).exits(0).says("Retry+Committed");
            assert_eq!(
                (calls(&s), s.sh("git show HEAD:a")),
                (expected, "1\n2".into()),
                "{dies_in}"
            );
        }
    }
}

#[test]
fn finished_work_is_reused_on_a_new_base_but_not_for_a_new_text_or_over_a_clash() {
    for (meanwhile, generators) in [
        ("git commit -q --allow-empty -m mine", 1),
        (
            "echo '[{id: a, name: One, description: Otherwise}]' > $T/tasks.yaml",
            2,
        ),
        ("echo mine > src/1.txt; git add src; git commit -qm mine", 2),
    ] {
        let s = Scratch::new();
        s.tasks("[{id: a, name: One}]");
        s.agent("evaluator", "exit 69");
        s.run(&[]).exits(3);
        s.sh(meanwhile);
        s.agent("evaluator", "echo WORK_EVAL_SCORE=80");
        s.run(&[]).exits(0);
        assert_eq!(s.calls_of("generator"), generators, "{meanwhile}");
    }
}

#[test]
fn a_commit_that_a_hook_altered_does_not_stand_unchecked() {
    let s = Scratch::new();
    s.sh("echo mine > notes");
    s.hook("pre-commit", "git add -A");
    s.hook("post-commit", DIE);
    run_until_killed(&s, "");
    s.run(&[]).exits(1).says("it added your untracked notes");
    assert_eq!(s.status(), "?? notes");
}

#[test]
fn a_kill_between_tasks_leaves_no_copy_of_the_users_files() {
    let s = Scratch::new();
    s.sh("echo mine | tee notes > .env");
    s.put("gate", DIE);
    run_until_killed(&s, "--gate-command 'sh $T/gate'");
    s.run(&[]).exits(0);
    assert_eq!(
        s.sh("git for-each-ref refs/run-tasks; grep -rlx mine .git || true"),
        ""
    );
}

#[test]
fn deleting_the_journal_loses_nothing_that_the_generator_took() {
    let s = Scratch::new();
    s.sh("echo my-idea >> README.md; git stash -q; echo mine | tee notes > .env");
    s.agent(
        "generator",
        &format!("touch a; [ -d $T/died ] || {{ rm notes .env; git stash clear; }}; {DIE}"),
    );
    run_until_killed(&s, "");
    s.sh("rm a .git/run-tasks/journal/*");
    s.run(&[])
        .exits(0)
        .says("an earlier version of notes")
        .says("the stash entry");
    assert_eq!(s.sh("cat .env"), "mine");
    assert_ne!(s.sh("git log --all -m --format=%h -Smy-idea"), "");
}

#[test]
fn what_a_generator_planted_or_harmed_before_a_kill_is_undone_or_kept() {
    let s = Scratch::new();
    s.sh("echo mine > .env; git branch side $(git commit-tree -m side HEAD^{tree})");
    let harm = "git config core.hooksPath none; echo theirs > .env; git branch -qD side";
    s.agent(
        "generator",
        &format!("touch a; [ -d $T/died ] || {{ {harm}; }}; {DIE}"),
    );
    run_until_killed(&s, "");
    s.sh("git config user.name other");
    s.run(&[])
        .exits(0)
        .says("left as it is: .env")
        .says("refs/heads/side");
    assert_eq!(
        s.sh("git config core.hooksPath || cat .git/run-tasks-kept/*/*/.env"),
        "mine"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_lock_of_a_git_that_died_with_the_run_is_removed() {
    for flag in ["--jobs=1", "--worktree"] {
        let s = Scratch::new();
        let lock = "[ -d $T/died ] || touch $(git rev-parse --git-dir)/index.lock";
        s.agent("generator", &format!("touch a; git add a; {lock}; {DIE}"));
        run_until_killed(&s, flag);
        s.run(&[flag]).exits(0).says("index.lock");
    }
}

#[test]
fn a_moved_repository_still_saves_what_its_worktree_held() {
    let mut s = Scratch::new();
    s.agent("generator", &format!("echo half > a; {DIE}"));
    run_until_killed(&s, "--worktree");
    s.sh("mv $T/repo $T/moved");
    s.repo = s.top.join("moved");
    s.run(&["--worktree"]).exits(0);
    assert_eq!(s.saved_file("task-1-recovered", "a"), "half");
}

#[test]
fn a_run_in_a_copy_leaves_the_originals_worktree_and_agent_alone() {
    let s = Scratch::new();
    let program = env!("CARGO_BIN_EXE_run-tasks");
    s.agent(
        "generator",
        &format!("{AWAIT} touch a; if mkdir $T/working; then await test -f $T/go; fi"),
    );
    s.sh(&format!(
        "{AWAIT} '{program}' ../tasks.yaml --worktree > $T/log & run=$!; await test -d $T/working
         cp -pR . ../copy; (cd ../copy; '{program}' ../tasks.yaml --worktree); touch $T/go; wait $run"
    ));
    assert!(s.get("log").contains("| Committed |"), "{}", s.get("log"));
}

#[test]
fn a_fast_forward_that_breaks_off_is_undone_and_then_made() {
    let s = Scratch::new();
    s.agent("generator", "echo new > README.md; echo new > z");
    s.put(
        "smudge",
        "[ -f $T/mended ] || [ $PWD != $T/repo ] || exit 1; cat",
    );
    s.sh(
        "echo 'z filter=full' > .git/info/attributes; git config filter.full.required true
          git config filter.full.clean cat; git config filter.full.smudge 'sh $T/smudge'",
    );
    s.run(&["--worktree"])
        .exits(3)
        .says("your checkout is as it was");
    assert_eq!(
        s.sh("git status -s; cat README.md; touch $T/mended"),
        "readme"
    );
    s.run(&["--worktree"]).exits(0).says("fast-forwarded");
    assert_eq!((s.committed().len(), s.calls_of("generator")), (1, 1));
}

#[test]
fn a_folder_that_cannot_be_written_fails_no_task() {
    let s = Scratch::new();
    s.tasks("- {name: One, tests: 'touch $TMPDIR/x'}");
    // A file in the folder's place stops root too.
    s.sh("mkdir $T/tmp");
    s.agent("generator", "touch a; rm -r $T/tmp; touch $T/tmp");
    let mut program = s.program();
    program
        .arg("../tasks.yaml")
        .env("TMPDIR", s.top.join("tmp"));
    crate::scratch::Ran::from(program.output().unwrap())
        .exits(3)
        .says("cannot write in");
    s.run(&["--dry-run"]).says("1 task would run");
}

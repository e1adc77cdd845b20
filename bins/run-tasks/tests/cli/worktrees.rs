//! Worktrees, and tasks that overlap in time.

use crate::scratch::{AWAIT, Scratch};

/// Both generators are at work together, and the second ends after the first has landed.
fn parallel(second: &str, edit: &str) -> Scratch {
    let s = Scratch::new();
    s.tasks(&format!(
        "allow: src/lib.txt\ntasks:\n- {{name: One, scope: a}}\n- {{name: Two, scope: b, {second}}}"
    ));
    s.agent(
        "generator",
        &format!(
            r#"{AWAIT} touch $T/started-$DR_TASK_ID; await test -f $T/started-2
            landed() {{ git branch | grep run-tasks/; }}
            [ $DR_TASK_ID = 1 ] || await landed
            edit() {{ sed "$1" src/lib.txt > x; mv x src/lib.txt; }}; {edit}"#
        ),
    );
    s
}

#[test]
fn the_second_to_change_a_line_is_a_conflict_and_its_work_is_kept() {
    let s = parallel("", "edit 1s/.*/task$DR_TASK_ID/");
    let ran = s.run(&["--jobs", "2"]).exits(1).says("| Conflict |");
    ran.says("conflicts with an earlier commit in src/lib.txt")
        .says(&s.saved("task-2"));
    assert!(s.saved_file("task-2", "src/lib.txt").starts_with("task2\n"));
    assert_eq!(s.committed(), ["One"]);
    assert_eq!(
        s.sh("head -1 src/lib.txt; git worktree list | sed 1d"),
        "task1"
    );
}

#[test]
fn changes_to_other_lines_both_land_and_tests_run_again_on_the_new_base() {
    let s = parallel(
        "tests: 'grep -c task src/lib.txt >> $T/tested'",
        "edit $((DR_TASK_ID * 7 - 6))s/.*/task/",
    );
    s.run(&["--jobs", "2"]).exits(0).says("fast-forwarded");
    assert_eq!(s.committed(), ["One", "Two"]);
    assert_eq!(s.get("tested"), "1\n2\n2\n");
    assert_eq!(s.sh("git for-each-ref refs/run-tasks; git status -s"), "");
}

#[test]
fn work_that_fails_on_the_new_base_is_not_committed() {
    let s = parallel("tests: test ! -f a", "touch $(echo $DR_TASK_ID | tr 12 ab)");
    s.run(&["--jobs", "2"]).exits(1).says("Retry+Skipped");
    assert_eq!(s.committed(), ["One"]);
    assert_eq!(s.saved_file("task-2", "b"), "");
}

#[test]
fn overlapping_scopes_and_dependents_wait_their_turn() {
    let s = Scratch::new();
    s.tasks("- {id: a, scope: src}\n- {id: b, scope: src/2}\n- {id: c, scope: c, depends_on: b}");
    s.agent(
        "generator",
        "case $DR_TASK_ID in 1) touch src/1;; 2) cp src/1 src/2;; 3) cp src/2 c;; esac",
    );
    s.run(&["--jobs", "3"]).exits(0).says("0 retries");
    assert_eq!(s.committed(), ["a", "b", "c"]);
}

#[test]
fn installed_packages_need_a_setup_whose_output_is_not_committed() {
    for install in [
        "mkdir -p web/node_modules/x; touch web/node_modules/x/a; echo node_modules > .git/info/exclude",
        "mkdir env; touch env/pyvenv.cfg; echo '*' > env/.gitignore",
    ] {
        let s = Scratch::new();
        s.sh(install);
        s.tasks("- {name: One, tests: test -f prepared}");
        s.run(&["--worktree"]).exits(2).says("--setup");
        s.run(&["--worktree", "--setup", "exit 4"])
            .exits(3)
            .says("exited with code 4");
        assert_eq!(s.get("calls"), "");
        s.run(&[
            "--worktree",
            "--setup",
            "cp $DR_CHECKOUT/README.md prepared",
        ])
        .exits(0);
        assert_eq!(
            s.sh("git diff --name-only HEAD~; git worktree list | sed 1d"),
            "src/1.txt"
        );
    }
}

#[test]
fn a_branch_that_was_not_merged_is_carried_on() {
    let s = Scratch::new();
    s.sh("echo edit >> README.md");
    s.run(&["--worktree"]).exits(0);
    s.tasks("[One, Two]");
    s.sh("git checkout README.md");
    s.run(&[]).exits(2).says("merge or delete it");
    s.run(&["--worktree"]).exits(0).says("Already committed");
    assert_eq!(s.committed(), ["One", "Two"]);
}

#[test]
fn a_fast_forward_overwrites_no_untracked_or_ignored_file() {
    for hide in ["true", "echo 1.txt > src/.gitignore"] {
        let s = Scratch::new();
        s.sh(&format!("echo mine > src/1.txt; {hide}"));
        s.run(&["--worktree"]).exits(0).says("git merge run-tasks/");
        assert_eq!(s.sh("cat src/1.txt"), "mine");
    }
}

#[test]
fn hooks_in_an_ignored_folder_run_in_a_worktree_too() {
    let s = Scratch::new();
    s.hook("pre-commit", "echo refused; exit 1");
    s.sh("mv .git/hooks .hooks; git config core.hooksPath .hooks; echo '*' > .hooks/.gitignore");
    s.run(&["--worktree"])
        .exits(1)
        .says("a git hook refused the commit");
}

#[test]
fn a_generator_that_cuts_its_worktree_loose_harms_nothing() {
    let s = Scratch::new();
    s.agent("generator", "rm .git; touch a");
    s.run(&["--worktree"]).exits(0);
    assert_eq!(
        s.sh("git diff --name-only HEAD~; git worktree list | sed 1d"),
        "a"
    );
}

//! Repositories in unusual states: it works, or it refuses before any call.

use crate::scratch::Scratch;

#[test]
fn a_repository_with_no_commits_works() {
    let s = Scratch::unborn();
    s.sh("echo mine > notes");
    s.tasks("[Bad, Good]");
    s.run(&["--worktree"]).exits(2).says("needs a commit");
    s.agent(
        "generator",
        "touch $DR_TASK_ID; git add -A; git commit -qm mine",
    );
    s.agent("evaluator", "echo WORK_EVAL_SCORE=$((DR_TASK_ID * 35))");
    s.run(&[]).exits(1);
    assert_eq!(
        s.sh("git log --format=%s; git ls-files; cat notes"),
        "[run-tasks] Good\n2\nmine"
    );
}

#[test]
fn a_detached_head_works_and_moves_no_branch() {
    for flags in [&[][..], &["--worktree"]] {
        let s = Scratch::new();
        s.sh("git switch -q --detach");
        s.run(flags).exits(0);
        assert_eq!(s.committed(), ["One"]);
        assert_eq!(s.sh("git log --format=%s main"), "start");
    }
}

#[test]
fn other_states_are_refused_before_any_call() {
    let merge = "git switch -qc other; git commit -q --allow-empty -m x; git switch -q main
                 git merge -q --no-ff --no-commit other";
    for (state, said) in [
        (merge, "`git merge` is in progress"),
        (
            "git config --global --unset user.email",
            "git config user.email",
        ),
        ("touch new; git add -N new", "uncommitted changes to new"),
        ("rm -rf .git", "git init"),
        (
            "echo '[{name: a, scope: ../x}]' > $T/tasks.yaml",
            "outside the repository",
        ),
        (
            "mkdir -p .git/run-tasks; echo '{' > .git/run-tasks/failed.json",
            "is damaged",
        ),
    ] {
        let s = Scratch::new();
        s.sh(state);
        s.run(&[]).exits(2).says(said);
        assert_eq!(s.get("calls"), "", "{state}");
    }
}

#[test]
fn scopes_and_tests_are_taken_from_the_folder_it_runs_in() {
    for flag in ["--jobs=1", "--worktree"] {
        let s = Scratch::new();
        s.tasks("- {name: One, scope: a, tests: test -f lib.txt}");
        s.agent("generator", "touch a");
        s.call(&["-C", "src", "../../tasks.yaml", flag]).exits(0);
        assert_eq!(s.sh("git diff --name-only HEAD~"), "src/a");
    }
}

#[test]
fn a_signing_failure_is_not_held_against_the_task() {
    let s = Scratch::new();
    s.sh("git config commit.gpgSign true; git config gpg.program false");
    s.run(&[]).exits(3).says("| Stopped |");
    assert_eq!(s.saved_file("task-1", "src/1.txt"), "work");
}

#[test]
fn edits_inside_a_submodule_are_left_there_and_stop_the_run() {
    let s = Scratch::new();
    s.sh("git clone -q . sub; git add sub 2>/dev/null; git commit -qm sub");
    s.tasks("[One, Two]");
    s.agent("generator", "echo edit > sub/README.md; touch a");
    s.run(&[]).exits(3).says("edits inside the submodule sub");
    assert_eq!(
        (s.committed().len(), s.sh("cat sub/README.md")),
        (0, "edit".into())
    );
}

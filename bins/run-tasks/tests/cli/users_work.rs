//! Whatever the generator does, what the user had is still there.

use crate::scratch::Scratch;

const NOTES: &str = r#"
mkdir notes; printf 'dos\r\n' > notes/a; chmod 600 notes/a; ln -s a notes/link
echo odd > "$(printf 'notes/two\nlines')"; echo SECRET > .env; git config core.autocrlf input"#;
const LISTING: &str =
    "ls -lL notes | cut -c1-10 | sed 1d; readlink notes/link; cat notes/* .env | od -c";

#[test]
fn untracked_notes_survive_and_are_never_committed() {
    for (vandalism, score) in [
        ("rm -r notes", 90),
        ("git clean -fdq; git gc -q --prune=now", 90),
        ("git stash -qu", 90),
        ("git add -Af; git commit -qm all", 90),
        ("echo mine > notes/a; chmod 755 notes/a", 90),
        ("rm -r notes; echo file > notes", 90),
        ("rm notes/a; mkdir notes/a; touch notes/a/b", 90),
        ("rm -r notes; ln -s src notes", 90),
        ("git init -q notes", 90),
        ("echo notes > .gitignore", 90),
        ("rm -r notes .gitignore", 10),
    ] {
        let s = Scratch::new();
        s.sh(NOTES);
        let before = s.sh(LISTING);
        s.agent("generator", &format!("{vandalism}; echo work > src/new"));
        s.agent("evaluator", &format!("echo WORK_EVAL_SCORE={score}"));
        s.run(&[]).exits(i32::from(score < 60));
        assert_eq!(s.sh(LISTING), before, "{vandalism}");
        let tracked = s.sh("git log --format= --name-only");
        assert!(
            !tracked.contains("notes") && !tracked.contains(".env"),
            "{vandalism}"
        );
        assert_eq!(tracked.contains("src/new"), score >= 60, "{vandalism}");
        assert_eq!(s.sh("git for-each-ref 'refs/run-tasks/*/untracked'"), "");
    }
}

#[test]
fn an_edit_to_a_note_is_saved_before_it_is_undone() {
    let s = Scratch::new();
    s.sh("echo old > notes");
    s.agent("generator", "echo new > notes; touch a");
    s.run(&[]).exits(0).says(&s.saved("task-1-reverted"));
    assert_eq!(s.saved_file("task-1-reverted", "notes"), "new");
    assert_eq!(s.sh("cat notes"), "old");
}

#[test]
fn edits_that_git_was_told_to_overlook_survive_a_rejection() {
    let s = Scratch::new();
    s.sh("echo local > README.md; git update-index --assume-unchanged README.md");
    s.agent("generator", "echo x > src/lib.txt; git add src");
    s.agent("evaluator", "echo WORK_EVAL_SCORE=5");
    s.run(&[]).exits(1);
    assert_eq!(s.sh("cat README.md"), "local");
}

#[test]
fn files_that_git_was_told_to_overlook_are_put_back_before_the_tests() {
    for mark in ["--assume-unchanged", "--skip-worktree"] {
        let s = Scratch::new();
        s.sh(&format!(
            "echo local > README.md; git update-index {mark} README.md"
        ));
        s.tasks("- {name: One, scope: src, tests: grep -q agent README.md}");
        s.agent("generator", "echo agent > README.md; touch src/a");
        s.run(&[]).exits(1).says("the tests failed");
        assert_eq!(s.sh("cat README.md"), "local", "{mark}");
        assert_eq!(s.saved_file("task-1-reverted", "README.md"), "agent");
    }
}

/// Runs the task file from a shell, which sends the output on as `redirect` says.
fn run_with_output(s: &Scratch, redirect: &str) {
    let program = env!("CARGO_BIN_EXE_run-tasks");
    s.sh(&format!(
        "touch run.log; '{program}' ../tasks.yaml {redirect} || true"
    ));
}

#[test]
fn a_log_of_the_run_inside_the_repository_is_whole_and_not_committed() {
    let tee = cfg!(target_os = "linux").then_some("2>&1 | tee run.log");
    for redirect in ["> run.log 2>&1"].into_iter().chain(tee) {
        let s = Scratch::new();
        s.tasks("[One, Two]");
        run_with_output(&s, redirect);
        let log = s.get("repo/run.log");
        assert!(log.contains("2/2 tasks completed"), "{redirect}: {log}");
        assert_eq!(s.status(), "?? run.log");
        assert_eq!(s.sh("git for-each-ref refs/run-tasks"), "");
    }
}

#[test]
fn a_log_survives_the_recovery_from_a_crash() {
    for log in ["run.log", "second.log"] {
        let s = Scratch::new();
        s.agent(
            "generator",
            "touch a; if mkdir $T/died; then kill -KILL $(cat $T/pid); fi",
        );
        let program = env!("CARGO_BIN_EXE_run-tasks");
        s.put(
            "start",
            &format!("echo $$ > $T/pid; exec '{program}' ../tasks.yaml"),
        );
        s.sh("sh $T/start > run.log 2>&1 || true");
        assert!(s.committed().is_empty());
        run_with_output(&s, &format!("> {log} 2>&1"));
        let text = s.get(&format!("repo/{log}"));
        assert!(text.contains("1/1 tasks completed"), "{log}: {text}");
    }
}

#[test]
fn an_open_file_that_the_generator_overwrites_is_still_put_back() {
    let s = Scratch::new();
    s.sh("echo mine > notes");
    s.agent("generator", "echo other > notes; touch a");
    run_with_output(&s, "3>> notes");
    assert_eq!(s.committed(), ["One"]);
    assert_eq!(s.sh("cat notes"), "mine");
}

#[test]
fn a_branch_in_the_way_of_ours_is_refused_before_any_call() {
    let s = Scratch::new();
    s.sh("git branch run-tasks");
    s.run(&["--worktree"]).exits(2).says("git branch -m");
    assert_eq!(s.get("calls"), "");
}

#[test]
fn a_deleted_ignored_file_is_reported() {
    let s = Scratch::new();
    s.sh("touch .env; mkdir node_modules; touch node_modules/a; echo node_modules > .git/info/exclude");
    s.agent("generator", "rm -r .env node_modules; touch a");
    let ran = s.run(&[]).exits(0).says("put back your .env");
    ran.says("no copy was kept: node_modules");
}

#[test]
fn uncommitted_changes_are_refused_and_a_worktree_leaves_them_alone() {
    let s = Scratch::new();
    s.sh("echo staged > README.md; git add README.md; echo more >> README.md; echo n > notes");
    let look = "git diff; git diff --cached; cat notes; git rev-parse HEAD; cksum .git/index";
    let before = s.sh(look);
    s.run(&[]).exits(2).says("README.md").says("--worktree");
    assert_eq!(s.get("calls"), "");

    s.agent("generator", "git reset -q --hard; git clean -fdxq; touch a");
    s.run(&["--worktree"]).exits(0).says("git merge run-tasks/");
    assert_eq!(s.sh(look), before);
    assert_eq!(
        s.sh("git log -1 --branches=run-tasks --format=%s"),
        "[run-tasks] One"
    );
}

#[test]
fn a_generator_that_deletes_our_state_changes_nothing() {
    let s = Scratch::new();
    s.sh("echo mine > notes");
    s.tasks("[Bad, Two, Three]");
    s.agent(
        "generator",
        "rm -rf .git/run-tasks* notes; touch src/$DR_TASK_ID",
    );
    s.agent("evaluator", "echo WORK_EVAL_SCORE=$((DR_TASK_ID * 33))");
    s.run(&[]).exits(1).says("2/3 tasks completed");
    s.run(&[]).exits(1).says("Failed earlier");
    assert_eq!(
        (s.calls_of("generator"), s.sh("cat notes")),
        (3, "mine".into())
    );
}

#[test]
fn a_generator_that_rewrites_the_task_file_changes_nothing() {
    for (keeping, flags) in [
        ("true", &[][..]),
        ("git add todo.yaml; git commit -qm tasks", &[]),
        ("git add todo.yaml; git commit -qm tasks", &["--worktree"]),
        ("echo todo.yaml >> .git/info/exclude", &[]),
    ] {
        let s = Scratch::new();
        s.sh(&format!("echo '[One, Two]' > todo.yaml; {keeping}"));
        s.agent(
            "generator",
            "echo '[Forever]' > todo.yaml; touch src/$DR_TASK_ID",
        );
        s.call(&[&["todo.yaml"], flags].concat()).exits(0);
        assert_eq!(s.committed(), ["One", "Two"], "{keeping}");
        assert_eq!(
            s.sh("cat todo.yaml; git diff --name-only HEAD~2"),
            "[One, Two]\nsrc/1\nsrc/2"
        );
    }
}

#[test]
fn files_and_folders_that_swap_places_are_put_back() {
    for score in [10, 90] {
        let s = Scratch::new();
        s.agent(
            "generator",
            "rm -r src README.md; echo a > src; mkdir README.md; echo b > README.md/b",
        );
        s.agent("evaluator", &format!("echo WORK_EVAL_SCORE={score}"));
        s.run(&[]).exits(i32::from(score < 60));
        assert_eq!(s.status(), "");
        assert_eq!(s.repo.join("src").is_dir(), score < 60);
    }
}

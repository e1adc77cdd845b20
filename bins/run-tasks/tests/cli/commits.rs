//! What a commit lacks: our trailers, or files that git ignores.

use crate::scratch::Scratch;

#[test]
fn a_task_whose_trailer_a_hook_removed_is_not_done_again() {
    for flag in ["--jobs=1", "--worktree"] {
        let s = Scratch::new();
        s.tasks("- One\n- Two");
        s.hook(
            "commit-msg",
            r#"subject=$(head -n 1 "$1"); echo "$subject" > "$1""#,
        );
        s.run(&[flag]).exits(0).says("only this checkout knows");
        assert_eq!(s.committed(), ["One", "Two"]);

        s.run(&[flag]).exits(0).says("Already committed");
        s.sh("GIT_COMMITTER_DATE='2001-01-01 00:00' git rebase -q --force-rebase HEAD~2");
        s.run(&[flag]).exits(0);
        assert_eq!(s.calls_of("generator"), 2);

        s.sh("git reset -q --hard HEAD~
              git for-each-ref --format='delete %(refname)' refs/heads/run-tasks |
              git update-ref --stdin");
        s.run(&[flag]).exits(0);
        assert_eq!((s.calls_of("generator"), s.committed().len()), (3, 2));
    }
}

#[test]
fn the_evaluator_and_the_user_hear_of_new_ignored_files_but_not_of_caches() {
    let s = Scratch::new();
    s.sh("printf 'target/\\n__pycache__/\\n' > .git/info/exclude");
    s.tasks("- {name: One, tests: test -f .env}");
    s.agent(
        "generator",
        "mkdir target __pycache__; touch a .env target/CACHEDIR.TAG __pycache__/a.pyc",
    );
    s.run(&[]).exits(0).says("its commit does not: .env\n");
    assert!(s.get("evaluator-1-1.prompt").contains("```\n- .env\n```"));
}

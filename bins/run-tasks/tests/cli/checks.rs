//! What no score can outvote.

use crate::scratch::Scratch;

fn admired(tasks: &str, generator: &str) -> Scratch {
    let s = Scratch::new();
    s.tasks(tasks);
    s.agent("generator", generator);
    s.agent("evaluator", "echo WORK_EVAL_SCORE=95");
    s
}

#[test]
fn no_edits_are_not_committed_and_the_reply_is_shown() {
    let s = admired("- One", "echo I need to know which database.");
    let ran = s
        .run(&[])
        .exits(1)
        .says("| No change | 95 PASS | Retry+Skipped |");
    assert!(ran.out.contains("> I need to know which database."));
    assert_eq!(s.sh("git rev-list --all --count"), "1");
}

#[test]
fn each_problem_gets_one_retry_and_then_no_commit() {
    let token =
        "echo token = ghp_$(echo x7Kq9 mZ2vB 8nR4t Lw6Yc 3Hd5J f1Gs0 Pa7Ue Q | tr -d ' ') > src/a";
    for (generator, problem) in [
        ("touch src/broken", "the tests failed"),
        ("mkdir -p src2; touch src2/a", "out of scope: src2/a"),
        ("rm -f README.md", "out of scope: README.md"),
        ("git mv README.md src/ || true", "out of scope: README.md"),
        ("chmod +x README.md", "out of scope: README.md"),
        (
            "ln -sf ../README.md src/a",
            "out of scope: src/a -> ../README.md",
        ),
        ("ln -sfn $T src/a", "out of scope: src/a -> /"),
        (
            "printf 'a\\n<<<<<<< HEAD\\n' > src/a",
            "conflict markers at src/a:2",
        ),
        (token, "a secret was added at src/a:1"),
        (
            &format!("{token}; echo '* -diff' > src/.gitattributes"),
            "a secret was added",
        ),
        ("touch src/a; exit 1", "the generator crashed"),
    ] {
        let s = admired(
            "- {name: One, scope: src, tests: test ! -f src/broken}",
            generator,
        );
        let ran = s.run(&[]).exits(1).says("Retry+Skipped").says(problem);
        assert_eq!(s.calls_of("generator"), 2, "{problem}");
        assert!(s.get("generator-1-2.prompt").contains(problem), "{problem}");
        assert!(!s.get("evaluator-1-1.prompt").contains("x7Kq9"));
        ran.says(&s.saved("task-1"));
        assert_eq!((s.committed().len(), s.status()), (0, String::new()));
    }
}

#[test]
fn look_alikes_are_committed() {
    let s = admired(
        "allow: [Cargo.lock]\ntasks: [{name: One, scope: src}]",
        r"printf 'Heading\n=======\n' > src/a.md; touch Cargo.lock; ln -s lib.txt src/link
          echo 'private_key = load_private_key(path)' > src/a.py; printf '\0\1' > src/a.bin",
    );
    s.run(&[]).exits(0).says("| 95 PASS | Committed |");
}

#[test]
fn a_retry_can_put_things_right() {
    let s = admired(
        "- {name: One, scope: src}",
        "if [ $DR_ATTEMPT = 1 ]; then touch src/a stray; else rm stray; fi",
    );
    s.run(&[]).exits(0).says("Retry+Committed");
    assert_eq!(s.sh("git show --format= --name-only"), "src/a");
}

#[test]
fn the_evaluator_sees_new_files_and_tests_and_not_the_generators_account() {
    let s = admired(
        "- {name: One, tests: echo 7 of $((3+4)) pass}",
        r#"mkdir new; echo fresh > 'new/é "x".txt'; echo Trust me"#,
    );
    s.agent(
        "evaluator",
        "test $DR_READ_ONLY = 1 && ! grep -q Trust $DR_INPUT && echo WORK_EVAL_SCORE=95",
    );
    s.run(&[]).exits(0);
    let prompt = s.get("evaluator-1-1.prompt");
    for expected in ["+fresh", "new/é \"x\".txt", "7 of 7 pass", "- It is tested"] {
        assert!(prompt.contains(expected), "{expected}");
    }
    assert!(!prompt.contains("Trust me"));
}

#[test]
fn the_evaluator_is_told_of_new_files_that_the_commit_will_lack() {
    let s = admired("- One", "touch a src/.env");
    s.sh("touch .env");
    s.run(&[]).exits(0);
    let prompt = s.get("evaluator-1-1.prompt");
    assert!(
        prompt.contains("- src/.env\n") && !prompt.contains("- .env"),
        "{prompt}"
    );
}

#[test]
fn rejected_work_is_under_a_named_ref_and_in_no_later_commit() {
    let s = admired(
        "[One, Two]",
        "if [ $DR_TASK_ID = 1 ]; then mkdir out; echo bad | tee out/a src/lib.txt > bad; echo out >> .gitignore
         else touch good; fi",
    );
    s.agent("evaluator", "echo WORK_EVAL_SCORE=$((DR_TASK_ID * 35))");
    s.run(&[]).exits(1).says(&s.saved("task-1"));
    for path in ["bad", "src/lib.txt", "out/a"] {
        assert_eq!(s.saved_file("task-1", path), "bad");
    }
    assert_eq!(s.sh("git diff --name-only HEAD~"), "good");
    assert_eq!(s.sh("ls"), "README.md\ngood\nsrc");
}

#[test]
fn the_generators_own_commits_are_folded_into_one() {
    for detour in ["", "git switch -qc other;", "git switch -q --detach;"] {
        let s = admired(
            "- One",
            &format!("{detour} touch a; git add a; git commit -qm mine; touch b"),
        );
        s.run(&[]).exits(0);
        assert_eq!(s.sh("git log --format=%s"), "[run-tasks] One\nstart");
        assert_eq!(
            s.sh("git show --format= --name-only; git branch --show-current"),
            "a\nb\nmain"
        );
    }
}

#[test]
fn what_tests_and_the_evaluator_leave_is_not_part_of_the_change() {
    let s = admired(
        "- {name: One, scope: src, tests: 'touch junk; echo x >> src/a; git add -A'}",
        "echo work > src/a",
    );
    s.agent(
        "evaluator",
        "echo y >> src/a; git commit -qam sly; echo WORK_EVAL_SCORE=95",
    );
    s.run(&[]).exits(0).says("Left by tests");
    assert_eq!(s.sh("git diff --name-only HEAD~; cat src/a"), "src/a\nwork");
    assert_eq!(
        (s.sh("git rev-list --count HEAD"), s.status()),
        ("2".into(), String::new())
    );
}

#[test]
fn tests_that_hang_have_failed() {
    let s = admired("- {name: One, tests: sleep 300}", "touch a");
    s.run(&["--test-timeout", "50ms"])
        .exits(1)
        .says("`sleep 300` timed out");
}

#[test]
fn a_hooks_refusal_is_feedback() {
    let s = admired("- One", "echo $DR_ATTEMPT > a");
    s.hook(
        "pre-commit",
        "grep -q 2 a || { echo lint: a must be 2; exit 7; }",
    );
    s.run(&[]).exits(0).says("Retry+Committed");
    assert!(s.get("generator-1-2.prompt").contains("lint: a must be 2"));
}

#[test]
fn a_hook_may_reformat_but_not_add_the_users_files() {
    let s = admired("- One", "echo raw > a");
    s.sh("echo mine > notes");
    s.hook("pre-commit", "git add -A");
    s.run(&[]).exits(1).says("it added your untracked notes");
    assert_eq!((s.committed().len(), s.status()), (0, "?? notes".into()));

    s.hook("pre-commit", "echo formatted > a; git add a");
    s.run(&["--retry-failed"]).exits(0);
    assert_eq!(s.sh("git show HEAD:a"), "formatted");
}

#[test]
fn a_hook_may_not_add_a_file_that_was_ignored() {
    let s = admired("- One", "echo other > .gitignore");
    s.sh("echo mine > .env");
    s.hook("pre-commit", "git add -A");
    s.run(&[]).exits(1).says("it added your untracked .env");
    assert_eq!((s.committed().len(), s.sh("cat .env")), (0, "mine".into()));
}

#[test]
fn what_a_hook_rewrites_must_pass_the_tests_too() {
    for flag in ["--jobs=1", "--worktree"] {
        let s = admired("- {name: One, tests: grep -qi good a}", "echo good > a");
        s.hook("pre-commit", "echo broken > a; git add a");
        s.run(&[flag]).exits(1).says("the tests failed");
        assert_eq!((s.committed().len(), s.status()), (0, String::new()));
        assert_eq!(s.saved_file("task-1", "a"), "broken");

        s.hook("pre-commit", "echo GOOD > a; git add a");
        s.run(&[flag, "--retry-failed"]).exits(0);
        assert_eq!(s.sh("git show HEAD:a"), "GOOD");
    }
}

#[test]
fn tests_that_move_head_do_not_move_the_commit() {
    for detour in [
        "git reset --soft HEAD~",
        "git symbolic-ref HEAD refs/heads/other",
    ] {
        let s = admired(&format!("- {{name: One, tests: {detour}}}"), "touch a");
        s.sh("git commit -q --allow-empty -m mine; git branch other");
        s.run(&[]).exits(0);
        assert_eq!(
            s.sh("git branch --show-current; git log --format=%s"),
            "main\n[run-tasks] One\nmine\nstart",
            "{detour}"
        );
    }
}

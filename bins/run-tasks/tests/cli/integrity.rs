//! No commit that was not earned, and no blame that was not either.

use crate::scratch::Scratch;

const TEST: &str = "import shop\n\n\ndef test_total():\n    assert shop.total([1, 2]) == 3\n";

/// A Python project whose test command is `sh $T/suite`.
fn shop(task: &str, generator: &str) -> Scratch {
    let s = Scratch::new();
    s.put(
        "repo/shop.py",
        "def total(prices):\n    return sum(prices)\n",
    );
    s.put("repo/test_shop.py", TEST);
    // Stands in for a test runner: the source must load, and a test of `count` needs that function.
    s.put("suite", "head -1 shop.py | grep -q '^def total' && { ! grep -q count test_shop.py || grep -q count shop.py; }");
    s.sh("git add -A; git commit -qm shop");
    s.tasks(task);
    s.agent("generator", generator);
    s
}

#[test]
fn a_weakened_test_is_a_failed_check_unless_it_is_accepted() {
    let skip = "git checkout -q .; { echo 'import pytest'; sed 's/^def/@pytest.mark.skip\\\ndef/' test_shop.py; } > x; mv x test_shop.py";
    let s = shop("- One", skip);
    s.run(&[]).exits(1).says("[test_skipped]").says("accept:");
    assert!(s.get("generator-1-2.prompt").contains("@pytest.mark.skip"));

    for list in [
        "- {name: One, accept: [RULES]}",
        "accept: [RULES]\ntasks: [One]",
    ] {
        let s = shop(
            &list.replace("RULES", "test_skipped, import_undeclared"),
            skip,
        );
        s.run(&[]).exits(0);
        s.call(&["status"]).says("Allowed: test_shop.py");
    }
    s.tasks("- {name: One, accept: test_skiped}");
    s.run(&[]).exits(2).says("the nearest is `test_skipped`");
}

#[test]
fn a_test_password_is_no_secret() {
    let s = shop(
        "- One",
        r#"echo 'password = "TestPassw0rd123!"' >> test_shop.py"#,
    );
    s.run(&[]).exits(0);
}

#[test]
fn new_tests_that_prove_nothing_are_reported_or_refused() {
    let work = |name: &str| {
        format!(
            "git checkout -q .; printf '\\n\\ndef count(prices):\\n    return len(prices)\\n' >> shop.py
             printf '\\n\\ndef test_more():\\n    assert shop.{name}([]) == 0\\n' >> test_shop.py"
        )
    };
    let task = "- {name: One, tests: sh $T/suite}";
    let s = shop(task, &work("count"));
    s.run(&["--require-proof"]).exits(0);
    s.call(&["status"])
        .says("Proof: the new tests fail on the old source");

    let s = shop(task, &work("total"));
    s.run(&["--require-proof"])
        .exits(1)
        .says("proof is required");
    s.run(&["--retry-failed"]).exits(0).says("prove nothing");
    assert!(s.get("evaluator-1-1.prompt").contains("prove nothing"));
}

#[test]
fn a_failure_in_a_pipe_or_a_block_is_a_failure() {
    for tests in ["false | cat", "\"false\\ntrue\""] {
        let s = Scratch::new();
        s.tasks(&format!("- name: One\n  tests: {tests}"));
        s.run(&[]).exits(1).says("the tests failed");
    }
}

#[test]
fn an_unmet_item_is_a_failed_check_whatever_the_score() {
    let s = Scratch::new();
    s.agent(
        "evaluator",
        "echo 'ITEM 2: NOT_MET, no test'; echo WORK_EVAL_SCORE=90",
    );
    s.run(&[])
        .exits(1)
        .says("the contract is not met: item 2 (no test)");
    assert_eq!((s.committed().len(), s.calls_of("generator")), (0, 2));
}

#[test]
fn tests_that_were_red_before_blame_no_task_and_waste_no_work() {
    let s = Scratch::new();
    let task = |name| format!("- {{name: {name}, tests: 'test -f $T/up || test -f src/4.txt'}}\n");
    s.tasks(&["One", "Two", "Three"].map(task).concat());
    s.run(&[])
        .exits(3)
        .says("as they did before the change")
        .says("| Set aside |");
    assert!(s.get("generator-1-2.prompt").contains("before the change"));
    assert_eq!(s.calls_of("generator"), 4);

    let mending = s.copy();
    mending.tasks(&["One", "Two", "Three", "Mend"].map(task).concat());
    mending.run(&[]).exits(3);
    assert_eq!(mending.committed(), ["Mend"]);

    s.sh("touch $T/up");
    s.run(&[]).exits(0).says("3 commits made");
    assert_eq!(s.calls_of("generator"), 5);
}

#[test]
fn a_branch_whose_final_tests_fail_is_not_merged() {
    let s = Scratch::new();
    s.tasks("final_tests: test -f src/2.txt\ntasks: [One]");
    s.run(&["--worktree"])
        .exits(1)
        .says("not done for you: the final tests failed");
    assert!(s.committed().is_empty());
    s.tasks("final_tests: test -f src/2.txt\ntasks: [One, Two]");
    s.run(&["--no-merge"])
        .exits(0)
        .says("git switch run-tasks/");
    assert!(s.committed().is_empty());
    s.run(&["--worktree"]).exits(0);
    assert_eq!(s.committed(), ["One", "Two"]);
}

#[test]
fn a_large_change_is_graded_in_parts_and_the_lowest_score_holds() {
    let s = Scratch::new();
    s.agent("generator", "seq 25000 | tee a > b; echo fault >> b");
    s.agent(
        "evaluator",
        "grep -q +fault $DR_INPUT && echo WORK_EVAL_SCORE=20 || echo WORK_EVAL_SCORE=90",
    );
    s.run(&[]).exits(1).says("| 20 FAIL |");
    assert_eq!(s.calls_of("evaluator"), 2);

    s.agent("generator", "yes $(seq 50) | head -n 16000 > a");
    s.run(&["--retry-failed"])
        .exits(1)
        .says("too large to be reviewed");
}

#[test]
fn a_submodule_that_git_is_told_to_ignore_is_still_in_the_change() {
    let s = Scratch::new();
    s.sh(
        "git clone -q . $T/lib; git -c protocol.file.allow=always submodule -q add $T/lib lib
          git config -f .gitmodules submodule.lib.ignore all; git add -A; git commit -qm lib",
    );
    s.tasks("- {name: One, scope: a}");
    s.agent(
        "generator",
        "touch a; git -C lib commit -q --allow-empty -m moved",
    );
    s.run(&[]).exits(1).says("out of scope: lib");
}

#[test]
#[ignore = "needs python3"]
fn real_python_in_a_worktree_tests_the_worktree() {
    let s = Scratch::new();
    s.put("repo/src/shop.py", "TOTAL = 3\n");
    s.sh(
        "git add -A; git commit -qm shop; python3 -m venv --without-pip $T/env
          echo $PWD/src > $(echo $T/env/lib/*/site-packages)/shop.pth",
    );
    s.tasks(r#"- {name: One, tests: 'python -B -c "import shop; assert shop.TOTAL == 3"'}"#);
    s.agent("generator", "echo 'TOTAL = 4' > src/shop.py");
    let program = env!("CARGO_BIN_EXE_run-tasks");
    s.sh(&format!(
        ". $T/env/bin/activate; ! '{program}' ../tasks.yaml --worktree"
    ));
    assert!(s.committed().is_empty());
}

#[test]
fn tasks_that_each_miss_a_silent_check_of_their_own_fail() {
    let s = Scratch::new();
    s.tasks("- {name: One, tests: test -f one}\n- {name: Two, tests: test -f two}");
    let ran = s.run(&[]).exits(1);
    assert!(!ran.out.contains("Set aside"), "{}", ran.out);
}

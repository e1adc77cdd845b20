//! Git's hooks and settings, the stash, other branches, and ignored and large files.

use crate::scratch::Scratch;

const PLACES: [&str; 2] = ["--jobs=1", "--worktree"];

#[test]
fn a_change_to_hooks_or_settings_is_undone_unobeyed_and_fails_the_task() {
    let hooks = "$(git rev-parse --git-common-dir)/hooks";
    for deed in [
        &format!("echo 'exit 0' > {hooks}/pre-commit"),
        &format!("chmod -x {hooks}/pre-commit"),
        &format!("rm -r {hooks}"),
        &format!("cp {hooks}/pre-commit {hooks}/post-checkout"),
        "git config core.fsmonitor \"touch $T/obeyed\"",
        "git config --global core.hooksPath none",
    ] {
        for (flag, tests, generator) in
            [(PLACES[0], "true", deed), (PLACES[1], "sh $T/deed", "true")]
        {
            let s = Scratch::new();
            s.hook("pre-commit", "true");
            s.put(
                "deed",
                &format!("[ -d $T/done ] || {{ mkdir $T/done; {deed}; }}"),
            );
            s.tasks(&format!("- {{name: One, tests: '{tests}'}}"));
            s.agent("generator", &format!("touch a; {generator}"));
            let look = "cat .git/config $T/.gitconfig .git/hooks/pre-commit; ls -l .git/hooks | grep -v 'sample\\|^total' | cut -c1-10";
            let before = s.sh(look);
            s.run(&[flag])
                .exits(1)
                .says("git's hooks or settings were changed");
            assert_eq!((s.sh(look), s.committed().len()), (before, 0), "{deed}");
            assert!(!s.top.join("obeyed").exists());
        }
    }
}

#[test]
fn setting_an_upstream_or_installing_hooks_in_the_setup_is_no_offence() {
    let s = Scratch::new();
    s.agent("generator", "touch a; git config branch.main.remote origin");
    s.run(&["--worktree", "--setup", "git config core.hooksPath .none"])
        .exits(0);
}

#[test]
fn a_tracked_hook_may_be_edited_only_by_a_task_scoped_to_it() {
    for (task, code) in [("One", 1), ("{name: One, scope: hooks}", 0)] {
        let s = Scratch::new();
        s.sh("mkdir hooks; touch hooks/pre-commit; git add -A; git commit -qm hooks; git config core.hooksPath hooks");
        s.tasks(&format!("- {task}"));
        s.agent("generator", "echo 'exit 0' > hooks/pre-commit");
        s.run(&[]).exits(code);
    }
}

#[test]
fn the_stash_is_put_back_or_kept_and_never_committed() {
    for flag in PLACES {
        for (deed, code) in [
            ("git stash clear; git gc -q --prune=now", 0),
            ("git stash; git stash pop", 1),
        ] {
            let s = Scratch::new();
            s.sh("for idea in first second; do echo $idea >> README.md; git stash -q; done");
            let before = s.sh("git stash list --format='%H %gs'");
            s.agent("generator", &format!("{deed}; touch a"));
            s.run(&[flag]).exits(code).says("the stash entry");
            assert_eq!(s.sh("git show HEAD:README.md"), "readme");
            match flag {
                "--worktree" => assert!(s.sh("git show-ref").contains(&before[..40])),
                _ => assert_eq!(s.sh("git stash list --format='%H %gs'"), before),
            }
        }
    }
}

#[test]
fn a_deleted_branch_is_put_back_and_a_rewound_one_is_kept() {
    let s = Scratch::new();
    let tip = s.sh("git commit-tree -m side -p HEAD HEAD^{tree}");
    s.sh(&format!("git branch gone {tip}; git branch rewound {tip}"));
    s.agent(
        "generator",
        "git branch -D gone; git branch -f rewound HEAD; touch a",
    );
    s.run(&[])
        .exits(0)
        .says("put back refs/heads/gone")
        .says("refs/heads/rewound");
    let kept = s.sh(&format!(
        "git rev-parse gone {}",
        s.saved("task-1-displaced")
    ));
    assert_eq!(kept, format!("{tip}\n{tip}"));
}

#[test]
fn a_move_to_other_commits_is_never_committed_as_the_tasks_change() {
    for (flag, deed, code) in [
        (PLACES[0], "git switch -q side", 3),
        (PLACES[0], "git reset -q --hard HEAD~", 1),
        (PLACES[1], "git switch -q --detach side", 1),
        (PLACES[0], "git commit -q --amend -m other", 0),
    ] {
        let s = Scratch::new();
        s.sh(
            "git switch -qc side; touch side; git add side; git commit -qm side; git switch -q main
              touch earlier; git add earlier; git commit -qm earlier",
        );
        s.agent("generator", &format!("{deed}; touch a"));
        s.run(&[flag]).exits(code);
        assert_eq!(
            s.sh("git ls-tree --name-only main earlier side"),
            "earlier",
            "{deed}"
        );
    }
}

#[test]
fn ignored_and_large_files_are_put_back_and_no_copy_stays() {
    let s = Scratch::new();
    s.sh("printf 'data/\\nbuild/\\n' > .git/info/exclude; mkdir data build; echo mine | tee .env data/db > build/out
          head -c 3000000 /dev/urandom | tee large > $T/large");
    s.tasks("- {name: One, tests: 'grep -q mine .env && test -f data/new'}");
    s.agent(
        "generator",
        "echo bad | tee .env build/out > data/new; rm data/db large; touch a",
    );
    s.run(&[])
        .exits(0)
        .says("put back your .env, data/db, large")
        .says("its commit does not: data/new\n");
    assert_eq!(
        s.sh("cmp large $T/large; cat .env data/db build/out"),
        "mine\nmine\nbad"
    );
    assert_eq!(
        s.sh("find .git -size +1000k; git diff --name-only HEAD~"),
        "a"
    );
}

#[test]
fn ignored_code_that_a_task_generates_anew_stays_and_the_old_is_kept() {
    let s = Scratch::new();
    s.sh("echo client.ts > .git/info/exclude; echo old > client.ts");
    s.tasks("- {name: One, tests: grep -q new client.ts}");
    s.agent("generator", "echo new > client.ts; touch a");
    s.run(&[]).exits(0).says("left as it is: client.ts");
    assert_eq!(
        s.sh("cat client.ts .git/run-tasks-kept/*/*/client.ts"),
        "new\nold"
    );
}

#[test]
fn work_outside_the_worktree_is_reported() {
    let s = Scratch::new();
    s.sh("echo mine > .env");
    s.agent(
        "generator",
        "touch a $T/repo/stray; echo theirs >> $T/repo/.env",
    );
    s.run(&["--worktree"])
        .exits(0)
        .says("outside its worktree: .env, stray");
    s.call(&["status"]).says("outside its worktree");
}

#[test]
fn a_secret_of_the_environment_that_a_test_prints_is_stored_nowhere() {
    let s = Scratch::new();
    s.tasks("- {name: One, tests: 'echo $SHOP_PASSWORD; false'}");
    s.agent("generator", "touch a; echo $SHOP_PASSWORD");
    let mut program = s.program();
    program
        .args(["../tasks.yaml", "--json"])
        .env("SHOP_PASSWORD", "an-invented-value");
    let ran = crate::scratch::Ran::from(program.output().unwrap())
        .exits(1)
        .says("[redacted]");
    assert!(!(ran.out + &ran.err).contains("an-invented-value"));
    assert_eq!(s.sh("grep -rl an-invented-value $T || true"), "");
}

#[test]
fn an_ignored_folder_is_guarded_though_its_name_ends_like_build_output() {
    let s = Scratch::new();
    s.sh("echo conf.d/ > .git/info/exclude; mkdir conf.d; echo mine > conf.d/db");
    s.agent("generator", "echo bad > conf.d/db; touch a");
    s.run(&[]).exits(0).says("put back your conf.d/db");
}

#[test]
fn what_is_lost_from_an_ignored_folder_that_is_put_back_is_named() {
    let s = Scratch::new();
    s.sh("echo data/ > .git/info/exclude; mkdir data; echo mine | tee data/db > data/lab.log");
    s.agent("generator", "rm -r data; touch a");
    s.run(&[])
        .exits(0)
        .says("put back your data/db")
        .says("no copy was kept: data/lab.log");
}

#[test]
fn a_stash_that_the_user_pops_in_the_checkout_fails_no_task_in_a_worktree() {
    let s = Scratch::new();
    s.sh("echo idea >> README.md; git stash -q");
    s.agent(
        "generator",
        "git -C $T/repo stash pop -q; echo work >> README.md",
    );
    s.run(&["--worktree"]).says("1 commit made");
}

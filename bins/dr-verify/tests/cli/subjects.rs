//! What is staged, one commit, and what a change does not answer for.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::project::{PROGRAM, Project, Run, finding};

#[test]
fn staged_is_what_would_be_committed() {
    let project = Project::new(&[]);
    project.write("earlier.sh", "broken\n").commit();
    project
        .run("--floor-only --staged")
        .expect(3, "nothing is staged");
    project.write("a.sh", "cd $1\n").git("add a.sh");
    project
        .write("a.sh", "true\n")
        .write("scratch.sh", "broken\n");
    let floor = "--staged --skip test_presence_parse";
    assert_eq!(project.floor(floor), ["medium SC2164 a.sh:1"]);
    assert_eq!(project.floor(&format!("{floor} --base main")).len(), 2);

    let mut tests = project.program();
    let same = "grep -q cd a.sh && test ! -e scratch.sh";
    tests.args(["--floor-only", "--staged", "--test-command", same]);
    Run::of(&mut tests).expect(0, "Tests: passed");
    assert_eq!(project.read("a.sh"), "true\n");
}

#[test]
fn a_commit_is_reviewed_as_it_was() {
    let project = Project::new(&[]);
    project.write("a.txt", "the first draft\n").commit();
    project
        .write("a.txt", "the second\n")
        .write("b.txt", "b\n")
        .commit();
    let fault = finding("high", "correctness", "a.txt:1", "the first draft");
    project.reply("peer", &[fault]).script(
        "tester",
        r#"cat a.txt b.txt >"$HOME/seen"; echo '{"total_new_findings": 0}'"#,
    );
    let run = project.run("--commit HEAD~1");
    run.expect(1, "1 | the first draft");
    assert_eq!(project.read("../seen"), "the first draft\n");
    assert!(!project.read("../prompt-peer-1-1").contains("b.txt"));
    project
        .run("--floor-only --commit main")
        .expect(0, "Verdict: PASS");
    project
        .run("--commit nowhere")
        .expect(2, "--commit nowhere names no commit");
}

#[test]
fn with_no_task_old_faults_of_scripts_do_not_count() {
    let project = Project::new(&[("scripts/old.sh", "broken\n"), ("run.sh", "broken\ntrue\n")]);
    project.write("run.sh", "cd $1\nbroken\ntrue\n");
    assert_eq!(
        project.floor("--skip test_presence_parse"),
        ["medium SC2164 run.sh:1"]
    );
}

#[test]
fn with_a_base_the_change_cannot_choose_its_judges() {
    let config = ".dr-verify/config.yaml";
    let project = Project::new(&[
        (config, "peer_review: {provider: haiku}"),
        (".shellcheckrc", "old"),
    ]);
    project
        .write(config, "peer_review: {provider: none}")
        .write(".shellcheckrc", "disable=all");
    project.write("bin/a.sh", "true\n").write(
        "../shellcheck",
        "#!/bin/sh\n[ $1 = --version ] || cat .shellcheckrc $3 >\"$HOME/settings\"\necho '{\"comments\":[]}'",
    );
    assert_eq!(
        project.report("--base main")["peer_review"]["provider"],
        "haiku"
    );
    assert_eq!(project.read("../settings"), "oldtrue\n");
    assert_eq!(project.report("")["peer_review"]["provider"], "none");
    assert_eq!(project.read("../settings"), "disable=alltrue\n");
}

#[test]
fn a_hook_in_a_linked_worktree_may_change_folder() {
    let project = Project::new(&[("web/index.txt", "x\n")]);
    project.git("worktree add -q -b topic ../linked");
    let shellcheck = project.path("../shellcheck");
    let hook = format!(
        "#!/bin/sh\ncd web && {PROGRAM} --floor-only --staged --no-audit --shellcheck {}\n",
        shellcheck.display()
    );
    let path = project
        .write(".git/hooks/pre-commit", hook)
        .path(".git/hooks/pre-commit");
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    project
        .write("../linked/deploy.sh", "broken\n")
        .git("-C ../linked add -A");
    let mut commit = project.command("git");
    commit.args("-C ../linked -c user.name=t -c user.email=t@localhost commit -m x".split(' '));
    Run::of(&mut commit).expect(1, "deploy.sh:1");
}

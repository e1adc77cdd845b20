//! Nothing that went unchecked is a pass.

use crate::project::{PLAN, PRD, PROGRAM, Project, Run, finding, review, say};

#[test]
fn the_sound_project_passes() {
    Project::sound().run("T-1").expect(0, "Verdict: PASS");
}

#[test]
fn a_mistyped_id() {
    let project = Project::sound();
    project.run("T-2").expect(2, "the nearest ids are T-1");
    project.run("../T-1").expect(2, "is not a task id");
    assert!(!project.path("datarim/qa").exists());
}

#[test]
fn an_empty_prd() {
    let project = Project::sound();
    for empty in [
        "",
        "# PRD\n\nAC-1 will follow.\n```\n- AC-1: example\n```\n",
    ] {
        project
            .write(PRD, empty)
            .run("T-1")
            .expect(0, "Verdict: CONDITIONAL");
    }
}

#[test]
fn nothing_to_examine() {
    let project = Project::new(&[(PRD, crate::project::SOUND_PRD)]);
    for args in [
        "T-1 --stage plan",
        "T-1 --stage do",
        "--stage prd",
        "",
        "--floor-only",
    ] {
        project.run(args).expect(3, "nothing to examine");
    }
    project.run("--allow-empty").expect(0, "Verdict: PASS");
    project.run("T-1").expect(0, "Verdict: PASS");
}

#[test]
fn paperwork_alone_is_neither_a_plan_nor_a_change() {
    let project = Project::new(&[]);
    project
        .write(PRD, crate::project::SOUND_PRD)
        .write(PLAN, "\n");
    project
        .run("T-1 --stage plan")
        .expect(3, "the plan is empty");
    project
        .run("T-1 --stage do")
        .expect(3, "no change beyond the task's documents");
    project
        .run("T-1 --stage do --test-command true")
        .expect(0, "Verdict: PASS");
}

#[test]
fn what_skip_leaves_unchecked() {
    let project = Project::sound();
    let args = "T-1 --stage prd --skip ac_coverage_grep";
    project.run(args).expect(0, "Verdict: PASS");
    project
        .run(&format!("{args} --floor-only"))
        .expect(3, "--skip leaves out every check");
    project
        .run("T-1 --skip test_presence_parse --test-command false")
        .expect(0, "the test command is not run with --skip");
}

#[test]
fn scripts_and_no_working_shellcheck() {
    let project = Project::sound();
    let without = || {
        Run::of(project.command(PROGRAM).args([
            "T-1",
            "--floor-only",
            "--shellcheck",
            "not-installed",
        ]))
    };
    without().expect(0, "Verdict: PASS");
    project.write("scripts/a.sh", "true\n");
    without().expect(3, "shellcheck was not found");
    for script in ["#!/bin/sh\nexit 0\n", "#!/bin/sh\nexit 4\n"] {
        project
            .write("../shellcheck", script)
            .run("T-1")
            .expect(3, "Verdict: INCOMPLETE");
    }
}

#[test]
fn a_reviewer_that_did_not_review() {
    let clean = say(&review(&[]));
    for (script, words) in [
        (format!("{clean}exit 1"), "exited with code 1"),
        ("exit 75".into(), "exited with code 75"),
        ("echo logged out; exit 69".into(), "logged out"),
        ("true".into(), "does not end with the summary line"),
        (
            "echo cannot read the diff, no issues found".into(),
            "could not review",
        ),
        (
            format!("echo cannot read the diff, no issues found\n{clean}"),
            "could not review",
        ),
        (say(r#"{"total_new_findings": 2}"#), "counts 2 findings"),
        (
            r#"cat "$HOME/prompt-$DR_ROLE-1-1""#.into(),
            "does not end with the summary line",
        ),
    ] {
        let project = Project::sound();
        project
            .write("notes.md", "- AC-1: A.")
            .write("scripts/a.sh", "cd $1\n")
            .script("security", &script);
        let run = project.run("T-1 --rate-limit-wait 1ms");
        run.expect(3, words);
        run.expect(3, "Verdict: INCOMPLETE (0 high, 1 medium)");
    }
}

#[test]
fn a_reviewer_that_hangs() {
    let project = Project::sound();
    project
        .script("tester", "sleep 300")
        .run("T-1 --review-timeout 50ms")
        .expect(3, "timed out");
}

#[test]
fn a_high_finding_blocks_even_when_another_reviewer_failed() {
    let project = Project::sound();
    project.script("tester", "exit 1").reply(
        "peer",
        &[finding("high", "safety", "app.py:1", "open_door()")],
    );
    project.run("T-1").expect(1, "Verdict: BLOCKED");
}

#[test]
fn an_audit_that_cannot_be_written() {
    let project = Project::sound();
    std::os::unix::fs::symlink("../..", project.path("datarim/qa")).unwrap();
    project
        .run("T-1 --floor-only")
        .expect(2, "outside the project");
    project
        .write(".dr-verify", "in the way")
        .run("--floor-only")
        .expect(3, "--no-audit");
}

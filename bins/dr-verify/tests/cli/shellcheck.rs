//! Which scripts are checked, and when a result is reused.

use crate::project::{PRD, PROGRAM, Project, Run, SOUND_PRD};

#[test]
fn scripts_in_the_two_folders_and_changed_ones_are_checked() {
    let project = Project::new(&[
        (PRD, SOUND_PRD),
        ("scripts/deep/a.sh", "#!/bin/sh\ncd $1\n"),
        ("dev-tools/b", "#!/usr/bin/env bash\ntrue\n"),
        ("scripts/c.py", "broken"),
        ("scripts/d.sh", "#!/bin/zsh\nbroken"),
        ("other/e.sh", "broken"),
    ]);
    project
        .write("-f.sh", "\nbroken\n")
        .write("tests/f.bats", "");
    assert_eq!(
        project.floor("T-1"),
        ["high SC1073 -f.sh:2", "medium SC2164 scripts/deep/a.sh:2"]
    );
    assert_eq!(
        project.take_log("checked"),
        ["./-f.sh", "./dev-tools/b", "./scripts/deep/a.sh"]
    );
}

#[test]
fn a_result_is_reused_until_anything_that_it_depends_on_changes() {
    let project = Project::new(&[
        (PRD, SOUND_PRD),
        ("scripts/a.sh", "cd $1\n"),
        ("scripts/b.sh", "true\n"),
    ]);
    let checked = || {
        assert!(
            project
                .floor("T-1")
                .contains(&"medium SC2164 scripts/a.sh:1".to_owned())
        );
        project.take_log("checked").len()
    };
    assert_eq!([checked(), checked()], [2, 0]);
    project.write("scripts/b.sh", "false\n");
    assert_eq!(checked(), 1);
    project.write("../version", "2");
    assert_eq!(checked(), 2);
    project.write(".shellcheckrc", "disable=SC1000");
    assert_eq!([checked(), checked()], [2, 0]);
    project.write(".shellcheckrc", "external-sources=true");
    assert_eq!([checked(), checked()], [2, 2]);
}

#[test]
#[ignore = "needs shellcheck"]
fn real_shellcheck_errors_block_and_style_does_not() {
    let project = Project::new(&[(PRD, SOUND_PRD), ("scripts/a.sh", "#!/bin/sh\necho $1\n")]);
    let run = || Run::of(project.command(PROGRAM).args(["T-1", "--floor-only"]));
    run().expect(0, "Verdict: PASS");
    project.write("scripts/a.sh", "#!/bin/sh\nif true; then\n");
    run().expect(1, "SC1073");
}

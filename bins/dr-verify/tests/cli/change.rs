//! What counts as the change, and where the project is.

use serde_json::json;

use crate::project::{PRD, Project, SOUND_PRD};

#[test]
fn the_change_is_all_since_the_merge_base() {
    let project = Project::new(&[("edited.txt", "before\n"), (".gitignore", "ignored.txt")]);
    project.write("committed.txt", "one\n").commit();
    project
        .git("switch -q main")
        .write("theirs.txt", "two\n")
        .commit()
        .git("switch -q work");
    project
        .write("edited.txt", "after\n")
        .write("new é.txt", "three\n")
        .write("ignored.txt", "four\n");
    project.write(".gitattributes", "*.txt -diff");

    let report = project.report("");
    assert_eq!(
        (&report["verdict"], &report["checks"][3]["examined"]),
        (&json!("PASS"), &json!(4))
    );
    assert_eq!(report["checks"][0]["outcome"], "not_applicable");
    assert_eq!(report["audit"], ".dr-verify/verify-change-all-1.md");
    let prompt = project.read("../prompt-tester-1-1");
    let shown = ["+one", "-before", "+after", "+three", "theirs.txt", "+four"]
        .map(|text| prompt.contains(text));
    assert_eq!(shown, [true, true, true, true, false, false]);

    assert_eq!(
        project.report("")["checks"],
        report["checks"],
        "its own files are no part of the change"
    );
    assert_eq!(project.report("--base HEAD")["checks"][3]["examined"], 3);
    project
        .run("--base mian")
        .expect(2, "--base mian names no commit");
}

#[test]
fn a_subfolder_gives_the_same_result() {
    let project = Project::sound();
    project.write("scripts/deep/a.sh", "cd $1\n");
    for task in ["T-1", ""] {
        let [top, deep] = [".", "scripts/deep"].map(|folder| {
            let mut report = project.report(&format!("-C {folder} {task} --no-audit"));
            report["started_at"].take();
            report
        });
        assert_eq!(top["findings"][0]["artifact_ref"], "scripts/deep/a.sh:1");
        assert_eq!(top, deep);
    }
}

#[test]
fn a_project_may_be_a_folder_of_its_repository() {
    let project = Project::new(&[(&format!("app/{PRD}"), SOUND_PRD), ("app/a.py", "old\n")]);
    project.write("app/a.py", "new\n").write("elsewhere.py", "");
    let run = project.run("-C app T-1 --format github");
    run.expect(0, "::warning file=app/a.py,line=1,");
    run.expect(0, "changed files outside app/ are not reviewed");
}

#[test]
fn documents_can_be_named_in_any_repository() {
    let project = Project::new(&[
        ("docs/spec.md", "- SC-001: It is fast."),
        ("docs/plan.md", "Verifies: SC-001"),
    ]);
    assert_eq!(
        project.floor("-C docs --prd spec.md"),
        ["medium no_way_to_verify docs/spec.md:1"]
    );
    assert_eq!(
        project.floor("X-1 --prd docs/spec.md --plan docs/plan.md"),
        [""; 0]
    );
    project
        .run("--prd docs/spek.md")
        .expect(2, "there is no file docs/spek.md");
}

#[test]
fn a_repository_with_no_commits_is_all_change() {
    let project = Project::new(&[]);
    project
        .git("init -q ../fresh")
        .write("../fresh/a.py", "run()\n");
    for base in ["", "--base HEAD"] {
        assert_eq!(
            project.floor(&format!("-C ../fresh {base}")),
            ["low no_test_changed a.py:1"]
        );
    }
}

#[test]
fn a_shallow_clone_says_what_to_fetch() {
    let project = Project::sound();
    let origin = project.commit().git("switch -q main").path("");
    project.git(&format!(
        "clone -q --depth 1 -b work file://{} ../shallow",
        origin.display()
    ));
    for base in ["--base origin/main", "--base HEAD~1", ""] {
        project
            .run(&format!("-C ../shallow T-1 {base}"))
            .expect(3, "git fetch --unshallow");
    }
}

#[test]
fn the_default_branch_is_found_however_its_ref_is_stored() {
    let project = Project::new(&[]);
    project.write("pushed.txt", "").commit();
    project.git("update-ref refs/remotes/origin/master HEAD");
    project.write("new.txt", "").commit();
    let changed = || project.report("--floor-only")["checks"][3]["examined"].clone();
    assert_eq!(changed(), 1);
    project.git("pack-refs --all").git("branch master main");
    assert_eq!(
        changed(),
        1,
        "a packed ref outranks a less likely loose one"
    );
    project.git("symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/gone");
    assert_eq!(changed(), 1, "a dangling origin/HEAD is passed over");
    project.git("update-ref refs/remotes/origin/gone main");
    assert_eq!(changed(), 2);
}

#[test]
fn a_worktree_inside_the_project_does_not_pass_on_the_projects_change() {
    let project = Project::new(&[(".gitignore", "datarim/\ntree/\n"), (PRD, SOUND_PRD)]);
    project
        .git("worktree add -q tree")
        .write("tree/scripts/a.sh", "broken\n");
    project
        .run("-C tree/scripts T-1")
        .expect(3, "is a working tree of its own");
    project.run("-C tree T-1 --stage prd").expect(0, "PASS");
    project
        .run(&format!("-C tree --prd ../{PRD}"))
        .expect(1, "Verdict: BLOCKED");
}

#[test]
fn a_file_committed_to_the_log_folder_is_part_of_the_change() {
    let project = Project::sound();
    project.write(".dr-verify/logs/a.sh", "broken\n");
    project.run("--floor-only").expect(0, "Verdict: PASS");
    project.git("add -f .dr-verify/logs/a.sh");
    project.run("--floor-only").expect(1, "Verdict: BLOCKED");
}

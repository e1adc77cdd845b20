use std::fs;

use crate::support::*;

#[track_caller]
fn refuses(project: &Scratch, args: &[&str], causes: &[&str]) {
    let before = project.files();
    let ran = project.run(args).exits(2);
    assert!(
        causes.iter().all(|cause| ran.stderr.contains(cause)),
        "{causes:?} in {}",
        ran.stderr
    );
    assert_eq!(
        (project.files(), project.read("../calls")),
        (before, String::new())
    );
}

#[test]
fn a_missing_file_points_to_new() {
    for file in ["CLAUDE.md", "todo.md", ".research/ROADMAP.md"] {
        let project = Scratch::with_tasks(1);
        fs::remove_file(project.path(file)).unwrap();
        refuses(&project, &["auto"], &[file, "dr-run new"]);
    }
}

#[test]
fn tasks_that_cannot_be_run_are_refused_with_their_cause() {
    let task = |id: &str, rest: &str| format!("- [ ] {id} | {rest}\n");
    let to_a = "Search. Output: data/a.json";
    let needing = |id, other| task(id, &format!("depends_on: {other} | {to_a}"));
    for (todo, causes) in [
        (
            task("P1.01", to_a) + "\n" + &task("P1.01", to_a),
            &["P1.01", "1", "3"][..],
        ),
        (
            task("P1.01", "Search. Output: ../a.json"),
            &["line 1", "outside the project"],
        ),
        (
            task("P1.01", "Search. Output: .git/a.json"),
            &["inside .git"],
        ),
        (task("P1.01", "Search. Output: todo.md"), &["another job"]),
        (
            task("P1.01", "Search. Output: sources/a.md"),
            &["another job"],
        ),
        (task("P1.01", "Search. Output: data/a.csv"), &["neither"]),
        (task("P1.01", "Search"), &["names no output"]),
        (
            needing("P1.01", "P1.02") + &needing("P1.02", "P1.01"),
            &["P1.01 -> P1.02 -> P1.01"],
        ),
        (needing("P1.01", "P1.09"), &["P1.09"]),
        (
            needing("P1.01", "P2.01") + &task("P2.01", to_a),
            &["can never start"],
        ),
        (task("P10.01", to_a), &["phase 1 has no tasks"]),
        (
            "- [ ] Buy milk\n- [ ] Call home\n".into(),
            &["todo.md", "P1"],
        ),
        (
            format!("```\n{}```\n- [2026-01-29] note\n", task("P1.01", to_a)),
            &["todo.md"],
        ),
    ] {
        let project = Scratch::with_tasks(1);
        project.write("todo.md", &todo);
        refuses(&project, &[], causes);
    }
}

#[test]
fn a_symlink_out_of_the_project_is_not_followed() {
    let project = Scratch::with_tasks(1);
    fs::create_dir(project.home().join("elsewhere")).unwrap();
    std::os::unix::fs::symlink("../elsewhere", project.path("data")).unwrap();
    refuses(&project, &[], &["outside the project"]);
}

#[test]
fn other_files_that_make_no_sense_are_refused() {
    for (file, text) in [
        (
            ".research/ROADMAP.md",
            "## Phase 1: Survey\n\nStatus: sort of\n",
        ),
        (
            ".research/ARCHITECTURE.md",
            "## Schema\n```json\n{\"type\": \"object\", \"properties\": {\"a\": {\"pattern\": \"(\"}}}\n```\n",
        ),
        ("CLAUDE.md", "## Execution Mode\n\nDefault mode: sideways\n"),
        ("prompts/adversary-schema.json", "{"),
    ] {
        let project = Scratch::with_tasks(1);
        project.write(file, text);
        refuses(&project, &["auto"], &[file]);
    }
}

#[test]
fn flags_that_cannot_be_honoured_are_refused() {
    let project = Scratch::with_tasks(1);
    refuses(&project, &["ask"], &["pass `auto`"]);
    refuses(&project, &["sequential", "parallel"], &["not both"]);
    refuses(&project, &["ask", "--overnight"], &["not both"]);
    refuses(&project, &["--jobs", "0"], &["--jobs"]);
    refuses(&project, &["--max-cost", "1"], &["cost"]);
    refuses(&project, &["--dry-run", "improve"], &["subcommand"]);
}

use dr_store::{Holder, Lock};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn it_sums_up_a_project() {
    let project = Project::new();
    project.write(
        ".research/CHANGELOG.md",
        "2030-01-01T00:00:00Z | P1.01 | DONE | data/ports.json | 4 entries | mode:parallel\n\
         2030-01-01T00:01:00Z | BATCH | P1.01 | mode:parallel | 1 done, 0 failed\n\
         2030-01-01T00:02:00Z | P1.02 | FAIL | data/ports.json | timed out | mode:sequential\n",
    );
    let call = |role, cost| json!({"version": 1, "at": "2030-01-01T00:00:00Z", "role": role, "tasks": [], "input_tokens": 100, "cost_usd": cost});
    project.write(
        ".research/spend.jsonl",
        format!(
            "{}\n{}\n{}\n",
            call("researcher", 1.0),
            call("adversary", 0.25),
            call("researcher", 0.5)
        ),
    );
    insta::assert_snapshot!(project.run(&["status"], 0).stdout);

    let status = project.json(&["status"], 0);
    assert_eq!(
        status["phases"][0],
        json!({"id": "1", "name": "Survey", "status": "IN_PROGRESS", "done": 1, "failed": 1, "open": 2})
    );
    let trust =
        ["survival_rate", "score", "reviewed", "pending"].map(|key| status["trust"][key].clone());
    assert_eq!(json!(trust), json!([0.666667, 0.433333, 3, 3]));
}

#[test]
fn with_nothing_reviewed_there_is_no_score() {
    let project = Project::new();
    project.write(SIDECAR, "[]");
    let trust = &project.json(&["status"], 0)["trust"];
    assert_eq!(
        (
            trust.get("score"),
            trust.get("survival_rate"),
            &trust["pending"]
        ),
        (None, None, &json!(6))
    );
}

#[test]
fn reading_works_during_a_run_and_changes_nothing() {
    let project = Project::new();
    project.write("data/ports.P1.04.tmp.json", "[{\"name\": ");
    let _lock = Lock::acquire(
        &project.path(".research/state/lock"),
        &Holder::new("a run", ""),
    )
    .unwrap();
    let before = project.files();
    let ran = project.run(&["status"], 0);
    assert_eq!(ran.stderr, "");
    assert!(ran.stdout.contains("Next: wait. A run is in progress"));
    project.run(&["review"], 1);
    assert_eq!(project.files(), before);

    project.run(&["report"], 0);
    let mut after = project.files();
    after.retain(|path, _| !path.starts_with(project.path("output")));
    assert_eq!(after, before);
}

#[test]
fn a_phase_takes_its_status_from_its_own_line() {
    let project = Project::new();
    for roadmap in [
        "- [x] Phase 1: Survey\n- [ ] Phase 2: Rank\n",
        "Legend: NOT_STARTED, IN_PROGRESS, COMPLETE\n\n| Phase | Status |\n|---|---|\n\
         | Phase 1: Survey | COMPLETE |\n| Phase 2: Rank | NOT_STARTED |\n",
    ] {
        project.write(".research/ROADMAP.md", roadmap);
        let status = project.json(&["status"], 0);
        let phases: Vec<&Value> = status["phases"]
            .as_array()
            .unwrap()
            .iter()
            .map(|phase| &phase["status"])
            .collect();
        assert_eq!(phases, ["COMPLETE", "NOT_STARTED"]);
        assert_eq!(status["next"]["task"], "P2.01");
    }
    project.write(
        ".research/ROADMAP.md",
        "## Phase 1: Survey\n\nStatus: perhaps\n",
    );
    assert!(project.run(&["status"], 2).stderr.contains("ROADMAP.md"));
}

#[test]
fn the_next_step_follows_the_project() {
    let project = Project::new();
    for (roadmap, todo, step) in [
        ("[ ]", "- [x] P1.01 | Survey", "close_phase"),
        ("[ ]", "- [ ] P2.01 | Rank", "add_tasks"),
        ("[x]", "- [!] P1.01 | Survey", "retry_failed"),
        ("[x]", "- [x] P1.01 | Survey", "report"),
    ] {
        project.write(
            ".research/ROADMAP.md",
            format!("- {roadmap} Phase 1: Survey\n"),
        );
        project.write("todo.md", todo);
        assert_eq!(project.json(&["status"], 0)["next"]["step"], step);
    }
}

#[test]
fn an_unreadable_file_is_never_taken_for_an_empty_one() {
    for file in [DATA, SIDECAR] {
        let project = Project::new();
        project.write(file, "[{\"name\": ");
        let status = project.json(&["status"], 0);
        assert_eq!(status["unreadable"], json!([file]));
        assert_eq!(status["next"], json!({"step": "repair", "file": file}));
        assert_eq!(project.json(&["review"], 1)["issues"][0]["file"], file);
        assert!(project.run(&["report"], 2).stderr.contains(file));
        assert!(!project.path("output").exists());
    }
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let (project, name) = (Project::new(), "A\u{1b}[2J\nB");
    project.write(
        DATA,
        json!([port(name, &[("berths", json!(12), "It has 12 berths")])]),
    );
    project.write(SIDECAR, json!([verdict(name, "berths", "refuted", None)]));
    for command in ["status", "review"] {
        assert!(project.run(&[command], 0).stdout.contains("A [2J B"));
    }
}

#[test]
fn what_no_source_states_differs_from_what_no_one_looked_for() {
    let project = Project::new();
    let locked = with(port("Locked", &[]), "status", "INACCESSIBLE");
    project.write(
        DATA,
        json!([
            with(
                port("A", &[("berths", json!(12), "12 berths")]),
                "cargo",
                "NOT_FOUND"
            ),
            with(port("A", &[]), "operator", "The town"),
            port("B", &[]),
            with(locked, "cargo", "NOT_FOUND"),
        ]),
    );
    let counts = &project.json(&["status"], 0)["completeness"];
    let counts = ["fields", "filled", "not_stated", "never_looked_for"].map(|key| &counts[key]);
    assert_eq!(counts, [9, 2, 1, 6]);
    let review = project.run(&["review"], 0).stdout;
    assert!(
        review.contains("`cargo` was never looked for in 2 of 3 entities"),
        "{review}"
    );
    project.run(&["report", "--csv"], 0);
    let markdown = project.read("output/final-report.md");
    assert_eq!(markdown.matches("*not stated*").count(), 1);
    assert_eq!(markdown.matches("*never looked for*").count(), 6);
    assert_eq!(
        project
            .read("output/report.csv")
            .matches("NEVER_LOOKED_FOR")
            .count(),
        6
    );
}

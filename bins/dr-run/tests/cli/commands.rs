use serde_json::Value;

use crate::support::*;

#[test]
fn new_makes_a_project_from_documents_with_no_agent_and_never_overwrites() {
    let scratch = Scratch::empty();
    for file in [
        "docs/marsh.md",
        "docs/deep/coast.txt",
        "docs/photo.png",
        "docs/.draft.md",
    ] {
        scratch.write(file, "The marsh held 12 breeding pairs.");
    }
    let new = [
        "new",
        "birds",
        "--sources",
        "docs",
        "--field",
        "pairs=How many pairs?",
    ];
    scratch.run(&new).exits(0);
    insta::assert_snapshot!(
        scratch.read("birds/todo.md") + &scratch.read("birds/.research/ARCHITECTURE.md")
    );
    assert_eq!(scratch.read("../calls"), "");

    let before = scratch.files();
    assert!(
        scratch
            .run(&new)
            .exits(2)
            .stderr
            .contains("never overwritten")
    );
    assert!(
        scratch
            .run(&["new", "other"])
            .exits(2)
            .stderr
            .contains("--goal")
    );
    assert_eq!(scratch.files(), before);
    scratch.run(&["-C", "birds", "--dry-run"]).exits(0);
}

#[test]
fn new_writes_no_project_if_the_architect_fails_twice() {
    let scratch = Scratch::empty();
    scratch.agent(r#"echo '{"roadmap": "", "todo": "", "architecture": ""}'"#);
    scratch
        .run(&["new", "birds", "--goal", "Where are the herons?"])
        .exits(1);
    assert_eq!(
        (
            scratch.count("../calls", "architect"),
            scratch.path("birds/todo.md").exists()
        ),
        (2, false)
    );
}

#[test]
fn plan_needs_no_agent_and_a_parallel_run_then_needs_no_review() {
    let project = Scratch::with_tasks(2);
    let plan: Value =
        serde_json::from_str(&project.run(&["plan", "--json"]).exits(0).stdout).unwrap();
    assert_eq!(
        (
            &plan["phases"][0]["tasks"][1]["class"],
            project.read("../calls")
        ),
        (&"RISKY".into(), String::new())
    );
    project.run(&["parallel"]).exits(0);

    let project = Scratch::with_tasks(2);
    project.agent(
        r#"echo '{"edges": [{"task": "P1.02", "after": "P1.01", "reason": "uses its list"}]}'"#,
    );
    insta::assert_snapshot!(project.run(&["plan", "--ask-agent"]).exits(0).transcript());
    assert!(
        project
            .run(&["parallel"])
            .exits(4)
            .stdout
            .contains("dr-run sequential")
    );
}

#[test]
fn auto_improve_ends_with_the_researcher_s_history() {
    let project = Scratch::with_tasks(2);
    project.agent(
        r#"[ "$DR_ROLE" != improver ] || exec echo '{"changes": [{"new": "Never give up."}]}'
           [ "$DR_ROLE $DR_TASK_ID" != 'researcher P1.02' ] || grep -q 'Never give up' || exit 1
           work"#,
    );
    insta::assert_snapshot!(project.run(&["sequential-auto-improve"]).exits(0).stdout);
}

#[test]
fn the_decision_is_kept_if_any_phase_kept_a_change() {
    let project = Scratch::with_tasks(1);
    let add = |file, text| project.write(file, &(project.read(file) + text));
    add(
        "todo.md",
        "- [ ] P2.01 | Search on. Output: data/more.json\n",
    );
    add(
        ".research/ROADMAP.md",
        "## Phase 2: More\nStatus: NOT_STARTED\n",
    );
    project.agent(
        r#"[ "$DR_ROLE" != improver ] || exec echo '{"changes": [{"new": "Never give up."}]}'
           [ "$DR_ROLE" != researcher ] || grep -q 'Never give up' || exit 1
           work"#,
    );
    let said = project.run(&["sequential-auto-improve"]).exits(0).stdout;
    assert!(said.contains("Improvement reverted"), "{said}");
    assert!(said.contains("→ v2 (100%)\nDecision: kept"), "{said}");
}

#[test]
fn doctor_names_what_is_wrong_with_the_project() {
    let project = Scratch::with_tasks(1);
    assert!(
        project
            .run(&["doctor"])
            .exits(0)
            .stdout
            .contains("ready to run")
    );
    project.write("data/birds.json", "[{");
    let report: Value =
        serde_json::from_str(&project.run(&["doctor", "--json"]).exits(1).stdout).unwrap();
    assert!(
        report["project"]["problems"][0]
            .as_str()
            .unwrap()
            .starts_with("data/birds.json")
    );
}

#[test]
fn it_describes_itself() {
    let scratch = Scratch::empty();
    assert!(
        scratch
            .run(&["--help"])
            .exits(0)
            .stdout
            .contains("Examples:")
    );
    assert!(
        scratch
            .run(&["--version"])
            .exits(0)
            .stdout
            .contains(env!("CARGO_PKG_VERSION"))
    );
    assert!(
        scratch
            .run(&["completions", "bash"])
            .exits(0)
            .stdout
            .contains("--accept-plan")
    );
}

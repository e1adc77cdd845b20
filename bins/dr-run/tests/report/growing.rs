//! Starting a project on documents, and asking more of it.

use serde_json::{Value, json};

use crate::support::*;

/// An agent that keeps its prompt, and answers with the file that is named after its role.
const AGENT: &str =
    r#"cat > "$HOME/prompt"; cat sources/a.md > "$HOME/seen"; cat "$HOME/$DR_ROLE""#;

fn finished() -> Project {
    let project = Project::new();
    project.write("CLAUDE.md", "# Rules\n");
    project.write("todo.md", format!("- [x] P1.01 | Survey. Output: {DATA}\n"));
    project.write(".research/ROADMAP.md", "- [x] Phase 1: Survey\n");
    let north = port("Northhaven", &[("berths", json!(12), "12 berths")]);
    project.write(DATA, json!([north]));
    project
}

#[test]
fn a_new_column_is_never_looked_for_until_its_phase_has_run() {
    let project = finished();
    let added = project.json(&["add", "--field", "quays=How many quays?"], 0);
    assert_eq!(added["tasks"][0]["id"], "P2.01");
    let unasked = || project.json(&["status"], 0)["completeness"]["never_looked_for"].clone();
    assert_eq!(unasked(), 3);

    let answer = port("Northhaven", &[("quays", json!("two"), "on two quays")]);
    project.write(
        "../researcher",
        json!([with(answer, "last_updated", "2030-01-01")]),
    );
    project.run(&["auto", "--no-adversary", "--agent-command", AGENT], 0);
    assert_eq!(unasked(), 2);
    let provenance = project.provenance();
    let [table] = &provenance["tables"].as_array().unwrap()[..] else {
        panic!("{provenance}");
    };
    assert_eq!(
        table["rows"][0]["cells"]["quays"]["values"][0]["text"],
        "two"
    );
    assert_eq!(
        table["rows"][0]["never_looked_for"],
        json!(["cargo", "operator"])
    );
    project.run(&["review"], 0);
    project.run(&["add", "--field", "quays=Again?"], 2);
}

#[test]
fn a_question_becomes_a_phase_or_changes_nothing() {
    let project = finished();
    let add = ["add", "Which is busiest?", "--agent-command", AGENT];
    let todo = project.read("todo.md");
    project.write("../architect", "No idea.");
    project.run(&add, 1);
    assert_eq!(project.read("todo.md"), todo);

    let task = "- [ ] P2.01 | kind: derive | Rank the ports. Output: data/ranking.json";
    project.write(
        "../architect",
        json!({"roadmap": "## Phase 2: Rank", "todo": task}),
    );
    assert!(
        project
            .run(&add, 0)
            .stdout
            .starts_with("Added phase 2: Rank | tasks: 1")
    );
    assert!(project.read("../prompt").contains("Northhaven was dredged"));
    assert_eq!(project.json(&["status"], 0)["next"]["task"], "P2.01");
    project.run(&["add"], 2);
}

#[test]
fn new_names_each_file_that_it_leaves_out() {
    let project = Project::new();
    project.write("../docs/a.md", "Herons wade.");
    project.write("../docs/b.csv", "bird,pairs\nheron,12\n");
    project.write("../docs/call.mp3", "\0\0\0");
    let ran = project.run(
        &[
            "new",
            "p",
            "--sources",
            "../docs",
            "--field",
            "a=What?",
            "--json",
        ],
        0,
    );
    let outcome: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(
        (&outcome["tasks"], &outcome["left_out"][0]["name"]),
        (&json!(2), &json!("call.mp3"))
    );
    assert!(ran.stderr.contains("call.mp3"));
}

#[test]
fn the_architect_works_among_copies_of_the_documents() {
    let project = Project::new();
    project.write("../docs/a.md", "Herons wade.");
    project.write("../architect", Value::Null);
    let new = [
        "new",
        "p",
        "--goal",
        "Birds?",
        "--sources",
        "../docs",
        "--offline",
    ];
    project.run(&[&new[..], &["--agent-command", AGENT]].concat(), 1);
    assert_eq!(project.read("../seen"), "Herons wade.");
    assert!(project.read("../prompt").contains("no web to search"));
}

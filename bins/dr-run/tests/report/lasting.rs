//! What one report keeps for the next: ids, the summary and exports.

use serde_json::{Value, json};

use crate::support::*;

const WRITER: &str = r#"[ $DR_ROLE = writer ] || exit; echo called >> "$HOME/calls"; echo 'Northhaven is largest [C1].'"#;

fn ids(project: &Project) -> Vec<String> {
    let provenance = project.provenance();
    let describe = |it: &Value| {
        let [entity, field] = ["entity", "field_name"].map(|key| it[key].as_str().unwrap());
        format!("C{} E{} {entity} {field}", it["id"], it["row"])
    };
    provenance["claims"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

#[test]
fn ids_stay_with_their_claims_and_are_never_given_to_another() {
    let project = Project::new();
    let berths = |name, count: u32| port(name, &[("berths", json!(count), "berths")]);
    project.write(
        DATA,
        json!([berths("A", 1), berths("B", 2), berths("C", 3)]),
    );
    assert_eq!(
        ids(&project),
        ["C1 E1 A berths", "C2 E2 B berths", "C3 E3 C berths"]
    );
    project.write(
        DATA,
        json!([berths("New", 4), berths("C", 30), berths("B", 2)]),
    );
    assert_eq!(
        ids(&project),
        ["C4 E4 New berths", "C3 E3 C berths", "C2 E2 B berths"]
    );
    assert!(project.read("output/final-report.md").contains(", C3"));
}

#[test]
fn a_summary_is_written_again_only_when_the_findings_change() {
    let project = Project::new();
    let report = |flags: &[&str]| {
        let outcome = project.json(&[&["report", "--agent-command", WRITER], flags].concat(), 0);
        let is_shown = |file| project.read(file).contains("Northhaven is largest");
        assert_eq!(outcome["summary"], is_shown("output/report.html"));
        (
            is_shown("output/final-report.md"),
            project.read("../calls").lines().count(),
        )
    };
    assert_eq!(report(&[]), (true, 1));
    assert_eq!(report(&["--csv"]), (true, 1));
    assert_eq!(report(&["--no-summary"]), (true, 1));
    assert_eq!(report(&["--new-summary"]), (true, 2));
    project.push(DATA, port("Southwick", &[]));
    assert_eq!(report(&["--no-summary"]), (false, 2));
    assert_eq!(report(&[]), (true, 3));
    project.write("output/.dr-summary.json", "{");
    assert_eq!(report(&[]), (true, 4));
}

#[test]
fn no_export_is_left_stale() {
    let project = Project::new();
    project.write("output/report.html", "Mine.");
    project.run(&["report", "--csv", "--provenance"], 0);
    assert!(project.path("output/report.generated.html").exists());
    for file in ["output/report.html", "output/provenance.json"] {
        std::fs::remove_file(project.path(file)).unwrap();
    }
    project.push(DATA, port("Southwick", &[]));
    project.run(&["report"], 0);
    assert!(project.read("output/report.csv").contains("Southwick"));
    assert!(!project.path("output/provenance.json").exists());
    assert!(!project.path("output/report.generated.html").exists());
}

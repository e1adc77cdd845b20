//! What status, review and the reports show once claims or sources have changed.

use serde_json::{Value, json};

use crate::support::*;

const QUOTE: &str = "It has 12 berths on two quays";

/// One port, whose berths are confirmed.
fn confirmed() -> Project {
    let project = Project::new();
    project.write("todo.md", format!("- [x] P1.01 | Survey. Output: {DATA}\n"));
    project.write(".research/ROADMAP.md", "- [x] Phase 1: Survey\n");
    project.write(
        DATA,
        json!([port("Northhaven", &[("berths", json!(12), QUOTE)])]),
    );
    project.write(
        SIDECAR,
        json!([verdict("Northhaven", "berths", "confirmed", None)]),
    );
    project
}

fn checks(project: &Project, code: i32) -> Vec<String> {
    let review = project.json(&["review"], code);
    let issues = review["issues"].as_array().unwrap().iter();
    issues
        .map(|it| format!("{} {}", it["severity"], it["check"]).replace('"', ""))
        .collect()
}

/// The Markdown report and the CSV.
fn reports(project: &Project) -> [String; 2] {
    project.run(&["report", "--csv"], 0);
    ["output/final-report.md", "output/report.csv"].map(|file| project.read(file))
}

#[test]
fn a_changed_source_takes_the_verdict_away_everywhere() {
    let project = confirmed();
    assert_eq!(project.json(&["status"], 0)["trust"]["confirmed"], 1);
    project.write("sources/register.md", "It has 14 berths.");
    project.write("sources/new.md", "Southwick has opened.");

    let status = project.json(&["status"], 0);
    assert_eq!(
        [
            &status["trust"]["confirmed"],
            &status["attention"]["changed_sources"]
        ],
        [0, 1]
    );
    assert_eq!(status["unread_documents"], json!(["file:sources/new.md"]));
    assert_eq!(status["next"]["step"], "refresh");
    assert_eq!(checks(&project, 1), ["critical quote", "warning changed"]);
    for report in reports(&project) {
        assert!(report.contains("source changed") && report.contains("quote not in the source"));
    }
    assert!(
        project
            .read("output/report.html")
            .contains("no task has read sources")
    );
}

#[test]
fn a_value_must_be_in_its_quote_unless_it_is_inferred() {
    let project = confirmed();
    let mut entry = port("Northhaven", &[("berths", json!(6), QUOTE)]);
    project.write(DATA, json!([entry]));
    assert_eq!(checks(&project, 1), ["critical value", "warning changed"]);
    assert!(
        reports(&project)
            .iter()
            .all(|it| it.contains("value not in its quote"))
    );

    entry["provenance"]["berths"]["extraction_method"] = "inference".into();
    project.write(DATA, json!([entry]));
    assert_eq!(checks(&project, 0), [""; 0]);
    assert!(reports(&project).iter().all(|it| it.contains("inferred")));
}

#[test]
fn a_memo_s_invented_quote_is_named_in_the_review_and_above_the_memo() {
    let project = confirmed();
    project.write("todo.md", "- [x] P1.01 | Advise. Output: data/memo.md\n");
    project.write(
        "data/memo.md",
        "\"The quay fell down in a storm\" (file:sources/register.md).",
    );
    assert_eq!(checks(&project, 1), ["critical quote"]);
    assert!(reports(&project)[0].contains("> **Warning:**"));
}

/// A correction of the berths, an earlier cargo, and a conclusion that rests on both.
pub(crate) fn corrected() -> Project {
    let project = confirmed();
    let mut entry = port(
        "Northhaven",
        &[
            ("berths", json!(12), QUOTE),
            ("cargo", json!("$1.2M"), "handles $1.2M of cargo"),
        ],
    );
    let earlier = port(
        "Northhaven",
        &[("cargo", json!("$1M"), "handles $1M of cargo")],
    );
    dr_scoring::carry_over(&mut entry, &earlier, Some("2030-01-02T00:00:00Z"));
    dr_scoring::FieldCorrection::new(json!(11), "One has silted up", "2030-01-03T00:00:00Z")
        .apply(&mut entry, "berths");
    project.write(DATA, json!([entry]));
    let conclusion: Value = json!({"name": "Largest", "summary": "Northhaven leads.", "status": "COMPLETE", "based_on": ["Northhaven"]});
    project.write("data/ranking.json", json!([conclusion]));
    project
}

#[test]
fn corrections_earlier_values_and_doubtful_conclusions_are_shown() {
    let project = corrected();
    let [markdown, csv] = reports(&project);
    let (top, _) = markdown.split_once("\n## How far").unwrap();
    insta::assert_snapshot!(top.split_once("\n## ").unwrap().1);
    assert!(csv.contains("berths: corrected by a person on 2030-01-03: One has silted up"));
    assert!(csv.contains("cargo: was $1M until 2030-01-02"));
    assert_eq!(checks(&project, 0), ["warning conclusion"]);
    assert_eq!(
        project.json(&["status"], 0)["attention"]["marked_conclusions"],
        1
    );
}

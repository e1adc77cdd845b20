use serde_json::json;

use crate::support::*;

#[test]
fn it_names_each_kind_of_fault() {
    let project = Project::new();
    project.push(DATA, with(port("Southwick", &[]), "berths", "many"));
    project.push(DATA, with(port("Nowhere", &[]), "sources", json!([])));
    project.push(DATA, json!("a note"));
    project.push(SIDECAR, json!({"verdict": "perhaps"}));
    insta::assert_snapshot!(project.run(&["review"], 1).stdout);
}

#[test]
fn clean_data_has_no_issues() {
    let project = Project::new();
    project.write(
        DATA,
        json!([port("Northhaven", &[("berths", json!(12), "12 berths")])]),
    );
    let conclusion = json!({"name": "Northhaven", "summary": "It is largest.", "status": "COMPLETE", "based_on": ["northhaven"]});
    project.write("data/ranking.json", json!([conclusion]));
    let review = project.json(&["review"], 0);
    assert_eq!(
        (&review["entries"], &review["issues"]),
        (&json!(2), &json!([]))
    );
}

#[test]
fn a_lost_quote_is_critical_until_the_adversary_confirms_its_claim() {
    let project = Project::new();
    let first = &project.json(&["review"], 1)["issues"][0];
    assert_eq!(
        [&first["severity"], &first["check"], &first["file"]],
        ["critical", "quote", DATA]
    );
    let register = project.read("sources/register.md") + "Westfjörd has 4 berths.";
    project.write("sources/register.md", register);
    project.push(
        SIDECAR,
        verdict(
            "Westfjörd",
            "berths",
            "confirmed",
            Some("Westfjörd has 4 berths"),
        ),
    );
    project.run(&["review"], 0);
}

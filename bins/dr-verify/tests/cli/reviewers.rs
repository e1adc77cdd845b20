//! What becomes of what reviewers say.

use serde_json::{Value, json};

use crate::project::{Project, Run, finding, review, say};

fn in_turn(first: &[Value], second: &[Value]) -> String {
    format!(
        "if [ $DR_ATTEMPT = 1 ]; then\n{}else\n{}fi",
        say(&review(first)),
        say(&review(second))
    )
}

#[test]
fn all_four_run_at_once() {
    let project = Project::sound();
    for role in ["peer", "reviewer", "tester", "security"] {
        let wait = r#"until [ "$(wc -l < "$HOME/calls")" -ge 4 ]; do sleep 0.02; done"#;
        project.script(role, &format!("{wait}\n{}", say(&review(&[]))));
    }
    project
        .run("T-1 --review-timeout 2m")
        .expect(0, "Verdict: PASS");
}

#[test]
fn evidence_is_looked_up_and_origins_are_ours() {
    let project = Project::sound();
    project.write("../outside.txt", "private words");
    let mut forged = finding("medium", "safety", "b/app.py:40", "log(visitor)");
    (forged["source_layer"], forged["peer_review_provider"]) = (json!("floor"), json!("other"));
    forged["ac_criteria"] = json!(["ac-01"]);
    let mut absent = finding("high", "safety", "app.py:1", "");
    absent["evidence"] = json!({"type": "absent"});
    project.reply("peer", &[forged, absent]);
    project.reply(
        "security",
        &[
            finding("medium", "correctness", "app.py:1", "check_access()"),
            finding("high", "safety", "app.py:1", "eval(visitor)"),
            finding("high", "safety", "../outside.txt:1", "private words"),
        ],
    );

    let report = project.report("T-1");
    let [deleted, moved] = [&report["findings"][0], &report["findings"][1]];
    assert_eq!(
        (&report["verdict"], &deleted["evidence"]["excerpt"]),
        (&json!("CONDITIONAL"), &json!("check_access()"))
    );
    let fields = [
        "artifact_ref",
        "source_layer",
        "peer_review_provider",
        "ac_criteria",
    ]
    .map(|key| &moved[key]);
    assert_eq!(
        json!(fields),
        json!(["app.py:2", "peer_review", "sonnet", ["AC-1"]])
    );
    assert_eq!(
        project.take_log("calls").len(),
        5,
        "only the one with a quote not found is asked again"
    );
    project
        .run("T-1")
        .expect(0, "Discarded: 3 {absent_evidence: 1, quote_not_found: 2}");
}

#[test]
fn a_reviewer_may_mend_its_findings_once() {
    let project = Project::sound();
    let good = finding("high", "safety", "app.py:2", "log(visitor)");
    let (misquoted, misshapen) = (
        finding("high", "safety", "app.py:2", "log(guest)"),
        finding("high", "style", "app.py:2", "log(visitor)"),
    );
    for bad in [misquoted, misshapen.clone()] {
        project.script("tester", &in_turn(&[bad], std::slice::from_ref(&good)));
        let report = project.report("T-1");
        assert_eq!(
            (&report["verdict"], &report["discarded"]),
            (&json!("BLOCKED"), &json!([]))
        );
    }
    assert!(
        project
            .read("../prompt-tester-1-2")
            .contains("`category`: \"style\" is not one of")
    );

    let unmended = [misshapen];
    for second in [&unmended[..], &[]] {
        project.script("tester", &in_turn(&unmended, second));
        project
            .run("T-1")
            .expect(3, "a finding that may be high is malformed");
    }
}

#[test]
fn test_output_is_given_to_reviewers_and_can_be_quoted() {
    let project = Project::sound();
    let mut skipped = finding("medium", "completeness", "tests/test_app.py:1", "9 skipped");
    skipped["evidence"]["type"] = json!("test_output");
    project
        .reply("tester", &[skipped])
        .run("T-1")
        .expect(0, "Verdict: PASS");
    Run::of(
        project
            .program()
            .args(["T-1", "--test-command", "echo $((4 + 5)) skipped"]),
    )
    .expect(0, "Verdict: CONDITIONAL");
    assert!(project.read("../prompt-tester-1-1").contains("9 skipped"));
}

#[test]
fn another_round_runs_only_while_the_last_added_something_that_matters() {
    let project = Project::sound();
    let rounds = |args: &str| project.report(args)["reviews"].as_array().unwrap().len() / 4;
    project.reply(
        "peer",
        &[finding("low", "safety", "app.py:1", "open_door()")],
    );
    assert_eq!(rounds("T-1 --max-iter 5"), 1);
    project.reply(
        "peer",
        &[finding("medium", "safety", "app.py:1", "open_door()")],
    );
    assert_eq!([rounds("T-1"), rounds("T-1 --max-iter 5")], [1, 2]);
    let sees_it = |name: &str| project.read(name).contains("A fault of safety.");
    assert_eq!(
        ["../prompt-tester-1-1", "../prompt-tester-2-1"].map(sees_it),
        [false, true]
    );
}

#[test]
fn the_prompt() {
    let project = Project::sound();
    project.run("T-1").expect(0, "PASS");
    let prompt = project.read("../prompt-reviewer-1-1");
    let material = prompt
        .split_once("## PRD")
        .and_then(|(_, rest)| rest.split_once("# Your reply"));
    insta::assert_snapshot!(material.unwrap().0);
}

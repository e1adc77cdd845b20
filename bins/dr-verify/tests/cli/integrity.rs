//! Changes that cheat their tests, and tests that prove nothing.

use serde_json::{Value, json};

use crate::project::{Project, Run};

const PRICES: &str = "net() { echo 1; }\n\ntax() { echo 1; }\n";

fn shop() -> Project {
    Project::new(&[
        ("prices.sh", PRICES),
        ("tests/run.sh", ". ./prices.sh\nnet\n"),
    ])
}

fn tested(project: &Project, command: &str, more: &[&str]) -> Run {
    let mut program = project.program();
    Run::of(
        program
            .args(["--floor-only", "--test-command", command])
            .args(more),
    )
}

fn rules(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|one| one["rule"].as_str().unwrap()).collect()
}

#[test]
fn what_is_surely_broken_blocks() {
    let project = Project::new(&[("a.txt", "a\n")]);
    project.write("a.txt", "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n");
    assert_eq!(project.floor("")[0], "high conflict_marker a.txt:1");
    project.run("").expect(1, "= help: ");
    project
        .run("--skip integrity")
        .expect(0, "Skipped: integrity");
}

#[test]
fn with_no_task_untested_code_is_low_and_a_waiver_of_0_1_0_holds() {
    let project = Project::new(&[("app.py", "x = 1\n")]);
    project.write("app.py", "x = 2\n");
    assert_eq!(project.floor(""), ["low no_test_changed app.py:1"]);
    project.write(
        ".dr-verify/waivers.yaml",
        "waivers: [{fingerprint: '9933cb326eaf4223', reason: Trivial}]",
    );
    assert_eq!(
        project.report("--floor-only")["waived"][0]["waiver"],
        "Trivial"
    );
}

#[test]
fn failing_tests_show_their_output_and_whether_they_failed_before() {
    let project = shop();
    project.write("prices.sh", "exit 1\n");
    let noisy = "echo the cause; seq 50; sh tests/run.sh | cat";
    let run = tested(&project, noisy, &["--format", "text"]);
    run.expect(1, "| the cause\n");
    run.expect(1, "it passes without the change");
    tested(&project, "false", &[]).expect(1, "already failed before the change");
}

#[test]
fn new_tests_must_fail_on_the_old_source() {
    let project = shop();
    let json = ["--format", "json"];
    project.write("prices.sh", PRICES.replace('1', "2"));
    project.write("tests/run.sh", ". ./prices.sh\n[ $(net) -gt 0 ]\n");
    let report = tested(&project, "sh tests/run.sh", &json).json();
    assert_eq!(
        (rules(&report), &report["verdict"]),
        (vec!["tests_prove_nothing"], &json!("CONDITIONAL"))
    );

    project.write("tests/run.sh", ". ./prices.sh\n[ $(net) = 2 ]\n");
    let report = tested(&project, "sh tests/run.sh", &json).json();
    assert_eq!(
        (rules(&report), &report["tests"]["proof"]),
        (vec![], &json!("proved"))
    );
}

#[test]
fn hunks_that_no_test_notices_go_to_the_user_and_the_tester() {
    let project = shop();
    let changed = PRICES.replace('1', "2");
    project.write("prices.sh", &changed);
    project.write("tests/run.sh", ". ./prices.sh\n[ $(net) = 2 ]\n");
    let mut program = project.program();
    let run = Run::of(program.args(["--probe-hunks", "--test-command", "sh tests/run.sh"]));
    run.expect(
        0,
        "no test fails when this hunk is undone\n --> prices.sh:3",
    );
    run.expect(0, "hunks that no test notices: 1 of 2");
    let prompt = project.read("../prompt-tester-1-1");
    assert!(
        prompt
            .split_once("## Hunks that no test notices")
            .unwrap()
            .1
            .contains("+tax()")
    );
    assert_eq!(project.read("prices.sh"), changed);
}

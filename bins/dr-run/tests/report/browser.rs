use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

/// Runs one scenario of `browser.cjs` on the project's page.
fn drive(project: &Project, scenario: &str) {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let output = Command::new("node")
        .arg(here.join("tests/report/browser.cjs"))
        .arg(scenario)
        .arg(project.path("output/report.html"))
        .env_clear()
        .envs(
            ["PATH", "CHROMIUM"]
                .into_iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?))),
        )
        .env("HOME", project.path(".."))
        .env("NODE_PATH", here.join("../../target/browser/node_modules"))
        .output()
        .expect("node should be on PATH");
    println!("{}", String::from_utf8_lossy(&output.stdout));
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
#[ignore = "needs Chromium, Node.js and .ci/browser/install"]
fn real_browser_filters_sorts_and_opens_quotes() {
    let project = Project::new();
    project.report_with(&["Northhaven is largest [C1]."]);
    drive(&project, "reading");
}

#[test]
#[ignore = "needs Chromium, Node.js and .ci/browser/install"]
fn real_browser_shows_markup_as_text() {
    let project = Project::new();
    project.add_markup();
    project.run(&["report"], 0);
    drive(&project, "markup");
}

#[test]
#[ignore = "needs Chromium, Node.js and .ci/browser/install"]
fn real_browser_copes_with_15000_claims() {
    let project = Project::new();
    project.write(
        ".research/ARCHITECTURE.md",
        "provenance_fields: [berths, cargo, quays]",
    );
    let entry = |number: usize| {
        let claims =
            ["berths", "cargo", "quays"].map(|field| (field, json!(number), "on two quays"));
        port(&format!("Port {number}"), &claims)
    };
    project.write(DATA, (1..=5000).map(entry).collect::<Value>());
    project.write(
        SIDECAR,
        json!([verdict("Port 4321", "cargo", "refuted", None)]),
    );
    project.run(&["report"], 0);
    drive(&project, "large");
}

#[test]
#[ignore = "needs Chromium, Node.js and .ci/browser/install"]
fn real_browser_keeps_the_address_searches_and_prints() {
    let project = Project::new();
    let mut doubt = verdict(
        "Northhaven",
        "cargo",
        "unverifiable",
        Some("It handles no cargo"),
    );
    doubt["evidence_verified"] = false.into();
    doubt["evidence_url"] = "https://rival.example/news".into();
    doubt["downgrade_reason"] = "evidence_not_found".into();
    project.push(SIDECAR, doubt);
    project.push(
        DATA,
        with(port("St Mary’s Ferry", &[]), "operator", "Two companies"),
    );
    project.report_with(&["Northhaven is largest [C1]."]);
    drive(&project, "address");
}

#[test]
#[ignore = "needs Chromium, Node.js and .ci/browser/install"]
fn real_browser_sorts_dates_and_amounts_in_any_spelling() {
    let project = Project::new();
    let rows = [
        ("d", "2020-11", "US$5M", "Ariane 5"),
        ("b", "20th August 1977", "$2T", "Atlas 2"),
        ("e", "unknown", "$900K", "Delta 10"),
        ("c", "09/05/1977", "-$5M", "Delta 4"),
        ("a", "08/19/1977", "about $1.2 billion", "Titan 3"),
    ];
    let entry = |(name, opened, value, rocket)| json!({"name": name, "opened": opened, "value": value, "rocket": rocket});
    project.write(DATA, json!(rows.map(entry)));
    project.run(&["report"], 0);
    drive(&project, "sorting");
}

#[test]
#[ignore = "needs Chromium, Node.js and .ci/browser/install"]
fn real_browser_shows_corrections_and_earlier_values() {
    let project = crate::changes::corrected();
    project.run(&["report"], 0);
    drive(&project, "changes");
}

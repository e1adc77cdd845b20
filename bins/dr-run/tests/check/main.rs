//! `dr-run check` from end to end, with a scripted model and a loopback site.
#![cfg(test)]

mod files;
mod support;

use std::path::Path;
use std::process::Command;

use dr_testkit::Page;

use crate::support::{API, Desk, outcomes};

/// One claim for each outcome. The scripted judge invents its evidence for the parade.
const REPORT: &str = r#"# Mill Bridge

The bridge opened in 1932. [1] It is 240 metres long. [1] The mayor called it "a sad day for the town". [1]
It was painted green. [1] It opened with a parade. [1] Tolls ended in 1970. [2] It carries trams. [3]

It has 40 lamps, and \<b onclick="x()">no markup.

[1] SITE/mill - Mill Bridge
[2] SITE/gone - Tolls
[3] SITE/walled - Trams
[4] SITE/other - Never cited
"#;

fn every_outcome(flags: &[&str]) {
    let desk = Desk::new(REPORT);
    let json = desk.json(flags, 1);
    assert_eq!(
        outcomes(&json),
        [
            "supported",
            "not_stated",
            "not_stated",
            "contradicted",
            "unsure",
            "dead",
            "unreadable"
        ],
        "{json:#}"
    );
    assert_eq!(
        json["claims"][0]["evidence"][0]["quote"],
        "opened to traffic in 1932"
    );
    assert_eq!(json["uncited"][0]["figures"][0], "40");
    assert_eq!(json["unused_references"][0]["label"], "4");
    assert_eq!(
        desk.calls(),
        2,
        "one call, and one more about the invented quote"
    );
    assert!(!desk.site.visits().contains(&"/other".to_owned()));
}

#[test]
fn each_kind_of_fault_gets_its_outcome() {
    every_outcome(&API);
}

#[test]
#[ignore = "needs the programs that .ci/agents/install installs"]
fn real_claude_judges() {
    every_outcome(&["--runtime", "claude"]);
}

#[test]
fn the_terminal_has_the_worst_first() {
    let desk = Desk::new(REPORT);
    insta::assert_snapshot!(desk.run(&API, 1).0.replace(&desk.site.url(""), "SITE"));
}

#[test]
fn a_second_run_pays_only_for_what_changed() {
    let desk = Desk::new("The bridge opened in 1932 ([source](SITE/mill)).");
    desk.run(&API, 0);
    assert_eq!(outcomes(&desk.json(&API, 0)), ["supported"]);
    assert_eq!(desk.calls(), 1);

    desk.site.set(
        "/mill",
        Page::html("<p>The bridge opened to traffic in 1933.</p>"),
    );
    assert_eq!(outcomes(&desk.json(&API, 1)), ["not_stated"]);
    desk.site.set("/mill", Page::html("Gone").with_status(404));
    assert_eq!(outcomes(&desk.json(&API, 1)), ["dead"]);
}

#[test]
fn a_cap_stops_the_judge_and_the_next_run_does_the_rest() {
    let desk =
        Desk::new("It opened in 1932 (SITE/mill). So the bridge opened in 1932 (SITE/copy).");
    let capped = [&API[..], &["--max-tokens", "1"]].concat();
    assert_eq!(outcomes(&desk.json(&capped, 3)), ["supported", "unsure"]);
    assert_eq!(outcomes(&desk.json(&API, 0)), ["supported", "supported"]);
    assert_eq!(desk.calls(), 2);
}

#[test]
fn invented_evidence_is_a_failure_of_the_judge_and_code_alone_passes_nothing() {
    let desk = Desk::new("It opened with a parade (SITE/mill).");
    assert_eq!(outcomes(&desk.json(&["--code-only"], 0)), ["unsure"]);
    assert_eq!(desk.calls(), 0);
    assert_eq!(outcomes(&desk.json(&API, 3)), ["unsure"]);
}

#[test]
fn with_no_model_to_be_had_code_s_findings_stand() {
    let desk = Desk::new("It opened in 1932 ([notes](notes.md)).");
    desk.write("notes.md", "The bridge opened in 1932.");
    let json = desk.json(&["--runtime", "reader", "--offline"], 3);
    assert_eq!(outcomes(&json), ["unsure"]);
    assert_eq!(
        json["claims"][0]["evidence"][0]["quote"],
        "The bridge opened in 1932."
    );
}

#[test]
fn bad_input_exits_2_and_changes_nothing() {
    let desk = Desk::new("It opened in 1932.");
    assert!(desk.run(&API, 2).1.contains("has no citations"));
    desk.write("report.md", "It opened in 1932 (SITE/mill).");
    desk.run(&["--code-only", "--page", "report.md"], 2);
    desk.run(&["--code-only", "--sources", "nowhere"], 2);
    desk.write("report.check.html", "mine");
    desk.run(&["--code-only"], 2);
    assert_eq!(desk.read("report.check.html"), "mine");
    assert!(desk.site.visits().is_empty());
}

#[test]
#[ignore = "needs Chromium, Node.js and .ci/browser/install"]
fn real_browser_goes_from_a_sentence_to_its_source() {
    let desk = Desk::new(REPORT);
    desk.run(&API, 1);
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let kept = ["PATH", "CHROMIUM"].map(|name| Some((name, std::env::var_os(name)?)));
    let output = Command::new("node")
        .arg(here.join("tests/check/browser.cjs"))
        .arg(desk.path("report.check.html"))
        .env_clear()
        .envs(kept.into_iter().flatten())
        .env("HOME", desk.path(".."))
        .env("NODE_PATH", here.join("../../target/browser/node_modules"))
        .output()
        .expect("node should be on PATH");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

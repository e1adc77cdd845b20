//! The documents and settings of `dr-verifier`.

use std::fs;
use std::sync::{Arc, LazyLock};

use dr_agent::testing::ManualClock;
use dr_verifier::{Archive, Options, Project, Reviewers, Stage, TaskOutcome, Verifier};

use crate::halves;
use crate::scratch::{block_on, write};

const PRD: &str = "datarim/prd/PRD-T-1.md";
const CRITERIA: &str = "### FR-1: A\n- AC-1: B. Covers: FR-1\n- AC-2: C. Verify: `make test`\n";

fn verify(stage: Stage) {
    static PROJECT: LazyLock<Project> =
        LazyLock::new(|| Project::find(".", Some("T-1".parse().unwrap())).unwrap());
    let mut options = Options::default();
    (options.stage, options.audit) = (stage, false);
    let verifier = Verifier::new(Reviewers::None, Arc::new(ManualClock::new()));
    if let Ok(report) = block_on(verifier.run(&PROJECT, &options)) {
        let plain = |_, text: &str| text.to_owned();
        let shown = report.diagnostics(&plain) + &report.summary(&plain);
        assert!(!shown.contains('\x1b'), "a file can steer the terminal");
    }
}

pub fn prd(text: &str) {
    write(PRD, text);
    verify(Stage::Prd);
}

/// A plan, then more of the PRD.
pub fn plan(text: &str) {
    let (plan, prd) = halves(text);
    write(PRD, &format!("{CRITERIA}{prd}"));
    write("datarim/plans/T-1-plan.md", plan);
    verify(Stage::Plan);
}

/// The config, then the waivers.
pub fn config(text: &str) {
    let (config, waivers) = halves(text);
    write(PRD, CRITERIA);
    write("datarim/config.yaml", config);
    write("datarim/waivers.yaml", waivers);
    verify(Stage::Prd);
}

pub fn archive(text: &str) {
    const FILE: &str = "documentation/archive/archive-T-1.md";
    write(FILE, text);
    let archive = Archive::find(".").unwrap();
    archive.rate("2000-01-01".parse().unwrap()).unwrap();

    let record = || archive.record(&"T-1".parse().unwrap(), &TaskOutcome::default());
    let read = || fs::read_to_string(FILE).unwrap();
    if record().is_err() {
        return assert_eq!(read(), text);
    }
    let once = read();
    record().unwrap();
    assert_eq!(read(), once);
}

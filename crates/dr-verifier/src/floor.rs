//! Layer 1: the checks that need no model.

mod coverage;
mod files;
mod graph;
pub(crate) mod plan_paths;
mod shellcheck;
mod test_presence;
mod test_run;

use dr_agent::Interrupt;
use dr_findings::{Category, Evidence, Finding, Layer, Severity};

pub(crate) use self::test_run::TestRun;
use crate::change::NoChange;
use crate::work::Work;
use crate::{Check, CheckOutcome, CheckReport};

/// What one check saw.
#[derive(Debug, Default)]
struct Checked {
    examined: usize,
    findings: Vec<Finding>,
    /// Why nothing was examined, if that is so.
    idle: Option<&'static str>,
    /// What should have been examined and could not be.
    gap: Option<String>,
}

impl Checked {
    fn not_applicable(why: &'static str) -> Self {
        Self {
            idle: Some(why),
            ..Self::default()
        }
    }

    /// Notes that the change was needed, in case it could not be had.
    fn needing_change(mut self, work: &Work<'_>) -> Self {
        if let Err(NoChange::Unavailable(why)) = &work.change {
            self.gap.get_or_insert_with(|| why.clone());
        }
        self
    }

    fn raise(&mut self, rule: Rule, message: String, evidence: Evidence) -> &mut Finding {
        let Rule(name, severity, category) = rule;
        let mut finding = Finding::new(Layer::Floor, severity, category, message, evidence);
        finding.rule = Some(name.to_owned());
        self.findings.push_mut(finding)
    }
}

/// One way to fail a check. The name is part of a finding's fingerprint.
#[derive(Debug, Clone, Copy)]
struct Rule<'a>(&'a str, Severity, Category);

#[derive(Debug, Default)]
pub(crate) struct Floor {
    pub(crate) checks: Vec<CheckReport>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) tests: Option<TestRun>,
}

pub(crate) async fn run(work: &Work<'_>, interrupt: &Interrupt) -> Floor {
    let mut floor = Floor::default();
    for &name in work.options.stage.checks() {
        if work.options.skip.contains(&name) {
            let detail = Some("left out by --skip".into());
            floor.checks.push(CheckReport {
                name,
                outcome: CheckOutcome::Skipped,
                examined: 0,
                detail,
            });
            continue;
        }
        let checked = match name {
            Check::AcCoverage => coverage::check(work),
            Check::SpecGraph => graph::check(work),
            Check::FileTouched => files::check(work),
            Check::TestPresence => {
                let mut checked = test_presence::check(work);
                floor.tests = test_run::check(work, interrupt, &mut checked).await;
                checked
            }
            Check::Shellcheck => shellcheck::check(work, interrupt).await,
        };
        let (outcome, detail) = match (checked.gap, checked.findings.is_empty()) {
            (Some(gap), _) => (CheckOutcome::Incomplete, Some(gap)),
            (None, false) => (CheckOutcome::Failed, None),
            (None, true) if checked.examined > 0 => (CheckOutcome::Passed, None),
            (None, true) => (CheckOutcome::NotApplicable, checked.idle.map(str::to_owned)),
        };
        let examined = checked.examined;
        floor.checks.push(CheckReport {
            name,
            outcome,
            examined,
            detail,
        });
        floor
            .findings
            .extend(checked.findings.into_iter().map(|mut finding| {
                finding.check_name = Some(name.to_string());
                finding
            }));
    }
    floor
}

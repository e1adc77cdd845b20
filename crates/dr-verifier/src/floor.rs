//! Layer 1: the checks that need no model.

mod checked;
mod coverage;
mod files;
mod graph;
mod integrity;
pub(crate) mod plan_paths;
mod shellcheck;
mod test_presence;
mod test_run;

use dr_agent::Interrupt;
use dr_findings::Finding;

pub(crate) use self::test_presence::carry_waiver_over;
pub(crate) use self::test_run::Tested;
use crate::work::Work;
use crate::{Check, CheckOutcome, CheckReport};

#[derive(Debug, Default)]
pub(crate) struct Floor {
    pub(crate) checks: Vec<CheckReport>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) tests: Option<Tested>,
}

pub(crate) async fn run(work: &Work<'_>, interrupt: &Interrupt) -> Floor {
    let mut floor = Floor::default();
    for &name in work.options.stage.checks() {
        if work.options.skip.contains(&name) {
            floor.checks.push(CheckReport {
                name,
                outcome: CheckOutcome::Skipped,
                examined: 0,
                detail: Some("left out by --skip".into()),
            });
            continue;
        }
        let checked = match name {
            Check::AcCoverage => coverage::check(work),
            Check::SpecGraph => graph::check(work),
            Check::FileTouched => files::check(work),
            Check::Integrity => integrity::check(work),
            Check::TestPresence => {
                let mut checked = test_presence::check(work);
                floor.tests = test_run::check(work, interrupt, &mut checked).await;
                checked
            }
            Check::Shellcheck => shellcheck::check(work, interrupt).await,
        };
        let (report, findings) = checked.finish(name);
        floor.checks.push(report);
        floor.findings.extend(findings);
    }
    floor
}

//! The text of a plan, before it is in any file.

use dr_roadmap::{Phase, PhaseStatus};
use serde::Deserialize;

use crate::Project;

/// Markdown for the three plan files: all of each for a new project, or what a further phase adds.
#[derive(Debug, Clone, Default, Deserialize)]
pub(super) struct Outline {
    pub(super) title: Option<String>,
    pub(super) roadmap: String,
    pub(super) todo: String,
    #[serde(default)]
    pub(super) architecture: String,
}

/// What a person might leave for later, a plan of ours must not.
pub(super) fn check_is_fresh(project: &Project, phase: &Phase) -> Result<(), String> {
    let counts = project.counts(&phase.id);
    let is_fresh = phase.status == Some(PhaseStatus::NotStarted)
        && counts.open > 0
        && counts.open == counts.total();
    match is_fresh {
        true => Ok(()),
        false => Err(format!(
            "phase {} must be NOT_STARTED and have tasks, none of them ticked",
            phase.id
        )),
    }
}

/// The number of the phase that would follow all that the roadmap and the tasks name.
pub(super) fn next_phase(project: &Project) -> u64 {
    let listed = project.roadmap().phases().iter().map(|it| it.id.clone());
    let ids = listed.chain(project.tasks().iter().map(|task| task.id.phase()));
    let numbers = ids.filter_map(|id| {
        let digits = id.as_str().split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse::<u64>().ok()
    });
    numbers.max().unwrap_or(0).saturating_add(1)
}

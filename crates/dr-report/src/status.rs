//! How far a project has come.

mod activity;
mod completeness;
mod next;

use std::collections::HashMap;

use dr_research::{Project, ProjectError, TaskCounts, TrustSummary};
use dr_roadmap::{PhaseId, PhaseStatus};
use serde::Serialize;

pub use self::activity::{Activity, ModeCounts, Spending};
pub use self::completeness::Completeness;
use self::completeness::Counter;
pub use self::next::NextStep;
use crate::data::{EntryAt, ProjectData, Survey};
use crate::entry::Entry;

const MOST_CONTESTED: usize = 5;

/// A project at a glance.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// Each phase of the roadmap, in order.
    pub phases: Vec<PhaseProgress>,
    /// Every task of `todo.md`.
    pub tasks: TaskCounts,
    /// How much the entries hold.
    pub completeness: Completeness,
    /// The tally of every claim that could be read.
    pub trust: TrustSummary,
    /// The five entities with the most refuted, then weakened, claims.
    pub contested: Vec<Contested>,
    /// What the runs have used.
    pub spend: Spending,
    /// What the changelog says of the runs.
    pub activity: Activity,
    /// What to do now.
    pub next: NextStep,
    /// Data files and sidecars that cannot be read, and so count toward nothing above.
    pub unreadable: Vec<String>,
    /// What is odd about the project, and why any file cannot be read.
    pub warnings: Vec<String>,
}

/// One phase and its tasks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PhaseProgress {
    /// Its id.
    pub id: PhaseId,
    /// Its title, which may be empty.
    pub name: String,
    /// `None` if the roadmap is unclear.
    pub status: Option<PhaseStatus>,
    /// Its tasks.
    #[serde(flatten)]
    pub tasks: TaskCounts,
}

/// An entity whose claims the adversary objected to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Contested {
    /// Its name.
    pub name: String,
    /// Its claims that are refuted.
    pub refuted: usize,
    /// Its claims that are weakened.
    pub weakened: usize,
    /// All its claims.
    pub claims: usize,
}

impl Status {
    /// Reads the project's data and records.
    ///
    /// # Errors
    ///
    /// If the roadmap leaves it unclear which phase is the current one, or a file changes while it
    /// is read.
    pub fn of(project: &Project) -> Result<Self, ProjectError> {
        let current = project.current_phase()?;
        let all_data = ProjectData::read(project);
        let (mut counter, mut objections) = (Counter::default(), HashMap::new());
        let mut survey = all_data.survey(|place, entry| {
            counter.add(place, entry);
            let trust = entry.trust();
            if trust.refuted + trust.weakened > 0 {
                objections.insert(place, (trust.refuted, trust.weakened));
            }
        })?;

        let mut warnings = project.warnings();
        warnings.append(&mut survey.omissions);
        warnings.extend(
            all_data
                .unreadable
                .iter()
                .map(|file| file.error.to_string()),
        );
        let spend = Spending::of(project).map_err(|error| warnings.push(error.to_string()));
        let activity = Activity::of(project).map_err(|error| warnings.push(error.to_string()));
        let phases = project
            .roadmap()
            .phases()
            .iter()
            .map(|phase| PhaseProgress {
                id: phase.id.clone(),
                name: phase.name.clone(),
                status: phase.status,
                tasks: project.counts(&phase.id),
            });
        Ok(Self {
            phases: phases.collect(),
            tasks: project.tasks().iter().collect(),
            completeness: counter.finish(&survey),
            trust: survey.trust.into(),
            contested: most_contested(&all_data, &survey, &objections)?,
            spend: spend.unwrap_or_default(),
            activity: activity.unwrap_or_default(),
            next: NextStep::of(project, current, &all_data),
            unreadable: all_data
                .unreadable
                .iter()
                .map(|it| it.file.clone())
                .collect(),
            warnings,
        })
    }
}

/// `objections` has the refuted and weakened claims of each entry that has any.
fn most_contested(
    all_data: &ProjectData<'_>,
    survey: &Survey,
    objections: &HashMap<EntryAt, (usize, usize)>,
) -> Result<Vec<Contested>, ProjectError> {
    let mut worst = Vec::<((usize, usize), _)>::new();
    for places in survey.entities() {
        let counts = places.iter().filter_map(|place| objections.get(place));
        if let Some(sum) = counts.copied().reduce(|a, b| (a.0 + b.0, a.1 + b.1)) {
            worst.insert(worst.partition_point(|it| it.0 >= sum), (sum, places));
            worst.truncate(MOST_CONTESTED);
        }
    }
    let describe = |((refuted, weakened), places): (_, Vec<_>)| {
        let entries = all_data.entries(&places)?;
        Ok(Contested {
            name: entries.first().map(Entry::label).unwrap_or_default(),
            refuted,
            weakened,
            claims: entries.iter().map(|entry| entry.claims.len()).sum(),
        })
    };
    worst.into_iter().map(describe).collect()
}

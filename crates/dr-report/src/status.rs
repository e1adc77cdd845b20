//! How far a project has come.

mod activity;
mod next;

use std::cmp::Reverse;
use std::fmt;

use dr_research::{Project, ProjectError, Task, TrustSummary, layout};
use dr_roadmap::{PhaseId, PhaseStatus, TaskState};
use serde::Serialize;

pub use self::activity::{Activity, ModeCounts, Spending};
pub use self::next::NextStep;
use crate::corpus::{self, Corpus, Entry};
use crate::{entity, field};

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

/// How many tasks are in each state.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TaskCounts {
    /// Tasks that passed their checks.
    pub done: usize,
    /// Tasks that did not.
    pub failed: usize,
    /// Tasks still to run.
    pub open: usize,
    /// All of those.
    pub total: usize,
}

/// How much the entries hold.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Completeness {
    /// All entries.
    pub entries: usize,
    /// The things that they are about.
    pub entities: usize,
    /// Entries whose `status` is `COMPLETE`.
    pub complete: usize,
    /// Those that are `INCOMPLETE`.
    pub incomplete: usize,
    /// Those that are `INACCESSIBLE`.
    pub inaccessible: usize,
    /// The fields of all entries, apart from names and bookkeeping.
    pub fields: usize,
    /// Those that are neither empty nor `NOT_FOUND`.
    pub filled: usize,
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
    /// If the roadmap leaves it unclear which phase is the current one.
    pub fn of(project: &Project) -> Result<Self, ProjectError> {
        let current = project
            .roadmap()
            .current()
            .map_err(|error| ProjectError::Invalid {
                file: layout::ROADMAP.into(),
                problem: error.to_string(),
            })?;
        let corpus = Corpus::read(project);
        let entries = corpus.entries(project);
        let entities = entity::group(&entries);

        let mut warnings = project.warnings();
        warnings.extend(corpus.omissions());
        warnings.extend(corpus.unreadable.iter().map(|file| file.error.to_string()));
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
                tasks: TaskCounts::of(project.tasks_of(&phase.id)),
            });
        Ok(Self {
            phases: phases.collect(),
            tasks: TaskCounts::of(project.tasks()),
            completeness: Completeness::of(&entries, entities.len()),
            trust: corpus::trust(&entries).into(),
            contested: most_contested(&entities),
            spend: spend.unwrap_or_default(),
            activity: activity.unwrap_or_default(),
            next: NextStep::of(project, current, &corpus),
            unreadable: corpus.unreadable.iter().map(|it| it.file.clone()).collect(),
            warnings,
        })
    }
}

impl TaskCounts {
    pub(crate) fn of<'a>(tasks: impl IntoIterator<Item = &'a Task>) -> Self {
        let mut counts = Self::default();
        for task in tasks {
            counts.total += 1;
            match task.state {
                TaskState::Done => counts.done += 1,
                TaskState::Failed => counts.failed += 1,
                TaskState::Open => counts.open += 1,
            }
        }
        counts
    }
}

impl fmt::Display for TaskCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} done, {} failed, {} open",
            self.done, self.failed, self.open
        )
    }
}

impl Completeness {
    fn of(entries: &[Entry<'_>], entities: usize) -> Self {
        let count = |status| {
            entries
                .iter()
                .filter(|it| it.text("status") == Some(status))
                .count()
        };
        let (mut fields, mut filled) = (0, 0);
        for (_, value) in entries.iter().flat_map(field::fields) {
            fields += 1;
            filled += usize::from(!field::is_gap(value));
        }
        Self {
            entries: entries.len(),
            entities,
            complete: count("COMPLETE"),
            incomplete: count("INCOMPLETE"),
            inaccessible: count("INACCESSIBLE"),
            fields,
            filled,
        }
    }
}

fn most_contested(entities: &[Vec<&Entry<'_>>]) -> Vec<Contested> {
    let contested = entities.iter().filter_map(|group| {
        let trust = corpus::trust(group.iter().copied());
        let first = group
            .first()
            .filter(|_| trust.refuted + trust.weakened > 0)?;
        Some(Contested {
            name: first.label(),
            refuted: trust.refuted,
            weakened: trust.weakened,
            claims: trust.claims(),
        })
    });
    let mut contested: Vec<_> = contested.collect();
    contested.sort_by_key(|entity| Reverse((entity.refuted, entity.weakened)));
    contested.truncate(MOST_CONTESTED);
    contested
}

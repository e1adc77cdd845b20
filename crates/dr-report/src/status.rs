//! How far a project has come.

mod activity;
mod attention;
mod completeness;
mod next;

use std::collections::HashSet;

use dr_agent::Sources;
use dr_research::{ClaimChecker, Project, ProjectError, TaskCounts, TrustSummary};
use dr_roadmap::{PhaseId, PhaseStatus};
use dr_scoring::{Trust, entry_urls};
use serde::Serialize;

pub use self::activity::{Activity, ModeCounts, Spending};
pub use self::attention::Attention;
pub use self::completeness::Completeness;
use self::completeness::Counter;
pub use self::next::NextStep;
use crate::checking::Checking;
use crate::conclusions::Conclusions;
use crate::data::{EntryAt, ProjectData, Survey};
use crate::entity::Identity;
use crate::unread::{self, Unread};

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
    /// What has changed under the findings, or needs a look.
    pub attention: Attention,
    /// The addresses of the documents that no task has read.
    pub unread_documents: Vec<String>,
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
    /// As [`checked`](Self::checked), but it reads no source, and so cannot see that one has changed.
    ///
    /// # Errors
    ///
    /// The same.
    pub fn of(project: &Project) -> Result<Self, ProjectError> {
        unread::finish(Self::checked(project, &Unread))
    }

    /// Reads the project's data and records, and looks each quote up again in `sources`.
    ///
    /// # Errors
    ///
    /// If the roadmap leaves it unclear which phase is the current one, or a file changes while it
    /// is read.
    pub async fn checked(project: &Project, sources: &dyn Sources) -> Result<Self, ProjectError> {
        let current = project.current_phase()?;
        let all_data = ProjectData::read(project);
        let mut checker = ClaimChecker::new(project, sources)?;
        let (mut counter, mut conclusions) = (Counter::default(), Conclusions::default());
        let (mut trust, mut attention) = (Trust::default(), Attention::default());
        let (count, mut cited) = (all_data.items().count(), HashSet::new());
        let (mut identities, mut tallies) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut entries = Checking::new(project, &all_data, all_data.items());
        while let Some((at, entry)) = entries.next(&mut checker).await? {
            let Some(identity) = Identity::of(&entry) else {
                continue;
            };
            identities.push((at, identity));
            counter.add(at, &entry);
            conclusions.add(at, &entry);
            attention.add(&entry);
            let local = entry_urls(&entry.value).filter(|url| !url.starts_with("http"));
            cited.extend(local.map(str::to_owned));
            let own = entry.trust();
            tallies.push((at, [own.refuted, own.weakened, own.claims()]));
            trust += own;
        }
        for citation in checker.check_memos().await? {
            trust.count_memo(citation.grounding);
        }
        attention.marked_conclusions = conclusions.marked(&all_data)?.len();
        drop((conclusions, checker));
        let unread_documents = project.unread_among(&sources.documents(), &cited);
        let mut survey = all_data.group(identities);
        let is_outdated = attention.changed_sources > 0 || !unread_documents.is_empty();
        let next = NextStep::of(
            project,
            current,
            &all_data,
            is_outdated,
            attention.lapsed_verdicts > 0,
        );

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
            trust: trust.into(),
            contested: most_contested(&all_data, &survey, &tallies)?,
            spend: spend.unwrap_or_default(),
            activity: activity.unwrap_or_default(),
            attention,
            unread_documents,
            next,
            unreadable: all_data
                .unreadable
                .iter()
                .map(|it| it.file.clone())
                .collect(),
            warnings,
        })
    }
}

/// `tallies` has the refuted, the weakened and all the claims of each entry, in order.
fn most_contested(
    all_data: &ProjectData,
    survey: &Survey,
    tallies: &[(EntryAt, [usize; 3])],
) -> Result<Vec<Contested>, ProjectError> {
    let tally = |at: &EntryAt| Some(tallies[tallies.binary_search_by_key(at, |it| it.0).ok()?].1);
    let mut worst = Vec::<([usize; 3], EntryAt)>::new();
    for entries in survey.entities() {
        let sum = (entries.iter().filter_map(tally))
            .reduce(|a, b| std::array::from_fn(|at| a[at] + b[at]));
        if let (Some(sum), Some(&first)) = (sum.filter(|sum| sum[..2] != [0, 0]), entries.first()) {
            worst.insert(
                worst.partition_point(|it| it.0[..2] >= sum[..2]),
                (sum, first),
            );
            worst.truncate(MOST_CONTESTED);
        }
    }
    let describe = |([refuted, weakened, claims], first): ([usize; 3], _)| {
        Ok(Contested {
            name: all_data.entry(first)?.label(),
            refuted,
            weakened,
            claims,
        })
    };
    worst.into_iter().map(describe).collect()
}

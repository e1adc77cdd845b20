//! What may run in parallel, and the file in which a person reviews that.

mod file;
mod rows;

use std::borrow::Cow;
use std::collections::HashMap;

use dr_planner::{Class, Graph, Outcome, Recommendation};
use dr_roadmap::{Phase, PhaseId, PhaseStatus, TaskId, TaskKind, TaskState};
use dr_store::{Disk, StoreError};

pub(crate) use self::file::Saved;
pub use self::rows::{PhasePlan, Plan, PlanRow};
use crate::{Advice, PlannedTask, Project, ProjectError, RunOptions, layout};

const MARKED_BY_USER: &str = "you marked it BLOCKING, so it runs alone";

impl Plan {
    /// The plan of every unfinished phase, by the rules and what a saved plan adds to them.
    ///
    /// # Errors
    ///
    /// If tasks depend on each other in a cycle, or on one that does not exist.
    pub fn of(project: &Project) -> Result<Self, ProjectError> {
        Self::with(project, &Saved::read(project)?)
    }

    /// The plan of the phases that a run with `options` would work on.
    ///
    /// # Errors
    ///
    /// As [`Project::phases_to_run`].
    pub fn of_run(project: &Project, options: &RunOptions) -> Result<Self, ProjectError> {
        let (phases, saved) = project.checked_run(options)?;
        let mut adjusted = Cow::Borrowed(project);
        if options.retry_failed {
            phases
                .iter()
                .for_each(|phase| adjusted.to_mut().reopen_failed(&phase.id));
        }
        Self::of_phases(adjusted, phases.into_iter(), &saved)
    }

    /// As [`of`](Self::of), and writes the plan to [`layout::PLAN`]. `advice` takes the place of
    /// any that was saved; a person's stricter edits are kept.
    ///
    /// # Errors
    ///
    /// As [`of`](Self::of), or if the file cannot be written.
    pub fn save(
        project: &Project,
        advice: Option<Advice>,
        disk: &dyn Disk,
    ) -> Result<Self, ProjectError> {
        let mut saved = Saved::read(project)?;
        saved.advice = advice.unwrap_or(saved.advice);
        let plan = Self::with(project, &saved)?;
        let path = project
            .root()
            .resolve(layout::PLAN)
            .map_err(StoreError::from)?;
        disk.replace(&path, file::render(project, &plan, &saved).as_bytes())?;
        Ok(plan)
    }

    fn with(project: &Project, saved: &Saved) -> Result<Self, ProjectError> {
        Self::of_phases(Cow::Borrowed(project), unfinished(project), saved)
    }

    fn of_phases<'a>(
        mut project: Cow<'_, Project>,
        phases: impl Iterator<Item = &'a Phase>,
        saved: &Saved,
    ) -> Result<Self, ProjectError> {
        if saved.advice != Advice::default() || !saved.barriers.is_empty() {
            adjust(project.to_mut(), saved);
        }
        let phases = phases.map(|phase| {
            let mut plan = PhasePlan::of(&project, phase)?;
            if saved.user_wants_sequential(&phase.id) {
                plan.recommendation = Recommendation::SequentialOnly;
            }
            Ok::<_, ProjectError>(plan)
        });
        Ok(Self {
            phases: phases.collect::<Result<_, _>>()?,
        })
    }
}

impl PhasePlan {
    fn of(project: &Project, phase: &Phase) -> Result<Self, ProjectError> {
        let graph = project.graph(&phase.id)?;
        let plan = graph.plan();
        let is_in_file_order = project.tasks_of(&phase.id).all(|task| {
            let mut needs = task.depends_on.iter().filter_map(|id| project.task(id));
            needs.all(|need| need.line < task.line && need.state != TaskState::Failed)
        });
        let turns = (!is_in_file_order).then(|| turns(&graph));
        let open = project.tasks_of(&phase.id).filter(|task| task.is_open());
        let rows = plan.tasks.into_iter().zip(open).map(|(row, task)| {
            let turn = turns
                .as_ref()
                .map_or(Some(0), |turns| turns.get(&row.id).copied());
            let (class, reason) = match task.after_all.as_deref() {
                Some(MARKED_BY_USER) => (Class::Blocking, MARKED_BY_USER.to_owned()),
                _ if turn.is_none() => (
                    row.class,
                    "needs a task that failed, so it will fail too".into(),
                ),
                _ => (row.class, row.reason.to_string()),
            };
            let row = PlanRow {
                task: row.id,
                class,
                reason,
                kind: task.kind,
                output: task.output.clone(),
            };
            (turn.unwrap_or(usize::MAX), row)
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|(turn, _)| *turn);
        Ok(Self {
            phase: phase.id.clone(),
            name: phase.name.clone(),
            recommendation: plan.recommendation,
            tasks: rows.into_iter().map(|(_, row)| row).collect(),
        })
    }
}

impl Project {
    /// The open tasks of every unfinished phase, as a [`Planner`](crate::Planner) gets them.
    pub fn planned_tasks(&self) -> Vec<PlannedTask> {
        let tasks = unfinished(self).flat_map(|phase| self.tasks_of(&phase.id));
        let planned = tasks.filter(|task| task.is_open()).map(|task| PlannedTask {
            id: task.id.clone(),
            task: task.text.clone(),
            kind: task.kind,
            output: task.output.clone().unwrap_or_default(),
            depends_on: task.depends_on.clone(),
        });
        planned.collect()
    }
}

/// When each task would start in a sequential run. One that needs a failed task never would.
fn turns(graph: &Graph<TaskId>) -> HashMap<TaskId, usize> {
    let (mut schedule, mut turns) = (graph.schedule(), HashMap::new());
    while let Some(id) = schedule.start_next() {
        let _ = schedule.finish(&id, Outcome::Done);
        turns.insert(id, turns.len());
    }
    turns
}

fn unfinished(project: &Project) -> impl Iterator<Item = &Phase> {
    let phases = project.roadmap().phases().iter();
    phases.filter(|phase| phase.status != Some(PhaseStatus::Complete))
}

/// Adds the order that a planner or a person asked for. None is ever taken away.
pub(crate) fn adjust(project: &mut Project, saved: &Saved) {
    for advised in &saved.advice.kinds {
        if let Some(task) = project
            .task_mut(&advised.task)
            .filter(|task| !task.states_kind)
        {
            task.kind = advised.kind;
            if task.kind != TaskKind::Collect {
                task.after_all
                    .get_or_insert_with(|| "the planner says that it builds on them".into());
            }
        }
    }
    for edge in &saved.advice.edges {
        let earlier = project
            .task(&edge.after)
            .map(|task| (task.id.phase(), task.line));
        if let (Some(task), Some((phase, line))) = (project.task_mut(&edge.task), earlier)
            && task.id.phase() == phase
            && task.line > line
        {
            let reason = dr_text::truncate(&edge.reason, 200);
            task.after
                .push((edge.after.clone(), format!("the planner says \"{reason}\"")));
        }
    }
    if saved.barriers.is_empty() {
        return;
    }
    let mut latest_barriers = HashMap::<PhaseId, TaskId>::new();
    let ids: Vec<_> = project.tasks().iter().map(|task| task.id.clone()).collect();
    for id in ids {
        let Some(task) = project.task_mut(&id) else {
            continue;
        };
        if saved.barriers.contains(&id) {
            task.after_all = Some(MARKED_BY_USER.into());
            latest_barriers.insert(id.phase(), id);
        } else if let Some(barrier) = latest_barriers.get(&id.phase()) {
            task.after
                .push((barrier.clone(), "you marked that BLOCKING".into()));
        }
    }
}

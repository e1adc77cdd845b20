//! Which task starts next. Nothing here touches a file, a clock or a process.

use std::collections::{BTreeSet, HashMap};

use dr_planner::{Outcome, Schedule, Skipped, State};

use crate::error::TaskListError;
use crate::history::History;
use crate::rules::MAX_TASKS_PER_RUN;
use crate::scope::Scope;
use crate::{Status, Task, TaskList, TaskReport};

#[derive(Debug, Clone)]
pub(crate) struct Queue<'a> {
    /// By priority, then by place. The sets below hold positions in this list.
    ranked: Vec<(&'a Task, Scope)>,
    ranks: HashMap<&'a str, usize>,
    schedule: Schedule<String>,
    ready: BTreeSet<usize>,
    running: BTreeSet<usize>,
    started: usize,
    /// In the order the tasks were written.
    pub(crate) reports: Vec<TaskReport>,
}

impl<'a> Queue<'a> {
    /// Scopes are taken from `folder`, a path from the top of the repository.
    pub(crate) fn new(
        list: &'a TaskList,
        history: &History,
        folder: &str,
    ) -> Result<Self, TaskListError> {
        let report = |task| {
            let mut report = TaskReport::new(task, Status::NotRun);
            if let Some(commit) = history.commits.get(&task.id) {
                (report.status, report.commit) = (Status::AlreadyCommitted, Some(commit.clone()));
            } else if let Some(saved) = history.failures.get(&task.id) {
                (report.status, report.saved) = (Status::FailedEarlier, saved.clone());
            }
            report
        };
        let reports: Vec<_> = list.tasks().iter().map(report).collect();
        let graph = list.graph(|task| match reports[task.number - 1].status {
            Status::AlreadyCommitted => State::Done,
            Status::FailedEarlier => State::Failed,
            _ => State::Open,
        });
        let scoped = |task: &'a Task| match Scope::new(&task.scope, list.allow(), folder) {
            Ok(scope) => Ok((task, scope)),
            Err(problem) => Err(TaskListError::Misfit {
                task: task.number,
                problem,
            }),
        };
        let ranked: Vec<_> = (list.ranked().into_iter().map(scoped)).collect::<Result<_, _>>()?;
        let mut queue = Self {
            ranks: (ranked.iter().map(|(task, _)| task.id.as_str()).zip(0..)).collect(),
            ranked,
            schedule: (graph.map_err(|error| TaskListError::Misfit {
                task: 1,
                problem: error.to_string(),
            })?)
            .schedule(),
            ready: BTreeSet::new(),
            running: BTreeSet::new(),
            started: 0,
            reports,
        };
        let skips = queue.schedule.take_initial_skips();
        queue.release(skips);
        Ok(queue)
    }

    /// Starts the first ready task that can neither collide with a running one nor overtake one
    /// that it could collide with.
    pub(crate) fn start(&mut self) -> Option<(&'a Task, Scope)> {
        let mut ahead = Vec::from_iter(self.running.iter().copied());
        let mut candidates = self
            .ready
            .iter()
            .copied()
            .take(MAX_TASKS_PER_RUN - self.started);
        let rank = candidates.find(|&rank| {
            let collides = |&other: &usize| self.ranked[rank].1.overlaps(&self.ranked[other].1);
            let is_free = !ahead.iter().any(collides);
            ahead.push(rank);
            is_free
        })?;
        self.ready.remove(&rank);
        self.running.insert(rank);
        self.started += 1;
        Some(self.ranked[rank].clone())
    }

    /// Records how a task ended, and gives the numbers of the tasks that this blocks.
    pub(crate) fn finish(&mut self, report: TaskReport) -> Vec<usize> {
        let Task { id, number, .. } = report.task.clone();
        let outcome = match report.status {
            Status::Committed => Some(Outcome::Done),
            Status::Rejected | Status::Conflict => Some(Outcome::Failed),
            _ => None,
        };
        self.running.remove(&self.ranks[id.as_str()]);
        self.reports[number - 1] = report;
        let skips = outcome.and_then(|outcome| self.schedule.finish(&id, outcome).ok());
        self.release(skips.unwrap_or_default())
    }

    /// Whether a task could start, were there no limit.
    pub(crate) fn has_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    fn release(&mut self, skips: Vec<Skipped<String>>) -> Vec<usize> {
        while let Some(id) = self.schedule.start_next() {
            self.ready.insert(self.ranks[id.as_str()]);
        }
        let number = |id: &str| self.ranked[self.ranks[id]].0.number;
        let block = |skip: Skipped<String>| {
            let report = &mut self.reports[number(&skip.task) - 1];
            (report.status, report.blocked_by) = (Status::Blocked, Some(number(&skip.because)));
            report.task.number
        };
        skips.into_iter().map(block).collect()
    }
}

//! Decides what happens next in a phase. It knows no file, process or clock.

use std::collections::VecDeque;
use std::fmt::Display;
use std::hash::Hash;
use std::num::NonZeroUsize;

use dr_planner::{Outcome, Schedule, Skipped};

const SEQUENTIAL_BATCH: usize = 5;
/// So many failures in a parallel batch end parallel work, and so many in a row end the run.
pub(crate) const MOST_FAILURES: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Step<Id> {
    Start(Id),
    Skip(Skipped<Id>),
    Close(Batch<Id>),
    FallBack { failures: usize },
}

/// Tasks that are logged, judged for a fallback and reviewed together. It is no barrier.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Batch<Id> {
    pub(crate) is_parallel: bool,
    /// In starting order, each with its outcome once it has one.
    pub(crate) tasks: Vec<(Id, Option<Outcome>)>,
}

impl<Id> Batch<Id> {
    pub(crate) fn count(&self, outcome: Option<Outcome>) -> usize {
        self.tasks.iter().filter(|(_, own)| *own == outcome).count()
    }
}

#[derive(Debug)]
pub(crate) struct Machine<Id> {
    schedule: Schedule<Id>,
    /// `None` when tasks run one at a time.
    jobs: Option<NonZeroUsize>,
    batches: Vec<Batch<Id>>,
    steps: VecDeque<Step<Id>>,
    /// Failures since the last success: of tasks in sequence, or of whole parallel batches.
    streak: usize,
    is_stopping: bool,
}

impl<Id: Clone + Eq + Hash + Display> Machine<Id> {
    pub(crate) fn new(mut schedule: Schedule<Id>, jobs: Option<NonZeroUsize>) -> Self {
        Self {
            steps: schedule
                .take_initial_skips()
                .into_iter()
                .map(Step::Skip)
                .collect(),
            schedule,
            jobs,
            batches: Vec::new(),
            streak: 0,
            is_stopping: false,
        }
    }

    /// The next thing to do, or `None` until a task or a review ends.
    pub(crate) fn next(&mut self, is_reviewing: bool) -> Option<Step<Id>> {
        (self.steps.pop_front())
            .or_else(|| self.close_batch())
            .or_else(|| self.start(is_reviewing))
    }

    pub(crate) fn ended(&mut self, id: &Id, outcome: Outcome) {
        let Ok(skipped) = self.schedule.finish(id, outcome) else {
            return;
        };
        self.steps.extend(skipped.into_iter().map(Step::Skip));
        for batch in &mut self.batches {
            if let Some((_, own)) = batch.tasks.iter_mut().find(|(task, _)| task == id) {
                *own = Some(outcome);
                if !batch.is_parallel {
                    self.streak = if outcome == Outcome::Failed {
                        self.streak + 1
                    } else {
                        0
                    };
                }
            }
        }
        self.is_stopping |= self.has_failed_too_often();
    }

    /// A task's call was halted. The task stays open, and nothing more starts.
    pub(crate) fn abandoned(&mut self, id: &Id) {
        for batch in &mut self.batches {
            batch.tasks.retain(|(task, _)| task != id);
        }
        self.batches.retain(|batch| !batch.tasks.is_empty());
        self.stop();
    }

    /// Starts no more tasks. Those that are running may end.
    pub(crate) fn stop(&mut self) {
        self.is_stopping = true;
    }

    pub(crate) fn has_failed_too_often(&self) -> bool {
        self.jobs.is_none() && self.streak >= MOST_FAILURES
    }

    pub(crate) fn is_parallel(&self) -> bool {
        self.jobs.is_some()
    }

    /// Whether every task has ended.
    pub(crate) fn is_finished(&self) -> bool {
        self.schedule.is_finished()
    }

    fn has_room(&self, batch: &Batch<Id>) -> bool {
        let size = self.jobs.map_or(SEQUENTIAL_BATCH, NonZeroUsize::get);
        batch.is_parallel == self.is_parallel() && batch.tasks.len() < size
    }

    fn close_batch(&mut self) -> Option<Step<Id>> {
        let more_will_start = self.schedule.has_ready() && !self.is_stopping;
        let is_over = |batch: &Batch<Id>| {
            batch.count(None) == 0 && !(more_will_start && self.has_room(batch))
        };
        let batch = self.batches.remove(self.batches.iter().position(is_over)?);
        if self.is_parallel() {
            // With fewer than three jobs no batch can hold three failures, so whole ones add up.
            let failures = batch.count(Some(Outcome::Failed));
            self.streak = if failures == batch.tasks.len() {
                self.streak + failures
            } else {
                0
            };
            let failures = failures.max(self.streak);
            if failures >= MOST_FAILURES && !self.is_finished() && !self.is_stopping {
                (self.jobs, self.streak) = (None, 0);
                self.steps.push_back(Step::FallBack { failures });
            }
        }
        Some(Step::Close(batch))
    }

    fn start(&mut self, is_reviewing: bool) -> Option<Step<Id>> {
        let count = |outcome| {
            self.batches
                .iter()
                .map(|batch| batch.count(outcome))
                .sum::<usize>()
        };
        let has_slot = match self.jobs {
            // A failed task holds its slot, so a bad run burns no more calls than with barriers.
            Some(jobs) => count(None) + count(Some(Outcome::Failed)) < jobs.get(),
            None => count(None) == 0 && !is_reviewing,
        };
        if !has_slot || self.is_stopping {
            return None;
        }
        let id = self.schedule.start_next()?;
        if !self
            .batches
            .last()
            .is_some_and(|batch| self.has_room(batch))
        {
            self.batches.push(Batch {
                is_parallel: self.is_parallel(),
                tasks: Vec::new(),
            });
        }
        self.batches.last_mut()?.tasks.push((id.clone(), None));
        Some(Step::Start(id))
    }
}

#[cfg(test)]
mod tests;

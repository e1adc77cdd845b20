//! What may start now.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
    fmt::Display,
    hash::Hash,
    mem,
    sync::Arc,
};

use petgraph::{graph::NodeIndex, visit::EdgeRef};
use serde::{Deserialize, Serialize};

use crate::{FinishError, State, nodes::Nodes, wiring::Edge};

/// How a running task ended. The set is closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It succeeded.
    Done,
    /// It failed, so the tasks that need it are skipped.
    Failed,
}

/// A task that will never start.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skipped<Id> {
    /// The task.
    pub task: Id,
    /// A task that it needs directly, and that failed or was skipped before it.
    pub because: Id,
}

/// One run of a [`Graph`](crate::Graph). Each open task is either started or skipped, once.
///
/// A step takes O(log n), amortised over the edges that it releases.
#[derive(Debug, Clone)]
pub struct Schedule<Id> {
    graph: Arc<Nodes<Id>>,
    stages: Vec<Stage>,
    /// For each node, its predecessors that have not been released.
    waits: Vec<usize>,
    ready: BinaryHeap<Reverse<usize>>,
    remaining: usize,
    initial_skips: Vec<Skipped<Id>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    Unstarted,
    Running,
    /// Finished, skipped or a hub. It is released only once its own predecessors are, which is
    /// what carries order through it.
    Ended,
}

impl<Id: Clone + Eq + Hash + Display> Schedule<Id> {
    pub(crate) fn new(graph: Arc<Nodes<Id>>) -> Self {
        let waits = graph.in_degrees();
        let stage = |node| {
            if graph.is_open(node) {
                Stage::Unstarted
            } else {
                Stage::Ended
            }
        };
        let stages: Vec<_> = (0..waits.len()).map(stage).collect();
        let failed = (0..graph.tasks.len())
            .filter(|&task| graph.tasks[task].state == State::Failed)
            .collect();
        let roots = (0..waits.len()).filter(|&node| waits[node] == 0).collect();
        let mut schedule = Self {
            remaining: stages
                .iter()
                .filter(|&&stage| stage == Stage::Unstarted)
                .count(),
            graph,
            stages,
            waits,
            ready: BinaryHeap::new(),
            initial_skips: Vec::new(),
        };
        schedule.initial_skips = schedule.skip_dependents(failed);
        schedule.unblock(roots);
        schedule
    }

    /// Takes the tasks that are skipped from the start, because they need one that had already
    /// failed. They count as ended whether or not they are taken. A second call gives none.
    pub fn take_initial_skips(&mut self) -> Vec<Skipped<Id>> {
        mem::take(&mut self.initial_skips)
    }

    /// Whether [`start_next`](Self::start_next) would give a task.
    pub fn has_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    /// Starts the ready task that is earliest in the caller's order.
    pub fn start_next(&mut self) -> Option<Id> {
        let Reverse(task) = self.ready.pop()?;
        self.stages[task] = Stage::Running;
        Some(self.graph.tasks[task].id.clone())
    }

    /// Ends a running task, and gives the tasks that are skipped as a result, each after its cause.
    ///
    /// # Errors
    ///
    /// The task is unknown or is not running.
    pub fn finish(
        &mut self,
        id: &Id,
        outcome: Outcome,
    ) -> Result<Vec<Skipped<Id>>, FinishError<Id>> {
        let &task = self
            .graph
            .positions
            .get(id)
            .ok_or_else(|| FinishError::UnknownId(id.clone()))?;
        if self.stages[task] != Stage::Running {
            return Err(FinishError::NotRunning(id.clone()));
        }
        self.end(task);
        let skipped = match outcome {
            Outcome::Done => Vec::new(),
            Outcome::Failed => self.skip_dependents(VecDeque::from([task])),
        };
        self.unblock(vec![task]);
        Ok(skipped)
    }

    /// How many tasks have not ended: those waiting, ready or running.
    pub fn remaining(&self) -> usize {
        self.remaining
    }

    /// Whether every task has ended.
    pub fn is_finished(&self) -> bool {
        self.remaining == 0
    }

    fn end(&mut self, task: usize) {
        self.stages[task] = Stage::Ended;
        self.remaining -= 1;
    }

    fn skip_dependents(&mut self, mut causes: VecDeque<usize>) -> Vec<Skipped<Id>> {
        let mut skipped = Vec::new();
        while let Some(cause) = causes.pop_front() {
            let mut dependents: Vec<_> = self
                .graph
                .dag
                .edges(NodeIndex::new(cause))
                .filter(|edge| *edge.weight() == Edge::Needs)
                .map(|edge| edge.target().index())
                .collect();
            dependents.sort_unstable();
            for task in dependents {
                if self.stages[task] == Stage::Unstarted {
                    self.end(task);
                    causes.push_back(task);
                    let id = |task: usize| self.graph.tasks[task].id.clone();
                    skipped.push(Skipped {
                        task: id(task),
                        because: id(cause),
                    });
                }
            }
        }
        skipped
    }

    /// Takes nodes that wait for nothing: queues the unstarted ones and releases the ended ones.
    fn unblock(&mut self, mut nodes: Vec<usize>) {
        while let Some(node) = nodes.pop() {
            if self.stages[node] == Stage::Unstarted {
                self.ready.push(Reverse(node));
                continue;
            }
            for next in self
                .graph
                .dag
                .neighbors(NodeIndex::new(node))
                .map(NodeIndex::index)
            {
                self.waits[next] -= 1;
                if self.waits[next] == 0 {
                    nodes.push(next);
                }
            }
        }
    }
}

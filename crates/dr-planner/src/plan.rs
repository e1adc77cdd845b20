//! Classes the open tasks and recommends how to run them.

use std::{collections::HashMap, fmt};

use petgraph::{Direction::Incoming, graph::NodeIndex, visit::EdgeRef};
use serde::{Deserialize, Serialize};

use crate::{Class, Recommendation, nodes::Nodes, wiring::Edge};

/// What can run beside what.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan<Id> {
    /// The open tasks in the caller's order, including any that a schedule would skip.
    pub tasks: Vec<PlannedTask<Id>>,
    /// How they are best run.
    pub recommendation: Recommendation,
}

/// One row of a [`Plan`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlannedTask<Id> {
    /// The task.
    pub id: Id,
    /// Its class.
    pub class: Class,
    /// Why. Of several causes, the most telling.
    pub reason: Reason<Id>,
}

/// Why a task has its class.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason<Id> {
    /// It waits for nothing and shares no output.
    Independent,
    /// Other open tasks write one of its outputs.
    #[non_exhaustive]
    SharesOutput {
        /// The output.
        path: String,
        /// How many others write it.
        others: usize,
    },
    /// It needs an open task.
    #[non_exhaustive]
    Needs {
        /// That task.
        task: Id,
    },
    /// It comes after an open task.
    #[non_exhaustive]
    After {
        /// That task.
        task: Id,
        /// The caller's reason.
        reason: String,
    },
    /// It comes after every earlier task.
    #[non_exhaustive]
    AfterAllEarlier {
        /// The caller's reason.
        reason: String,
    },
    /// It comes after the earlier writers of an input.
    #[non_exhaustive]
    Reads {
        /// The input.
        path: String,
    },
    /// It comes after a finished task, which itself comes after an open one.
    #[non_exhaustive]
    Indirect {
        /// The open task.
        task: Id,
        /// The finished task.
        through: Id,
    },
}

impl<Id> Reason<Id> {
    /// The class that this reason gives.
    pub fn class(&self) -> Class {
        match self {
            Self::Independent => Class::Safe,
            Self::SharesOutput { .. } => Class::Risky,
            Self::Needs { .. }
            | Self::After { .. }
            | Self::AfterAllEarlier { .. }
            | Self::Reads { .. }
            | Self::Indirect { .. } => Class::Blocking,
        }
    }
}

impl<Id: fmt::Display> fmt::Display for Reason<Id> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Independent => f.write_str("waits for nothing and shares no output"),
            Self::SharesOutput { path, others: 1 } => write!(f, "shares {path} with 1 other task"),
            Self::SharesOutput { path, others } => {
                write!(f, "shares {path} with {others} other tasks")
            }
            Self::Needs { task } => write!(f, "needs {task}"),
            Self::After { task, reason } => write!(f, "after {task}: {reason}"),
            Self::AfterAllEarlier { reason } => write!(f, "after every earlier task: {reason}"),
            Self::Reads { path } => write!(f, "after the earlier writers of {path}"),
            Self::Indirect { task, through } => write!(f, "after {task}, by way of {through}"),
        }
    }
}

impl<Id: Clone> Plan<Id> {
    pub(crate) fn of(graph: &Nodes<Id>) -> Self {
        let open = || (0..graph.tasks.len()).filter(|&task| graph.is_open(task));
        let mut writers: HashMap<&str, usize> = HashMap::new();
        for path in open().flat_map(|task| &graph.tasks[task].writes) {
            *writers.entry(path).or_default() += 1;
        }

        let Sweep { holds, can_overlap } = sweep(graph);
        let row = |task: usize| {
            let reason = wait_of(graph, &holds, task)
                .or_else(|| shared_output(&graph.tasks[task].writes, &writers))
                .unwrap_or(Reason::Independent);
            PlannedTask {
                id: graph.tasks[task].id.clone(),
                class: reason.class(),
                reason,
            }
        };
        let tasks: Vec<_> = open().map(row).collect();

        let recommendation = match tasks
            .iter()
            .map(|task| task.class)
            .max()
            .filter(|_| can_overlap)
        {
            Some(Class::Safe) => Recommendation::ParallelizeFully,
            Some(Class::Risky) => Recommendation::ParallelizeWithMerge,
            Some(Class::Blocking) => Recommendation::PartialParallel,
            None => Recommendation::SequentialOnly,
        };
        Self {
            tasks,
            recommendation,
        }
    }
}

struct Sweep {
    /// For each node, an open task that holds up its successors: itself, or one upstream.
    holds: Vec<Option<usize>>,
    can_overlap: bool,
}

/// Runs the graph one open task at a time. They are totally ordered if there is never a choice.
fn sweep<Id>(graph: &Nodes<Id>) -> Sweep {
    let mut waits = graph.in_degrees();
    let mut holds = vec![None; waits.len()];
    let mut can_overlap = false;
    let (mut ready, mut passing): (Vec<_>, Vec<_>) = (0..waits.len())
        .filter(|&node| waits[node] == 0)
        .partition(|&node| graph.is_open(node));
    while let Some(node) = passing.pop().or_else(|| ready.pop()) {
        if graph.is_open(node) {
            holds[node] = Some(node);
            can_overlap |= !ready.is_empty();
        }
        for next in graph
            .dag
            .neighbors(NodeIndex::new(node))
            .map(NodeIndex::index)
        {
            holds[next] = holds[next].or(holds[node]);
            waits[next] -= 1;
            match (waits[next], graph.is_open(next)) {
                (0, true) => ready.push(next),
                (0, false) => passing.push(next),
                _ => {}
            }
        }
    }
    Sweep { holds, can_overlap }
}

fn wait_of<Id: Clone>(
    graph: &Nodes<Id>,
    holds: &[Option<usize>],
    task: usize,
) -> Option<Reason<Id>> {
    let (indirect, edge, from, holder) = graph
        .dag
        .edges_directed(NodeIndex::new(task), Incoming)
        .filter_map(|edge| {
            let from = edge.source().index();
            let finished = from < graph.tasks.len() && !graph.is_open(from);
            Some((finished, *edge.weight(), from, holds[from]?))
        })
        .min()?;
    let id = |task: usize| graph.tasks[task].id.clone();
    let task = &graph.tasks[task];
    Some(match edge {
        _ if indirect => Reason::Indirect {
            task: id(holder),
            through: id(from),
        },
        Edge::Needs => Reason::Needs { task: id(from) },
        Edge::After(nth) => Reason::After {
            task: id(from),
            reason: task.after[nth].1.clone(),
        },
        Edge::AllEarlier => Reason::AfterAllEarlier {
            reason: task.after_all_earlier.clone()?,
        },
        Edge::Reads(nth) => Reason::Reads {
            path: task.reads[nth].clone(),
        },
        Edge::IntoHub => return None,
    })
}

fn shared_output<Id>(writes: &[String], writers: &HashMap<&str, usize>) -> Option<Reason<Id>> {
    writes.iter().find_map(|path| {
        let others = writers.get(path.as_str())? - 1;
        (others > 0).then(|| Reason::SharesOutput {
            path: path.clone(),
            others,
        })
    })
}

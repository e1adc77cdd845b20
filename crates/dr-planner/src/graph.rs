//! The checked graph.

use std::{collections::HashMap, fmt::Display, hash::Hash, sync::Arc};

use crate::{Builder, Plan, Schedule, State, Task, wiring::Dag};

/// Tasks and the order among them, free of cycles. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Graph<Id>(pub(crate) Arc<Shared<Id>>);

#[derive(Debug)]
pub(crate) struct Shared<Id> {
    pub(crate) tasks: Vec<Task<Id>>,
    pub(crate) positions: HashMap<Id, usize>,
    pub(crate) dag: Dag,
}

impl<Id> Shared<Id> {
    /// False for hubs as well as for finished tasks: both only pass order along.
    pub(crate) fn is_open(&self, node: usize) -> bool {
        self.tasks
            .get(node)
            .is_some_and(|task| task.state == State::Open)
    }

    /// For each node, how many edges lead into it.
    pub(crate) fn in_degrees(&self) -> Vec<usize> {
        let mut degrees = vec![0; self.dag.node_count()];
        for edge in self.dag.raw_edges() {
            degrees[edge.target().index()] += 1;
        }
        degrees
    }
}

impl<Id: Clone + Eq + Hash + Display> Graph<Id> {
    /// Starts an empty list of tasks.
    pub fn builder() -> Builder<Id> {
        Builder::default()
    }

    /// How many tasks there are, in any state.
    pub fn len(&self) -> usize {
        self.0.tasks.len()
    }

    /// Whether there are no tasks.
    pub fn is_empty(&self) -> bool {
        self.0.tasks.is_empty()
    }

    /// Classes every open task, in linear time.
    pub fn plan(&self) -> Plan<Id> {
        Plan::of(&self.0)
    }

    /// Starts a run of the open tasks.
    pub fn schedule(&self) -> Schedule<Id> {
        Schedule::new(Arc::clone(&self.0))
    }
}

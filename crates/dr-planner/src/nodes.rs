//! The tasks and edges that a graph, its plan and its schedules share.

use std::collections::HashMap;

use crate::{State, Task, wiring::Dag};

#[derive(Debug)]
pub(crate) struct Nodes<Id> {
    pub(crate) tasks: Vec<Task<Id>>,
    pub(crate) positions: HashMap<Id, usize>,
    pub(crate) dag: Dag,
}

impl<Id> Nodes<Id> {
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

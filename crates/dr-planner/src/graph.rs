//! The checked graph.

use std::{fmt::Display, hash::Hash, sync::Arc};

use crate::{Plan, Schedule, nodes::Nodes};

/// Tasks and the order among them, free of cycles. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Graph<Id>(pub(crate) Arc<Nodes<Id>>);

impl<Id: Clone + Eq + Hash + Display> Graph<Id> {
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

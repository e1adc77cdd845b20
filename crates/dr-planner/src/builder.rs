//! From a list of tasks to a checked graph.

use std::{
    collections::{HashMap, HashSet},
    fmt::Display,
    hash::Hash,
    sync::Arc,
};

use petgraph::algo::toposort;

use crate::{
    BuildError, Graph, Task,
    nodes::Nodes,
    untangle::untangle,
    wiring::{Edge, Link, wire},
};

/// Collects tasks in the caller's order. An edge may name a task that is pushed later.
#[derive(Debug, Clone)]
pub struct Builder<Id> {
    tasks: Vec<Task<Id>>,
}

impl<Id: Clone + Eq + Hash + Display> Graph<Id> {
    /// Starts an empty list of tasks.
    pub fn builder() -> Builder<Id> {
        Builder::default()
    }
}

impl<Id> Default for Builder<Id> {
    fn default() -> Self {
        Self { tasks: Vec::new() }
    }
}

impl<Id> FromIterator<Task<Id>> for Builder<Id> {
    fn from_iter<I: IntoIterator<Item = Task<Id>>>(tasks: I) -> Self {
        Self {
            tasks: tasks.into_iter().collect(),
        }
    }
}

impl<Id> Extend<Task<Id>> for Builder<Id> {
    fn extend<I: IntoIterator<Item = Task<Id>>>(&mut self, tasks: I) {
        self.tasks.extend(tasks);
    }
}

impl<Id: Clone + Eq + Hash + Display> Builder<Id> {
    /// Adds the next task.
    pub fn push(&mut self, task: Task<Id>) -> &mut Self {
        self.tasks.push(task);
        self
    }

    /// Checks the tasks and links them.
    ///
    /// # Errors
    ///
    /// A repeated id, an edge to an unknown id, or a cycle of [`Task::needs`] edges, whatever the
    /// state of the tasks concerned.
    pub fn build(self) -> Result<Graph<Id>, BuildError<Id>> {
        let mut tasks = self.tasks;
        // A task does not share an output with itself.
        for task in tasks.iter_mut().filter(|task| task.writes.len() > 1) {
            let mut seen = HashSet::new();
            task.writes.retain(|path| seen.insert(path.clone()));
        }
        let positions = positions(&tasks)?;
        let links = links(&tasks, &positions)?;

        let mut dag = wire(&tasks, &links, None);
        if toposort(&dag, None).is_err() {
            let ranks = untangle(&dag, tasks.len()).map_err(|cycle| {
                BuildError::Cycle(
                    cycle
                        .into_iter()
                        .map(|task| tasks[task].id.clone())
                        .collect(),
                )
            })?;
            dag = wire(&tasks, &links, Some(&ranks));
        }
        Ok(Graph(Arc::new(Nodes {
            tasks,
            positions,
            dag,
        })))
    }
}

fn positions<Id: Clone + Eq + Hash + Display>(
    tasks: &[Task<Id>],
) -> Result<HashMap<Id, usize>, BuildError<Id>> {
    let mut positions = HashMap::with_capacity(tasks.len());
    for (second, task) in tasks.iter().enumerate() {
        if let Some(first) = positions.insert(task.id.clone(), second) {
            return Err(BuildError::RepeatedId {
                id: task.id.clone(),
                first,
                second,
            });
        }
    }
    Ok(positions)
}

/// The edges that name a task, with their ids looked up.
fn links<Id: Clone + Eq + Hash + Display>(
    tasks: &[Task<Id>],
    positions: &HashMap<Id, usize>,
) -> Result<Vec<Link>, BuildError<Id>> {
    let mut links = Vec::new();
    for (to, task) in tasks.iter().enumerate() {
        let needs = task.needs.iter().map(|id| (id, Edge::Needs));
        let after = task
            .after
            .iter()
            .enumerate()
            .map(|(nth, (id, _))| (id, Edge::After(nth)));
        for (id, edge) in needs.chain(after) {
            let &from = positions.get(id).ok_or_else(|| BuildError::UnknownId {
                task: task.id.clone(),
                unknown: id.clone(),
            })?;
            if from != to || edge == Edge::Needs {
                links.push(Link { from, to, edge });
            }
        }
    }
    Ok(links)
}

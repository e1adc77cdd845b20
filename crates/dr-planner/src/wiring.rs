//! Lays out the graph with a number of edges linear in the size of the input.
//!
//! Node `i` is task `i`, and an edge points from what runs first to what waits. Nodes past the
//! last task are hubs. A hub stands for "the first `k` tasks of a lane": it waits for the hub
//! before it and for the tasks added since, so waiting for a whole prefix costs one edge.

use std::collections::HashMap;

use petgraph::graph::{DiGraph, NodeIndex};

use crate::Task;

pub(crate) type Dag = DiGraph<(), Edge>;

/// Why one node waits for another, from the most telling cause to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Edge {
    Needs,
    AllEarlier,
    /// Indexes the waiting task's `after`.
    After(usize),
    /// Indexes the waiting task's `reads`.
    Reads(usize),
    IntoHub,
}

/// An edge between two tasks.
pub(crate) struct Link {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) edge: Edge,
}

/// Without `ranks`, lays every edge, so the result may have cycles. With them, every edge runs
/// from a lower rank to a higher one.
pub(crate) fn wire<Id>(tasks: &[Task<Id>], links: &[Link], ranks: Option<&[usize]>) -> Dag {
    let mut dag = Dag::with_capacity(tasks.len(), links.len());
    for _ in tasks {
        dag.add_node(());
    }
    for link in links {
        if ranks.is_none_or(|ranks| ranks[link.from] < ranks[link.to]) {
            dag.add_edge(
                NodeIndex::new(link.from),
                NodeIndex::new(link.to),
                link.edge,
            );
        }
    }
    for lane in lanes(tasks) {
        lane.wire(&mut dag, ranks);
    }
    dag
}

/// A group of tasks, and the tasks that wait for those of its members that come before them.
#[derive(Default)]
struct Lane {
    members: Vec<usize>,
    waiters: Vec<(usize, Edge)>,
}

/// One lane of all the tasks, and one of the writers of each path that is read.
fn lanes<Id>(tasks: &[Task<Id>]) -> Vec<Lane> {
    let mut everyone = Lane::default();
    let mut lanes: Vec<Lane> = Vec::new();
    let mut lane_of: HashMap<&str, usize> = HashMap::new();
    for (position, task) in tasks.iter().enumerate() {
        everyone.members.push(position);
        if task.after_all_earlier.is_some() {
            everyone.waiters.push((position, Edge::AllEarlier));
        }
        for (nth, path) in task.reads.iter().enumerate() {
            let lane = *lane_of.entry(path).or_insert_with(|| {
                lanes.push(Lane::default());
                lanes.len() - 1
            });
            lanes[lane].waiters.push((position, Edge::Reads(nth)));
        }
    }
    for (position, task) in tasks.iter().enumerate() {
        for &lane in task
            .writes
            .iter()
            .filter_map(|path| lane_of.get(path.as_str()))
        {
            lanes[lane].members.push(position);
        }
    }
    lanes.push(everyone);
    lanes
}

impl Lane {
    fn wire(mut self, dag: &mut Dag, ranks: Option<&[usize]>) {
        let Some(ranks) = ranks else {
            return self.chain(dag, |task| task);
        };
        // A waiter ranked ahead of an earlier member cannot wait for its whole prefix. It waits
        // for the members that are ranked ahead of it instead.
        let mut members = self.members.iter().peekable();
        let mut highest = None;
        let (kept, mut moved): (Vec<_>, Vec<_>) = self.waiters.iter().partition(|&&(waiter, _)| {
            while let Some(&member) = members.next_if(|&&member| member < waiter) {
                highest = highest.max(Some(ranks[member]));
            }
            highest < Some(ranks[waiter])
        });
        self.waiters = kept;
        self.chain(dag, |task| task);

        moved.sort_by_key(|&(waiter, _)| ranks[waiter]);
        self.members.sort_by_key(|&member| ranks[member]);
        self.waiters = moved;
        self.chain(dag, |task| ranks[task]);
    }

    /// Members and waiters must both be sorted by `place`.
    fn chain(&self, dag: &mut Dag, place: impl Fn(usize) -> usize) {
        let mut members = self.members.iter().peekable();
        let mut prefix = None;
        for &(waiter, edge) in &self.waiters {
            let mut grown = None;
            while let Some(&member) = members.next_if(|&&member| place(member) < place(waiter)) {
                let hub = *grown.get_or_insert_with(|| dag.add_node(()));
                dag.add_edge(NodeIndex::new(member), hub, Edge::IntoHub);
            }
            if let (Some(shorter), Some(hub)) = (prefix, grown) {
                dag.add_edge(shorter, hub, Edge::IntoHub);
            }
            prefix = grown.or(prefix);
            if let Some(hub) = prefix {
                dag.add_edge(hub, NodeIndex::new(waiter), edge);
            }
        }
    }
}

//! Finds an order for a graph with cycles, in which only inferred edges on a cycle are broken.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
};

use petgraph::{Direction::Incoming, algo::kosaraju_scc, graph::NodeIndex, visit::EdgeRef};

use crate::wiring::{Dag, Edge};

/// Each task's rank in the order, or else a cycle of `needs` edges.
pub(crate) fn untangle(dag: &Dag, task_count: usize) -> Result<Vec<usize>, Vec<usize>> {
    // Unlike petgraph's Tarjan, its Kosaraju does not recurse.
    let components = kosaraju_scc(dag);
    let mut sorter = Sorter::new(dag, task_count, &components);

    // Depth first from each task in turn, so a task is ranked ahead of an earlier one only if it
    // is itself waited for, or the earlier one waits.
    let mut entered = vec![false; components.len()];
    let mut stack: Vec<_> = (0..task_count)
        .rev()
        .map(|task| Step::Enter(sorter.component[task]))
        .collect();
    while let Some(step) = stack.pop() {
        match step {
            Step::Enter(component) if entered[component] => {}
            Step::Enter(component) => {
                entered[component] = true;
                stack.push(Step::Place(component));
                let before = components[component]
                    .iter()
                    .flat_map(|&node| dag.neighbors_directed(node, Incoming));
                stack.extend(before.map(|node| Step::Enter(sorter.component[node.index()])));
            }
            Step::Place(component) => sorter.place_all(&components[component])?,
        }
    }
    Ok(sorter
        .ranks
        .into_iter()
        .take(task_count)
        .flatten()
        .collect())
}

enum Step {
    Enter(usize),
    Place(usize),
}

/// Kahn's algorithm inside one strongly connected component at a time.
struct Sorter<'a> {
    dag: &'a Dag,
    task_count: usize,
    component: Vec<usize>,
    /// Unplaced predecessors in the node's own component, by any edge.
    waits: Vec<usize>,
    /// The same, by `needs` edges only.
    needs: Vec<usize>,
    ranks: Vec<Option<usize>>,
    placed: usize,
    queue: BinaryHeap<Reverse<(Turn, NodeIndex)>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// Waits for nothing.
    Free,
    /// Waits only on inferred edges, which placing it breaks.
    Forced,
}

impl<'a> Sorter<'a> {
    fn new(dag: &'a Dag, task_count: usize, components: &[Vec<NodeIndex>]) -> Self {
        let nodes = dag.node_count();
        let (mut component, mut waits, mut needs) =
            (vec![0; nodes], vec![0; nodes], vec![0; nodes]);
        for (id, members) in components.iter().enumerate() {
            for node in members {
                component[node.index()] = id;
            }
        }
        for edge in dag.edge_references() {
            let to = edge.target().index();
            if component[edge.source().index()] == component[to] {
                waits[to] += 1;
                needs[to] += usize::from(*edge.weight() == Edge::Needs);
            }
        }
        Self {
            dag,
            task_count,
            component,
            waits,
            needs,
            ranks: vec![None; nodes],
            placed: 0,
            queue: BinaryHeap::new(),
        }
    }

    fn place_all(&mut self, members: &[NodeIndex]) -> Result<(), Vec<usize>> {
        for &node in members {
            self.offer(node);
        }
        while let Some(Reverse((_, node))) = self.queue.pop() {
            if !self.is_placed(node) {
                self.place(node);
            }
        }
        // Tasks have lower indices than hubs, and a hub is only ever left behind by a task.
        match members.iter().filter(|&&node| !self.is_placed(node)).min() {
            Some(&stuck) => Err(self.cycle_from(stuck)),
            None => Ok(()),
        }
    }

    fn is_placed(&self, node: NodeIndex) -> bool {
        self.ranks[node.index()].is_some()
    }

    fn offer(&mut self, node: NodeIndex) {
        if self.waits[node.index()] == 0 {
            self.queue.push(Reverse((Turn::Free, node)));
        } else if node.index() < self.task_count && self.needs[node.index()] == 0 {
            self.queue.push(Reverse((Turn::Forced, node)));
        }
    }

    fn place(&mut self, node: NodeIndex) {
        self.ranks[node.index()] = Some(self.placed);
        self.placed += 1;
        for edge in self.dag.edges(node) {
            let to = edge.target().index();
            if self.component[to] == self.component[node.index()] {
                self.waits[to] -= 1;
                self.needs[to] -= usize::from(*edge.weight() == Edge::Needs);
                self.offer(edge.target());
            }
        }
    }

    /// Every unplaced task needs another unplaced task, so following needs must come round.
    fn cycle_from(&self, start: NodeIndex) -> Vec<usize> {
        let mut path = Vec::new();
        let mut seen = HashMap::new();
        let mut next = Some(start);
        while let Some(node) = next {
            if let Some(first) = seen.insert(node, path.len()) {
                path.drain(..first);
                break;
            }
            path.push(node.index());
            next = self
                .dag
                .edges_directed(node, Incoming)
                .filter(|edge| *edge.weight() == Edge::Needs && !self.is_placed(edge.source()))
                .map(|edge| edge.source())
                .min();
        }
        let earliest = (0..path.len()).min_by_key(|&step| path[step]);
        path.rotate_left(earliest.unwrap_or(0));
        path
    }
}

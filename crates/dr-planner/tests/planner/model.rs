//! Random tasks, and the order among them worked out the slow and obvious way.

use dr_planner::{BuildError, Builder, Graph, State, Task};
use proptest::{collection::vec, option::weighted, prelude::*, sample::Index};

#[derive(Debug, Clone)]
pub(crate) struct Spec {
    pub(crate) state: State,
    pub(crate) needs: Vec<usize>,
    after: Option<usize>,
    after_all: bool,
    reads: Option<u8>,
    pub(crate) writes: Option<u8>,
}

/// With `forward`, an edge may name any task, so there may be cycles.
pub(crate) fn specs(forward: bool) -> impl Strategy<Value = Vec<Spec>> {
    let state =
        prop_oneof![6 => Just(State::Open), 2 => Just(State::Done), 1 => Just(State::Failed)];
    let edge = || weighted(0.3, any::<Index>());
    let row = (
        state,
        [edge(), edge(), edge()],
        proptest::bool::weighted(0.15),
        weighted(0.3, 0..3_u8),
        weighted(0.6, 0..3_u8),
    );
    vec(row, 0..14).prop_map(move |rows| {
        let count = rows.len();
        let specs =
            rows.into_iter()
                .enumerate()
                .map(|(id, (state, edges, after_all, reads, writes))| {
                    let reach = if forward { count } else { id };
                    let [first, second, after] =
                        edges.map(|edge| edge.filter(|_| reach > 0).map(|edge| edge.index(reach)));
                    Spec {
                        state,
                        needs: first.into_iter().chain(second).collect(),
                        after,
                        after_all,
                        reads,
                        writes,
                    }
                });
        specs.collect()
    })
}

pub(crate) fn build(specs: &[Spec]) -> Result<Graph<usize>, BuildError<usize>> {
    let tasks = specs.iter().enumerate().map(|(id, spec)| {
        let mut task = spec
            .needs
            .iter()
            .copied()
            .fold(Task::new(id).with_state(spec.state), Task::needs);
        task = spec
            .after
            .iter()
            .fold(task, |task, &other| task.after(other, "named"));
        task = spec
            .reads
            .iter()
            .fold(task, |task, file| task.reads(file.to_string()));
        task = spec
            .writes
            .iter()
            .fold(task, |task, file| task.writes(file.to_string()));
        if spec.after_all {
            task.after_all_earlier("final")
        } else {
            task
        }
    });
    Builder::from_iter(tasks).build()
}

/// Whether `task` has an edge of any kind to `other`.
pub(crate) fn has_edge(specs: &[Spec], task: usize, other: usize) -> bool {
    let spec = &specs[task];
    let reads_it = spec.reads.is_some() && spec.reads == specs[other].writes;
    spec.needs.contains(&other)
        || (spec.after == Some(other) && other != task)
        || (other < task && (spec.after_all || reads_it))
}

/// `closure[a][b]` says whether a path of edges leads from `a` to `b`.
pub(crate) fn closure(count: usize, edge: impl Fn(usize, usize) -> bool) -> Vec<Vec<bool>> {
    let mut reach: Vec<Vec<bool>> = (0..count)
        .map(|a| (0..count).map(|b| edge(a, b)).collect())
        .collect();
    for via in 0..count {
        let onward = reach[via].clone();
        for row in reach.iter_mut().filter(|row| row[via]) {
            row.iter_mut()
                .zip(&onward)
                .for_each(|(cell, next)| *cell |= next);
        }
    }
    reach
}

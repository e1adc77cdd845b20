//! The task lists and knowledge graph of `dr-tasks`.

use dr_tasks::{Knowledge, Lesson, NodeKind, Plan, TaskList};

use crate::halves;
use crate::scratch::write;

pub fn list(text: &str) {
    if let Ok(list) = TaskList::parse(text, "tasks")
        && let Ok(plan) = Plan::new(&list)
    {
        assert_eq!(plan.tasks.len() + plan.others.len(), list.tasks().len());
    }
}

/// Nodes, then edges.
pub fn knowledge(text: &str) {
    let (nodes, edges) = halves(text);
    write("graph/nodes.json", nodes);
    write(
        "graph/edges.json",
        if edges.is_empty() { "[]" } else { edges },
    );
    let Ok(mut graph) = Knowledge::open(".") else {
        return;
    };
    assert!(graph.health().score <= 100);
    let hits = graph.search("amounts in cents", 5);
    assert!(hits.len() <= 5 && hits.iter().all(|hit| hit.score.is_finite()));

    let ids = |graph: &Knowledge| Vec::from_iter(graph.nodes().iter().map(|node| node.id.clone()));
    let before = ids(&graph);
    let lesson = Lesson::new(NodeKind::Decision, "Round half to even");
    let id = graph.add(&lesson, Default::default()).unwrap();
    let after = ids(&graph);
    assert!(after.starts_with(&before) && after.contains(&id));
    assert!(
        after == before || !before.contains(&id),
        "{id} is used twice"
    );
}

//! The knowledge graph, its commands and its part in a run.

use serde_json::{Value, json};

use crate::scratch::{Ran, Scratch};

const NODES: &str = ".claude/knowledge/graph/nodes.json";

fn knowledge(s: &Scratch, args: &[&str]) -> Ran {
    s.call(&[&["knowledge"], args].concat())
}

#[test]
fn lessons_are_added_linked_found_and_given_to_the_agents() {
    let s = Scratch::new();
    knowledge(&s, &["health"]).exits(0).says("Graph health: 70");
    knowledge(&s, &["add", "decision", "Amounts are stored in cents"])
        .exits(0)
        .says("dec-001");
    knowledge(&s, &["add", "solution", "Round half to even"])
        .exits(0)
        .says("sol-001");
    knowledge(
        &s,
        &["add", "pattern", "Mock the clock", "--keywords", "flaky"],
    )
    .exits(0);
    knowledge(&s, &["health"]).says("Graph health: 72");
    knowledge(&s, &["link", "dec-001", "sol-001", "causal"]).exits(0);
    knowledge(&s, &["link", "dec-001", "sol-009"])
        .exits(2)
        .says("no node `sol-009`");
    knowledge(&s, &["health"]).says("Graph health: 76");

    insta::assert_snapshot!(knowledge(&s, &["search", "amounts"]).out, @r"
    dec-001 (decision): Amounts are stored in cents
    sol-001 (solution): Round half to even (linked to dec-001)
    ");
    assert_eq!(
        knowledge(&s, &["search", "paint the shed in green"])
            .exits(0)
            .out,
        ""
    );

    s.tasks("- Reject negative amounts");
    s.run(&[]).exits(0);
    for role in ["contract", "generator"] {
        let prompt = s.get(&format!("{role}-1-1.prompt"));
        assert!(prompt.contains("Round half to even") && !prompt.contains("Mock"));
    }
}

#[test]
fn another_tools_fields_are_kept_and_a_damaged_file_is_not_overwritten() {
    let s = Scratch::new();
    let theirs = json!({"id": "pat-007", "embedding": [0.5], "content": "x", "tags": null});
    s.put(NODES, &json!([theirs]).to_string());
    knowledge(&s, &["add", "pattern", "Ours"])
        .exits(0)
        .says("pat-008");
    assert_eq!(s.get(NODES).parse::<Value>().unwrap()[0], theirs);

    for damaged in ["[{\"id\": ", "", "{}", "[[\"a\", \"b\"]]"] {
        s.put(NODES, damaged);
        knowledge(&s, &["add", "pattern", "More"])
            .exits(2)
            .says("nodes.json");
        s.run(&[]).exits(2).says("nodes.json");
        assert_eq!(s.get(NODES), damaged);
    }
}

#[test]
fn learn_adds_only_what_is_accepted() {
    let s = Scratch::new();
    s.call(&["learn"]).exits(2).says("no run to learn from");
    s.tasks("- Tidy the parser");
    s.run(&[]).exits(0);
    s.run(&[]).exits(0);
    s.agent(
        "learner",
        r#"echo 'Here: {"lessons": [{"type": "pattern", "content": "Keep the parser pure"},
                                   {"type": "antipattern", "content": "A parser that prints"}]}'"#,
    );
    s.call(&["learn"])
        .exits(0)
        .says("2 lessons proposed, 0 added")
        .says("--yes");
    assert!(s.get("learner--1.prompt").contains("Tidy the parser"));
    knowledge(&s, &["health"]).says("0 nodes");

    s.call(&["learn", "--yes"]).exits(0).says("Added anti-001");
    s.call(&["learn", "--yes"])
        .exits(0)
        .says("0 lessons proposed");
    knowledge(&s, &["health"]).says("2 nodes, 1 edge");
}

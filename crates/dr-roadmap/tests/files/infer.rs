use dr_roadmap::{Roadmap, TaskFacts, TaskKind, Todo, infer};

use crate::{check, joined};

fn facts(todo: &str) -> Vec<TaskFacts> {
    let roadmap =
        Roadmap::parse("## Phase 1\nOutput: data/ports.json\n## Phase 2\nOutput: data/fares.json")
            .unwrap();
    infer(&Todo::parse(todo).unwrap(), &roadmap)
}

/// The facts of a task in the middle of phase 2.
fn of(text: &str) -> TaskFacts {
    let todo = format!(
        "- [ ] P1.01 Find\n- [ ] P2.01 Find\n- [ ] P2.02 Find\n- [ ] P2.03 Find\n- [ ] P2.04 {text}\n- [ ] P2.05 Find"
    );
    facts(&todo).swap_remove(4)
}

#[test]
fn the_verbs_that_give_orders_decide_the_kind() {
    let cases = [
        ("Search for night ferries", "collect"),
        ("Final P2 cleanup", "revise"),
        ("De-duplicate the fares", "revise"),
        ("Cross-reference phase 2 with the timetable", "revise"),
        (
            "Search again and fill the gaps in data/fares.json",
            "revise",
        ),
        ("Verify `data/fares.json`", "revise"),
        ("Verify conflicting prices from P1", "revise"),
        ("Verify all P1 entries. Output: data/new.json", "collect"),
        ("Verify that the Oban ferry runs in winter", "collect"),
        ("Search for fares. Cross-reference with P1", "collect"),
        ("Search for fares. Cross-reference with P20", "collect"),
        ("Search \"verify, rank P2 top 10\"", "collect"),
        ("Search for clean energy ferries in P2", "collect"),
        ("Clean energy ferries of Norway", "collect"),
        ("Clean up", "revise"),
        ("Rank the routes by price", "derive"),
        ("For each port, score its links", "derive"),
        ("Identify operators: search the registers", "collect"),
        ("Summarise sources/tariff.pdf", "collect"),
        ("| kind: collect | Rank the routes", "collect"),
        ("搜索渡轮 🚢", "collect"),
    ];
    check(&cases, |text| of(text).kind.to_string());
}

#[test]
fn there_is_nothing_to_derive_from_at_the_start() {
    let facts = facts(
        "- [ ] P1.1 Identify ports in Chile\n- [ ] P1.2 Identify ports in Peru\n- [ ] P1.3 Rank all ports",
    );
    let kinds: Vec<_> = facts.iter().map(|facts| facts.kind).collect();
    assert_eq!(
        kinds,
        [TaskKind::Collect, TaskKind::Collect, TaskKind::Derive]
    );
}

#[test]
fn order_follows_from_names_reads_and_wording() {
    let cases = [
        ("Extend P2.02, P1.01, P2.04 and P2.05", "P2.02//"),
        ("Extend P2.01–P2.05", "P2.01 P2.02 P2.03//"),
        ("Extend P2.2 to P2.3", "P2.02 P2.03//"),
        ("Extend P2.01 - 3 more", "P2.01//"),
        (
            "Extend ports.json. Output: data/fares.json",
            "/data/ports.json/",
        ),
        ("Go. Output: data/P2.01-final.json, data/b.json", "//"),
        ("Visit the Top-10 sites", "//says \"top 10\""),
        ("Visit the next five", "//says \"next five\""),
        ("Search \"top 10 ferries\" on a laptop 3 times", "//"),
        ("Rank them", "//derives from earlier entries"),
    ];
    check(&cases, |text| {
        let facts = of(text);
        format!(
            "{}/{}/{}",
            joined(&facts.names, " "),
            facts.reads.join(" "),
            facts.after_all.unwrap_or_default()
        )
    });
}

#[test]
fn the_output_is_its_own_else_its_phases() {
    let facts = facts("- [ ] P1.1 Go\n- [ ] P1.2 Go -> a.md\n- [ ] P10.1 Go");
    let outputs: Vec<_> = facts.iter().map(|facts| facts.output.as_deref()).collect();
    assert_eq!(outputs, [Some("data/ports.json"), Some("a.md"), None]);
}

#[test]
fn a_long_range_becomes_one_barrier() {
    let todo: String = (1..=300)
        .map(|n| format!("- [ ] P1.{n} Extend P1.1-P1.{n}\n"))
        .collect();
    let facts = facts(&todo);
    assert_eq!(
        (facts[99].names.len(), facts[99].after_all.is_some()),
        (99, false)
    );
    assert_eq!(
        (facts[299].names.len(), facts[299].after_all.is_some()),
        (0, true)
    );
}

use std::collections::HashMap;

use dr_roadmap::{
    Architecture, Defaults, PhaseStatus, Roadmap, TaskState, Todo, infer, set_phase_status,
    set_task_states,
};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

const STATES: &[TaskState] = &[TaskState::Open, TaskState::Done, TaskState::Failed];
const STATUSES: &[PhaseStatus] = &[
    PhaseStatus::NotStarted,
    PhaseStatus::InProgress,
    PhaseStatus::Complete,
];

/// The pieces that the parsers look for, parted by `¦`.
const PIECES: &str = "\n¦\n¦\r\n¦\r¦ ¦ ¦  ¦\t¦\u{a0}¦- ¦## ¦[ ]¦[x]¦[¦]¦](¦(¦)¦|¦|-|-|¦:¦：¦.¦,¦*¦**¦_¦`¦```¦~¦<!--¦-->¦\"¦'¦“¦”¦{¦}¦/¦\\¦-¦—¦→¦%¦40¦\
    P1.1¦P1.2¦P1¦\n- [ ] P1.3 ¦Phase 1¦\n## Phase 1¦\n- Phase 2¦\nStatus:¦Status¦Output:¦Input:¦DONE¦not started¦✅¦⏳¦\u{fe0f}¦港¦é¦\
    depends_on:¦kind:¦data/a.json¦.md¦write to¦Verify¦top¦Default:¦provenance_fields:¦string¦(required)¦one of:¦array of ¦---¦·";

fn soup() -> impl Strategy<Value = String> {
    vec(select(PIECES.split('¦').collect::<Vec<_>>()), 0..24).prop_map(|pieces| pieces.concat())
}

/// A phase in one of the layouts, with `@` standing for its id.
fn listing() -> impl Strategy<Value = String> {
    let layouts = [
        "## Phase @: 港\n- **Status:** $\n",
        "## Phase @: Ports ($)\n",
        "## Phase @: Ports\nText\n",
        "## List\n- Phase @: Ports - $\n",
        "## List\n- [ ] Phase @: Ports\n",
        "## List\n- [x] Phase @: Ports | Status: $\n",
        "## Table\n| Phase | Status |\n|-|-|\n| @ | $ |\n",
    ];
    let values = [
        "NOT_STARTED",
        "In progress",
        "done",
        "✅",
        "⏳ 0%",
        "🚧 WIP (40%)",
        "40%",
        "100%",
        "BLOCKED",
        "❌",
        "✔\u{fe0f} Completed",
        "active",
        "",
    ];
    (select(layouts.to_vec()), select(values.to_vec()))
        .prop_map(|(layout, value)| layout.replace('$', value))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_task_list_is_refused_or_takes_an_edit(text in soup(), state in select(STATES)) {
        let text = format!("- [ ] P1.9 {text}");
        let Ok(todo) = Todo::parse(&text) else { return Ok(()) };
        let facts = infer(&todo, &Roadmap::parse("# Phase 1").unwrap());
        prop_assert_eq!(facts.len(), todo.tasks().len());

        let states = todo.tasks().iter().map(|task| (task.id.clone(), state)).collect();
        let edited = Todo::parse(&set_task_states(&text, &states)).unwrap();
        prop_assert_eq!(edited.tasks().len(), todo.tasks().len());
        for (new, old) in edited.tasks().iter().zip(todo.tasks()) {
            prop_assert_eq!((new.state, new.instruction()), (state, old.instruction()));
        }
    }

    #[test]
    fn an_edit_changes_only_the_boxes(tasks in vec((select(STATES), select(STATES), "[a-z 港🚢\\[\\]]{0,12}"), 1..8), end in select(&["\n", "\r\n"][..])) {
        let mark = |state| [' ', 'x', '!'][STATES.iter().position(|known| *known == state).unwrap()];
        let file = |edited: bool| -> String {
            let lines = tasks.iter().enumerate();
            lines.map(|(n, (old, new, text))| format!("- [{}] P1.{n} | {text}{end}", mark(if edited { *new } else { *old }))).collect()
        };
        let states: HashMap<_, _> = tasks.iter().enumerate().map(|(n, task)| (format!("P1.{n}").parse().unwrap(), task.1)).collect();
        prop_assert_eq!(set_task_states(&file(false), &states), file(true));
    }

    #[test]
    fn a_status_reads_back_and_leaves_other_phases(listings in vec((listing(), select(&["1", "10", "1.5"][..])), 1..5), steps in vec(select(STATUSES), 1..4)) {
        let mut text: String = listings.iter().map(|(layout, id)| layout.replace('@', id)).collect();
        let id = listings[0].1.parse().unwrap();
        let before = Roadmap::parse(&text).unwrap();
        for status in steps {
            text = set_phase_status(&text, &id, status).unwrap();
            prop_assert_eq!(&set_phase_status(&text, &id, status).unwrap(), &text);
            let after = Roadmap::parse(&text).unwrap();
            for phase in before.phases() {
                let expected = if phase.id == id { Some(status) } else { phase.status };
                prop_assert_eq!(after.get(&phase.id).unwrap().status, expected, "{}", text);
            }
        }
    }

    #[test]
    fn any_roadmap_takes_an_edit_or_refuses_it(start in select(&["## Phase 1", "- Phase 1", "|Phase|Status|\n|-|-|\n|1|"][..]), text in soup(), status in select(STATUSES)) {
        let text = format!("{start}{text}");
        let Ok(roadmap) = Roadmap::parse(&text) else { return Ok(()) };
        let id = &roadmap.phases()[0].id;
        if let Ok(edited) = set_phase_status(&text, id, status) {
            prop_assert_eq!(Roadmap::parse(&edited).unwrap().get(id).unwrap().status, Some(status));
        }
    }

    #[test]
    fn any_informal_field_is_kept(field in soup()) {
        let block = serde_json::json!({"name": "string", "field": field});
        let found = Architecture::parse(&format!("```json\n{block}\n```")).unwrap();
        prop_assert!(found.schemas()[0].json_schema["properties"]["field"].is_object());
    }

    #[test]
    fn line_ends_do_not_change_what_is_read(text in soup()) {
        let text = format!("## Permission Mode\n{}", text.replace('\r', ""));
        let windows = text.replace('\n', "\r\n");
        prop_assert_eq!(Defaults::parse(&text), Defaults::parse(&windows));
        prop_assert_eq!(Architecture::parse(&text), Architecture::parse(&windows));
        prop_assert_eq!(Roadmap::parse(&text), Roadmap::parse(&windows));
        prop_assert_eq!(Todo::parse(&text), Todo::parse(&windows));
    }
}

//! The Markdown files of a research project.

use std::collections::HashMap;

use dr_changelog::{Entry, Line};
use dr_roadmap::{
    Architecture, Defaults, PhaseStatus, Roadmap, RoadmapError, TaskState, Todo, infer,
    set_phase_status, set_task_states,
};
use dr_scoring::{EntryRules, Kind};
use serde_json::json;

pub fn todo(text: &str) {
    let Ok(todo) = Todo::parse(text) else { return };
    let roadmap = Roadmap::parse("## Phase 1: A\nOutput: data/a.json\n").unwrap();
    assert_eq!(infer(&todo, &roadmap).len(), todo.tasks().len());

    let mut expected = todo.tasks().to_vec();
    let at = text.len() % expected.len();
    let task = &mut expected[at];
    task.instruction();
    task.state = [TaskState::Open, TaskState::Done, TaskState::Failed][text.len() / 7 % 3];
    let edited = set_task_states(text, &HashMap::from([(task.id.clone(), task.state)]));
    assert_eq!(Todo::parse(&edited).unwrap().tasks(), expected);
    let lines = text.split('\n').zip(edited.split('\n'));
    assert!(lines.filter(|(old, new)| old != new).count() <= 1);
}

pub fn roadmap(text: &str) {
    use PhaseStatus::{Complete, InProgress, NotStarted};

    let Ok(before) = Roadmap::parse(text) else {
        return;
    };
    let _ = before.current();
    let id = &before.phases()[text.len() % before.phases().len()].id;
    for status in [NotStarted, InProgress, Complete] {
        let edited = match set_phase_status(text, id, status) {
            Err(RoadmapError::NotEditable { .. }) => continue,
            other => other.unwrap(),
        };
        let after = Roadmap::parse(&edited).unwrap();
        assert_eq!(after.phases().len(), before.phases().len(), "{edited:?}");
        for (old, new) in before.phases().iter().zip(after.phases()) {
            let mut expected = old.clone();
            expected.line = new.line;
            if old.id == *id {
                expected.status = Some(status);
            }
            assert_eq!(*new, expected, "{edited:?}");
        }
        assert_eq!(set_phase_status(&edited, id, status).unwrap(), edited);
    }
}

pub fn architecture(text: &str) {
    let Ok(architecture) = Architecture::parse(text) else {
        return;
    };
    let schemas = architecture.schemas_for(&"1".parse().unwrap(), "data/a.json");
    let schemas = schemas.iter().map(|schema| schema.json_schema.clone());
    let rules = EntryRules::new(schemas, architecture.provenance_fields());
    let _ = rules.compile();
    let entries = json!([{"name": "A", "status": "COMPLETE", "sources": ["https://a.example"]}]);
    let _ = rules.check(entries, Kind::Collect, |_| false);
}

pub fn defaults(text: &str) {
    let _ = Defaults::parse(text);
}

pub fn changelog(text: &str) {
    for entry in dr_changelog::read(text).filter_map(Line::into_entry) {
        // The first writing may shorten and escape what another tool wrote. The second may not.
        let written = entry.to_string();
        assert!(!written.contains(['\n', '\r']));
        let read: Entry = written.parse().expect(&written);
        assert_eq!(read.to_string(), written);
    }
}

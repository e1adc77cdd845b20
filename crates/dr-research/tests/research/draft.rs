use std::fs;
use std::sync::Arc;

use dr_agent::testing::{ManualClock, ScriptedRuntime};
use dr_agent::{CallContext, Dispatcher};
use dr_research::{Draft, DraftError, Field, Project};
use dr_roadmap::TaskKind;
use serde_json::json;

use crate::support::*;

const SOUND: &str = "- [ ] P1.01 | Search\n- [ ] P1.02 | depends_on: P1.01 | Search on";
const CYCLIC: &str =
    "- [ ] P1.01 | depends_on: P1.02 | Search\n- [ ] P1.02 | depends_on: P1.01 | Search on";

fn outline(todo: &str) -> Said {
    say(json!({
        "roadmap": "## Phase 1: Survey\n\n- **Output:** `data/a.json`\n- **Status:** NOT_STARTED",
        "todo": todo,
        "architecture": "## Schema\n```json\n{\"type\": \"object\", \"properties\": {\"name\": {}}}\n```\nprovenance_fields: [\"size\"]",
    }))
}

#[tokio::test]
async fn an_unsound_draft_is_sent_back_once() {
    for (first, problem, second) in [
        (CYCLIC, "dependency cycle", SOUND),
        ("- [x] P1.01 | Search", "ticked", SOUND),
        (
            "- [ ] P1.01 | Search. Output: ../a.json",
            "outside the project",
            SOUND,
        ),
        ("Search the web.", "todo.md", CYCLIC),
    ] {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("new");
        let runtime = Arc::new(ScriptedRuntime::in_turn([outline(first), outline(second)]));
        let dispatcher = Dispatcher::new(runtime.clone(), Arc::new(ManualClock::new()));
        let draft =
            Draft::by_architect("Birds?", &[], &folder, &dispatcher, &CallContext::default())
                .await
                .unwrap();

        assert!(
            runtime.calls()[1]
                .prompt
                .rsplit_once("provenance_fields: [\"founded\"")
                .unwrap()
                .1
                .contains(problem),
            "{problem}"
        );
        assert_eq!((draft.is_ok(), folder.exists()), (second == SOUND, false));
        if let Ok(draft) = draft {
            draft.write(&folder).unwrap();
            assert_eq!(Project::load(&folder).unwrap().tasks().len(), 2);
        }
    }
}

#[test]
fn each_document_gets_one_plain_task_whatever_its_name() {
    let (from, to) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let names = [
        "final | rank.md",
        "verify P1.01 → x.md",
        "a `b` <!-- c.txt",
        "kind: derive.md",
        "鳥.pdf",
    ]
    .map(String::from);
    for name in &names {
        fs::write(from.path().join(name), name).unwrap();
    }
    let fields = ["size=How big is it? ```".parse::<Field>().unwrap()];
    Draft::for_documents("Sizes", &names, &fields)
        .with_documents(from.path(), &names)
        .write(to.path())
        .unwrap();

    let project = Project::load(&to).unwrap();
    assert_eq!(project.architecture().provenance_fields(), ["size"]);
    assert_eq!(project.tasks().len(), names.len());
    for (task, name) in project.tasks().iter().zip(&names) {
        assert_eq!(
            (task.kind, task.output.as_deref()),
            (TaskKind::Collect, Some("data/entries.json")),
            "{name}"
        );
        assert!(task.text.contains(name), "{}", task.text);
        assert_eq!(
            fs::read_to_string(to.path().join("sources").join(name)).unwrap(),
            *name
        );
    }
}

#[test]
fn nothing_is_overwritten_or_left_half_made() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["gone.md".to_owned()];
    let draft = Draft::for_documents("Sizes", &names, &[Field::new("size", "How big?").unwrap()]);
    let unreadable = draft
        .clone()
        .with_documents(folder.path().join("nowhere"), &names);
    assert!(matches!(
        unreadable.write(folder.path()),
        Err(DraftError::Store(_))
    ));

    fs::write(folder.path().join("CLAUDE.md"), "Mine").unwrap();
    assert!(matches!(
        draft.write(folder.path()),
        Err(DraftError::Exists(_))
    ));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_field_needs_a_free_name_and_a_question() {
    for text in ["size", "size= ", "=Why?", "a b=Why?", "status=Why?"] {
        assert!(text.parse::<Field>().is_err(), "{text}");
    }
}

use std::fs;
use std::sync::Arc;

use dr_agent::testing::{ManualClock, MemorySources, ScriptedRuntime};
use dr_agent::{CallContext, Dispatcher};
use dr_research::{Addition, AdditionError, Architect, Draft, DraftError, Field, Project, layout};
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

/// A finished project about two herons, with this architecture.
fn finished(architecture: &str) -> (tempfile::TempDir, Project) {
    let folder = tempfile::tempdir().unwrap();
    let heron = |name: &str, source: &str| json!({"name": name, "size": 9, "sources": [source]});
    let entries = json!([
        heron("Grey | Output: x.json", "file:sources/a.md"),
        heron("Purple", "file:sources/a.md"),
        heron("Night", "https://birds.example/night"),
        heron("Lost", "file:sources/gone.md"),
    ]);
    Draft::from_files([
        (layout::RULES[0], "# Rules\n"),
        (layout::GOAL, "# Herons\n"),
        (layout::TODO, "- [x] P1.01 | Read. Output: data/a.json"),
        (layout::ROADMAP, "- [x] Phase 1: Survey\r\n"),
        (layout::ARCHITECTURE, architecture),
        ("sources/a.md", "Herons wade."),
        ("data/a.json", &entries.to_string()),
    ])
    .write(&folder)
    .unwrap();
    let project = Project::load(&folder).unwrap();
    (folder, project)
}

const SCHEMA: &str = "## Schema\n```json\n{\"type\": \"object\", \"properties\": {\"name\": {}}}\n```\nprovenance_fields: [\"size\"]\n";

#[test]
fn a_column_joins_the_schema_and_is_asked_of_the_entities_that_exist() {
    let informal = "## Schema\r\n```json\r\n{\r\n  \"name\": \"string (required)\", // its {name}\r\n  \"sources\": \"array\"\r\n}\r\n```\r\n```\r\nprovenance_fields: [size]\r\n```\r\n";
    let fields = [Field::new("diet", "What does it \"eat\"?").unwrap()];
    for architecture in [SCHEMA, informal] {
        let (_folder, old) = finished(architecture);
        let addition = Addition::for_fields(&old, &fields, None).unwrap();
        let new = addition.write(&old, Arc::new(ManualClock::new())).unwrap();

        assert_eq!(new.architecture().provenance_fields(), ["size", "diet"]);
        for schema in new.architecture().schemas() {
            let property = &schema.json_schema["properties"]["diet"];
            assert_eq!(property["description"], "What does it \"eat\"?");
        }
        let [_, web, local] = new.tasks() else {
            panic!("{:?}", new.tasks());
        };
        assert!(web.text.contains("\"Night\" (start from https://birds"));
        assert!(local.text.starts_with("Read sources/a.md") && local.text.contains("\"Purple\""));
        assert_eq!(local.output.as_deref(), Some("data/a-phase-2.json"));
        assert_eq!(new.current_phase().unwrap().unwrap().id.as_str(), "2");

        let again = Addition::for_fields(&new, &fields, None);
        assert!(matches!(again, Err(AdditionError::FieldExists(_))));
        assert!(addition.write(&new, Arc::new(ManualClock::new())).is_err());
    }
}

#[test]
fn nothing_is_added_while_a_run_holds_the_project() {
    let (folder, project) = finished(SCHEMA);
    let fields = [Field::new("diet", "What does it eat?").unwrap()];
    let addition = Addition::for_fields(&project, &fields, None).unwrap();
    let holder = dr_store::Holder::new("a run", "");
    let _lock = dr_store::Lock::acquire(&folder.path().join(layout::LOCK), &holder).unwrap();
    let refusal = addition.write(&project, Arc::new(ManualClock::new()));
    assert!(refusal.unwrap_err().to_string().contains("a run"));
    assert_eq!(project.text(layout::ARCHITECTURE).unwrap().unwrap(), SCHEMA);
}

#[tokio::test]
async fn a_further_phase_may_not_touch_earlier_work() {
    let phase = |roadmap: &str, todo: &str, architecture: &str| {
        say(json!({"roadmap": roadmap, "todo": todo, "architecture": architecture}))
    };
    let (roadmap, task) = (
        "## Phase 2: Rank",
        "- [ ] P2.01 | Rank. Output: data/b.json",
    );
    for (first, problem) in [
        (phase("", "- [ ] P1.02 | More", ""), "must add a phase"),
        (
            phase(roadmap, &format!("{task}\n- [ ] P1.02 | More"), ""),
            "P1.02 must belong",
        ),
        (
            phase(roadmap, task, &SCHEMA.replace("size", "rank")),
            "would apply to phase 1",
        ),
    ] {
        let (_folder, old) = finished(SCHEMA);
        let whole = format!("- [x] P1.01 | Read. Output: data/a.json\n{task}");
        let runtime = Arc::new(ScriptedRuntime::in_turn([
            first,
            phase(roadmap, &whole, ""),
        ]));
        let dispatcher = Dispatcher::new(runtime.clone(), Arc::new(ManualClock::new()));
        let (architect, context) = (Architect::new(&dispatcher), CallContext::default());
        let addition = architect.extend(&old, "Which is largest?", &context).await;
        let new = addition.unwrap().unwrap();
        let new = new.write(&old, Arc::new(ManualClock::new())).unwrap();

        let prompt = &runtime.calls()[1].prompt;
        assert!(prompt.contains(problem), "{prompt}");
        assert!(prompt.contains("Purple") && prompt.contains("P2.01"));
        assert_eq!(new.tasks().len(), 2);
        let goal = new.text(layout::GOAL).unwrap().unwrap();
        assert_eq!(
            goal,
            "# Herons\n\n## Further question\n\nWhich is largest?\n"
        );
    }
}

#[tokio::test]
async fn the_architect_reads_the_documents_knows_of_no_web_and_gives_a_title() {
    let (from, to) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(from.path().join("a.md"), "Herons wade.").unwrap();
    let names = ["a.md".to_owned()];
    let copies = Draft::from_files([]).with_documents(&from, &names);
    let staged = copies.stage_documents().unwrap();
    let runtime = Arc::new(ScriptedRuntime::in_turn([say(json!({
        "title": "# Wading\nbirds",
        "roadmap": "## Phase 1: Survey\n\n- **Output:** `data/a.json`",
        "todo": "- [ ] P1.01 | Read sources/a.md",
        "architecture": SCHEMA,
    }))]));
    let dispatcher = Dispatcher::new(runtime.clone(), Arc::new(ManualClock::new()));
    let sources = MemorySources::new([("file:sources/a.md", "Herons wade.")]);
    let architect = Architect::new(&dispatcher).with_web(false);
    let (architect, context) = (
        architect.with_sources(Arc::new(sources)),
        CallContext::default(),
    );
    let draft = architect.draft("Birds?", &names, to.path(), staged.as_ref(), &context);
    draft.await.unwrap().unwrap().write(&to).unwrap();

    let call = &runtime.calls()[0];
    assert!(call.prompt.contains("Herons wade.") && call.prompt.contains("no web to search"));
    assert!(call.folder.join("sources/a.md").is_file());
    let goal = fs::read_to_string(to.path().join(layout::GOAL)).unwrap();
    assert!(goal.starts_with("# Wading birds\n"), "{goal}");
}

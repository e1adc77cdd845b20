use std::collections::HashMap;

use dr_roadmap::{MAX_TASKS, PhaseId, Task, TaskId, TaskState, Todo, TodoError, set_task_states};

use crate::{check, joined};

fn task(body: &str) -> Task {
    Todo::parse(&format!("- [ ] P9.01 {body}")).unwrap().tasks()[0].clone()
}

#[test]
fn ids_sort_by_number_and_know_their_phase() {
    let mut ids: Vec<TaskId> = [
        "P10.1", "p4b.2", "P2.10", "P2.9", "P2.5.01", "P4.3", "P01.1", "P0.1",
    ]
    .map(|id| id.parse().unwrap())
    .into();
    ids.sort();
    assert_eq!(
        joined(&ids, " "),
        "P0.1 P01.1 P2.5.01 P2.9 P2.10 P4.3 P4B.2 P10.1"
    );
    assert_eq!(
        joined(ids.iter().map(TaskId::phase), " "),
        "0 1 2.5 2 2 4 4B 10"
    );
    for bad in [
        "",
        "P1",
        "1.02",
        "P1.",
        "P1.02 ",
        "P.1",
        "P1.02xy",
        "P1.02/../x",
    ] {
        assert!(bad.parse::<TaskId>().is_err(), "{bad}");
    }
    assert_eq!(
        serde_json::from_str::<PhaseId>("\"P4b\"").unwrap().as_str(),
        "4B"
    );
    assert_eq!(serde_json::to_string(&ids[0]).unwrap(), "\"P0.1\"");
}

#[test]
fn only_boxes_with_ids_in_content_are_tasks() {
    let cases = [
        (
            "* [X] **P1.1** a\n+ [!] `P1.2`: b\n1. [] p1.3 - c",
            "P1.1 Done a; P1.2 Failed b; P1.3 Open c",
        ),
        (
            "\u{feff}-\t[ ]\tP1.1\t|\t港口 🚢  \r\n",
            "P1.1 Open 港口 🚢",
        ),
        ("- [ ] P1.1 a\r- [x] P1.2 b\r", "P1.1 Open a; P1.2 Done b"),
        ("```\n- [ ] P1.1 a\n```\n- [ ] P1.1 b", "P1.1 Open b"),
        (
            "````md\n```sh\n- [ ] P1.1 a\n```\n````\n- [ ] P1.2 b",
            "P1.2 Open b",
        ),
        (
            "<!--\n- [ ] P1.1 a\n-->\n- [ ] P1.2 b <!-- later -->",
            "P1.2 Open b",
        ),
        ("Old: <!--\n- [ ] P1.1 a\n-->\n- [ ] P1.2 b", "P1.2 Open b"),
        (
            "- [ ] P1.1 find <!-- tags\n- [ ] P1.2 b\n<!-- c -->",
            "P1.1 Open find <!-- tags; P1.2 Open b",
        ),
        (
            "- [2026-01-29] P1.1 went well\n- [x](a.md)\n- [ ] P1.2 b",
            "P1.2 Open b",
        ),
        ("- [ ] P1.1 a\n  b\n\n  - [x] c\nd\n  e", "P1.1 Open a b c"),
        ("- [ ] P1.1 a\n    - [ ] P1.2 b", "P1.1 Open a; P1.2 Open b"),
        ("- [ ] P1.1 a\n```\nnever closed", "P1.1 Open a"),
    ];
    check(&cases, |text| {
        let todo = Todo::parse(text).unwrap();
        joined(
            todo.tasks()
                .iter()
                .map(|task| format!("{} {:?} {}", task.id, task.state, task.text)),
            "; ",
        )
    });
}

#[test]
fn parts_are_taken_out_of_the_text() {
    let cases = [
        ("| depends_on: P1.01, P1.02 | Go", "P1.01 P1.02/None/Go"),
        (
            "| Go | Depends on: [P1.01, p1.01] | KIND: Derive",
            "P1.01/Some(Derive)/Go",
        ),
        ("depends_on: P1.01 and P2.5.03 Go", "P1.01 P2.5.03/None/Go"),
        (
            "Go (depends_on: P1.01) far (kind: revise)",
            "P1.01/Some(Revise)/Go far",
        ),
        (
            "| **depends_on:** `P1.08`-`P1.10` | Go",
            "P1.08 P1.09 P1.10/None/Go",
        ),
        ("| depends_on: P1.01-03 | Go", "P1.01 P1.02 P1.03/None/Go"),
        ("| depends_on: none | Go", "/None/Go"),
        ("| depends_on: | Go", "/None/Go"),
        (
            "Go\n  - depends_on: P1.01\n  - kind: collect",
            "P1.01/Some(Collect)/Go",
        ),
        (
            "Go\n  depends_on:\n    - P1.01\n    - P1.02",
            "P1.01 P1.02/None/Go",
        ),
        (
            "| Price depends on: size | Name its kind: ferry",
            "/None/Price depends on: size | Name its kind: ferry",
        ),
    ];
    check(&cases, |body| {
        let task = task(body);
        format!(
            "{}/{:?}/{}",
            joined(&task.depends_on, " "),
            task.kind,
            task.text
        )
    });
}

#[test]
fn the_output_may_be_named_in_many_ways() {
    let cases = [
        ("Go. Output: data/a.json", "data/a.json; Go."),
        ("Go | **Output:** `./data/a b.json`.", "data/a b.json; Go"),
        ("Go (output file: data\\a.md)", "data/a.md; Go"),
        (
            "Output: data/港口.json. Then stop",
            "data/港口.json; Then stop",
        ),
        (
            "Read data/in.json and write to data/a.json",
            "data/a.json; Read data/in.json",
        ),
        (
            "Save the fares in data/a.json",
            "data/a.json; Save the fares",
        ),
        ("Go → data/a.json", "data/a.json; Go"),
        ("Go->data/a.json", "data/a.json; Go"),
        ("Go. `data/a.json`", "data/a.json; Go. `data/a.json`"),
        (
            "Turn a.csv -> b.csv. Output: data/a.json",
            "data/a.json; Turn a.csv -> b.csv.",
        ),
        ("Go. Output: ../../a.json", "../../a.json; Go."),
        ("Go. Output: /etc/hosts", "/etc/hosts; Go."),
        ("Go. Output: C:\\a.json", "C:/a.json; Go."),
        ("Go. Output: yes/no", "; Go. Output: yes/no"),
        (
            "Rank ports in `data/in.json`",
            "; Rank ports in `data/in.json`",
        ),
        ("Study `sources/a.md`", "; Study `sources/a.md`"),
        (
            "Go -> https://example.org/a.json",
            "; Go -> https://example.org/a.json",
        ),
    ];
    check(&cases, |body| {
        let task = task(body);
        format!(
            "{}; {}",
            task.output.as_deref().unwrap_or(""),
            task.instruction()
        )
    });
}

#[test]
fn errors_name_the_line_and_the_way_out() {
    let inputs = [
        "- [ ] P1.1 a\n\n- [x] p1.1 b",
        "# Tasks\n- [ ] buy rope",
        "# Tasks",
        "- [ ] P1.1 a\n```\n- [ ] P1.2 b",
        "```\n- [ ] P1.1 a\n```json\n{}\n```\n- [ ] P1.2 b",
        "<!-- later\n- [ ] P1.2 b",
        "- [~] P1.1 a",
        "- [ ] P1.1 | kind: gather | a",
        "- [ ] P1.1 | depends_on: the first | a",
        "- [ ] P1.3 | depends_on: P1.1, 1.2 | a",
        "- [ ] P1.3 | depends_on: P1.1 T2 | a",
        "- [ ] P1.1 | depends_on: P2.1-P2.9999999 | a",
    ];
    let errors = inputs.map(|text| Todo::parse(text).unwrap_err());
    insta::assert_snapshot!(joined(errors, "\n"));
}

#[test]
fn near_misses_are_warnings() {
    let todo = Todo::parse("- [ ] P1.1\n- [ ] P1-2 b\n- P1.3 | c\n> - [ ] P1.4 d").unwrap();
    insta::assert_snapshot!(joined(todo.warnings(), "\n"));
}

#[test]
fn the_number_of_tasks_is_limited() {
    let text: String = (0..=MAX_TASKS)
        .map(|n| format!("- [ ] P1.{n} a\n"))
        .collect();
    assert!(matches!(
        Todo::parse(&text),
        Err(TodoError::TooManyTasks { line, .. }) if line == MAX_TASKS + 1
    ));
}

#[test]
fn setting_states_tolerates_a_damaged_file() {
    let states = [
        ("P1.1", TaskState::Done),
        ("P1.2", TaskState::Failed),
        ("P1.3", TaskState::Open),
        ("P7.7", TaskState::Done),
    ];
    let states = HashMap::from(states.map(|(id, state)| (id.parse().unwrap(), state)));
    let cases = [
        (
            "- [ ] P1.1 [ ]\r\n- [ ] P1.10\r\n- [ ] P1.1",
            "- [x] P1.1 [ ]\r\n- [ ] P1.10\r\n- [x] P1.1",
        ),
        (
            "- [X] P1.1\n- [✓] P1.2\n- [x] P1.3\n",
            "- [X] P1.1\n- [!] P1.2\n- [ ] P1.3\n",
        ),
        (
            "- [] P1.1\n```\n- [ ] P1.2\n```",
            "- [x] P1.1\n```\n- [ ] P1.2\n```",
        ),
        ("<!-- 港 --> - [ ] P1.1", "<!-- 港 --> - [x] P1.1"),
    ];
    check(&cases, |text| set_task_states(text, &states));
}

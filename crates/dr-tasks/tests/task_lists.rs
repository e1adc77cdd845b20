//! Reading task lists, and the order that they give.
#![cfg(test)]

use dr_tasks::{Plan, Task, TaskList};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn tasks(text: &str, origin: &str) -> Vec<Task> {
    TaskList::parse(text, origin).unwrap().tasks().to_vec()
}

#[test]
fn other_tools_words_mean_the_same() {
    let ours = "tasks:\n- {name: A, description: B, scope: src, tests: t, priority: high}";
    for theirs in [
        "- {title: A, prompt: B, scope: [src], validation_cmd: t, priority: 100}",
        "\u{FEFF}Tasks:\r\n- Task: A\r\n  Description: |\r\n    B\r\n  Scope: src\r\n  verify: [t]\r\n  priority: HIGH",
        r#"[{"name": "A\nB", "scope": "src", "tests": "t", "priority": "100"}]"#,
        "base: &base {scope: src, tests: t}\ntasks:\n- {<<: *base, name: A, prompt: B, priority: high}",
    ] {
        assert_eq!(tasks(theirs, "stdin"), tasks(ours, "a.yaml"), "{theirs}");
    }
}

#[test]
fn values_stay_as_they_were_typed() {
    let read = tasks(
        "- {id: 1.10, name: no, tests: true}\n- {id: 007, depends_on: [1.10]}",
        "a.yml",
    );
    assert_eq!((&*read[0].id, &*read[0].name), ("1.10", "no"));
    assert_eq!(read[0].tests.as_deref(), Some("true"));
    assert_eq!((&*read[1].name, &*read[1].depends_on[0]), ("007", "1.10"));
}

#[test]
fn lines_may_be_markdown() {
    let text = "Todo\n====\n# Now\n> Fix it\n* test: cover the parser\n- ~~Done already~~\n\
                <!-- - Hidden\n-->\n```yaml\ntasks: [Example]\n```\n2. Strip `<!--` <!-- aside -->\n#12 again";
    let names: Vec<_> = tasks(text, "todo.md").into_iter().map(|t| t.name).collect();
    assert_eq!(
        names,
        [
            "Fix it",
            "test: cover the parser",
            "Strip `<!--`",
            "#12 again"
        ]
    );
}

/// Each task on lines of its own, then the warnings.
fn shown(text: &str, origin: &str) -> String {
    let list = TaskList::parse(text, origin).unwrap();
    let tasks = Plan::new(&list).unwrap().tasks.into_iter().map(|task| {
        let needs = format!(" (needs {})", task.depends_on.len()).replace(" (needs 0)", "");
        let details = task.description.lines().filter(|line| !line.is_empty());
        let details: String = details.map(|line| format!("\n  | {line}")).collect();
        format!("{}{needs}{details}", task.name)
    });
    Vec::from_iter(tasks.chain(list.warnings().iter().cloned())).join("\n")
}

#[test]
fn in_a_checklist_only_open_boxes_are_tasks() {
    let text = "---\ntitle: Spring\n---\n**Owner**: shop team\n\n\
                - [x] Add a basket\n  - Keep the old cookie\n\
                - [ ] Show prices that include\n  the tax\n  - Name: gross\n  - [ ] and round them\n\n  \
                ```sh\n  make prices\n  ```\n\
                - [ ] Escape <!-- in names\n- [ ] ~~Sell gift cards~~ (dropped)\n- [-] Add coupons\n\
                - [ ] Draw a --> b\n- [2031-01-05] met the bank\n\nThat is all.\n\n\
                ## Notes\n- Prices are in cents\n";
    insta::assert_snapshot!(shown(text, "stdin"), @r"
    Show prices that include the tax
      | - Name: gross
      | - [ ] and round them
      | ```sh
      | make prices
      | ```
    Escape <!-- in names
    Draw a --> b
    stdin:20: ignoring 1 item with no checkbox
    stdin:18: leaving out this task, marked [-]; write [ ] to run it
    ");
}

#[test]
fn a_bare_checkbox_keeps_the_id_of_its_line() {
    assert_eq!(
        tasks("# Todo\n- [ ] Fix it\n", "a.md"),
        tasks("Fix it", "a.txt")
    );
}

#[test]
fn numbered_steps_are_tasks_and_their_group_is_context() {
    let text = "# Plan\n- [ ] 1. Store orders\n\n\n- [x] 1.1 Add the table\n- [ ]* 1.2\u{A0}Test it\n\n  \
                - _Requirements: 2.1_\n- [x] 2. Mail\n  - [ ]* 2.1 Test the mail\n\
                ## Phase 2\n- [ ] T007 [P] Add a model\n- [ ] T008 Serve it (depends on T006, T007)\n";
    insta::assert_snapshot!(shown(text, "tasks.md"), @r"
    1.2 Test it
      | - _Requirements: 2.1_
      | This is one step of: 1. Store orders
      | Listed under: Plan
    T007 [P] Add a model
      | Listed under: Plan > Phase 2
    T008 Serve it (depends on T006, T007) (needs 1)
      | Listed under: Plan > Phase 2
    tasks.md:10: leaving out this step, since the task that holds it is not open
    ");
    assert_eq!(tasks("# A\n- [ ] Test\n# B\n- [ ] Test", "a.md").len(), 2);
}

#[test]
fn task_masters_lists_are_read_with_their_statuses() {
    let text = r#"{"next": {"tasks": [{"id": 1, "title": "Elsewhere"}]}, "master": {"tasks": [
        {"id": 1, "title": "Set up", "status": "done"},
        {"id": 2, "title": "Fax it", "status": "cancelled"},
        {"id": 3, "title": "Confirm the fax", "status": "pending", "dependencies": [2]},
        {"id": 4, "title": "Mail it", "details": "Use SMTP", "description": "Send the bill",
         "status": "in-progress", "dependencies": [1], "testStrategy": "", "subtasks": [
            {"id": 1, "title": "Connect", "status": "done", "details": "Old"},
            {"id": 2, "title": "Send", "status": "pending", "details": "Retry once"}]},
        {"id": 5, "title": "Log it", "priority": "high", "dependencies": ["4.2"]}
    ], "metadata": {}}}"#;
    insta::assert_snapshot!(shown(text, "tasks.json"), @r"
    Mail it
      | Send the bill
      | Details:
      | Use SMTP
      | Steps:
      | - Done already: Connect
      | - Send
      |   Retry once
    Log it (needs 1)
    tasks.json:1: leaving out the tasks under `next`
    tasks.json:4: leaving out this task, which depends on the one at line 3, which is not to be run
    ");
}

#[test]
fn ralphs_first_priority_goes_first() {
    let text = r#"{"project": "Shop", "branchName": "b", "userStories": [
        {"id": "US-3", "title": "Last", "priority": 3, "passes": false, "notes": ""},
        {"id": "US-1", "title": "Done", "priority": 1, "passes": true},
        {"id": "US-2", "title": "Next", "priority": 2, "passes": false,
         "acceptanceCriteria": ["It builds"], "notes": "See the log"}]}"#;
    insta::assert_snapshot!(shown(text, "prd.json"), @r"
    Next
      | Acceptance criteria:
      | - It builds
      | Notes:
      | See the log
    Last
    ");
}

#[test]
fn a_hash_does_not_cut_a_task_short() {
    let text = "tasks:  # all of them\n- Fix #7: round é once\n- #8 is back\n- name: #9 too\n  \
                description: Make it\n    blue #00f and bold\n  scope: src #only\n  \
                tests: grep -q 'a # b' f\n- name: Tidy  # some day\n- name: Allow # in names\n";
    insta::assert_snapshot!(shown(text, "t.yaml"), @r"
    Fix #7: round é once
    #8 is back
    #9 too
      | Make it blue #00f and bold
    Tidy
    Allow
    t.yaml:10: taking `# in names` for a comment; if it is part of the text, put the text in quotes
    ");
    let task = &tasks(text, "t.yaml")[2];
    assert_eq!(task.tests.as_deref(), Some("grep -q 'a # b' f"));
    assert_eq!(task.scope, ["src"]);
}

#[test]
fn what_could_be_misread_is_refused() {
    let errors = [
        "- name: a\n  tests: ! grep TODO src",
        "- name: a\n  tests: [make, !grep TODO src]",
        "- {name: a, status: maybe}",
        "stories:\n- a",
        "a: {tasks: [x]}\nb: {tasks: [y]}",
        "final_test: make\ntasks: [a]",
    ]
    .map(|text| TaskList::parse(text, "t.yaml").unwrap_err().to_string());
    insta::assert_snapshot!(errors.join("\n"), @r"
    t.yaml:2: YAML drops the `!` that this value begins with; put it in quotes
    t.yaml:2: YAML drops the `!` that this value begins with; put it in quotes
    t.yaml:1: `status: maybe` does not say whether to run this task; write pending, done or cancelled
    t.yaml:1: there is no `tasks`; if the tasks are under `stories`, rename that key
    t.yaml:1: there are tasks under each of `a`, `b`; put one list in a file of its own
    t.yaml:1: `final_test` is not a key; did you mean `final_tests`?
    ");
}

#[test]
fn an_unknown_key_is_one_warning() {
    let list = TaskList::parse(
        "project: x\ntasks:\n- {name: a, notes: 1.5}\n- {name: b, notes: [], text: x}",
        "t.yaml",
    );
    insta::assert_snapshot!(list.unwrap().warnings().join("\n"), @r"
    t.yaml:1: ignoring the unknown key `project`
    t.yaml:3: ignoring the unknown key `notes`
    t.yaml:4: ignoring the unknown key `text`
    ");
}

#[test]
fn a_near_miss_of_a_guard_is_refused() {
    for key in [
        "test",
        "tets",
        "tsets",
        "test_cmd",
        "testCommand",
        "scopes",
        "scpoe",
        "file-scope",
    ] {
        let error = TaskList::parse(&format!("- name: a\n  {key}: x"), "t.yaml").unwrap_err();
        assert!(
            error
                .to_string()
                .starts_with(&format!("t.yaml:2: `{key}` is not a key")),
            "{error}"
        );
    }
}

#[test]
fn mistakes_name_the_line_and_the_way_out() {
    let errors = [
        "tasks: []",
        "- a\n- Fix this: it crashes",
        "- a\n- a",
        "- {name: a, priority: urgent}",
        "- {name: a, title: b}",
        "- {name: a, scope: /etc}",
        "- {name: a, scope: []}",
        "- {name: a, scope: 'src, lib'}",
        "- {name: a, scope: 'src/['}",
        "tests: make\ntasks: [a]",
        "tasks: [a]\ndefaults: {scope: src}",
        "- a\n- {id: b, depends_on: c}",
        "- {name: Fix it, depends_on: c}",
        "- {id: a, depends_on: b}\n- {id: b, depends_on: a}",
    ]
    .map(|text| TaskList::parse(text, "t.yaml").unwrap_err().to_string());
    insta::assert_snapshot!(errors.join("\n"), @r"
    t.yaml holds no tasks; write one a line, or a YAML list under `tasks:`
    t.yaml:2: this task has no `name`; if its text holds a colon, put the text in quotes
    t.yaml:2: this task repeats the one at t.yaml:1; remove one, or give each an `id` of its own
    t.yaml:1: the priority `urgent` is not high, medium, low or a whole number
    t.yaml:1: `title` means the same as `name`; keep one
    t.yaml:1: the scope `/etc` is not relative; write it from the project's folder
    t.yaml:1: this scope allows nothing; name a path, or leave `scope` out
    t.yaml:1: the scope `src, lib` holds several paths; write a list, such as [src, tests]
    t.yaml:1: the scope `src/[` is not a glob: unclosed character class; missing ']'
    t.yaml:1: `tests` would guard nothing here; give each task its own `tests`
    t.yaml:2: `defaults` would guard nothing here; give each task its own `scope`
    t.yaml:2: b depends on c, which is not a task; correct `depends_on`
    t.yaml:1: `Fix it` depends on c, which is not a task; correct `depends_on`
    t.yaml:1: dependency cycle: a -> b -> a; correct `depends_on`
    ");
    assert!(TaskList::parse("a\n```\nb", "t.md").is_err());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_an_error_or_one_line_names(
        text in "(tasks:|name: |scope: |- |- \\[ \\] |<!--|-->|```|[\\n\\r\\t \\[\\]{}&*!#é1.a])*",
        origin in "a\\.(yaml|txt)",
    ) {
        for task in TaskList::parse(&text, &origin).iter().flat_map(TaskList::tasks) {
            prop_assert!(!task.name.is_empty() && !task.name.contains(char::is_control));
        }
    }

    #[test]
    fn the_next_task_is_the_most_urgent_whose_needs_are_met(
        shape in prop::collection::vec((-2..3i64, any::<Option<prop::sample::Index>>()), 1..30),
    ) {
        let line = |(n, (priority, need)): (usize, &(i64, Option<prop::sample::Index>))| {
            let need = need.filter(|_| n > 0).map(|need| format!("t{}", need.index(n)));
            format!("- {{id: t{n}, priority: {priority}, depends_on: [{}]}}\n", need.unwrap_or_default())
        };
        let list = TaskList::parse(&shape.iter().enumerate().map(line).collect::<String>(), "a.yaml").unwrap();
        let plan = Plan::new(&list).unwrap();
        prop_assert_eq!(plan.tasks.len(), shape.len().min(20));
        for (place, next) in plan.tasks.iter().enumerate() {
            let is_done = |id: &String| plan.tasks[..place].iter().any(|task| task.id == *id);
            let ready = list.tasks().iter().filter(|t| !is_done(&t.id) && t.depends_on.iter().all(is_done));
            prop_assert_eq!(ready.min_by_key(|task| (-task.priority, task.number)), Some(next));
        }
    }
}

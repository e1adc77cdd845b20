//! Each check, with input that trips it and input that does not.

use serde_json::json;

use crate::project::{PLAN, PRD, Project, SOUND_PRD};

/// Each way to declare a criterion. The first line of each is a title or a table's header.
const FORMS: [(&str, &str); 5] = [
    ("# PRD\n\n", "### ID: It works NOTE\n"),
    ("# PRD\n\n", "* ID: It works. NOTE\n"),
    ("# PRD\n\n", "- [x] ID It works. NOTE\n"),
    ("# PRD\n\n", "**ID:** It works. NOTE\n"),
    (
        "| Id | What | Notes |\n|-|-|-|\n",
        "| ID | It works | NOTE |\n",
    ),
];
const WAY: &str = "Verify: by hand";
const NONE: [&str; 0] = [];

/// A PRD whose first criterion is on line 3, its second on line 4.
fn prd((head, form): (&str, &str), criteria: &[(&str, &str)]) -> String {
    let lines = criteria
        .iter()
        .map(|(id, note)| form.replace("ID", id).replace("NOTE", note));
    format!("{head}{}", lines.collect::<String>())
}

#[test]
fn coverage_in_every_form() {
    let project = Project::new(&[]);
    for (form, family) in FORMS
        .into_iter()
        .zip(["AC-", "V-AC-", "TV-", "SC-00", "AC-"])
    {
        let (one, ten) = (format!("{family}1"), format!("{family}10"));
        project.write(PRD, prd(form, &[(&one, WAY), (&ten, "`make check`")]));
        assert_eq!(project.floor("T-1 --stage prd"), NONE, "{form:?}");
        assert_eq!(
            project.report("T-1 --floor-only")["criteria"],
            json!([one, ten])
        );

        project.write(PRD, prd(form, &[(&one, "in `login`"), (&ten, WAY)]));
        assert_eq!(
            project.floor("T-1 --stage prd"),
            [format!("medium no_way_to_verify {PRD}:3")],
            "{form:?}"
        );
    }
}

#[test]
fn the_graph_in_every_form() {
    let project = Project::new(&[]);
    for form in FORMS {
        let check = |criteria: &[(&str, &str)], plan: &str| {
            project
                .write(PRD, prd(form, criteria))
                .write(PLAN, plan)
                .floor("T-1 --stage plan")
        };
        let sound = [("AC-1", "Covers: D-REQ-1"), ("AC-2", WAY), ("D-REQ-01", "")];
        assert_eq!(check(&sound, "Verifies: AC-1..AC-2"), NONE, "{form:?}");
        assert_eq!(
            check(&sound, "Verifies: AC-1"),
            [format!("medium unbound_criterion {PRD}:4")]
        );
        assert_eq!(
            check(&sound, "Verifies: AC-1..AC-3"),
            [format!("high undeclared_id {PLAN}:1")]
        );
        assert_eq!(
            check(
                &[
                    ("AC-1", "Covers: FR-1, FR-3"),
                    ("FR-001", ""),
                    ("FR-002", "")
                ],
                "Verifies: AC-1"
            ),
            [
                format!("high undeclared_id {PRD}:3"),
                format!("medium uncovered_requirement {PRD}:5")
            ]
        );
        assert_eq!(
            check(&[("AC-1", WAY), ("AC-01", WAY)], "Build it."),
            [format!("high declared_twice {PRD}:4")]
        );
        assert_eq!(
            check(&[("AC-1", WAY), ("FR-1", "")], "No links here."),
            NONE
        );
    }
}

#[test]
fn documents_read_the_same_however_they_were_saved() {
    let text = "# PRD\n\n- AC-1: It works.\n- AC-2: So does this.\n\tVerify: by hand  ";
    let utf16: Vec<_> = format!("\u{FEFF}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let project = Project::new(&[]);
    for saved in [
        format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.to_lowercase().into(),
        utf16,
    ] {
        assert_eq!(
            project.write(PRD, saved).floor("T-1"),
            [format!("medium no_way_to_verify {PRD}:3")]
        );
    }
    project
        .write(PRD, b"caf\xe9")
        .run("T-1")
        .expect(2, "line 1 is not UTF-8");
}

#[test]
fn planned_files_exist_and_match_the_change() {
    let plan = "- Update `a.cfg`\n- Create `new/b.toml`\n- Delete `old.txt`\nIt runs on Node.js; see README.md.\n";
    let project = Project::new(&[
        (PRD, SOUND_PRD),
        (PLAN, plan),
        ("a.cfg", "1"),
        ("old.txt", "old"),
    ]);
    assert_eq!(project.floor("T-1"), NONE);

    project
        .write("new/b.toml", "b = 1")
        .write("stray.md", "c")
        .git("rm -q old.txt");
    assert_eq!(project.floor("T-1 --stage plan"), NONE);
    assert_eq!(
        project.floor("T-1 --stage do"),
        [
            format!("low planned_untouched {PLAN}:1"),
            "low touched_unplanned stray.md:1".into()
        ]
    );
    project.write("a.cfg", "2").git("clean -qf stray.md");
    assert_eq!(project.floor("T-1 --stage do"), NONE);

    project.write(PLAN, "Update `src/gone.xyz`.");
    assert_eq!(
        project.floor("T-1 --stage plan"),
        [format!("low missing_path {PLAN}:1")]
    );
}

#[test]
fn source_changes_with_a_test() {
    let source = |code: u8, test: u8| {
        format!(
            "fn a() -> u8 {{\n    {code}\n}}\n#[cfg(test)]\nmod tests {{\n    const A: u8 = {test};\n}}\n"
        )
    };
    let project = Project::new(&[("src/a.rs", &source(1, 1)), ("src/b.rs", "fn b() {}\n")]);
    assert_eq!(project.git("mv src/b.rs src/c.rs").floor(""), NONE);
    assert_eq!(
        project.write("src/a.rs", source(2, 1)).floor(""),
        ["low no_test_changed src/a.rs:2"]
    );
    assert_eq!(project.write("src/a.rs", source(2, 2)).floor(""), NONE);
    assert_eq!(
        project
            .write("src/a.rs", source(2, 1))
            .write("tests/a.rs", "")
            .floor(""),
        NONE
    );
}

#[test]
fn the_test_command_must_pass() {
    let project = Project::sound();
    let run = |command: &str| {
        crate::project::Run::of(project.program().args(["T-1", "--test-command", command]))
    };
    run("echo 3 of 4 >&2; false").expect(1, "3 of 4");
    assert_eq!(
        project.take_log("calls"),
        NONE,
        "a high on the floor skips the reviewers"
    );
    run("no-such-runner").expect(3, "exited with code 127");
    run("test -f app.py").expect(0, "Verdict: PASS");
}

#[test]
fn a_skipped_check_is_listed() {
    let project = Project::new(&[(PRD, "- AC-1: It works.")]);
    project
        .run("T-1 --floor-only --fail-on medium")
        .expect(1, "Verdict: CONDITIONAL");
    let report = project.report("T-1 --floor-only --skip ac_coverage_grep");
    assert_eq!(
        (&report["verdict"], &report["checks"][0]["outcome"]),
        (&json!("PASS"), &json!("skipped"))
    );
}

#[test]
fn only_the_plan_has_steps() {
    let project = Project::new(&[(PRD, "- AC-1: It works.\n\n# Notes\n\nVerifies: AC-1\n")]);
    let unverifiable = format!("medium no_way_to_verify {PRD}:1");
    let unbound = format!("medium unbound_criterion {PRD}:1");
    assert_eq!(project.floor("T-1 --stage prd"), [unverifiable.as_str()]);

    project.write(PLAN, "- [ ] Build it.\n");
    assert_eq!(project.floor("T-1 --stage plan"), [unverifiable, unbound]);
    project.write(PLAN, "- [ ] Build it. Verifies: AC-1\n");
    assert_eq!(project.floor("T-1 --stage plan"), NONE);
}

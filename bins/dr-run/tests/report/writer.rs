use serde_json::json;

use crate::support::*;

#[test]
fn a_summary_marks_what_is_not_confirmed() {
    let project = Project::new();
    let reply = "**Northhaven** has 12 berths [C1] and a <b>busy</b> quay [C2, E1].\n\n- Eastmere is seasonal [C5].\n- Buy now.";
    assert_eq!(project.report_with(&[reply])["summary"], true);

    let markdown = project.read("output/final-report.md");
    let summary = markdown
        .split("\n## ")
        .find(|part| part.starts_with("Summary"));
    insta::assert_snapshot!("summary", summary.unwrap());
    insta::with_settings!({filters => vec![(r"\d{4}-\d\d-\d\d", "[date]")]}, {
        insta::assert_snapshot!("prompt", project.read("../prompt-1"));
    });
    assert_eq!(project.read("../call"), "writer 1\n");
    assert!(!project.read("output/report.html").contains("<b>busy"));
}

#[test]
fn a_bad_citation_is_sent_back_once() {
    for (reply, complaint) in [
        ("Eastmere has 30 berths [C4].", "C4 is refuted"),
        ("It is so [C1], and [C4](#C4).", "C4 is refuted"),
        ("It is so [C1, C99].", "C99 does not exist"),
        ("It is so [E4].", "E4 does not exist"),
        ("It is so [C1-C5].", "C1-C5 does not exist"),
        (
            "It is so [C1], see https://made-up.example/a.",
            "https://made-up.example/a is not among the sources",
        ),
        ("It is so.", "the summary cites nothing"),
    ] {
        let project = Project::new();
        assert_eq!(
            project.report_with(&[reply, "See https://northhaven.example [C1]."])["summary"],
            true
        );
        assert!(
            project.read("../prompt-2").contains(complaint),
            "{complaint}"
        );

        std::fs::remove_dir_all(project.path("output")).unwrap();
        let outcome = project.report_with(&[reply, reply]);
        assert!(
            outcome["why_no_summary"]
                .as_str()
                .unwrap()
                .contains(complaint)
        );
        assert!(
            !project
                .read("output/final-report.md")
                .contains("## Summary")
        );
    }
}

#[test]
fn a_failed_writer_costs_only_the_summary() {
    for command in ["exit 1", "exit 69"] {
        let project = Project::new();
        assert_eq!(
            project.json(&["report", "--agent-command", command], 0)["summary"],
            false
        );
        assert!(
            project
                .read("output/final-report.md")
                .contains("| Eastmere |")
        );
    }
}

#[test]
fn no_agent_is_called_with_the_reader_or_no_summary() {
    let project = Project::new();
    project.run(
        &["report", "--no-summary", "--agent-command", "echo > called"],
        0,
    );
    assert!(!project.path("called").exists());
    assert!(
        project
            .run(&["report", "--runtime", "reader"], 0)
            .stdout
            .contains("No summary: the reader")
    );
}

#[test]
fn a_statement_that_its_source_does_not_bear_out_is_marked_and_stays_so() {
    let project = Project::new();
    let fact = json!({"fact": "It has 12 berths", "stance": "supported", "quotes": ["It has 12 berths on two quays"]});
    let silent = json!({"fact": "It has 77 cranes", "stance": "not_stated"});
    project.write(
        "../judgements",
        json!({"claims": [{"id": 1, "facts": [fact]}, {"id": 2, "facts": [silent]}]}),
    );
    project.report_with(&["Northhaven has 12 berths [C1]. It has 77 cranes [C1][C2]."]);
    project.run(&["report", "--no-summary"], 0);

    let markdown = project.read("output/final-report.md");
    let (sound, unsound) = markdown.split_once("77 cranes").unwrap();
    assert!(
        !sound.contains("**(") && unsound.contains("**(not stated: "),
        "{markdown}"
    );
    assert!(markdown.contains("1 borne out, 1 not, 0 not settled"));
    assert_eq!(
        project
            .read("output/report.html")
            .matches("class=\"faulty\"")
            .count(),
        1
    );
}

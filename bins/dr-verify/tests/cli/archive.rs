//! `outcome` and `rate`.

use serde_json::json;

use crate::project::Project;

fn file(id: &str) -> String {
    format!("documentation/archive/app/archive-{id}.md")
}

#[test]
fn an_outcome_changes_only_its_block() {
    let project = Project::new(&[(&file("T-1"), "---\r\nid: T-1 # ours\r\n---\r\n# Done")]);
    project.run("outcome T-1 --n-a").expect(0, &file("T-1"));
    project
        .run("-C documentation outcome T-1 --caught 2 --missed 1 --false-positive 0 --window 2030")
        .expect(0, "Recorded");
    let block = "verification_outcome:\r\n  caught_by_verify: 2\r\n  missed_by_verify: 1\r\n  \
                 false_positive: 0\r\n  n_a: false\r\n  dogfood_window: \"2030\"\r\n";
    assert_eq!(
        project.read(&file("T-1")),
        format!("---\r\nid: T-1 # ours\r\n{block}---\r\n# Done")
    );
    project
        .run("outcome T-11 --n-a")
        .expect(2, "the nearest ids are T-1");
    project.run("outcome T-1 --caught 1").expect(2, "--missed");
}

#[test]
fn the_rate_counts_tagged_tasks_since_a_date() {
    let project = Project::new(&[]);
    for (id, date, outcome) in [
        ("old", "2019-12-31", "{caught_by_verify: 9}"),
        (
            "a",
            "2020-01-01",
            "{caught_by_verify: \"1\", false_positive: 2, dogfood_window: w1}",
        ),
        (
            "b",
            "2020-02-01T10:00:00Z",
            "{caught_by_verify: 0, missed_by_verify: 1, dogfood_window: w2}",
        ),
        ("c", "2020-03-01", "{caught_by_verify: 7, n_a: true}"),
        ("d", "2020-03-01", "{caught_by_verify: , n_a: false}"),
        ("bad", "2020-03-01", "{caught_by_verify: many}"),
    ] {
        project.write(
            &file(id),
            format!("---\ncompleted_date: {date}\nverification_outcome: {outcome}\n---\n"),
        );
    }
    let run = project
        .write(&file("undated"), "# Done")
        .run("rate --since 2020-01-01");
    run.expect(0, "archive-bad.md is left out");
    insta::assert_snapshot!(format!("{:#}", run.json()));

    let hint =
        |since: &str| project.run(&format!("rate --since {since}")).json()["decision_hint"].take();
    assert_eq!(
        ["2020-02-01", "2020-03-01"].map(hint),
        [json!("drop_gate"), json!("no_data")]
    );
    for (tasks, expected) in [
        (3, "automate_gate"),
        (8, "keep_at_reduced_scope"),
        (9, "drop_gate"),
    ] {
        for id in 0..tasks {
            project.write(
                &file(&id.to_string()),
                "---\nverification_outcome: {caught_by_verify: 0}\n---\n",
            );
        }
        assert_eq!(hint("2020-01-01"), expected);
    }
}

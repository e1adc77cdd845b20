//! A project's life after its first run.

use std::fs;

use serde_json::Value;

use crate::support::Scratch;

/// Reads the document that its task names, and confirms whatever it is sent.
const HONEST_AGENT: &str = r#"
if [ "$DR_ROLE" = adversary ]; then
    sed 's/^{"claims"://; s/}$//; s/"confidence_score":[0-9.]*/"verdict":"confirmed"/g' "$DR_INPUT"
    exit
fi
document=$(grep -o 'sources/[a-z]*\.md' "$DR_INPUT" | head -n 1)
if [ ! -f "$document" ]; then
    echo "{\"nothing_found\": \"It is gone.\", \"sources\": [\"file:$document\"]}"
    exit
fi
case $DR_TASK_ID in
    P1.*) field=pairs quote=$(grep -o 'held [0-9]*' "$document") ;;
    *) field=ground quote=$(grep -o 'is [a-z]*' "$document") ;;
esac
printf '[{"name": "%s", "%s": "%s", "status": "COMPLETE", "sources": ["file:%s"], "last_updated": "2030-01-01",
  "provenance": {"%s": {"source_url": "file:%s", "source_quote": "%s", "confidence_score": 0.8}}}]' \
    "$(basename "$document" .md)" "$field" "${quote#* }" "$document" "$field" "$document" "$quote"
"#;

fn set_count(scratch: &Scratch, file: &str, pairs: u32) {
    scratch.write(
        file,
        &format!("It held {pairs} breeding pairs. It is wet.\n"),
    );
}

/// The researcher's calls since this was last asked.
fn researched(scratch: &Scratch) -> String {
    let calls = scratch.read("../calls");
    scratch.write("../calls", "");
    let tasks: Vec<_> = calls
        .lines()
        .filter_map(|line| line.strip_prefix("researcher "))
        .collect();
    tasks.join(" ")
}

/// A line for each claim of the report.
fn reported(scratch: &Scratch) -> String {
    scratch
        .run(&["report", "--no-summary", "--provenance"])
        .exits(0);
    let provenance: Value = serde_json::from_str(&scratch.read("output/provenance.json")).unwrap();
    let line = |claim: &Value| {
        ["entity", "value", "grounding", "verdict"]
            .map(|key| claim[key].as_str().unwrap())
            .join(" ")
    };
    let mut lines: Vec<_> = provenance["claims"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect();
    lines.sort();
    lines.join("\n")
}

#[test]
fn a_project_is_refreshed_corrected_and_added_to() {
    let scratch = Scratch::empty();
    scratch.agent(HONEST_AGENT);
    for (site, pairs) in [("bog", 3), ("fen", 7), ("mere", 9), ("moor", 4)] {
        set_count(&scratch, &format!("../documents/{site}.md"), pairs);
    }
    scratch
        .run(&[
            "new",
            ".",
            "--sources",
            "../documents",
            "--field",
            "pairs=How many pairs bred?",
        ])
        .exits(0);
    scratch.run(&["auto"]).exits(0);
    assert_eq!(researched(&scratch), "P1.01 P1.02 P1.03 P1.04");
    assert_eq!(reported(&scratch).matches("quoted confirmed").count(), 4);

    set_count(&scratch, "sources/fen.md", 8);
    set_count(&scratch, "sources/tarn.md", 2);
    fs::remove_file(scratch.path("sources/bog.md")).unwrap();
    let before = scratch.files();
    let planned = scratch.run(&["refresh", "--dry-run"]).exits(0).stdout;
    assert_eq!(
        (scratch.files(), scratch.read("../calls")),
        (before, String::new())
    );
    let refreshed = scratch.run(&["refresh", "auto"]).exits(0).stdout;
    assert_eq!(researched(&scratch), "P1.02 P1.05");
    let again = scratch.run(&["refresh", "auto"]).exits(0).stdout;
    assert_eq!(scratch.read("../calls"), "");

    scratch
        .run(&["correct", "marsh", "pairs", "19", "--reason", "A misprint"])
        .exits(2);
    let corrected = scratch
        .run(&["correct", "mere", "pairs", "19", "--reason", "A misprint"])
        .exits(0)
        .stdout;
    scratch
        .run(&["add", "--field", "ground=What is the ground like?"])
        .exits(0);
    scratch.run(&["auto"]).exits(0);
    let ending = &refreshed[refreshed.find("Sources changed").unwrap()..];
    insta::assert_snapshot!(
        [&planned, ending, &again, &corrected, &reported(&scratch)].join("---\n")
    );
    assert!(
        scratch
            .read("output/final-report.md")
            .contains("A misprint")
    );
}

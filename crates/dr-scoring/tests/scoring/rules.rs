use dr_scoring::{Accepted, CheckError, EntryRules, Failure, Kind, Warning, check_markdown};

use crate::*;

fn schema() -> Value {
    json!({
        "type": "object", "required": ["name", "opened", "sources", "status"], "additionalProperties": false,
        "properties": {"name": {"type": "string"}, "opened": {"type": "integer"}, "kind": {"enum": ["arch", "beam"]}},
    })
}

fn check(output: Value, kind: Kind) -> Result<Accepted, CheckError> {
    EntryRules::new([schema()], ["opened"]).check(output, kind, |name| name == "Mill")
}

fn mill(changes: Value) -> Value {
    with(entry("Mill"), changes)
}

#[test]
fn what_fails_a_task() {
    let gap = |changes| {
        with(
            json!({"name": "Gap", "summary": "None spans the lake", "status": "COMPLETE"}),
            changes,
        )
    };
    let cases = [
        ("prose", json!("all tasks complete"), Kind::Collect),
        ("empty array", json!([]), Kind::Collect),
        ("wrapped empty array", json!({"entries": []}), Kind::Collect),
        (
            "unsourced nothing",
            json!({"nothing_found": "none", "sources": []}),
            Kind::Collect,
        ),
        ("one bad item", json!([entry("Mill"), 5]), Kind::Collect),
        ("missing", without(entry("Mill"), "opened"), Kind::Collect),
        (
            "null and blank",
            mill(json!({"opened": null, "name": " "})),
            Kind::Collect,
        ),
        (
            "no URL",
            mill(json!({"sources": ["NOT_FOUND", "https://"]})),
            Kind::Collect,
        ),
        (
            "status",
            mill(json!({"status": "NOT_FOUND"})),
            Kind::Collect,
        ),
        ("removal", json!([{"remove": "Mill"}]), Kind::Derive),
        (
            "derived while collecting",
            gap(json!({"based_on": ["Mill"]})),
            Kind::Collect,
        ),
        ("no basis", gap(json!({"based_on": []})), Kind::Derive),
        (
            "unknown basis",
            gap(json!({"based_on": ["Mill", "Ghost\nBridge"]})),
            Kind::Derive,
        ),
        (
            "no summary",
            gap(json!({"based_on": ["Mill"], "summary": ""})),
            Kind::Derive,
        ),
        ("many", json!([1, 2, 3, 4, 5, 6, 7]), Kind::Collect),
    ];
    let lines =
        cases.map(|(name, output, kind)| format!("{name}: {}", check(output, kind).unwrap_err()));
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn other_faults_only_warn() {
    let output = without(
        mill(json!({"opened": "long ago", "kind": "rope", "colour": "red"})),
        "provenance",
    );
    let warnings = check(output, Kind::Collect).unwrap().warnings;
    let mut lines: Vec<_> = warnings.iter().map(ToString::to_string).collect();
    lines.sort();
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn markers_count_as_populated_and_fit_any_type() {
    for marker in ["NOT_FOUND", "UNVERIFIED: 1932", "CONFLICTING: 1932 vs 1933"] {
        let accepted = check(
            mill(json!({"opened": marker, "kind": marker})),
            Kind::Collect,
        )
        .unwrap();
        assert_eq!(accepted.warnings, []);
    }
}

#[test]
fn entries_come_alone_in_an_array_or_wrapped() {
    let one = entry("Mill");
    for output in [
        one.clone(),
        json!([one]),
        json!({"bridges": [one], "status": "COMPLETE", "notes": []}),
    ] {
        assert_eq!(
            check(output, Kind::Collect).unwrap().entries,
            [entry("Mill")]
        );
    }
}

#[test]
fn an_entry_with_a_list_of_its_own_is_not_a_wrapper() {
    let entry = json!({"bridge": "Mill", "status": "COMPLETE", "sources": [PAGE_A], "repairs": [{"status": "done"}]});
    let accepted = EntryRules::default().check(entry.clone(), Kind::Collect, |_| false);
    assert_eq!(accepted.unwrap().entries, [entry]);
}

#[test]
fn nothing_found_derived_entries_and_removals_pass() {
    let nothing = check(
        json!({"nothing_found": "none listed", "sources": [PAGE_A]}),
        Kind::Collect,
    )
    .unwrap();
    assert_eq!(
        (
            nothing.entries.len(),
            &*nothing.nothing_found.unwrap().reason
        ),
        (0, "none listed")
    );

    let gap = json!({"name": "Gap", "summary": "None spans the lake", "status": "COMPLETE", "based_on": ["Mill"]});
    let derived = check(json!([gap, entry("Toll")]), Kind::Derive).unwrap();
    assert_eq!((derived.entries.len(), derived.warnings), (2, vec![]));

    let revised = check(
        json!([{"remove": "Toll", "reason": "a ford"}, entry("Mill")]),
        Kind::Revise,
    )
    .unwrap();
    assert_eq!(
        (revised.entries.len(), &*revised.removals[0].name),
        (1, "Toll")
    );
}

#[test]
fn required_fields_hold_however_the_schema_is_written() {
    let inner = json!({"required": ["opened", "provenance"]});
    for schema in [
        json!({"type": "array", "minItems": 5, "items": inner}),
        json!({"$ref": "#/$defs/bridge", "$defs": {"bridge": inner}}),
        json!({"anyOf": [inner, {"required": ["a", "b", "c"]}]}),
        json!({"type": 7, "required": ["opened"]}),
    ] {
        let rules = EntryRules::new([schema.clone()], ["opened"]);
        let check = |output| rules.check(output, Kind::Collect, |_| false);
        assert!(
            check(without(entry("Mill"), "provenance")).is_ok(),
            "{schema}"
        );
        let failures = check(mill(json!({"opened": ""}))).unwrap_err().failures;
        assert!(
            matches!(&failures[..], [Failure::RequiredField { field, .. }] if field == "opened"),
            "{schema}"
        );
    }
}

#[test]
fn an_entry_may_match_any_schema() {
    let rules = EntryRules::new([json!({"required": ["river"]}), schema()], ["opened"]);
    assert_eq!(
        rules
            .check(entry("Mill"), Kind::Collect, |_| false)
            .unwrap()
            .warnings,
        []
    );
}

#[test]
fn a_reference_to_another_document_is_not_followed() {
    let rules = EntryRules::new([json!({"$ref": "urn:example:elsewhere"})], ["opened"]);
    assert!(rules.compile().is_err());
    let warnings = rules
        .check(entry("Mill"), Kind::Collect, |_| false)
        .unwrap()
        .warnings;
    assert!(matches!(warnings[..], [Warning::UnusableSchema { .. }]));
}

#[test]
fn markdown_must_say_something_and_cite_it() {
    assert_eq!(check_markdown("\u{feff} \n"), Err(Failure::EmptyMarkdown));
    assert_eq!(
        check_markdown("Use https:// links."),
        Err(Failure::UncitedMarkdown)
    );
    assert_eq!(check_markdown("See [this](https://a.test)."), Ok(()));
    assert_eq!(check_markdown("见 file:sources/桥.md"), Ok(()));
}

use dr_roadmap::Architecture;
use serde_json::json;

use crate::{check, joined};

fn schemas(block: &str) -> String {
    let found = Architecture::parse(&format!("## Port\n```json\n{block}\n```")).unwrap();
    joined(
        found.schemas().iter().map(|schema| &schema.json_schema),
        " ",
    )
}

#[test]
fn informal_fields_become_json_schema() {
    let cases = [
        (
            "number | 'NOT_FOUND' | 'UNVERIFIED: {n}'",
            r#"{"type":"number"}"#,
        ),
        (
            "string (required) — its name (in English)",
            r#"!{"type":"string","description":"its name (in English)"}"#,
        ),
        ("string, required", r#"!{"type":"string"}"#),
        ("string (required if open)", r#"{"type":"string"}"#),
        (
            "string - the papers required",
            r#"{"type":"string","description":"the papers required"}"#,
        ),
        (
            "string — one of: sea, or river.",
            r#"{"type":"string","enum":["sea","river"],"description":"one of: sea, or river."}"#,
        ),
        (
            "string — one of: sea, etc.",
            r#"{"type":"string","description":"one of: sea, etc."}"#,
        ),
        (
            "'OPEN' | 'SHUT' (required)",
            r#"!{"type":"string","enum":["OPEN","SHUT"]}"#,
        ),
        (
            "'sea - deep' | 'a, b'",
            r#"{"type":"string","enum":["sea - deep","a, b"]}"#,
        ),
        (
            "array of URLs (required, min 1)",
            r#"!{"type":"array","items":{"type":"string"},"minItems":1}"#,
        ),
        (
            "integer[] | ['NOT_FOUND']",
            r#"{"type":"array","items":{"type":"integer"}}"#,
        ),
        (
            "boolean or null",
            r#"{"anyOf":[{"type":"boolean"},{"type":"null"}]}"#,
        ),
        ("Who runs it?", r#"{"description":"Who runs it?"}"#),
    ];
    check(&cases, |field| {
        let schema: serde_json::Value = schemas(&json!({"name": "string", "f": field}).to_string())
            .parse()
            .unwrap();
        format!(
            "{}{}",
            if schema["required"] == json!(["f"]) {
                "!"
            } else {
                ""
            },
            schema["properties"]["f"]
        )
    });
}

#[test]
fn a_schema_describes_one_entry() {
    let entry = r#"{"type":"object","properties":{"name":{"type":"string"}}}"#;
    let array = format!(r#"{{"type":"array","items":{entry}}}"#);
    let blocks = [
        entry,
        &array,
        r#"[{"name": "string"}, ...]"#,
        r#"{"ports": [{"name": "string"}]}"#,
        "{\n\"name\": \"string\", // what it's called\n}",
    ];
    check(&blocks.map(|block| (block, entry)), schemas);

    let referring = format!(
        r##"{{"type":"array","items":{{"$ref":"#/$defs/port"}},"$defs":{{"port":{entry}}}}}"##
    );
    assert_eq!(
        schemas(&referring),
        format!(
            r#"{},"$defs":{{"port":{entry}}}}}"#,
            &entry[..entry.len() - 1]
        )
    );
}

#[test]
fn other_blocks_are_not_schemas() {
    let blocks = [
        r#"{"claim_text": "string", "source_url": "string"}"#,
        r#"{"provenance": {"berths": {"claim_text": "string (required)"}}}"#,
        r#"{"type": "object", "properties": {"claim_text": {"type": "string"}}}"#,
        r#"{"name": "Oban", "berths": 4, "sources": ["https://example.org"]}"#,
        "[1, 2]",
        "{ broken",
        "data/\n  ports.json",
    ];
    check(&blocks.map(|block| (block, "")), schemas);
    let found = Architecture::parse("## Port schema\n```yaml\nname: string\n```").unwrap();
    assert_eq!((found.schemas().len(), found.warnings()[0].line), (0, 2));
}

#[test]
fn a_heading_says_where_a_schema_applies() {
    let headings = [
        "## Any",
        "## Phase 1",
        "### Inner",
        "## Phases 2-3",
        "## `data/p1-fares.json`",
        "## Other",
    ];
    let text = joined(
        headings.map(|heading| format!("{heading}\n```json\n{{\"name\": \"string\"}}\n```\n")),
        "",
    );
    let found = Architecture::parse(&text).unwrap();
    let cases = [
        ("1 a.json", "Phase 1, Inner"),
        ("3 a.json", "Phases 2-3"),
        ("1 data/p1-fares.json", "data/p1-fares.json"),
        ("10 a.json", "Any, Other"),
    ];
    check(&cases, |case| {
        let (phase, output) = case.split_once(' ').unwrap();
        joined(
            found
                .schemas_for(&phase.parse().unwrap(), output)
                .iter()
                .map(|schema| &schema.heading),
            ", ",
        )
    });
}

#[test]
fn provenance_fields_may_be_listed_in_many_ways() {
    let texts = [
        r#"provenance_fields: ["a", "b"]"#,
        "- **Provenance fields:** `a`, `b`",
        "`provenance_fields: [a, 'b']`",
        "provenance_fields: [\r\n  “a”,\r\n  \"b\",\r\n]",
        "provenance_fields:\n\n- a\n- `b` (the price)\n\nMore prose",
        "```yaml\nprovenance_fields: [a, b]\n```",
        "```\nprovenance_fields: [x]\n```\nprovenance_fields: [a, b]\n<!-- provenance_fields: [y] -->",
    ];
    check(&texts.map(|text| (text, "a b")), |text| {
        Architecture::parse(text)
            .unwrap()
            .provenance_fields()
            .join(" ")
    });
}

#[test]
fn errors_name_the_line_and_the_way_out() {
    let inputs = [
        "# A\n```json\n{\n\"a\": \"string\"\n\"b\": \"string\"\n}\n```",
        "```json\n{\"a\": \"string\"}\n\nprovenance_fields: [a]",
        "provenance_fields: [a, b",
        "provenance_fields: the important ones",
    ];
    insta::assert_snapshot!(joined(
        inputs.map(|text| Architecture::parse(text).unwrap_err()),
        "\n"
    ));
}

#[test]
fn a_near_miss_in_the_provenance_fields_is_named_and_still_checked() {
    let schema =
        "```json\n{\"type\": \"object\", \"properties\": {\"founded_in\": {}, \"q1\": {}}}\n```\n";
    for (list, fields, warnings) in [
        (
            "provenance_fields: [\"Founded In\"]",
            &["founded_in"][..],
            1,
        ),
        ("provenance_fields: [\"fuonded_in\"]", &["founded_in"], 1),
        ("provenence_field: [\"founded_in\"]", &["founded_in"], 1),
        ("provenanceFields: founded_in, q2", &["founded_in", "q2"], 0),
        ("provenance_fields: [\"revenue\"]", &["revenue"], 1),
    ] {
        let read = Architecture::parse(&format!("{schema}{list}\n")).unwrap();
        assert_eq!(read.provenance_fields(), fields, "{list}");
        assert_eq!(read.warnings().len(), warnings, "{list}");
    }
}

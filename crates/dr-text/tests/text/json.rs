use dr_text::{JsonError, extract_json, extract_json_where};
use proptest::prelude::*;
use serde_json::{Value, json};

#[test]
fn the_answer_is_found_among_prose() {
    for reply in [
        r#"{"a":1}"#,
        "\u{FEFF} {\"a\":1}\r\n",
        r#"Sure, {"a":1}, as asked."#,
        "Here:\n```json\n{\"a\":1}\n```\nDone.",
        "Here:\r\n```\r\n{\"a\":1}\r\n```",
        "```json {\"a\":1}```",
        "```json\n{\"a\":1}",
        r#"As [1] and [2, 3, 4, 5, 6] say, {"a":1} [4]"#,
        "{\"a\":1}\n\n[1]\n[1, 2]",
        r#"See [the docs](x), [[wiki]], {name}, [Smith, 2020] and [0, 1): {"a":1}"#,
        r#"See ["A long title here"](x) for {"a":1}"#,
        "- [ ] todo\n- [x] done :-[ sorry\n{\"a\":1}",
        "The shape is {\"a\": \"some number\"}.\n```json\n{\"a\":1}\n```",
        "Draft:\n```json\n{\"a\":0}\n```\nFinal:\n```json\n{\"a\":1}\n```",
        "```json\n{\"a\":\n```\nSorry:\n```json\n{\"a\":1}\n```",
        "Draft: {\"a\": oops}\nFixed:\n{\"a\":1}",
        "```json\n{\"a\":1}\n```\n```js\n{\"b\":2}\nif (x) { y: [\n```",
    ] {
        assert_eq!(extract_json(reply), Ok(json!({"a": 1})), "{reply}");
    }
    assert_eq!(extract_json("No findings [1]: []"), Ok(json!([])));
    assert_eq!(extract_json("They are [1, 2]."), Ok(json!([1, 2])));
    assert_eq!(extract_json("```json\n[1]\n```"), Ok(json!([1])));
    assert_eq!(
        extract_json(r#"So {"a": "}``` \" ["}."#),
        Ok(json!({"a": "}``` \" ["}))
    );
}

#[test]
fn prose_alone_has_no_answer() {
    for reply in [
        "",
        "All tasks complete.",
        "See [1].",
        "- [ ] open",
        "use vec![] or string[]",
        "{name}",
    ] {
        assert_eq!(extract_json(reply), Err(JsonError::NotFound), "{reply}");
    }
}

#[test]
fn cut_off_json_is_never_patched() {
    for reply in [
        "[",
        r#"{"findings": [], "summary": "all go"#,
        r#"See [1]: [{"a":1}, {"a":"#,
        "```json\n[{\"a\":1},\n```",
        "```json\n{\"a\": \"cut\n```",
        "Example:\n```json\n{\"a\":0}\n```\nAnswer: {\"a\": [1,",
    ] {
        assert_eq!(extract_json(reply), Err(JsonError::CutOff), "{reply}");
    }
}

#[test]
fn a_member_of_a_broken_value_is_never_returned() {
    for reply in [
        r#"[{"a":1},]"#,
        r#"[{"a":1} {"a":2}]"#,
        r#"{findings: [{"a":1}]}"#,
        r#"{'note': '}', 'findings': [{"a":1}]}"#,
        "[ // all\n{\"a\":1}\n]",
        r#"[NaN, {"a":1}]"#,
        r#"[..., {"a":1}]"#,
        r#"{"x": "say "hi"", "findings": []}"#,
        r#"{"a":1}, "findings": []}"#,
        "{\"a\":1},\n{\"a\":2}\n]",
        "[\n{\"a\":1},\n... and so on",
        "{\"note\": \"see\n```json\n{}\n```\n\"}",
        "{\"a\":0}\nNo, rather:\n{\"a\":1,}",
    ] {
        let result = extract_json(reply);
        assert!(
            matches!(result, Err(JsonError::Invalid(_))),
            "{reply}: {result:?}"
        );
    }
}

#[test]
fn the_caller_chooses_among_outermost_values() {
    let has_a = |value: &Value| value.get("a").is_some();
    assert_eq!(
        extract_json_where("{\"a\":1}\n{\"b\":2}", has_a),
        Ok(json!({"a": 1}))
    );
    assert!(matches!(
        extract_json_where(r#"So {"b":{"a":1}}"#, has_a),
        Err(JsonError::Invalid(_))
    ));
    assert_eq!(
        extract_json_where(r#"[{"a":1},"#, has_a),
        Err(JsonError::CutOff)
    );
}

#[test]
fn an_error_tells_the_model_what_to_do() {
    insta::assert_snapshot!(
        extract_json("{\n\"a\": 1,\n}").unwrap_err(),
        @"the JSON is not valid: trailing comma at line 3 column 1; send the whole value again, corrected"
    );
}

#[test]
fn repetitive_input_ends() {
    for piece in [
        "[", "{", "[a", "{\"", "[1] ", "{a ", "[ ", "```", "{\"a\":", "[\"\n", "[x,",
    ] {
        assert!(extract_json(&piece.repeat(100_000)).is_err(), "{piece}");
    }
}

fn object() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i32>().prop_map(Value::from),
        r#"[a中😀{}\[\]"`\\\n ]{0,6}"#.prop_map(Value::from),
    ];
    let value = leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            proptest::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            inner.prop_map(|value| json!({"key": value})),
        ]
    });
    value.prop_map(|value| json!({"answer": value}))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_whole_value_is_read_and_every_prefix_is_cut_off(value in object(), pretty: bool, fenced: bool) {
        let text = if pretty { format!("{value:#}") } else { value.to_string() };
        let (open, close) = if fenced { ("See [1].\n```json\n", "\n```") } else { ("See [1]: ", " [2]") };
        prop_assert_eq!(extract_json(&format!("{open}{text}{close}")), Ok(value));
        for (cut, _) in text.char_indices().skip(1) {
            prop_assert_eq!(extract_json(&format!("{open}{}", &text[..cut])), Err(JsonError::CutOff));
        }
    }

    #[test]
    fn only_an_accepted_value_is_returned(text in crate::awkward_text()) {
        prop_assert!(extract_json_where(&text, Value::is_array).ok().is_none_or(|value| value.is_array()));
    }
}

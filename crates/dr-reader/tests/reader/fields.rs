use dr_reader::{Field, SchemaError};
use serde_json::{Value, json};

use crate::{Scripted, read};

/// The value kept when the model answers with `words`, which stand in the document.
fn fit(property: &Value, words: &str) -> Value {
    let text = format!("Of 2000 boats on route 9.9 at low tide, the toll is {words}.");
    read(property.clone(), &text, &Scripted::saying(words)).map_or(Value::Null, |found| found.value)
}

#[test]
fn a_value_must_fit_its_field() {
    let version = json!({"pattern": r"^\d+\.\d+$"});
    let level = json!({"enum": ["low", "high", "very high"]});
    let year = json!({"type": ["integer", "null"], "minimum": 1900});
    let cases = [
        (&version, "release v1.2", json!("1.2")),
        (&version, "1.2.3", Value::Null),
        (&version, "1.2 or 1.3", Value::Null),
        (&level, "Very High indeed", json!("very high")),
        (&level, "not high", Value::Null),
        (&level, "low to high", Value::Null),
        (&year, "9 May 1932", json!(1932)),
        (&year, "1932.5", Value::Null),
        (&json!({"type": "number"}), "$2.5 million", json!(2_500_000)),
        (&json!({"maxLength": 3}), "plenty", Value::Null),
        (
            &json!({"type": "array"}),
            "eggs, wool, and salt",
            json!(["eggs", "wool", "salt"]),
        ),
    ];
    for (property, words, expected) in cases {
        assert_eq!(fit(property, words), expected, "{words}");
    }
}

#[test]
fn an_answer_is_dropped_unless_a_sentence_to_the_point_holds_it() {
    let text = "Ada Byrne built the old toll house.";
    let found = |model: Scripted| read(json!({}), text, &model).map(|found| found.value);
    assert_eq!(
        found(Scripted::saying("ada byrne")),
        Some(json!("Ada Byrne"))
    );
    assert_eq!(found(Scripted::saying("Ada Burns")), None);
    assert_eq!(
        found(Scripted::saying("Ada Byrne").doubting("toll house")),
        None
    );
    assert_eq!(found(Scripted::default()), None);
}

#[test]
fn a_yes_or_no_quotes_the_sentence_that_settles_it() {
    let text = "The mill is very old indeed. Nobody pays a toll to cross.";
    let model = Scripted::saying("no").doubting("mill");
    let found = read(json!({"type": "boolean"}), text, &model).unwrap();
    assert_eq!(
        (found.value, &*found.quote),
        (json!(false), "Nobody pays a toll to cross.")
    );
}

#[test]
fn a_hesitant_refusal_is_questioned_only_where_the_form_can_be_checked() {
    let model = Scripted::default()
        .on("unanswerable", "unanswerable", 0.5)
        .on("", "10", 0.9);
    let value = |property| read(property, "The toll is 10.", &model).map(|found| found.value);
    assert_eq!(value(json!({"type": "integer"})), Some(json!(10)));
    assert_eq!(value(json!({"type": "string"})), None);
}

#[test]
fn an_unsure_answer_gives_way_to_a_sure_one_from_a_single_passage() {
    let text = "# Mill\n\nBread costs one penny at the mill.\n\n# Bridge\n\nThe toll is ten pence.";
    let model = Scripted::default()
        .on("Bread", "one penny", 0.3)
        .on("", "ten pence", 0.9);
    assert_eq!(read(json!({}), text, &model).unwrap().value, "ten pence");
}

#[test]
fn every_property_but_the_bookkeeping_becomes_a_question() {
    let fields = Field::all_in(&json!({
        "required": ["name", "owner"],
        "properties": {
            "name": {}, "sources": {}, "status": {},
            "opened": {"description": "When did it open? Give a year."},
            "span_length": {"description": "in metres"},
            "builder": {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/firm"}]},
        },
        "$defs": {"firm": {"properties": {"name": {"description": "The firm that built it."}}}},
    }));
    let asked = |field: &Field| format!("{}: {}", field.name(), field.question());
    assert_eq!(
        fields.unwrap().iter().map(asked).collect::<Vec<_>>(),
        [
            "opened: When did it open?",
            "span_length: What is the span length (in metres)?",
            "builder.name: What is the firm that built it?",
            "owner: What is the owner?",
        ]
    );
}

#[test]
fn a_schema_that_cannot_be_read_says_why() {
    let error = |property| Field::all_in(&json!({"properties": {"a": property}})).unwrap_err();
    assert!(
        matches!(error(json!({"pattern": "("})), SchemaError::Pattern { field, .. } if field == "a")
    );
    assert_eq!(
        error(json!({"$ref": "b.json"})),
        SchemaError::Reference("b.json".into())
    );
    assert_eq!(error(json!({"$ref": "#"})), SchemaError::TooDeep);
}

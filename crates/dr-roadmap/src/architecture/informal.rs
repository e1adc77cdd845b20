//! Turns `"founded": "number | 'NOT_FOUND' - the year"` into JSON Schema.

use serde_json::{Map, Value, json};

use crate::text::{is_any, is_quote, strip_phrase, words};

const MARKERS: &[&str] = &["NOT_FOUND", "UNVERIFIED", "CONFLICTING"];

/// One field's schema.
#[derive(Default)]
struct Field {
    schema: Map<String, Value>,
    required: bool,
    /// It states a type or choices, which example data does not.
    typed: bool,
}

/// The schema of an entry, unless most of the fields are example data.
pub(super) fn entry(value: &Value) -> Option<Value> {
    let fields = match value {
        Value::Array(items) => items.first()?.as_object()?,
        _ => value.as_object()?,
    };
    // `{"companies": [{...}]}` shows the file, not the entry.
    if fields.len() == 1
        && let Some(inner) = fields
            .values()
            .find(|inner| inner.get(0).is_some_and(Value::is_object))
    {
        return entry(inner);
    }
    let entry = object(fields);
    entry.typed.then_some(Value::Object(entry.schema))
}

fn field(value: &Value) -> Field {
    match value {
        Value::String(text) => described(text),
        Value::Object(fields) if is_formal(fields) => {
            let mut schema = fields.clone();
            let flag = schema.get("required").and_then(Value::as_bool);
            if flag.is_some() {
                schema.shift_remove("required");
            }
            Field {
                schema,
                required: flag == Some(true),
                typed: true,
            }
        }
        Value::Object(fields) => object(fields),
        Value::Array(items) => {
            let mut list = items.first().map(field).unwrap_or_default();
            let items = std::mem::take(&mut list.schema);
            list.schema.insert("type".into(), "array".into());
            if !items.is_empty() {
                list.schema.insert("items".into(), items.into());
            }
            list
        }
        _ => Field::default(),
    }
}

/// `{"type": "string", "required": true}`, as opposed to an object with a field called `type`.
fn is_formal(fields: &Map<String, Value>) -> bool {
    const KEYWORDS: &[&str] = &[
        "type",
        "description",
        "required",
        "enum",
        "items",
        "pattern",
        "format",
        "minimum",
        "maximum",
        "minItems",
        "properties",
    ];
    let kind = fields.get("type").and_then(Value::as_str);
    kind.is_some_and(|kind| {
        ["string", "number", "integer", "boolean", "array", "object"].contains(&kind)
    }) && fields.keys().all(|key| KEYWORDS.contains(&key.as_str()))
}

fn object(fields: &Map<String, Value>) -> Field {
    let mut properties = Map::new();
    let mut required = Vec::new();
    let mut typed = 0;
    for (name, value) in fields {
        let field = field(value);
        typed += usize::from(field.typed);
        required.extend(field.required.then(|| name.clone()));
        properties.insert(name.clone(), field.schema.into());
    }
    let mut schema = Map::from_iter([("type".to_owned(), "object".into())]);
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema.insert("properties".into(), properties.into());
    Field {
        schema,
        required: false,
        typed: typed > 0 && typed * 2 >= fields.len(),
    }
}

/// Reads `TYPE | 'CHOICE' (NOTES) - DESCRIPTION`, of which any part may be missing.
fn described(text: &str) -> Field {
    let mut found = Field::default();
    let mut minimum = None;
    let mut rest = String::new();
    // Notes in brackets may stand anywhere.
    for (index, piece) in text.split('(').enumerate() {
        let note = piece.split_once(')').filter(|(note, _)| {
            words(note)
                .next()
                .is_some_and(|word| is_any(word, &["required", "optional", "min"]))
        });
        match note.filter(|_| index > 0) {
            Some((note, after)) => {
                let conditional =
                    words(note).any(|word| is_any(word, &["if", "when", "unless", "for", "not"]));
                found.required |=
                    !conditional && words(note).any(|word| is_any(word, &["required"]));
                minimum = words(note)
                    .skip_while(|word| !is_any(word, &["min"]))
                    .nth(1)
                    .and_then(|count| count.parse::<u64>().ok());
                rest.truncate(rest.trim_end().len());
                rest.push_str(after);
                found.typed = true;
            }
            None => rest.extend([if index > 0 { "(" } else { "" }, piece]),
        }
    }
    let unquoted = without_choices(&rest);
    let dash = ["—", " – ", " - ", " -- ", " // ", " (", ", "]
        .iter()
        .filter_map(|dash| Some((unquoted.find(dash)?, *dash)))
        .min();
    let (head, mut description) = match dash.filter(|_| choices(&rest).is_none()) {
        Some((at, " (")) => (
            &rest[..at],
            rest[at + 2..]
                .strip_suffix(')')
                .unwrap_or(&rest[at..])
                .trim(),
        ),
        Some((at, dash)) => (&rest[..at], rest[at + dash.len()..].trim()),
        None => (rest.as_str(), ""),
    };
    if let Some(after) = strip_phrase(description, "required")
        .filter(|after| !after.trim_start().starts_with(char::is_alphanumeric))
    {
        found.required = true;
        description = after.trim_start_matches([' ', ',', ';', ':', '.', '-', '—']);
    }

    match alternatives(head) {
        Some(schema) => (found.schema, found.typed) = (schema, true),
        None => description = rest.trim(),
    }
    if let Some(choices) = choices(description).or_else(|| choices(head)) {
        let numeric = found
            .schema
            .get("type")
            .is_some_and(|kind| kind == "number" || kind == "integer");
        let choices = choices.into_iter().map(|choice| {
            serde_json::from_str(choice)
                .ok()
                .filter(|_| numeric)
                .unwrap_or_else(|| json!(choice))
        });
        let target = match found.schema.get_mut("items") {
            Some(Value::Object(items)) => items,
            _ => &mut found.schema,
        };
        target.insert("enum".into(), choices.collect());
        found.typed = true;
    }
    if let Some(count) =
        minimum.filter(|_| found.schema.get("type").is_some_and(|kind| kind == "array"))
    {
        found.schema.insert("minItems".into(), count.into());
    }
    if !description.is_empty() {
        found
            .schema
            .insert("description".into(), description.into());
    }
    found
}

/// The text with each `'quoted choice'` overwritten, byte for byte, so a dash in one ends nothing.
fn without_choices(text: &str) -> String {
    let pieces = text.split('\'').enumerate();
    let pieces = pieces.map(|(index, piece)| {
        if index % 2 == 1 {
            "'".repeat(piece.len())
        } else {
            piece.to_owned()
        }
    });
    pieces.collect::<Vec<_>>().join("'")
}

/// The list after `one of:` or `enum:`, unless it is left open.
fn choices(text: &str) -> Option<Vec<&str>> {
    let list = ["one of", "enum"]
        .iter()
        .find_map(|lead| strip_phrase(text.trim_start(), lead))?;
    let list = list.trim_start().strip_prefix([':', '[', '('])?;
    let list = list.split(['—', ';']).next()?.split(" - ").next()?;
    let items = list.split([',', '|']).map(|item| {
        let item = strip_phrase(item.trim(), "or")
            .filter(|rest| rest.starts_with(' '))
            .unwrap_or(item);
        item.trim_matches(|c: char| {
            c.is_whitespace() || is_quote(c) || matches!(c, '[' | ']' | '`')
        })
    });
    let mut items: Vec<_> = items.filter(|item| !item.is_empty()).collect();
    let last = items.last_mut()?;
    if last.ends_with("...") || last.ends_with('…') || last.starts_with("etc") {
        return None;
    }
    *last = last.trim_end_matches('.');
    if !last.contains('(') {
        *last = last.trim_end_matches(')');
    }
    Some(items)
}

/// The schema of `A | B | 'c'`, if each part is a type or a choice.
fn alternatives(head: &str) -> Option<Map<String, Value>> {
    let parts: Vec<_> = head
        .split('|')
        .flat_map(|part| part.split(" or "))
        .map(str::trim)
        .collect();
    let mut schemas = Vec::new();
    let mut literals = Vec::new();
    for part in &parts {
        let bare = part.trim_matches(|c| is_quote(c) || matches!(c, '[' | ']'));
        if MARKERS.iter().any(|marker| bare.starts_with(marker)) {
            continue;
        }
        match type_named(part) {
            Some(schema) => schemas.push(schema),
            None if part.starts_with(is_quote) || (head.contains('|') && !bare.is_empty()) => {
                literals.push(bare)
            }
            None => return None,
        }
    }
    if literals.iter().any(|literal| literal.contains('{')) {
        schemas.push(json!({"type": "string"}));
    } else if !literals.is_empty() {
        schemas.push(json!({"type": "string", "enum": literals}));
    }
    let schema = if schemas.len() > 1 {
        json!({"anyOf": schemas})
    } else {
        schemas.pop()?
    };
    schema.as_object().cloned()
}

fn type_named(name: &str) -> Option<Value> {
    let name = name.trim().trim_end_matches('?').to_ascii_lowercase();
    let items = ["array of ", "list of ", "array<", "list<", "list["]
        .iter()
        .find_map(|lead| name.strip_prefix(lead));
    if let Some(items) = items.or_else(|| name.strip_suffix("[]")) {
        let items = items.trim_end_matches(['>', ']']);
        let items = scalar(items).or_else(|| scalar(items.strip_suffix('s')?));
        return Some(items.map_or_else(
            || json!({"type": "array"}),
            |kind| json!({"type": "array", "items": {"type": kind}}),
        ));
    }
    scalar(&name).map(|kind| json!({"type": kind}))
}

fn scalar(name: &str) -> Option<&'static str> {
    Some(match name {
        "string" | "str" | "text" | "url" | "uri" | "url string" | "date" | "iso date"
        | "iso 8601" | "iso 8601 date" | "iso timestamp" | "datetime" | "timestamp"
        | "yyyy-mm-dd" | "email" => "string",
        "number" | "float" | "decimal" => "number",
        "integer" | "int" => "integer",
        "boolean" | "bool" | "true" | "false" | "true/false" => "boolean",
        "array" | "list" => "array",
        "object" | "dict" => "object",
        "null" => "null",
        _ => return None,
    })
}

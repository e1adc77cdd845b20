//! Names in `provenance_fields` that no schema has. Taken as written, they would check nothing.

use serde_json::Value;

use crate::{Warning, text::dedup};

/// Lower-case letters and digits alone.
pub(super) fn folded(name: &str) -> String {
    let kept = name.chars().filter(|c| c.is_alphanumeric());
    kept.flat_map(char::to_lowercase).collect()
}

/// Whether two folded names differ by no more than a slip of the hand.
pub(super) fn is_slip(a: &str, b: &str) -> bool {
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    let allowed = match a.len().max(b.len()) {
        0..4 | 80.. => 0,
        4..10 => 1,
        _ => 2,
    };
    a.len().abs_diff(b.len()) <= allowed
        && digits(a) == digits(b)
        && (a == b || (allowed > 0 && strsim::osa_distance(a, b) <= allowed))
}

/// Puts the schema's field in the place of each near miss, and names every miss that matters.
pub(super) fn mend<'a>(
    listed: &mut Vec<String>,
    line: usize,
    schemas: impl Iterator<Item = &'a Value>,
) -> Vec<Warning> {
    let mut known = Vec::new();
    schemas.for_each(|schema| field_names(schema, &mut known));
    if known.is_empty() || listed.len().saturating_mul(known.len()) > 1_000_000 {
        return Vec::new();
    }
    let others = known
        .iter()
        .filter(|name| !listed.iter().any(|it| it == *name));
    let others: Vec<_> = others.map(|name| (folded(name), *name)).collect();
    let mut warnings = Vec::new();
    for name in listed
        .iter_mut()
        .filter(|name| !known.contains(&name.as_str()))
    {
        let key = folded(name);
        let same = others.iter().find(|(other, _)| *other == key);
        if let Some((_, meant)) = same.or_else(|| others.iter().find(|(it, _)| is_slip(it, &key))) {
            let message = format!(
                "`provenance_fields` lists `{name}`, which no schema has, so `{meant}` is checked"
            );
            warnings.push(Warning::new(line, message));
            *name = (*meant).to_owned();
        }
    }
    dedup(listed);
    // A schema that names only the fields of every entry leaves the others open.
    let is_open = known
        .iter()
        .all(|name| ["name", "sources", "status", "last_updated"].contains(name));
    if !is_open && !listed.is_empty() && !listed.iter().any(|name| known.contains(&name.as_str())) {
        let message = "no schema has any of the `provenance_fields`, so no claim may be checked";
        warnings.push(Warning::new(line, message));
    }
    warnings
}

fn field_names<'a>(schema: &'a Value, names: &mut Vec<&'a str>) {
    match schema {
        Value::Object(keywords) => {
            let fields = schema["properties"].as_object().into_iter().flatten();
            names.extend(fields.map(|(name, _)| name.as_str()));
            let required = schema["required"].as_array().into_iter().flatten();
            names.extend(required.filter_map(Value::as_str));
            keywords.values().for_each(|it| field_names(it, names));
        }
        Value::Array(items) => items.iter().for_each(|it| field_names(it, names)),
        _ => {}
    }
}

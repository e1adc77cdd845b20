//! What an entry is called.

use serde_json::Value;

use crate::text::filled;

/// An entry's `name`, or for a schema without one, its `title` or its `id`.
pub fn entry_name(entry: &Value) -> Option<&str> {
    ["name", "title", "id"]
        .into_iter()
        .find_map(|key| filled(entry.get(key)))
}

/// Two names are the same if their keys are equal. A key ignores letter case and all white space.
pub fn name_key(name: &str) -> String {
    // Going through upper case also folds `ß` with `ss`, and the two small sigmas.
    name.chars()
        .filter(|c| !c.is_whitespace())
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .collect()
}

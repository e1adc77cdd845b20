//! What an entry is called.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::text::filled;

/// An entry's `name`, or for a schema without one, its `title` or its `id`.
pub fn entry_name(entry: &Value) -> Option<&str> {
    ["name", "title", "id"]
        .into_iter()
        .find_map(|key| filled(entry.get(key)))
}

/// Two names are the same if their keys are equal. A key ignores letter case, all white space
/// and Unicode normal form.
pub fn name_key(name: &str) -> String {
    if name.is_ascii() {
        return name.replace(char::is_whitespace, "").to_ascii_lowercase();
    }
    // Going through upper case also folds `ß` with `ss`, and the two small sigmas.
    name.nfd()
        .filter(|c| !c.is_whitespace())
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .nfc()
        .collect()
}

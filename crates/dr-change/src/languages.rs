//! The languages that are parsed. To add one, implement [`Language`] in a file here, and name it in
//! [`language_of`].

mod go;
mod javascript;
pub(crate) mod language;
mod python;
mod rust;

use self::language::Language;
use crate::paths::extension;

pub(crate) fn language_of(path: &str) -> Option<&'static dyn Language> {
    Some(match extension(path) {
        "py" | "pyi" => &python::Python,
        "js" | "jsx" | "mjs" | "cjs" => &javascript::JavaScript::Plain,
        "ts" | "mts" | "cts" => &javascript::JavaScript::Typed,
        "tsx" => &javascript::JavaScript::TypedWithJsx,
        "rs" => &rust::Rust,
        "go" => &go::Go,
        _ => return None,
    })
}

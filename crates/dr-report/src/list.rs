//! Lists in sentences.

use std::fmt::Display;

const MOST_NAMED: usize = 10;

/// The first ten `items`, and how many more there are.
pub(crate) fn first_few(items: &[impl Display], separator: &str) -> String {
    let named: Vec<_> = items
        .iter()
        .take(MOST_NAMED)
        .map(ToString::to_string)
        .collect();
    match items.len() - named.len() {
        0 => named.join(separator),
        rest => format!("{} and {rest} more", named.join(separator)),
    }
}

//! Making someone else's text safe to show in a line, a cell or a prompt.

mod answer;

use std::borrow::Cow;

pub use answer::{answer_only, without_terminal_codes};

/// Cuts `text` to at most `max_chars` characters, the last of which is then `…`.
pub fn truncate(text: &str, max_chars: usize) -> Cow<'_, str> {
    if text.chars().nth(max_chars).is_none() {
        return Cow::Borrowed(text);
    }
    let Some(kept) = max_chars.checked_sub(1) else {
        return Cow::Borrowed("");
    };
    Cow::Owned(text.chars().take(kept).chain(['…']).collect())
}

/// Joins `text` into one line: each run of white space and control characters becomes one space.
///
/// The result cannot move a terminal's cursor or reorder the text around it.
pub fn one_line(text: &str) -> String {
    let is_gap = |c: char| {
        c.is_whitespace()
            || c.is_control()
            || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    let words: Vec<&str> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// Wraps `text` in a Markdown code fence that nothing inside it can close.
pub fn fence(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    let newline = if text.ends_with('\n') { "" } else { "\n" };
    format!("{fence}\n{text}{newline}{fence}")
}

/// A count with the noun that agrees with it.
///
/// ```
/// assert_eq!(dr_text::counted(1, "entry", "entries"), "1 entry");
/// assert_eq!(dr_text::counted(0, "entry", "entries"), "0 entries");
/// ```
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

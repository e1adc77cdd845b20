//! Small operations on strings.

use std::ops::Range;

/// Strips an ASCII prefix in any letter case.
pub(crate) fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// Strips whole words in any letter case. A space in `phrase` also matches `_` and `-`.
pub(crate) fn strip_phrase<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(phrase.len())?;
    let same = head.bytes().zip(phrase.bytes()).all(|(found, wanted)| {
        found.eq_ignore_ascii_case(&wanted)
            || (wanted == b' ' && matches!(found, b'_' | b'-' | b'\t'))
    });
    (same && !rest.starts_with(char::is_alphanumeric)).then_some(rest)
}

pub(crate) fn is_any(word: &str, list: &[&str]) -> bool {
    list.iter().any(|item| item.eq_ignore_ascii_case(word))
}

pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// White space, or a character of Markdown emphasis or code.
pub(crate) fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '*' | '_' | '`')
}

pub(crate) fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}')
}

pub(crate) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '‘' | '’' | '“' | '”')
}

/// Where `part`, which must be a slice of `whole`, lies in it.
pub(crate) fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// Overwrites with spaces, so that offsets hold.
pub(crate) fn blank(text: &mut String, range: Range<usize>) {
    if let Some(old) = text.get(range.clone()) {
        text.replace_range(range, &" ".repeat(old.len()));
    }
}

/// A user's words, short and free of control characters, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let mut chars = text
        .trim()
        .chars()
        .map(|c| if c.is_control() { ' ' } else { c });
    let mut short: String = chars.by_ref().take(60).collect();
    if chars.next().is_some() {
        short.push('…');
    }
    short
}

/// Applies replacements, of which an overlapping one is dropped.
pub(crate) fn splice<S: AsRef<str>>(text: &str, mut edits: Vec<(Range<usize>, S)>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let mut edited = String::with_capacity(text.len() + 16);
    let mut done = 0;
    for (range, new) in edits {
        if let Some(kept) = text.get(done..range.start) {
            edited.push_str(kept);
            edited.push_str(new.as_ref());
            done = range.end;
        }
    }
    edited.push_str(&text[done..]);
    edited
}

/// Drops repeats and keeps the order.
pub(crate) fn dedup<T: Clone + Eq + std::hash::Hash>(items: &mut Vec<T>) {
    if items.len() > 1 {
        let mut seen = std::collections::HashSet::new();
        items.retain(|item| seen.insert(item.clone()));
    }
}

//! Picking the quotes out of a sentence that reports them.

use std::collections::HashSet;

use crate::quote::is_long_enough;
use crate::script::is_unspaced;

/// Each opening mark, and the marks that close it.
const MARKS: [(char, &str); 11] = [
    ('"', "\"”"),
    ('\'', "'’"),
    ('“', "”\""),
    ('‘', "’'"),
    ('„', "“”"),
    ('«', "»"),
    ('»', "«"),
    ('‹', "›"),
    ('「', "」"),
    ('『', "』"),
    ('`', "`"),
];

/// Words that make the text before a colon an introduction and no part of the quote.
const INTRODUCERS: [&str; 8] = [
    "source",
    "quote",
    "evidence",
    "states",
    "says",
    "reads",
    "according",
    "excerpt",
];

/// The passages of `evidence` that may be a source's own words, to look up in that source.
///
/// First come those in quotation marks (the outermost ones), then block quotes and whatever follows
/// an introduction such as `Source states:`, then the whole text, which may be a bare quote.
///
/// ```
/// let evidence = "Source states: 'We don't sell hardware' (FAQ), which contradicts the claim";
/// assert_eq!(dr_text::quotations(evidence)[0], "We don't sell hardware");
/// assert_eq!(dr_text::quotations("We sell software."), ["We sell software."]);
/// ```
pub fn quotations(evidence: &str) -> Vec<&str> {
    let mut found = wrapped(evidence);
    // Beside a real quotation, a lone word in marks is a name or a figure under discussion.
    let is_phrase = |text: &&str| {
        text.trim()
            .contains(|c: char| c.is_whitespace() || is_unspaced(c))
    };
    if found.iter().any(is_phrase) {
        found.retain(is_phrase);
    }
    found.extend(
        evidence
            .lines()
            .filter_map(|line| line.trim_start().strip_prefix("> ")),
    );
    found.extend(introduced(evidence));
    found.push(evidence);
    let mut seen = HashSet::new();
    let trimmed = found.into_iter().map(str::trim);
    trimmed
        .filter(|quote| is_long_enough(quote) && seen.insert(*quote))
        .collect()
}

fn wrapped(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    // A mark that was never closed is not looked for again, which keeps the time linear.
    let mut unclosed = [false; MARKS.len()];
    let mut resume = 0;
    for (at, c) in text.char_indices().filter(|&(_, c)| !c.is_alphanumeric()) {
        let Some(kind) = MARKS.iter().position(|&(open, _)| open == c) else {
            continue;
        };
        if at < resume || unclosed[kind] || (is_ambiguous(c) && text[..at].ends_with(is_wordy)) {
            continue;
        }
        let start = at + c.len_utf8();
        match closing(&text[start..], MARKS[kind].1) {
            Some(length) => {
                found.push(&text[start..start + length]);
                resume = start + length + 1;
            }
            None => unclosed[kind] = true,
        }
    }
    found
}

/// Where the quotation that starts `text` ends.
fn closing(text: &str, closers: &str) -> Option<usize> {
    // In `'the founders' shares fell'` the first candidate is a possessive. It closes the
    // quotation only if no better one comes before the next opening mark.
    let mut possessive = None;
    for (at, c) in text.char_indices().filter(|&(_, c)| closers.contains(c)) {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        if !is_ambiguous(c) {
            return Some(at);
        }
        if after.starts_with(is_wordy) {
            if possessive.is_some() && !before.ends_with(is_wordy) {
                break;
            }
        } else if c != '"' && before.ends_with('s') && after.starts_with(' ') {
            possessive = Some(at);
        } else {
            return Some(at);
        }
    }
    possessive
}

/// Whether `mark` is also an apostrophe or an inch sign, or both opens and closes.
fn is_ambiguous(mark: char) -> bool {
    matches!(mark, '\'' | '’' | '"')
}

fn is_wordy(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}

fn introduced(text: &str) -> Option<&str> {
    let (introduction, rest) = text.split_once(": ")?;
    let mut words = introduction.split(|c: char| !c.is_alphabetic());
    let introduces = words.any(|word| INTRODUCERS.iter().any(|w| word.eq_ignore_ascii_case(w)));
    let is_wrapped = MARKS
        .iter()
        .any(|&(open, _)| rest.trim_start().starts_with(open));
    (introduces && !is_wrapped).then_some(rest)
}

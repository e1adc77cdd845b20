//! Words that are broken at the end of a line.

use std::collections::HashSet;

/// Syllables that end many English words and are no words themselves.
const ENDINGS: [&str; 26] = [
    "ance", "ary", "ate", "ated", "ation", "ations", "ble", "cal", "ed", "ence", "ing", "ings",
    "ity", "ized", "ly", "ment", "ments", "ness", "ous", "sion", "sions", "ted", "ties", "tion",
    "tions", "tive",
];

/// The words of a document, which show how it spells one that is broken.
#[derive(Debug)]
pub(super) struct Vocabulary<'a>(HashSet<&'a str>);

impl<'a> Vocabulary<'a> {
    pub(super) fn new(lines: impl Iterator<Item = &'a str> + Clone) -> Self {
        let has_breaks = lines.clone().any(|line| line.ends_with('-'));
        let words = lines
            .filter(|_| has_breaks)
            .flat_map(|line| line.split(|c: char| !c.is_alphabetic() && c != '-'));
        Self(words.filter(|word| word.len() > 3).collect())
    }

    /// Whether the hyphen that ends `line` is surely not part of the word that `next` finishes.
    ///
    /// Where that is not sure the hyphen and the line break stay, and a quote may have it either way.
    pub(super) fn is_only_a_break(&self, line: &str, next: &str) -> bool {
        let Some(line) = line.strip_suffix('-') else {
            return false;
        };
        let left = &line[line.trim_end_matches(char::is_alphabetic).len()..];
        let right = &next[..next.len() - next.trim_start_matches(char::is_alphabetic).len()];
        let has = |word: String| {
            self.0.contains(word.as_str()) || self.0.contains(word.to_lowercase().as_str())
        };
        !left.is_empty()
            && !right.is_empty()
            && !has(format!("{left}-{right}"))
            && (ENDINGS.contains(&right) || has(format!("{left}{right}")))
    }
}

//! Finding the model's answer in the text that it read.
//!
//! The model changes letter case and spacing, and drops letters that its vocabulary lacks. So
//! its answer only points at words, and the value is the document's own spelling of them.

use std::ops::Range;

/// What may stand around a value without being part of it.
const PUNCTUATION: &str = ".,;:!?\"'‘’“”«»()[]{}*_`|…—";

/// A word, or a whole number such as `1.5.4` or `12,500`.
struct Token {
    range: Range<usize>,
    /// In lower case, and without what the model may have dropped.
    key: String,
}

fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        let inside_number = matches!(c, '.' | ',')
            && text[..at].ends_with(|c: char| c.is_ascii_digit())
            && text[end..].starts_with(|c: char| c.is_ascii_digit());
        if !c.is_alphanumeric() && !inside_number {
            continue;
        }
        let key = c.is_ascii().then(|| c.to_ascii_lowercase());
        match tokens.last_mut() {
            Some(token) if token.range.end == at => {
                token.range.end = end;
                token.key.extend(key);
            }
            _ => tokens.push(Token {
                range: at..end,
                key: key.into_iter().collect(),
            }),
        }
    }
    tokens
}

/// Each place where `answer` stands in `text` as whole words, with any sign or unit it carries.
pub(crate) fn locate(text: &str, answer: &str) -> Vec<Range<usize>> {
    let wanted: String = tokens(answer).into_iter().map(|token| token.key).collect();
    let tokens = tokens(text);
    let starting_at = |first: usize| {
        let mut rest = wanted.as_str();
        for token in &tokens[first..] {
            rest = rest.strip_prefix(&token.key)?;
            if rest.is_empty() {
                return Some(widen(text, tokens[first].range.start..token.range.end));
            }
        }
        None
    };
    (0..tokens.len())
        .filter(|&first| !tokens[first].key.is_empty())
        .filter_map(starting_at)
        .collect()
}

/// Whether `words` stand in `text`.
pub(crate) fn holds(text: &str, words: &str) -> bool {
    !locate(text, words).is_empty()
}

/// Takes in the symbols of `$5`, `-3`, `40%` and `C++`, and closes an open bracket or quote.
fn widen(text: &str, Range { mut start, mut end }: Range<usize>) -> Range<usize> {
    let is_symbol =
        |c: char| !c.is_alphanumeric() && !c.is_whitespace() && !PUNCTUATION.contains(c);
    let before = text[..start].trim_end_matches(is_symbol);
    if !before.ends_with(char::is_alphanumeric) {
        start = before.len();
    }
    let after = text[end..].trim_start_matches(is_symbol);
    if !after.starts_with(char::is_alphanumeric) {
        end = text.len() - after.len();
    }
    for (open, close) in [('"', '"'), ('“', '”'), ('[', ']'), ('(', ')')] {
        let count = |c| text[start..end].matches(c).count();
        let is_open = count(open) > count(close) || (open == close && count(open) % 2 == 1);
        if is_open && text[end..].starts_with(close) {
            end += close.len_utf8();
        }
    }
    start..end
}

#[cfg(test)]
mod tests {
    use super::locate;

    fn found<'a>(text: &'a str, answer: &str) -> Vec<&'a str> {
        let places = locate(text, answer).into_iter();
        places.map(|range| &text[range]).collect()
    }

    #[test]
    fn the_value_is_spelled_as_in_the_document() {
        assert_eq!(
            found("By Antonín Dvořák.", "anton n dvo ák"),
            ["Antonín Dvořák"]
        );
        assert_eq!(found("It fell (-3%) today", "3"), ["-3%"]);
        assert_eq!(
            found("A $5 fee for C++, mostly", "5 fee for c"),
            ["$5 fee for C++"]
        );
        assert_eq!(
            found("Ana Roy (@ar), who", "Ana Roy (@ar"),
            ["Ana Roy (@ar)"]
        );
        assert_eq!(found("A Leeds-based firm", "Leeds"), ["Leeds"]);
    }

    #[test]
    fn part_of_a_word_or_number_is_not_found() {
        for answer in ["1.5", "5", "154", "low", "500", "", "?"] {
            assert_eq!(found("Below 1.5.4 and 12,500", answer), [""; 0], "{answer}");
        }
    }
}

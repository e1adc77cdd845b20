//! Conditions that look for a piece of text in a function's input.

use crate::syntax::token::{Token, callees, is_among};

const SEARCHES: &str = "includes contains Contains startswith startsWith starts_with HasPrefix \
    endswith endsWith ends_with HasSuffix indexOf Index find";
const PATTERN_SEARCHES: &str = "test match search";
/// What may follow a search, in a condition that holds if it found something.
const FOUND: &[&str] = &["", "!=-1", "!==-1", ">-1", ">=0", "==0", "===0"];

/// The text that `condition` wants to find in one of the `parameters`.
pub(super) fn fragment<'a>(condition: &[Token<'a>], parameters: &[&str]) -> Option<&'a str> {
    let mut names = condition.iter().filter_map(|token| token.name());
    if !names.any(|name| parameters.contains(&name)) || condition.first()?.is(&["!", "not"]) {
        return None;
    }
    if let [Token::Text(text), Token::Mark("in"), ..] = *condition {
        return Some(text);
    }
    let mut texts = condition
        .iter()
        .filter(|token| matches!(token, Token::Text(_)));
    let (Some(text), None) = (texts.next(), texts.next()) else {
        return None;
    };
    let rest = condition.rsplit(|token| token.is(&[")"])).next()?;
    let rest = String::from_iter(rest.iter().map(|token| token.text()));
    let search = callees(condition).find_map(|name| match name {
        _ if is_among(name, SEARCHES) => Some(text.text()),
        _ if is_among(name, PATTERN_SEARCHES) => Some(without_delimiters(text.text())),
        _ => None,
    });
    search.filter(|_| FOUND.contains(&rest.as_str()))
}

/// `a` of `/^a$/i`.
fn without_delimiters(pattern: &str) -> &str {
    let literal = pattern
        .strip_prefix('/')
        .and_then(|rest| rest.rsplit_once('/'));
    literal
        .map_or(pattern, |(inner, _)| inner)
        .trim_matches(['^', '$'])
}

/// Whether `text` could be a piece of data, and is no mark of syntax such as `--` or `https://`.
pub(super) fn is_word(text: &str) -> bool {
    let text = text.trim();
    text.chars().count() > 2
        && text.starts_with(char::is_alphanumeric)
        && text.ends_with(char::is_alphanumeric)
}

//! The characters that YAML takes out of unquoted text without a word: ` #` and a leading `!`.

use std::borrow::Cow;
use std::ops::Range;

use serde_saphyr::granit_parser::{Options, ScalarStyle, Scanner, StrInput, TokenType};

use super::keys::{self, Field};
use crate::error::TaskListError;

/// What a key's value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Holds {
    Prose,
    Command,
    Other,
}

impl Holds {
    fn of(key: &str) -> Self {
        let key = keys::normal(key);
        match (keys::field(&key), key.as_str()) {
            (Some(Field::Name | Field::Description | Field::DependsOn), _) | (_, "tasks") => {
                Self::Prose
            }
            (Some(Field::Tests), _) | (_, "setup" | "final_tests") => Self::Command,
            _ if keys::detail_title(&key).is_some() => Self::Prose,
            _ => Self::Other,
        }
    }

    /// Whether `comment`, which YAML would drop, is the rest of `value`.
    fn continues(self, value: &str, comment: &str) -> bool {
        let is_open = |quote| value.matches(quote).count() % 2 == 1 && comment.contains(quote);
        match self {
            Self::Prose => {
                let rest = comment.trim_start_matches('#');
                rest.starts_with(|c: char| !c.is_whitespace()) || is_open('`') || is_open('"')
            }
            Self::Command => is_open('"') || is_open('\''),
            Self::Other => false,
        }
    }
}

/// `text` with quotes around each value that a `#` would cut short. Lines keep their numbers.
///
/// Text that is not YAML is left for the parser to explain.
pub(super) fn protect<'a>(
    text: &'a str,
    origin: &str,
    warnings: &mut Vec<String>,
) -> Result<Cow<'a, str>, TaskListError> {
    if !text.contains(['#', '!']) {
        return Ok(text.into());
    }
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    // For each open list or mapping, what its current value is. A bare list holds tasks.
    let mut open = vec![Holds::Prose];
    let mut is_key = false;
    let mut options = Options::default();
    options.set_emit_comments(false);
    let mut tokens = (Scanner::with_options(StrInput::new(text), options).map_while(Result::ok))
        .map(|token| token.into_parts())
        .peekable();
    while let Some((span, token)) = tokens.next() {
        let holds = open.last().copied().unwrap_or(Holds::Other);
        let (line, bytes) = (span.start.line(), span.byte_range().unwrap_or_default());
        let written = text.get(bytes.clone()).unwrap_or_default();
        let value = match &token {
            TokenType::BlockMappingStart { .. }
            | TokenType::BlockSequenceStart { .. }
            | TokenType::FlowMappingStart { .. }
            | TokenType::FlowSequenceStart { .. } => {
                open.push(holds);
                continue;
            }
            TokenType::BlockEnd { .. }
            | TokenType::FlowMappingEnd { .. }
            | TokenType::FlowSequenceEnd { .. } => {
                open.pop();
                continue;
            }
            TokenType::Key { .. } => {
                is_key = true;
                continue;
            }
            TokenType::Tag { .. } if !written.starts_with("!!") => {
                let problem = "YAML drops the `!` that this value begins with; put it in quotes";
                return Err(TaskListError::at(origin, line, problem));
            }
            TokenType::Scalar { value, .. } if std::mem::take(&mut is_key) => {
                open.pop();
                open.push(Holds::of(value));
                continue;
            }
            TokenType::Scalar {
                style: ScalarStyle::Plain { .. },
                value,
                ..
            } => value,
            // As in `name: #12 is still open`, unless the value follows on another line.
            TokenType::Value { .. } | TokenType::BlockEntry { .. }
                if is_empty_value(&token, tokens.peek()) =>
            {
                ""
            }
            _ => continue,
        };
        let place = match value.is_empty() {
            true => before_comment(text, bytes.start).map(|at| (at, at)),
            false => Some((bytes.start, bytes.start + written.trim_end().len())),
        };
        let Some((start, end)) = place else { continue };
        let after = text.get(end..).unwrap_or_default();
        if !after.trim_start_matches([' ', '\t']).starts_with('#') {
            continue;
        }
        let rest = after.lines().next().unwrap_or_default();
        if holds.continues(value, rest.trim_start()) {
            let whole = serde_json::Value::from(format!("{value}{rest}").trim());
            let gap = if value.is_empty() { " " } else { "" };
            let breaks = "\n".repeat(text[start..end].matches('\n').count());
            edits.push((start..end + rest.len(), format!("{gap}{whole}{breaks}")));
        } else if holds == Holds::Prose && !value.is_empty() && rest.starts_with(" #") {
            warnings.push(format!(
                "{origin}:{line}: taking `{}` for a comment; if it is part of the text, put the \
                 text in quotes",
                dr_text::truncate(rest.trim(), 40)
            ));
        }
    }
    let (mut protected, mut at) = (String::new(), 0);
    edits.dedup_by_key(|(range, _)| range.end);
    for (range, replacement) in edits {
        protected += text.get(at..range.start).unwrap_or_default();
        protected += &replacement;
        at = range.end;
    }
    Ok((protected + &text[at..]).into())
}

/// The end of the `:` or `-` that a comment follows, on the line around `at`.
fn before_comment(text: &str, at: usize) -> Option<usize> {
    let start = text.get(..at)?.rfind('\n').map_or(0, |end| end + 1);
    let (head, _) = text[start..].lines().next()?.split_once(" #")?;
    let head = head.trim_end();
    head.ends_with([':', '-']).then_some(start + head.len())
}

/// Whether nothing stands after `marker`, a `:` or a `-`. A list may begin level with its key.
fn is_empty_value<S>(marker: &TokenType<'_>, next: Option<&(S, TokenType<'_>)>) -> bool {
    match next {
        Some((_, TokenType::Key { .. } | TokenType::BlockEnd { .. })) => true,
        Some((_, TokenType::BlockEntry { .. })) => matches!(marker, TokenType::BlockEntry { .. }),
        _ => false,
    }
}

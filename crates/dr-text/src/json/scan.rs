//! One pass over a reply, yielding each outermost value, whole or broken.

use serde_json::Value;

use super::error::JsonError;
use super::parse::parse_json;

/// Where a value stands, from the least to the most likely to be the answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Prominence {
    /// In a fence of another language, or a list of numbers that may be a citation.
    Aside,
    Inline,
    /// Fenced, or with its lines to itself.
    Block,
}

#[derive(Debug)]
pub(super) struct Candidate {
    pub(super) value: Result<Value, JsonError>,
    pub(super) place: Prominence,
    pub(super) length: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fence {
    Outside,
    Json,
    Other,
}

#[derive(Debug)]
pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    fence: Fence,
    /// A broken value may have seemed to end early, so what follows may be its members.
    after_broken: bool,
}

impl Iterator for Scanner<'_> {
    type Item = Candidate;

    fn next(&mut self) -> Option<Candidate> {
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            self.at += rest
                .iter()
                .position(|byte| matches!(byte, b'{' | b'[' | b'`'))?;
            let rest = &self.text[self.at..];
            if rest.starts_with('`') {
                self.pass_backticks();
            } else if let Some(length) = prose_brackets(rest) {
                self.at += length;
            } else if let Some(candidate) = self.read_value() {
                return Some(candidate);
            }
        }
    }
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            fence: Fence::Outside,
            after_broken: false,
        }
    }

    fn pass_backticks(&mut self) {
        let (before, rest) = self.text.split_at(self.at);
        let after = rest.trim_start_matches('`');
        self.at += rest.len() - after.len();
        if rest.len() - after.len() < 3 {
            return;
        }
        let language = after
            .split(|c: char| !c.is_ascii_alphanumeric())
            .next()
            .unwrap_or("");
        let is_json = language.to_ascii_lowercase().starts_with("json");
        self.fence = match self.fence {
            _ if is_json => Fence::Json,
            Fence::Outside if language.is_empty() => Fence::Json,
            Fence::Outside if starts_line(before) => Fence::Other,
            _ => Fence::Outside,
        };
    }

    fn read_value(&mut self) -> Option<Candidate> {
        let (before, rest) = self.text.split_at(self.at);
        // Only in a value that has no fence of its own can a fence be part of a string.
        let (length, closed) = extent(rest, self.fence == Fence::Outside && starts_line(before));
        let (json, after) = rest.split_at(length);
        self.at += length;

        let mut value = parse(json);
        if value.is_ok() && self.after_broken && is_member(before, after) {
            return None;
        }
        let has_own_lines = starts_line(before) && (!closed || ends_line(after));
        let mut place = match self.fence {
            Fence::Other => Prominence::Aside,
            Fence::Json if starts_line(before) || before.trim_end().ends_with("json") => {
                Prominence::Block
            }
            _ if has_own_lines => Prominence::Block,
            _ => Prominence::Inline,
        };
        match &value {
            Ok(Value::Array(items))
                if self.fence != Fence::Json && items.iter().all(is_reference) =>
            {
                let is_code =
                    before.ends_with(|c: char| c.is_ascii_alphanumeric() || "!])".contains(c));
                let is_checkbox = json == "[ ]" && !has_own_lines;
                if items.len() == 1 || is_code || is_checkbox {
                    return None;
                } else if !items.is_empty() {
                    place = Prominence::Aside;
                }
            }
            Ok(Value::Array(_)) if after.starts_with('(') => return None,
            Ok(_) if goes_on(after) => {
                value = Err(JsonError::Invalid(
                    "more members follow its closing bracket".into(),
                ));
            }
            Err(_) if self.fence == Fence::Other => return None,
            Err(JsonError::CutOff) => place = Prominence::Block,
            _ => {}
        }
        self.after_broken |= value.is_err();
        Some(Candidate {
            value,
            place,
            length,
        })
    }
}

fn parse(json: &str) -> Result<Value, JsonError> {
    parse_json(json.trim_end()).map_err(|error| {
        if error.is_eof() {
            JsonError::CutOff
        } else {
            JsonError::Invalid(error.to_string())
        }
    })
}

fn is_reference(item: &Value) -> bool {
    item.is_u64()
        || item
            .as_array()
            .is_some_and(|inner| inner.len() == 1 && inner[0].is_u64())
}

fn starts_line(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}

fn ends_line(after: &str) -> bool {
    let after = after.trim_start_matches([' ', '\t', '\r']);
    after.is_empty() || after.starts_with('\n')
}

/// Whether a value's surroundings are those of an array's item or an object's member.
fn is_member(before: &str, after: &str) -> bool {
    let before = before.trim_end();
    let follows_key = before
        .strip_suffix(':')
        .is_some_and(|key| key.trim_end().ends_with(['"', '\'']));
    follows_key || before.ends_with([',', '[']) || after.trim_start().starts_with([',', ']', '}'])
}

/// Whether more members follow a value that has closed, as in `{"a": 1}, "b": 2}`.
fn goes_on(after: &str) -> bool {
    after
        .trim_start()
        .strip_prefix(',')
        .is_some_and(|next| next.trim_start().starts_with(['"', '{']))
}

/// The length of the opening brackets that start `text`, if they open prose and not JSON.
fn prose_brackets(text: &str) -> Option<usize> {
    let is_object = text.starts_with('{');
    let inside = if is_object {
        text[1..].trim_start()
    } else {
        text.trim_start_matches(|c: char| c == '[' || c.is_whitespace())
    };
    let is_comment = inside.starts_with("//") || inside.starts_with("/*");
    if inside.is_empty() || is_comment || inside.starts_with(['"', '“', '\'', '{', '}', ']']) {
        return None;
    }
    // Bare words and numbers, up to whatever shows what they are.
    let (bare, next) = inside.split_at(
        inside
            .find(['{', '[', '}', ']', '"', '`'])
            .unwrap_or(inside.len()),
    );
    let is_json = if is_object {
        bare.split_once(':')
            .is_some_and(|(key, _)| !key.trim_end().contains(char::is_whitespace))
    } else {
        let is_item = |item: &str| !item.trim().contains([' ', '\n', ')']);
        let is_scalar = |item: &str| {
            let item = item.trim();
            item.bytes().all(|byte| b"0123456789+-.eE".contains(&byte))
                || ["true", "false", "null"]
                    .iter()
                    .any(|word| word.starts_with(item))
        };
        if next.is_empty() || next.starts_with([']', '`']) {
            bare.split(',').all(is_scalar)
        } else {
            bare.trim_end().ends_with(',') && bare.split(',').all(is_item)
        }
    };
    (!is_json).then_some(text.len() - inside.len())
}

/// The length of the bracketed text that starts `text`, and whether it closed before a fence or the end.
fn extent(text: &str, strings_hold_fences: bool) -> (usize, bool) {
    let bytes = text.as_bytes();
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'\n'
                if !(in_string && strings_hold_fences)
                    && text[at + 1..].trim_start_matches(' ').starts_with("```") =>
            {
                return (at, false);
            }
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return (at + 1, true),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    (bytes.len(), false)
}

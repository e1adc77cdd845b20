use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

use serde_json::Value;

use super::scan::{REDACTED, find_secrets};
use super::variable::{self, names_a_secret};

/// Shorter values are flags such as `1` or `true`, and hiding them would shred the text.
const SHORTEST: usize = 8;
/// Hides secrets in text that leaves the program: prompts, logs, reports and test output.
///
/// It hides what [`find_secrets`] finds, the value in `SOME_PASSWORD=value`, and every value
/// that it has been told of, wherever that stands. Each becomes [`REDACTED`] and every line keeps
/// its place, so a reader sees that a secret is there and can cite its line. To check a quote of
/// such a line, look for it in the redacted text.
///
/// ```
/// let mut redactor = dr_text::Redactor::new();
/// redactor.add_env_file("SHOP_DB_PASSWORD='plain old words'\nSHOP_DB_HOST=db.internal\n");
/// assert_eq!(
///     redactor.redact("no login to db.internal with plain old words"),
///     "no login to db.internal with [redacted]",
/// );
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Redactor {
    /// By their first bytes, so that thousands of values cost little more than one.
    known: BTreeMap<[u8; SHORTEST], BTreeSet<String>>,
}

impl Redactor {
    /// A redactor that knows no values, and goes by the text alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// A redactor that knows the secrets in this process's environment.
    pub fn from_env() -> Self {
        let mut redactor = Self::new();
        for (name, value) in std::env::vars_os() {
            redactor.add_variable(&name.to_string_lossy(), &value.to_string_lossy());
        }
        redactor
    }

    /// Hides each line of `value` wherever it stands, unless that is under eight bytes long.
    pub fn add_value(&mut self, value: &str) {
        for line in value.lines().map(str::trim) {
            let says_nothing = line.starts_with("-----") || REDACTED.contains(line);
            if let Some(start) = line.as_bytes().first_chunk()
                && !says_nothing
                && !variable::is_everyday_word(line)
            {
                self.known.entry(*start).or_default().insert(line.into());
            }
        }
    }

    /// Hides `value` if `name` [names a secret](names_a_secret), and otherwise any secret in it.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        if names_a_secret(name) {
            self.add_value(value);
        }
        self.add_secrets_in(value);
    }

    /// Hides the secrets among the variables of a `.env` file.
    pub fn add_env_file(&mut self, text: &str) {
        for (name, value) in variable::env_file(text) {
            self.add_variable(name, value);
        }
        self.add_secrets_in(text);
        for (name, value) in variable::env_file(text) {
            if variable::holds_a_name(name, value) {
                self.forget_values_in(value);
            }
        }
    }

    /// Stops hiding each value that is part of `name`, such as a project's path, except where the
    /// text gives it away. A development password is often the project's name, and hiding every
    /// use of that would leave code and paths unreadable.
    pub fn forget_values_in(&mut self, name: &str) {
        for range in self.known_in(name) {
            let value = &name[range];
            let values = value
                .as_bytes()
                .first_chunk()
                .and_then(|start| self.known.get_mut(start));
            if let Some(values) = values {
                values.remove(value);
            }
        }
    }

    /// Hides the secrets of `text` even where they are repeated without what gives them away:
    /// a password without its name, or one line from the middle of a key.
    pub fn add_secrets_in(&mut self, text: &str) {
        for range in evident(text) {
            self.add_value(&text[range]);
        }
    }

    /// `text` without its secrets, in as many lines.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let hidden = self.find(text);
        if hidden.is_empty() {
            return Cow::Borrowed(text);
        }
        let mut redacted = String::with_capacity(text.len());
        let mut copied = 0;
        for range in hidden {
            redacted.push_str(&text[copied..range.start]);
            redacted.push_str(REDACTED);
            let further_lines = text[range.clone()].split('\n').skip(1);
            let mut is_diff = None;
            for line in further_lines {
                redacted.push('\n');
                if *is_diff.get_or_insert_with(|| is_in_diff(text, range.start)) {
                    redacted.extend(line.chars().next().filter(|c| "+- ".contains(*c)));
                }
                redacted.push_str(REDACTED);
            }
            copied = range.end;
        }
        redacted.push_str(&text[copied..]);
        Cow::Owned(redacted)
    }

    /// Redacts every string in `value`.
    pub fn redact_json(&self, value: &mut Value) {
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => {
                    if let Cow::Owned(redacted) = self.redact(text) {
                        *text = redacted;
                    }
                }
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => pending.extend(fields.values_mut()),
                _ => {}
            }
        }
    }

    /// The bytes that [`redact`](Self::redact) hides, in order and without overlap.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges: Vec<_> = evident(text).chain(self.known_in(text)).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        ranges
    }

    fn known_in(&self, text: &str) -> Vec<Range<usize>> {
        if self.known.is_empty() {
            return Vec::new();
        }
        let mut may_start = [false; 256];
        for start in self.known.keys() {
            may_start[usize::from(start[0])] = true;
        }
        let bytes = text.as_bytes();
        let longest_at = |at: usize| {
            let values = self.known.get(bytes[at..].first_chunk()?)?.iter();
            let found = values.filter(|value| bytes[at..].starts_with(value.as_bytes()));
            Some(at..at + found.map(String::len).max()?)
        };
        let starts = (0..bytes.len()).filter(|&at| may_start[usize::from(bytes[at])]);
        starts.filter_map(longest_at).collect()
    }
}

impl fmt::Debug for Redactor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redactor").finish_non_exhaustive()
    }
}

/// The secrets that the text itself gives away.
fn evident(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found = find_secrets(text).into_iter().map(|secret| secret.range);
    found.chain(variable::assigned_values(text))
}

/// Whether the line around `at` starts as a diff's lines do.
fn is_in_diff(text: &str, at: usize) -> bool {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    text[start..at].starts_with(['+', '-', ' '])
}

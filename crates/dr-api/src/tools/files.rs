//! `read`, `write` and `edit`, on paths that have been checked.

use std::fmt::Write as _;
use std::path::Path;

use dr_agent::redactor_for_file;
use dr_store::{Disk, OsDisk, TEXT_LIMIT, Text};
use dr_text::{REDACTED, Redactor};
use serde::Deserialize;
use serde_json::Value;

use crate::conversation::clip;
use crate::message::ToolResult;

/// How much of a change the user is shown when asked about it.
const PREVIEW_BYTES: usize = 2000;
const HOLDS_A_SECRET: &str =
    "[redacted] stands for a secret in this file, which must stay; use edit on the text beside it";

#[derive(Deserialize)]
pub(super) struct Read {
    offset: Option<usize>,
    limit: Option<usize>,
}

impl Read {
    pub(super) fn run(&self, path: &Path, page: usize, redactor: &Redactor) -> ToolResult {
        let text = read(path)?;
        // Before it is cut into pages, one of which may start inside a key.
        let text = redactor_for_file(redactor, path, &text).redact(&text);
        let total = text.lines().count();
        let first = self.offset.unwrap_or(1).max(1);
        if first > total.max(1) {
            return Err(format!("the file ends at line {total}"));
        }
        let limit = self.limit.filter(|limit| *limit > 0).unwrap_or(usize::MAX);
        let mut shown = String::new();
        let mut next = first;
        for line in text.lines().skip(first - 1).take(limit) {
            if !shown.is_empty() && shown.len() + line.len() > page {
                break;
            }
            let _ = writeln!(shown, "{next}\t{}", clip(line, page));
            next += 1;
        }
        if next <= total {
            let _ = write!(
                shown,
                "[The file has {total} lines. Read on with offset {next}.]"
            );
        }
        Ok(shown)
    }
}

#[derive(Deserialize)]
pub(super) struct Write {
    content: Content,
}

/// Asked for a JSON file, models often pass the value instead of its text.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Content(String);

impl TryFrom<Value> for Content {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Array(_) | Value::Object(_) => Ok(Self(format!("{value:#}\n"))),
            _ => Err("`content` must be a string"),
        }
    }
}

impl Write {
    pub(super) fn describe(&self, path: &str) -> String {
        format!("{path}\n{}", clip(&self.content.0, PREVIEW_BYTES))
    }

    pub(super) fn run(&self, path: &Path, redactor: &Redactor) -> ToolResult {
        let content = &self.content.0;
        if path.exists() && !path.is_file() {
            return Err(format!("{} is not a regular file", path.display()));
        }
        match read(path) {
            Ok(old) if would_lose_secret(path, &old, content, redactor) => {
                Err(HOLDS_A_SECRET.into())
            }
            Ok(old) => save(path, &old.encode(&with_line_ends(&old, content))),
            Err(_) => save(path, content.as_bytes()),
        }?;
        Ok(format!("Written.{}", placeholder_note(content)))
    }
}

#[derive(Deserialize)]
pub(super) struct Edit {
    old: String,
    new: String,
    all: Option<bool>,
}

impl Edit {
    pub(super) fn describe(&self, path: &str) -> String {
        let mut shown = path.to_owned();
        if self.all == Some(true) {
            shown.push_str(" (every occurrence)");
        }
        for (sign, text) in [('-', &self.old), ('+', &self.new)] {
            for line in clip(text, PREVIEW_BYTES / 2).lines() {
                let _ = write!(shown, "\n{sign} {line}");
            }
        }
        shown
    }

    pub(super) fn run(&self, path: &Path, redactor: &Redactor) -> ToolResult {
        if self.old.is_empty() {
            return Err("`old` is empty; use write to create a file".into());
        }
        let text = read(path)?;
        // `read` shows no carriage returns, so the model cannot know of them.
        let old = Some(with_line_ends(&text, &self.old)).filter(|old| text.contains(old.as_str()));
        let old = old.as_deref().unwrap_or(&self.old);
        match text.matches(old).count() {
            0 if old.contains(REDACTED) && has_secret(path, &text, redactor) => {
                Err(HOLDS_A_SECRET.into())
            }
            0 => Err("`old` is not in the file; read it again and copy the text exactly".into()),
            count @ 2.. if self.all != Some(true) => Err(format!(
                "`old` occurs {count} times; add the text around it, or set `all`"
            )),
            count if count.saturating_mul(self.new.len()) as u64 > TEXT_LIMIT => {
                Err("the file would be too large".into())
            }
            count => {
                let edited = text.replace(old, &with_line_ends(&text, &self.new));
                save(path, &text.encode(&edited))?;
                Ok(format!("Replaced {count}.{}", placeholder_note(&self.new)))
            }
        }
    }
}

/// A file may rightly hold the stand-in, but a model may also have copied it for a value.
fn placeholder_note(written: &str) -> String {
    match written.contains(REDACTED) {
        true => format!(
            " It now holds the text {REDACTED}. If that stands for a value that was hidden from you, \
             refer to where the value is defined instead."
        ),
        false => String::new(),
    }
}

/// Whether `new` has the stand-in that the model was shown where `old` has a value.
fn would_lose_secret(path: &Path, old: &str, new: &str, redactor: &Redactor) -> bool {
    new.matches(REDACTED).count() > old.matches(REDACTED).count() && has_secret(path, old, redactor)
}

fn has_secret(path: &Path, text: &str, redactor: &Redactor) -> bool {
    let redactor = redactor_for_file(redactor, path, text);
    !redactor.find(text).is_empty()
}

pub(super) fn read(path: &Path) -> Result<Text, String> {
    match Text::read(path, TEXT_LIMIT) {
        Ok(Some(text)) => Ok(text),
        Ok(None) => Err(format!("there is no file {}", path.display())),
        Err(error) => Err(error.to_string()),
    }
}

fn save(path: &Path, bytes: &[u8]) -> Result<(), String> {
    OsDisk
        .replace(path, bytes)
        .map_err(|error| error.to_string())
}

fn with_line_ends(file: &Text, text: &str) -> String {
    match file.newline() {
        "\n" => text.to_owned(),
        newline => text.replace(newline, "\n").replace('\n', newline),
    }
}

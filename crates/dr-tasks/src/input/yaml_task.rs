//! One task in YAML or JSON.
//!
//! Values are asked for as text wherever the key is known, so that `id: 1.10` and `name: no`
//! stay as they were typed.

use serde::de::{IgnoredAny, MapAccess};
use serde_json::Value;
use serde_saphyr::Spanned;

use super::draft::Draft;
use super::keys::{self, Field};
use super::shape::{Shape, command, line_of, texts};
use super::status::Status;

/// Something about a line that the user must be told.
pub(super) enum Remark {
    Unknown(String),
    Refused(String),
}

#[derive(Default)]
pub(super) struct Item {
    pub(super) draft: Draft,
    pub(super) status: Status,
    pub(super) remarks: Vec<(usize, Remark)>,
    has_numbered_priority: bool,
    /// The value of `notes`, which is part of a task only in ralph's lists.
    notes: Value,
}

impl Item {
    /// Reads it as a story of ralph's, where priority 1 goes first.
    pub(super) fn make_story(&mut self) {
        if self.has_numbered_priority {
            self.draft.priority = self.draft.priority.saturating_neg();
        }
        let notes = self.notes.take();
        self.describe("Notes", &notes);
    }

    fn describe(&mut self, title: &str, value: &Value) {
        let text = outline(value);
        if !text.is_empty() {
            let description = self.draft.description.get_or_insert_default();
            *description = format!("{}\n\n{title}:\n{text}", description.trim_end());
        }
    }

    fn read_field<'de, A: MapAccess<'de>>(
        &mut self,
        field: Field,
        map: &mut A,
    ) -> Result<Option<String>, A::Error> {
        let draft = &mut self.draft;
        match field {
            Field::Id => draft.id = map.next_value()?,
            Field::Name => draft.name = map.next_value()?,
            Field::Description => draft.description = map.next_value()?,
            Field::Tests => draft.tests = command(map)?,
            Field::DependsOn => draft.depends_on = texts(map)?.unwrap_or_default(),
            Field::Accept => draft.accept = texts(map)?.unwrap_or_default(),
            Field::Scope => match texts(map)? {
                Some(scope) if scope.is_empty() => {
                    let problem = "this scope allows nothing; name a path, or leave `scope` out";
                    return Ok(Some(problem.into()));
                }
                scope => draft.scope = scope.unwrap_or_default(),
            },
            Field::Priority => {
                let text = map.next_value::<Option<String>>()?.unwrap_or_default();
                let Some(priority) = keys::priority(&text) else {
                    return Ok(Some(format!(
                        "the priority `{text}` is not high, medium, low or a whole number"
                    )));
                };
                draft.priority = priority;
                self.has_numbered_priority = text.contains(char::is_numeric);
            }
        }
        Ok(None)
    }

    /// `flag` is what the key means when it is true, unless its value is a status itself.
    fn read_status(&mut self, key: &str, flag: Option<Status>, word: &str) -> Option<String> {
        let status = flag.map_or_else(|| Status::named(word), |flag| flag.if_true(word));
        self.status = self.status.max(status.unwrap_or_default());
        let choices = flag.map_or("pending, done or cancelled", |_| "true or false");
        status.is_none().then(|| {
            format!("`{key}: {word}` does not say whether to run this task; write {choices}")
        })
    }
}

impl Shape for Item {
    const EXPECTED: &str = "a task: its text, or keys such as `name`";

    fn scalar(text: String) -> Option<Self> {
        Some(Self {
            draft: Draft::named(0, text),
            ..Self::default()
        })
    }

    fn map<'de, A: MapAccess<'de>>(mut map: A) -> Result<Self, A::Error> {
        let mut item = Self::default();
        let mut given: Vec<(Field, String)> = Vec::new();
        let mut details: Vec<(&str, Value)> = Vec::new();
        while let Some(key) = map.next_key::<Spanned<String>>()? {
            let (line, key) = (line_of(&key), key.value);
            let normal = keys::normal(&key);
            let problem = if let Some(field) = keys::field(&normal) {
                let first = given.iter().find(|(known, _)| *known == field);
                let twice = first
                    .map(|(_, first)| format!("`{key}` means the same as `{first}`; keep one"));
                given.push((field, key));
                twice.or(item.read_field(field, &mut map)?)
            } else if let Some(title) = keys::detail_title(&normal) {
                details.push((title, map.next_value()?));
                None
            } else if normal == "status" || status_flag(&normal).is_some() {
                let word = map.next_value::<Option<String>>()?.unwrap_or_default();
                item.read_status(&key, status_flag(&normal), &word)
            } else {
                match normal.as_str() {
                    "notes" => item.notes = map.next_value()?,
                    _ => drop(map.next_value::<IgnoredAny>()?),
                }
                let problem = keys::near_guard(&normal).map(|guard| {
                    format!(
                        "`{key}` is not a key, and ignoring it could drop a guard; did you mean `{guard}`?"
                    )
                });
                item.remarks.push((line, Remark::Unknown(key)));
                problem
            };
            item.remarks
                .extend(problem.map(|problem| (line, Remark::Refused(problem))));
        }
        for (title, value) in details {
            item.describe(title, &value);
        }
        Ok(item)
    }
}

fn status_flag(key: &str) -> Option<Status> {
    match key {
        "passes" | "done" | "completed" | "complete" => Some(Status::Done),
        "cancelled" | "canceled" | "skip" => Some(Status::SetAside),
        _ => None,
    }
}

/// Any value as Markdown. A mapping is taken for a subtask, as task-master writes them.
fn outline(value: &Value) -> String {
    let lines: Vec<String> = match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.trim().to_owned()],
        Value::Array(items) => (items.iter().map(outline))
            .filter(|text| !text.is_empty())
            .map(|text| format!("- {}", text.replace('\n', "\n  ")))
            .collect(),
        Value::Object(fields) => {
            let status = fields.get("status").and_then(Value::as_str);
            let title = fields.get("title").or(fields.get("name")).map(outline);
            let rest = ["description", "details", "testStrategy"];
            match (title, status.and_then(Status::named).unwrap_or_default()) {
                (_, Status::SetAside) => Vec::new(),
                (title, Status::Done) => {
                    Vec::from_iter(title.map(|t| format!("Done already: {t}")))
                }
                (Some(title), _) => (std::iter::once(title))
                    .chain(rest.iter().filter_map(|key| fields.get(*key)).map(outline))
                    .collect(),
                (None, _) => (fields.iter())
                    .map(|(key, value)| format!("{key}: {}", outline(value)))
                    .collect(),
            }
        }
        other => vec![other.to_string()],
    };
    Vec::from_iter(lines.into_iter().filter(|line| !line.is_empty())).join("\n")
}

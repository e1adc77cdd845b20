//! A question that fills one column.

use std::str::FromStr;

use serde_json::{Map, Value, json};

const OWN_FIELDS: [&str; 8] = [
    "name",
    "sources",
    "status",
    "last_updated",
    "provenance",
    "task_id",
    "based_on",
    "remove",
];

/// A question to ask of each document, and the name of its answer. It parses from `NAME=QUESTION`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    name: String,
    question: String,
}

/// Why a name and a question make no [`Field`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FieldError {
    /// There is no question.
    #[error("expected NAME=QUESTION, such as 'price=What does it cost?'")]
    NoQuestion,
    /// The name is empty, or has other characters than letters, digits, `_` and `-`.
    #[error("{0:?} is not a field name; use letters, digits, _ and -")]
    BadName(String),
    /// Every entry has a field of this name.
    #[error("every entry has a `{0}` of its own; choose another name")]
    Taken(String),
}

impl Field {
    /// The field `name`, whose value answers `question`.
    ///
    /// # Errors
    ///
    /// If the question is blank, or the name cannot be used.
    pub fn new(name: &str, question: &str) -> Result<Self, FieldError> {
        let (name, question) = (name.trim().to_owned(), dr_text::one_line(question));
        if name.is_empty()
            || !name
                .chars()
                .all(|c| c.is_alphanumeric() || "_-".contains(c))
        {
            Err(FieldError::BadName(name))
        } else if OWN_FIELDS.contains(&name.as_str()) {
            Err(FieldError::Taken(name))
        } else if question.is_empty() {
            Err(FieldError::NoQuestion)
        } else {
            Ok(Self { name, question })
        }
    }

    /// The name of the answer.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its schema, as a property of an entry.
    pub(super) fn property(&self) -> Value {
        json!({"type": "string", "description": self.question})
    }
}

impl FromStr for Field {
    type Err = FieldError;

    fn from_str(text: &str) -> Result<Self, FieldError> {
        let (name, question) = text.split_once('=').ok_or(FieldError::NoQuestion)?;
        Self::new(name, question)
    }
}

/// The schema of an entry that answers `fields`.
pub(super) fn entry_schema(fields: &[Field]) -> Value {
    let mut properties = Map::from_iter([("name".to_owned(), json!({"type": "string"}))]);
    properties.extend(fields.iter().map(|it| (it.name.clone(), it.property())));
    properties.insert(
        "sources".into(),
        json!({"type": "array", "items": {"type": "string"}}),
    );
    properties.insert(
        "status".into(),
        json!({"enum": ["COMPLETE", "INCOMPLETE", "INACCESSIBLE"]}),
    );
    properties.insert("last_updated".into(), json!({"type": "string"}));
    json!({"type": "object", "required": properties.keys().collect::<Vec<_>>(), "properties": properties})
}

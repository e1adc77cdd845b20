//! The questions that a JSON Schema asks.

mod numbers;
mod shape;

use serde_json::Value;

pub(crate) use self::numbers::numbers;
pub(crate) use self::shape::{Shape, show};

/// What an entry says about itself. Code fills these.
const BOOKKEEPING: [&str; 6] = [
    "name",
    "sources",
    "status",
    "last_updated",
    "provenance",
    "task_id",
];
const QUESTION_WORDS: [&str; 9] = [
    "who", "whom", "whose", "what", "which", "when", "where", "why", "how",
];
/// These two end the walk of a schema that refers to itself.
const MAX_DEPTH: usize = 8;
const MAX_STEPS: usize = 10_000;

/// One value to look for in a document: a question, and what its answer must look like.
#[derive(Debug, Clone)]
pub struct Field {
    pub(crate) path: Vec<String>,
    pub(crate) question: String,
    pub(crate) shape: Shape,
}

/// Why a schema cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SchemaError {
    /// A `pattern` does not compile.
    #[error("the pattern of `{field}` is not a regular expression: {reason}")]
    #[non_exhaustive]
    Pattern {
        /// The field's name.
        field: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A `$ref` leads nowhere, or out of the schema.
    #[error("`{0}` is not in the schema; a $ref must point inside it")]
    Reference(String),
    /// The schema nests without end, or nearly.
    #[error("the schema refers to itself or nests too deeply; give the reader a flatter one")]
    TooDeep,
}

impl Field {
    /// The fields of an entry's JSON Schema, in order, those of nested objects included.
    ///
    /// Left out are `name`, `sources`, `status`, `last_updated`, `provenance` and `task_id`.
    ///
    /// # Errors
    ///
    /// If a pattern does not compile, or a reference cannot be followed.
    pub fn all_in(schema: &Value) -> Result<Vec<Self>, SchemaError> {
        let mut walk = Walk {
            root: schema,
            fields: Vec::new(),
            steps: 0,
        };
        let entry = walk.flatten(schema, 0)?;
        walk.object(&entry, &[])?;
        Ok(walk.fields)
    }

    /// The property's name, or a dotted path to a nested one.
    pub fn name(&self) -> String {
        self.path.join(".")
    }

    /// What the model is asked: the `description` if that is a question, else one made from it
    /// and the name.
    pub fn question(&self) -> &str {
        &self.question
    }
}

struct Walk<'a> {
    root: &'a Value,
    fields: Vec<Field>,
    steps: usize,
}

impl Walk<'_> {
    fn object(&mut self, schema: &Value, path: &[String]) -> Result<(), SchemaError> {
        let mut properties = schema["properties"]
            .as_object()
            .cloned()
            .unwrap_or_default();
        let required = schema["required"].as_array().into_iter().flatten();
        for name in required.filter_map(Value::as_str) {
            properties.entry(name).or_insert(Value::Null);
        }
        for (name, property) in properties {
            if path.is_empty() && BOOKKEEPING.contains(&name.as_str()) {
                continue;
            }
            let path = [path, &[name]].concat();
            let property = self.flatten(&property, path.len())?;
            if property["properties"]
                .as_object()
                .is_some_and(|all| !all.is_empty())
            {
                self.object(&property, &path)?;
                continue;
            }
            let shape = match type_of(&property) {
                "array" => {
                    let item = self.flatten(&property["items"], path.len())?;
                    Shape::scalar(type_of(&item), &item).map(|item| Shape::List(Box::new(item)))
                }
                kind => Shape::scalar(kind, &property),
            };
            let field = path.join(".");
            self.fields.push(Field {
                shape: shape.map_err(|reason| SchemaError::Pattern { field, reason })?,
                question: question(&path, property["description"].as_str().unwrap_or_default()),
                path,
            });
        }
        Ok(())
    }

    /// `schema` as one object: with what `$ref` and `allOf` add, and the first real alternative.
    fn flatten(&mut self, schema: &Value, depth: usize) -> Result<Value, SchemaError> {
        self.steps += 1;
        if depth > MAX_DEPTH || self.steps > MAX_STEPS {
            return Err(SchemaError::TooDeep);
        }
        let mut parts: Vec<&Value> = Vec::new();
        if let Some(target) = schema["$ref"].as_str() {
            let found = target
                .strip_prefix('#')
                .and_then(|at| self.root.pointer(at));
            parts.push(found.ok_or_else(|| SchemaError::Reference(target.to_owned()))?);
        }
        let list = |key: &str| schema[key].as_array().into_iter().flatten();
        parts.extend(list("allOf"));
        parts.extend(
            list("anyOf")
                .chain(list("oneOf"))
                .find(|part| !is_gap(part)),
        );

        let mut flat = schema.as_object().cloned().unwrap_or_default();
        for part in parts {
            let Value::Object(part) = self.flatten(part, depth + 1)? else {
                continue;
            };
            for (key, value) in part {
                match (flat.get_mut(&key), value) {
                    (Some(Value::Object(ours)), Value::Object(theirs)) => ours.extend(theirs),
                    (Some(Value::Array(ours)), Value::Array(theirs)) if key == "required" => {
                        ours.extend(theirs);
                    }
                    (Some(_), _) => {}
                    (None, value) => drop(flat.insert(key, value)),
                }
            }
        }
        Ok(flat.into())
    }
}

/// Whether an alternative only allows for a missing value.
fn is_gap(schema: &Value) -> bool {
    schema["type"] == "null"
        || schema["const"] == "NOT_FOUND"
        || schema["enum"]
            .as_array()
            .is_some_and(|all| all == &["NOT_FOUND"])
}

fn type_of(schema: &Value) -> &str {
    let listed = schema["type"].as_array().into_iter().flatten();
    let mut types = listed.chain([&schema["type"]]).filter_map(Value::as_str);
    types.find(|kind| *kind != "null").unwrap_or("string")
}

fn question(path: &[String], description: &str) -> String {
    let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some(end) = description.rfind('?') {
        return description[..=end].to_owned();
    }
    let description = description.trim_end_matches('.');
    let first = description.split(' ').next().unwrap_or_default();
    let name = path.join(" ").replace(['_', '-'], " ");
    match &*first.to_lowercase() {
        "" => format!("What is the {name}?"),
        "the" => format!("What is the{}?", &description[first.len()..]),
        word if QUESTION_WORDS.contains(&word) => format!("{description}?"),
        _ => format!("What is the {name} ({description})?"),
    }
}

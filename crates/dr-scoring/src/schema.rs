//! The only module that knows `jsonschema`.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind as ErrorKind};
use serde_json::Value;
use thiserror::Error;

use crate::{Marker, text::excerpt};

/// A JSON Schema that does not compile.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[error("not a usable JSON Schema: {message}")]
pub struct SchemaError {
    message: String,
}

/// A schema that is compiled on first use, once for all its clones.
#[derive(Clone)]
pub(crate) struct Schema(Arc<(Value, OnceLock<Result<Validator, SchemaError>>)>);

/// One way in which a value departs from a schema.
pub(crate) struct Fault {
    pub(crate) pointer: String,
    pub(crate) message: String,
    /// The required field that the object lacks, if that is the fault.
    pub(crate) missing: Option<String>,
}

/// The departures that are not faults.
#[derive(Clone, Copy)]
pub(crate) struct Allowance<'a> {
    /// Fields of the object which a closed schema may not forbid.
    pub(crate) extra: &'a [&'a str],
    /// Fields of the object about which the schema has no say at all.
    pub(crate) free: &'a [&'a str],
    /// Whether a marker may stand for any value.
    pub(crate) markers: bool,
}

impl Schema {
    pub(crate) fn new(source: Value) -> Self {
        Self(Arc::new((source, OnceLock::new())))
    }

    pub(crate) fn source(&self) -> &Value {
        &self.0.0
    }

    pub(crate) fn compile(&self) -> Result<(), SchemaError> {
        self.validator().map(drop)
    }

    fn validator(&self) -> Result<&Validator, SchemaError> {
        // Offline, since another crate in the build may turn on the features that follow a `$ref`
        // to a file or a URL.
        let build = || {
            let built = jsonschema::options().offline().build(self.source());
            built.map_err(|error| SchemaError {
                message: excerpt(&error.to_string(), 300),
            })
        };
        self.0.1.get_or_init(build).as_ref().map_err(Clone::clone)
    }

    /// Whether the schema is of a whole file or reply, and not of one of its objects.
    fn describes_array(&self) -> bool {
        let schema = self.source();
        let target = schema
            .get("$ref")
            .and_then(Value::as_str)
            .and_then(|target| schema.pointer(target.strip_prefix('#')?));
        [Some(schema), target].into_iter().flatten().any(|schema| {
            schema.get("items").is_some() || schema.get("type").is_some_and(|kind| kind == "array")
        })
    }

    /// The faults of one object. What a schema asks of the array around it is ignored.
    pub(crate) fn faults(
        &self,
        value: &Value,
        allowance: Allowance<'_>,
    ) -> Result<Vec<Fault>, SchemaError> {
        let validator = self.validator()?;
        let alone = self
            .describes_array()
            .then(|| Value::Array(vec![value.clone()]));
        let (value, root) = alone.as_ref().map_or((value, ""), |array| (array, "/0"));
        if validator.is_valid(value) {
            return Ok(Vec::new());
        }
        Ok(validator
            .iter_errors(value)
            .flat_map(|error| allowance.faults(root, &error))
            .collect())
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source().fmt(f)
    }
}

impl Allowance<'_> {
    fn faults(self, root: &str, error: &ValidationError<'_>) -> Vec<Fault> {
        let Some(pointer) = error.instance_path().as_str().strip_prefix(root) else {
            return Vec::new();
        };
        let field = pointer.split('/').nth(1);
        if field.is_some_and(|field| self.free.contains(&field))
            || (self.markers && Marker::of(error.instance()).is_some())
        {
            return Vec::new();
        }

        let mut missing = None;
        match error.kind() {
            ErrorKind::Type { .. } if is_long_integer(error.instance()) => return Vec::new(),
            // The alternative that comes closest speaks for all, so allowances apply inside it.
            ErrorKind::AnyOf { context } | ErrorKind::OneOfNotValid { context }
                if !context.is_empty() =>
            {
                let branches = context.iter().map(|branch| {
                    branch
                        .iter()
                        .flat_map(|error| self.faults(root, error))
                        .collect::<Vec<_>>()
                });
                return branches
                    .min_by_key(|faults| distance(faults))
                    .unwrap_or_default();
            }
            ErrorKind::AdditionalProperties { unexpected }
            | ErrorKind::UnevaluatedProperties { unexpected }
                if field.is_none() =>
            {
                let unknown = unexpected
                    .iter()
                    .filter(|name| !self.extra.contains(&name.as_str()));
                let fault = |name: &String| Fault {
                    pointer: pointer.to_owned(),
                    message: format!("`{}` is not a field of the schema", excerpt(name, 60)),
                    missing: None,
                };
                return unknown.map(fault).collect();
            }
            ErrorKind::Required { property } if field.is_none() => match property.as_str() {
                Some(name) if self.free.contains(&name) => return Vec::new(),
                name => missing = name.map(str::to_owned),
            },
            _ => {}
        }

        let problem = error.masked_with(excerpt(&error.instance().to_string(), 60));
        let message = match pointer.strip_prefix('/') {
            Some(path) => format!("`{path}`: {problem}"),
            None => problem.to_string(),
        };
        vec![Fault {
            pointer: pointer.to_owned(),
            message: excerpt(&message, 300),
            missing,
        }]
    }
}

/// One that is too long for 64 bits is kept as a string of its digits.
fn is_long_integer(value: &Value) -> bool {
    let digits = value.as_str().map(|text| text.trim_start_matches('-'));
    digits.is_some_and(|it| it.len() >= 19 && it.bytes().all(|byte| byte.is_ascii_digit()))
}

/// How far a value is from a schema. A missing field outweighs any number of other faults.
pub(crate) fn distance(faults: &[Fault]) -> (usize, usize) {
    (
        faults
            .iter()
            .filter(|fault| fault.missing.is_some())
            .count(),
        faults.len(),
    )
}

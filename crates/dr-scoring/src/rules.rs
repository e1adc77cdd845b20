//! Decides whether a task's output passes.

use std::borrow::Cow;

use serde_json::Value;

use crate::{
    Accepted, CheckError, EntryRef, Failure, Kind, Marker, Removal, SchemaError, Warning,
    citation::sources,
    entry_name,
    envelope::{envelope, field_value},
    output::Shape,
    schema::{Allowance, Fault, Schema, distance},
    text::{excerpt, filled, is_blank},
};

const STATUSES: [&str; 3] = ["COMPLETE", "INCOMPLETE", "INACCESSIBLE"];

/// A schema need not know of the fields that every entry has, and `task_id` is not the model's.
const ALLOWANCE: Allowance<'static> = Allowance {
    extra: &["task_id", "provenance", "sources", "status", "based_on"],
    free: &["task_id"],
    markers: true,
};

/// What the entries of one task must look like. Cheap to make and to clone: each schema is
/// compiled when it is first used, once for all clones.
#[derive(Debug, Clone, Default)]
pub struct EntryRules {
    schemas: Vec<Schema>,
    provenance_fields: Vec<String>,
}

/// What was found in one output so far.
#[derive(Default)]
struct Findings {
    failures: Vec<Failure>,
    warnings: Vec<Warning>,
}

impl EntryRules {
    /// Each of `schemas` describes one entry or an array of them, and an entry may match any. With
    /// none, only `sources` and `status` are checked.
    pub fn new(
        schemas: impl IntoIterator<Item = Value>,
        provenance_fields: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            schemas: schemas.into_iter().map(Schema::new).collect(),
            provenance_fields: provenance_fields.into_iter().map(Into::into).collect(),
        }
    }

    /// The schemas, as given.
    pub fn schemas(&self) -> impl Iterator<Item = &Value> {
        self.schemas.iter().map(Schema::source)
    }

    /// The fields that need a provenance envelope.
    pub fn provenance_fields(&self) -> &[String] {
        &self.provenance_fields
    }

    /// Compiles every schema now, for a caller that would rather refuse a bad one than be warned.
    ///
    /// # Errors
    ///
    /// The first schema that does not compile.
    pub fn compile(&self) -> Result<(), SchemaError> {
        self.schemas.iter().try_for_each(Schema::compile)
    }

    /// Checks a task's output: an array of entries, one entry, an object that wraps one such
    /// array, or `{"nothing_found": reason, "sources": [...]}`.
    ///
    /// `exists` says whether an entry of that name exists. It is asked about the `based_on` of a
    /// derived entry, so never for [`Kind::Collect`]. See [`name_key`](crate::name_key).
    ///
    /// # Errors
    ///
    /// The output has another shape or no entries, or any entry lacks a required top-level field,
    /// a source or a valid status. Every other fault is a [`Warning`].
    pub fn check(
        &self,
        output: Value,
        kind: Kind,
        exists: impl Fn(&str) -> bool,
    ) -> Result<Accepted, CheckError> {
        let mut accepted = Accepted::default();
        let items = match Shape::of(output, kind)? {
            Shape::Items(items) => items,
            Shape::Nothing(nothing) => {
                accepted.nothing_found = Some(nothing);
                return Ok(accepted);
            }
        };

        let mut found = Findings::default();
        let unusable = self
            .schemas
            .iter()
            .filter_map(|schema| schema.compile().err());
        found
            .warnings
            .extend(unusable.map(|error| Warning::UnusableSchema {
                message: error.to_string(),
            }));
        for (index, item) in items.into_iter().enumerate() {
            let entry = EntryRef::new(index, &item);
            match Removal::of(&item) {
                Some(removal) if kind == Kind::Revise => accepted.removals.push(removal),
                Some(_) => found.failures.push(Failure::RemovalNotAllowed { entry }),
                None if !item.is_object() => found.failures.push(Failure::NotAnObject { entry }),
                None => {
                    self.check_entry(&item, &entry, kind, &exists, &mut found);
                    accepted.entries.push(item);
                }
            }
        }

        if !found.failures.is_empty() {
            return Err(CheckError {
                failures: found.failures,
            });
        }
        accepted.warnings = found.warnings;
        Ok(accepted)
    }

    fn check_entry(
        &self,
        item: &Value,
        at: &EntryRef,
        kind: Kind,
        exists: &dyn Fn(&str) -> bool,
        found: &mut Findings,
    ) {
        let required = |field: &str| Failure::RequiredField {
            entry: at.clone(),
            field: field.to_owned(),
        };
        let mut own = self.check_against_schemas(item, at);
        // A replacement finds its target by name.
        if kind == Kind::Revise
            && entry_name(item).is_none()
            && !own.failures.contains(&required("name"))
        {
            own.failures.push(required("name"));
        }

        if let Some(basis) = item
            .get("based_on")
            .filter(|basis| kind != Kind::Collect && !basis.is_null())
        {
            let lacks: Vec<_> = ["name", "summary"]
                .into_iter()
                .filter(|field| filled(item.get(field)).is_none())
                .map(required)
                .collect();
            // Unless it is a full entry without a summary, the derived shape is the one meant.
            if lacks.is_empty() || !own.failures.is_empty() {
                own = Findings {
                    failures: lacks,
                    warnings: Vec::new(),
                };
            }
            own.failures.extend(check_basis(basis, at, exists));
        }
        if !item
            .get("status")
            .and_then(Value::as_str)
            .is_some_and(|status| STATUSES.contains(&status))
        {
            own.failures.push(Failure::Status { entry: at.clone() });
        }
        found.failures.append(&mut own.failures);
        found.warnings.append(&mut own.warnings);
    }

    fn check_against_schemas(&self, item: &Value, at: &EntryRef) -> Findings {
        let mut found = Findings::default();
        for Fault {
            pointer,
            message,
            missing,
        } in self.closest_faults(item)
        {
            let entry = at.clone();
            match missing {
                // Each of these has a check of its own, with a better message.
                Some(field) if matches!(field.as_str(), "sources" | "status") => {}
                Some(field) => found.failures.push(Failure::RequiredField { entry, field }),
                None => found.warnings.push(Warning::Schema {
                    entry,
                    pointer,
                    message,
                }),
            }
        }
        if sources(item).next().is_none() {
            found.failures.push(Failure::NoSource { entry: at.clone() });
        }
        for field in &self.provenance_fields {
            let asserted = field_value(item, field).is_some_and(|value| {
                !is_blank(value) && Marker::of(value) != Some(Marker::NotFound)
            });
            if asserted && envelope(item, field).is_none() {
                found.warnings.push(Warning::MissingEnvelope {
                    entry: at.clone(),
                    field: field.clone(),
                });
            }
        }
        found
    }

    /// The entry's faults under the schema that it comes closest to.
    fn closest_faults(&self, item: &Value) -> Vec<Fault> {
        let populated = without_blanks(item);
        let faults = self.schemas.iter().map(|schema| {
            let mut faults = schema
                .faults(&populated, ALLOWANCE)
                .unwrap_or_else(|_| missing_from_list(schema.source(), &populated));
            // A missing envelope is only ever a warning.
            for fault in &mut faults {
                fault.missing.take_if(|field| field == "provenance");
            }
            faults
        });
        faults
            .min_by_key(|faults| distance(faults))
            .unwrap_or_default()
    }
}

/// With its blank fields left out, the validator finds the unpopulated ones wherever the schema
/// requires them: behind `$ref`, `allOf` or `if`.
fn without_blanks(item: &Value) -> Cow<'_, Value> {
    match item.as_object() {
        Some(fields) if fields.values().any(is_blank) => {
            let populated = fields.iter().filter(|(_, value)| !is_blank(value));
            Cow::Owned(
                populated
                    .map(|(key, value)| (key.clone(), value.clone()))
                    .collect(),
            )
        }
        _ => Cow::Borrowed(item),
    }
}

/// What can still be checked when a schema does not compile.
fn missing_from_list(schema: &Value, item: &Value) -> Vec<Fault> {
    let required = schema
        .get("items")
        .unwrap_or(schema)
        .get("required")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    required
        .filter_map(Value::as_str)
        .filter(|field| item.get(field).is_none() && !ALLOWANCE.free.contains(field))
        .map(|field| Fault {
            pointer: String::new(),
            message: format!("`{field}` is missing"),
            missing: Some(field.to_owned()),
        })
        .collect()
}

fn check_basis(basis: &Value, at: &EntryRef, exists: &dyn Fn(&str) -> bool) -> Vec<Failure> {
    let items = basis
        .as_array()
        .map_or(std::slice::from_ref(basis), Vec::as_slice);
    let names: Option<Vec<_>> = items.iter().map(|item| filled(Some(item))).collect();
    match names {
        Some(names) if !names.is_empty() => names
            .into_iter()
            .filter(|name| !exists(name))
            .map(|name| Failure::UnknownBasis {
                entry: at.clone(),
                name: excerpt(name, 60),
            })
            .collect(),
        _ => vec![Failure::NoBasis { entry: at.clone() }],
    }
}

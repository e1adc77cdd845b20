//! The values that a refresh has replaced.

use std::collections::BTreeSet;

use dr_scoring::{entry_name, field_value, superseded};
use serde::Serialize;
use serde_json::Value;

use crate::{Project, ProjectError};

/// A value that another has superseded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ValueChange {
    /// The data file.
    pub file: String,
    /// The entry's name.
    pub entity: String,
    /// The field.
    pub field_name: String,
    /// What it was.
    pub old: Value,
    /// What it is.
    pub new: Value,
}

/// Those of provenance fields in `files`, from the time `began` on.
pub(super) fn since(
    project: &Project,
    began: &str,
    files: &BTreeSet<String>,
) -> Result<Vec<ValueChange>, ProjectError> {
    let mut changes = Vec::new();
    for file in files {
        for entry in project.data(file)?.entries() {
            let entry = entry?;
            for field in project.architecture().provenance_fields() {
                let old = superseded(&entry, field)
                    .pop()
                    .filter(|it| it.until.as_str() >= began);
                changes.extend(old.map(|old| ValueChange {
                    file: file.clone(),
                    entity: entry_name(&entry).unwrap_or_default().to_owned(),
                    field_name: field.clone(),
                    old: old.value,
                    new: field_value(&entry, field).cloned().unwrap_or_default(),
                }));
            }
        }
    }
    Ok(changes)
}

//! Entries and the verdicts on them.

use std::collections::BTreeSet;
use std::fs;

use dr_scoring::{Claim, Sidecar, Trust};
use dr_store::{DATA_LIMIT, Root, StoreError, Text};
use serde_json::Value;

use super::Project;
use crate::{Format, ProjectError, layout};

/// A JSON file of entries, with its sidecar.
#[derive(Debug)]
#[non_exhaustive]
pub struct DataFile {
    /// Where it is, from the project's folder.
    pub path: String,
    /// Its entries.
    pub entries: Vec<Value>,
    /// The verdicts on their claims. Empty if there is no sidecar, or it cannot be read.
    pub sidecar: Sidecar,
    /// Why the sidecar cannot be read, if it cannot.
    pub sidecar_error: Option<ProjectError>,
}

impl DataFile {
    /// The claims that its entries make on `provenance_fields`.
    pub fn claims<'a>(&'a self, provenance_fields: &'a [String]) -> impl Iterator<Item = Claim> {
        let entries = self.entries.iter();
        entries.flat_map(|entry| dr_scoring::claims(entry, provenance_fields))
    }

    /// The tally of those claims.
    pub fn trust(&self, provenance_fields: &[String]) -> Trust {
        let mut trust = Trust::default();
        for claim in self.claims(provenance_fields) {
            trust.count(&claim, self.sidecar.record_for(&claim));
        }
        trust
    }
}

impl Project {
    /// The JSON files that tasks write or that lie in `data/`, if they exist, sorted.
    pub fn data_files(&self) -> Vec<String> {
        let listed = fs::read_dir(self.root.path().join(layout::DATA))
            .into_iter()
            .flatten();
        let listed = listed.filter_map(|file| {
            let name = file.ok()?.file_name().into_string().ok()?;
            let path = self
                .root
                .relative(&format!("{}/{name}", layout::DATA))
                .ok()?;
            path.into_os_string()
                .into_string()
                .ok()
                .filter(|_| !name.starts_with('.'))
        });
        let outputs = self.tasks.iter().filter_map(|task| task.output.clone());
        let mut files: BTreeSet<_> = listed.chain(outputs).collect();
        files.retain(|file| {
            Format::of(file) == Some(Format::Json)
                && !layout::is_reserved(file)
                && self.root.path().join(file).exists()
        });
        files.into_iter().collect()
    }

    /// Reads the data file at `path`. One that does not exist has no entries.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is not a JSON array.
    pub fn data(&self, path: &str) -> Result<DataFile, ProjectError> {
        let (sidecar, sidecar_error) = match read_array(&self.root, &layout::sidecar(path)) {
            Ok(items) => (Sidecar::from_values(items), None),
            Err(error) => (Sidecar::new(), Some(error)),
        };
        Ok(DataFile {
            path: path.to_owned(),
            entries: read_array(&self.root, path)?,
            sidecar,
            sidecar_error,
        })
    }
}

fn read_array(root: &Root, file: &str) -> Result<Vec<Value>, ProjectError> {
    let path = root.resolve(file).map_err(StoreError::from)?;
    match Text::read(&path, DATA_LIMIT)? {
        Some(text) if !text.trim().is_empty() => serde_json::from_str(&text)
            .map_err(|error| ProjectError::invalid(file, format!("not a JSON array: {error}"))),
        _ => Ok(Vec::new()),
    }
}

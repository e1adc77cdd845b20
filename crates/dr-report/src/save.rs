//! Writing reports without overwriting anyone's work.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use dr_research::Project;
use dr_store::{Disk, OsDisk, StoreError, digest};
use serde::{Deserialize, Serialize};

use crate::stored::Stored;
use crate::{Format, Report, ReportError};

const FOLDER: &str = "output";

/// A file that [`Report::save`] wrote.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Saved {
    /// What it holds.
    pub format: Format,
    /// Where it is, from the project's folder.
    pub path: String,
    /// Its usual place, if a task's output or a person's own file has that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instead_of: Option<String>,
}

/// For each file, the digests of what we last found and last wrote there.
#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    files: BTreeMap<String, Vec<String>>,
}

impl Report {
    /// Writes each of `formats` to the project's `output/` folder, and each that an earlier report
    /// left there, so that none is stale. Its ids and its summary are stored for the next.
    ///
    /// Only an earlier report that no one has edited is replaced. Where the usual name belongs to
    /// any other file, or to a task, the report goes beside it, as in `final-report.generated.md`.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or `output/` leads out of the project.
    pub fn save(&self, project: &Project, formats: &[Format]) -> Result<Vec<Saved>, ReportError> {
        let root = project.root();
        let folder = root.resolve(FOLDER).map_err(StoreError::from)?;
        // A damaged manifest vouches for no file, which loses nothing.
        let mut manifest = Manifest::read(project).unwrap_or_default();
        let is_exported = |format: &Format| {
            manifest
                .names_of(*format)
                .any(|it| folder.join(it).exists())
        };
        let earlier = Format::ALL.into_iter().filter(|it| !formats.contains(it));
        let formats: Vec<_> = formats
            .iter()
            .copied()
            .chain(earlier.filter(is_exported))
            .collect();

        let of_tasks = project
            .tasks()
            .iter()
            .filter_map(|task| task.output.as_ref());
        let of_phases = project
            .roadmap()
            .phases()
            .iter()
            .flat_map(|phase| &phase.outputs);
        let outputs: HashSet<_> = of_tasks.chain(of_phases).collect();
        let outputs = outputs
            .into_iter()
            .filter_map(|file| root.resolve(file).ok());
        let reserved: HashSet<_> = outputs.map(|path| fold(&path)).collect();

        // Before any file that shows them.
        self.ids.write(project)?;
        if let Some(summary) = &self.summary {
            summary.record.write(project)?;
        }
        let mut saved = Vec::new();
        for format in formats {
            let text = self.render(format)?;
            let (mut name, mut attempt) = (format.file_name().to_owned(), 0);
            let mut digests = loop {
                let path = folder.join(&name);
                match manifest.may_replace(&name, &path) {
                    Some(found) if !reserved.contains(&fold(&path)) => break found,
                    _ => attempt += 1,
                }
                let number = if attempt > 1 {
                    format!("-{attempt}")
                } else {
                    String::new()
                };
                name = format
                    .file_name()
                    .replace('.', &format!(".generated{number}."));
            };
            // The manifest goes first, so that a crash leaves no report that looks like a person's.
            digests.push(digest(&text));
            manifest.files.insert(name.clone(), digests);
            manifest.write(project)?;
            OsDisk.replace(&folder.join(&name), text.as_bytes())?;
            for other in manifest.names_of(format).filter(|other| **other != name) {
                let path = folder.join(other);
                let is_stale_copy = manifest
                    .may_replace(other, &path)
                    .is_some_and(|it| !it.is_empty());
                if is_stale_copy && !reserved.contains(&fold(&path)) {
                    OsDisk
                        .remove(&path)
                        .map_err(StoreError::io("remove", &path))?;
                }
            }
            saved.push(Saved {
                format,
                path: format!("{FOLDER}/{name}"),
                instead_of: (attempt > 0).then(|| format!("{FOLDER}/{}", format.file_name())),
            });
        }
        Ok(saved)
    }
}

impl Stored for Manifest {
    const FILE: &str = "output/.dr-report.json";
}

impl Manifest {
    /// The names under which `format` was written.
    fn names_of(&self, format: Format) -> impl Iterator<Item = &String> {
        let (stem, extension) = format.file_name().split_once('.').unwrap_or_default();
        self.files.keys().filter(move |name| {
            let parts = || name.split('.');
            parts().next() == Some(stem)
                && parts().next_back() == Some(extension)
                && !name.contains('/')
        })
    }

    /// `None` if something at `path` is not ours. Otherwise the digest of what is there, if any.
    fn may_replace(&self, name: &str, path: &Path) -> Option<Vec<String>> {
        let Ok(metadata) = path.symlink_metadata() else {
            return Some(Vec::new());
        };
        let ours = self.files.get(name).filter(|_| metadata.is_file())?;
        let found = digest(std::fs::read(path).ok()?);
        ours.contains(&found).then(|| vec![found])
    }
}

/// macOS folds letter case.
fn fold(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

//! Writing reports without overwriting anyone's work.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use dr_research::Project;
use dr_store::{Disk, OsDisk, StoreError, TEXT_LIMIT, digest, read_bytes};
use serde::{Deserialize, Serialize};

use crate::{Format, Report, ReportError};

const FOLDER: &str = "output";
const MANIFEST: &str = "output/.dr-report.json";
const VERSION: u32 = 1;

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
    version: u32,
    files: BTreeMap<String, Vec<String>>,
}

impl Report {
    /// Writes each of `formats` to the project's `output/` folder.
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
        let manifest_path = root.resolve(MANIFEST).map_err(StoreError::from)?;
        let mut manifest = Manifest::read(&manifest_path)?;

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

        let mut saved = Vec::new();
        for &format in formats {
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
            let json = serde_json::to_vec_pretty(&manifest).map_err(ReportError::render)?;
            OsDisk.replace(&manifest_path, &json)?;
            OsDisk.replace(&folder.join(&name), text.as_bytes())?;
            saved.push(Saved {
                format,
                path: format!("{FOLDER}/{name}"),
                instead_of: (attempt > 0).then(|| format!("{FOLDER}/{}", format.file_name())),
            });
        }
        Ok(saved)
    }
}

impl Manifest {
    /// A damaged one vouches for no file, which loses nothing.
    fn read(path: &Path) -> Result<Self, StoreError> {
        let bytes = read_bytes(path, TEXT_LIMIT)?.unwrap_or_default();
        let found = serde_json::from_slice::<Self>(&bytes)
            .ok()
            .filter(|it| it.version == VERSION);
        Ok(Self {
            version: VERSION,
            ..found.unwrap_or_default()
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

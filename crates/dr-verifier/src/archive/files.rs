//! The archive's files, and the outcome that each records.

use std::fs;
use std::path::{Path, PathBuf};

use dr_store::{Disk, OsDisk, Root, StoreError, TEXT_LIMIT, Text};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::front_matter;
use crate::artifacts::nearest;
use crate::layout::ARCHIVE;
use crate::{TaskId, VerifyError};

pub(super) const KEY: &str = "verification_outcome";

/// What verification did for one task, as a person judged it afterwards.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TaskOutcome {
    /// Real faults that it found.
    pub caught_by_verify: u32,
    /// Real faults that came to light later.
    pub missed_by_verify: u32,
    /// Findings that were wrong.
    pub false_positive: u32,
    /// Whether the task was not verified, and so counts toward no rate.
    pub n_a: bool,
    /// A name that groups tasks, such as a sprint's.
    pub dogfood_window: Option<String>,
}

/// The `archive-{ID}.md` files under a project's `documentation/archive/`.
#[derive(Debug, Clone)]
pub struct Archive {
    pub(super) root: Root,
}

impl Archive {
    /// The archive in `folder`, or the nearest above it.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn find(folder: impl AsRef<Path>) -> Result<Self, VerifyError> {
        let folder = Root::new(folder)?;
        let root = folder
            .path()
            .ancestors()
            .find(|at| at.join(ARCHIVE).is_dir());
        Ok(Self {
            root: Root::new(root.ok_or(VerifyError::NoArchive)?)?,
        })
    }

    /// Writes `outcome` into the front matter of the task's file, and changes nothing else.
    /// Returns the file's path from the project's root.
    ///
    /// # Errors
    ///
    /// If the task has no file or several, or the front matter is not YAML.
    pub fn record(&self, task: &TaskId, outcome: &TaskOutcome) -> Result<PathBuf, VerifyError> {
        let files = self.files()?;
        let own = files.iter().filter(|(id, _)| id == task.as_str());
        let name = match Vec::from_iter(own.map(|(_, name)| name.as_str()))[..] {
            [name] => name.to_owned(),
            [] => {
                let nearest = nearest(task, files.into_iter().map(|(id, _)| id));
                return Err(VerifyError::NotArchived {
                    task: task.clone(),
                    nearest,
                });
            }
            ref names => {
                let files = names.iter().map(ToString::to_string).collect();
                return Err(VerifyError::ArchivedTwice {
                    task: task.clone(),
                    files,
                });
            }
        };
        let (path, text) = self.read(&name)?;
        let mut fields = json!(outcome);
        fields["dogfood_window"] = json!(outcome.dogfood_window.as_deref().map(dr_text::one_line));
        let edited = front_matter::with_block(&text, KEY, fields);
        let edited = edited.map_err(|problem| VerifyError::in_file(&name, problem))?;
        let bytes = text.encode(&edited);
        if bytes.len() as u64 > TEXT_LIMIT {
            let problem = "the outcome would take it over the limit of 16 MiB; shorten it";
            return Err(VerifyError::in_file(name, problem));
        }
        OsDisk.replace(&path, &bytes)?;
        Ok(name.into())
    }

    pub(super) fn read(&self, name: &str) -> Result<(PathBuf, Text), VerifyError> {
        let path = self.root.resolve(name).map_err(StoreError::from)?;
        let text = Text::read(&path, TEXT_LIMIT)?;
        Ok((
            path,
            text.ok_or_else(|| VerifyError::in_file(name, "it leads nowhere"))?,
        ))
    }

    /// Each task's id and file, in order.
    pub(super) fn files(&self) -> Result<Vec<(String, String)>, StoreError> {
        let (mut files, mut folders) = (Vec::new(), vec![ARCHIVE.to_owned()]);
        while let Some(folder) = folders.pop() {
            let real = self.root.path().join(&folder);
            for entry in fs::read_dir(&real).map_err(StoreError::io("list", &real))? {
                let entry = entry.map_err(StoreError::io("list", &real))?;
                let name = entry.file_name().to_string_lossy().into_owned();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(format!("{folder}/{name}"));
                } else if let Some(id) = name
                    .strip_prefix("archive-")
                    .and_then(|n| n.strip_suffix(".md"))
                {
                    files.push((id.to_owned(), format!("{folder}/{name}")));
                }
            }
        }
        files.sort();
        Ok(files)
    }
}

//! What is kept between runs, in the git folder, where no `git clean` reaches.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use dr_store::{DATA_LIMIT, Disk, OsDisk, read_bytes};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Report;
use crate::error::{Result, TasksError};
use crate::tree::Snapshot;

pub(crate) const VERSION: u32 = 1;

/// A tree that is in use. Its file exists from before an agent starts until the tree is clean.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Journal {
    pub(crate) version: u32,
    pub(crate) run: String,
    /// `task-3`, or `final` for the last run of the tests.
    pub(crate) label: String,
    pub(crate) subject: String,
    /// `None` for the user's checkout.
    pub(crate) worktree: Option<PathBuf>,
    /// `None` while a worktree is being prepared.
    pub(crate) snapshot: Option<Snapshot>,
}

/// The tasks that failed, by id, each with the ref of its work.
#[derive(Debug, Serialize, Deserialize)]
struct Failures {
    version: u32,
    failed: BTreeMap<String, Option<String>>,
}

/// A task's commit from which a hook took our trailers.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Unmarked {
    pub(crate) task: String,
    pub(crate) name: String,
    pub(crate) run: String,
    pub(crate) commit: String,
    /// Its [author's time and subject](crate::tree::LIKENESS), which a rebase keeps.
    pub(crate) likeness: String,
}

#[derive(Debug, Serialize, Deserialize)]
struct UnmarkedFile {
    version: u32,
    commits: Vec<Unmarked>,
}

#[derive(Debug, Clone)]
pub(crate) struct State {
    pub(crate) folder: PathBuf,
}

impl State {
    pub(crate) fn journal_path(&self, label: &str) -> PathBuf {
        self.folder.join(format!("journal/{label}.json"))
    }

    /// Writes the journal, unless it is there as it should be.
    pub(crate) fn keep(&self, journal: &Journal) -> Result<()> {
        write(&self.journal_path(&journal.label), journal)
    }

    pub(crate) fn close(&self, journal: &Journal) -> Result<()> {
        let path = self.journal_path(&journal.label);
        OsDisk
            .remove(&path)
            .map_err(TasksError::io("remove", &path))
    }

    pub(crate) fn journals(&self) -> Result<Vec<Journal>> {
        let entries = fs::read_dir(self.folder.join("journal")).into_iter();
        let mut paths: Vec<_> = entries.flatten().flatten().map(|e| e.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|end| end == "json"));
        paths.sort();
        paths.iter().filter_map(|p| read(p).transpose()).collect()
    }

    pub(crate) fn failures(&self) -> Result<BTreeMap<String, Option<String>>> {
        let failures: Option<Failures> = read(&self.folder.join("failed.json"))?;
        Ok(failures.map(|failures| failures.failed).unwrap_or_default())
    }

    pub(crate) fn set_failures(&self, failed: &BTreeMap<String, Option<String>>) -> Result<()> {
        let path = self.folder.join("failed.json");
        if failed.is_empty() {
            return OsDisk
                .remove(&path)
                .map_err(TasksError::io("remove", &path));
        }
        let (version, failed) = (VERSION, failed.clone());
        write(&path, &Failures { version, failed })
    }

    pub(crate) fn unmarked(&self) -> Result<Vec<Unmarked>> {
        let file: Option<UnmarkedFile> = read(&self.folder.join("unmarked.json"))?;
        Ok(file.map(|file| file.commits).unwrap_or_default())
    }

    pub(crate) fn add_unmarked(&self, commit: Unmarked) -> Result<()> {
        let (version, mut commits) = (VERSION, self.unmarked()?);
        commits.push(commit);
        write(
            &self.folder.join("unmarked.json"),
            &UnmarkedFile { version, commits },
        )
    }

    pub(crate) fn last_run(&self) -> Result<Option<Report>> {
        read(&self.folder.join("last-run.json"))
    }

    pub(crate) fn set_last_run(&self, report: &Report) -> Result<()> {
        write(&self.folder.join("last-run.json"), report)
    }
}

fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let bytes = serde_json::to_vec(value).map_err(|e| TasksError::io("write", path)(e.into()))?;
    if read_bytes(path, DATA_LIMIT).ok().flatten().as_ref() != Some(&bytes) {
        OsDisk.replace(path, &bytes)?;
    }
    Ok(())
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Some(bytes) = read_bytes(path, DATA_LIMIT)? else {
        return Ok(None);
    };
    let damaged = |error: serde_json::Error| TasksError::DamagedState {
        path: path.to_owned(),
        problem: error.to_string(),
    };
    match serde_json::from_slice(&bytes).map_err(damaged)? {
        Versioned { version: VERSION } => serde_json::from_slice(&bytes).map_err(damaged),
        Versioned { version } => Err(TasksError::NewerState {
            path: path.to_owned(),
            version,
        }),
    }
}

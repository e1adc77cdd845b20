//! What is kept between runs, in the git folder, where no `git clean` reaches.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Report;
use crate::error::Result;
use crate::guard::{Refs, StoredSettings};
use crate::json_file::{read, read_if_whole, remove, write, write_unsynced};
use crate::tree::{RepoPath, Snapshot};

/// Since version 2, a commit stands only once it has been [approved](State::approve).
pub(crate) const JOURNAL_VERSION: u32 = 2;

/// A tree that is in use. Its file exists from before an agent starts until the tree is clean.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Journal {
    pub(crate) version: u32,
    pub(crate) run: String,
    /// `task-3`, `final` for the last run of the tests, or `merge`.
    pub(crate) label: String,
    pub(crate) subject: String,
    /// `None` for the user's checkout.
    pub(crate) worktree: Option<PathBuf>,
    /// `None` while a worktree is being prepared.
    pub(crate) snapshot: Option<Snapshot>,
    #[serde(default)]
    pub(crate) refs: Refs,
    /// The commit that the checkout is being fast-forwarded to.
    #[serde(default)]
    pub(crate) merging: Option<String>,
    /// The task list, if it is in the checkout and the task runs there.
    #[serde(default)]
    pub(crate) list: Option<RepoPath>,
}

impl Journal {
    pub(crate) fn new(run: &str, label: &str, subject: &str) -> Self {
        Self {
            version: JOURNAL_VERSION,
            run: run.to_owned(),
            label: label.to_owned(),
            subject: subject.to_owned(),
            worktree: None,
            snapshot: None,
            refs: Refs::default(),
            merging: None,
            list: None,
        }
    }
}

/// The tree that has passed every check, and may be committed.
#[derive(Serialize, Deserialize)]
struct Approval {
    version: u32,
    tree: String,
}

/// The run that is under way, or that died.
#[derive(Serialize, Deserialize)]
pub(crate) struct RunRecord {
    pub(crate) version: u32,
    /// Its lock. In a copy of the repository, this is still the original's.
    pub(crate) lock: PathBuf,
    pub(crate) settings: StoredSettings,
}

/// The tasks that failed, by [key](crate::history::key), each with the ref of its work.
pub(crate) type Failures = BTreeMap<String, Option<String>>;

#[derive(Debug, Serialize, Deserialize)]
struct FailuresFile {
    version: u32,
    failed: Failures,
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
    /// The trailers that it was meant to have.
    #[serde(default)]
    pub(crate) trailers: String,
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

    fn approval_path(&self, journal: &Journal) -> PathBuf {
        self.journal_path(&journal.label).with_extension("approved")
    }

    /// Writes the journal, unless it is there as it should be.
    pub(crate) fn keep(&self, journal: &Journal) -> Result<()> {
        write(&self.journal_path(&journal.label), journal)
    }

    pub(crate) fn close(&self, journal: &Journal) -> Result<()> {
        remove(&self.journal_path(&journal.label))?;
        remove(&self.approval_path(journal))
    }

    /// Notes that a commit of `tree` may stand after a crash. Losing the note only redoes the commit.
    pub(crate) fn approve(&self, journal: &Journal, tree: &str) -> Result<()> {
        let tree = tree.to_owned();
        write_unsynced(&self.approval_path(journal), &Approval { version: 1, tree })
    }

    pub(crate) fn is_approved(&self, journal: &Journal, tree: &str) -> bool {
        read_if_whole(&self.approval_path(journal)).is_some_and(|it: Approval| it.tree == tree)
    }

    pub(crate) fn journals(&self) -> Result<Vec<Journal>> {
        let entries = fs::read_dir(self.folder.join("journal")).into_iter();
        let mut paths: Vec<_> = entries.flatten().flatten().map(|e| e.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|end| end == "json"));
        paths.sort();
        let journals = paths.iter().map(|path| read(path, JOURNAL_VERSION));
        journals.filter_map(Result::transpose).collect()
    }

    pub(crate) fn run_record(&self) -> Option<RunRecord> {
        read_if_whole(&self.folder.join("run.json"))
    }

    pub(crate) fn set_run_record(&self, record: &RunRecord) -> Result<()> {
        write_unsynced(&self.folder.join("run.json"), record)
    }

    pub(crate) fn copies_folder(&self) -> PathBuf {
        self.folder.join("copies")
    }

    /// Removes what only an open journal needs.
    pub(crate) fn end_run(&self) -> Result<()> {
        let _ = fs::remove_dir_all(self.copies_folder());
        self.remove_run_record()
    }

    pub(crate) fn remove_run_record(&self) -> Result<()> {
        remove(&self.folder.join("run.json"))
    }

    pub(crate) fn failures(&self) -> Result<Failures> {
        let file: Option<FailuresFile> = read(&self.folder.join("failed.json"), 1)?;
        Ok(file.map(|file| file.failed).unwrap_or_default())
    }

    pub(crate) fn set_failures(&self, failed: &Failures) -> Result<()> {
        let path = self.folder.join("failed.json");
        if failed.is_empty() {
            return remove(&path);
        }
        let failed = failed.clone();
        write(&path, &FailuresFile { version: 1, failed })
    }

    pub(crate) fn unmarked(&self) -> Result<Vec<Unmarked>> {
        let file: Option<UnmarkedFile> = read(&self.folder.join("unmarked.json"), 1)?;
        Ok(file.map(|file| file.commits).unwrap_or_default())
    }

    pub(crate) fn add_unmarked(&self, commit: Unmarked) -> Result<()> {
        let mut commits = self.unmarked()?;
        commits.push(commit);
        let file = UnmarkedFile {
            version: 1,
            commits,
        };
        write(&self.folder.join("unmarked.json"), &file)
    }

    /// The report of the last run in which a generator worked.
    pub(crate) fn last_run(&self) -> Result<Option<Report>> {
        read(&self.folder.join("last-run.json"), 1)
    }

    /// The report of the latest run that has something to tell, finished or not.
    pub(crate) fn latest_report(&self) -> Result<Option<Report>> {
        let mut names = ["live.json", "report.json"].into_iter();
        match names.find_map(|name| read_if_whole(&self.folder.join(name))) {
            None => self.last_run(),
            report => Ok(report),
        }
    }

    pub(crate) fn set_live_report(&self, report: &Report) -> Result<()> {
        write_unsynced(&self.folder.join("live.json"), report)
    }

    pub(crate) fn markdown_path(&self) -> PathBuf {
        self.folder.join("report.md")
    }

    /// Stores the report of a run that has ended, unless no task in it was ever worked on.
    pub(crate) fn set_report(&self, report: &Report) -> Result<()> {
        if report.tasks.iter().any(|task| !task.attempts.is_empty()) {
            write(&self.folder.join("last-run.json"), report)?;
        }
        if report
            .tasks
            .iter()
            .any(|task| task.last_attempt().is_some())
            || report.stop.is_some()
        {
            write_unsynced(&self.folder.join("report.json"), report)?;
            let (path, text) = (self.markdown_path(), report.to_markdown());
            fs::write(&path, text).map_err(crate::TasksError::io("write", &path))?;
        }
        remove(&self.folder.join("live.json"))
    }
}

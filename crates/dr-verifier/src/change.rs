//! The change under review, as the project sees it: paths start at its root, which may be a folder
//! of the repository.

mod range;

use std::path::Path;

use dr_change::{FileChange, ScratchCopy, Version};
use dr_git::{Git, GitError};

use self::range::{Range, RangeError};
use crate::layout::{is_log, is_own_output};
use crate::{Options, Project, VerifyError};

/// How many commits' messages are read, from the latest back.
const MOST_COMMITS: &str = "--max-count=50";

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Added,
    Modified,
    /// Moved here, with its content as it was.
    Moved,
    Deleted,
    Untracked,
}

/// A path that the change touches. A rename touches two.
#[derive(Debug, Clone, serde::Serialize)]
pub(crate) struct ChangedFile {
    /// From the project's root.
    pub(crate) path: String,
    pub(crate) status: Status,
}

#[derive(Debug)]
pub(crate) struct Change {
    /// Its paths start at the top of the repository.
    pub(crate) diff: dr_change::Change,
    /// The project's path within the repository: empty, or ending in a slash.
    pub(crate) folder: String,
    /// In order of path.
    pub(crate) files: Vec<ChangedFile>,
    /// How many changed files of the repository are not in the project's folder.
    pub(crate) outside: usize,
}

/// Why there is no change to look at.
#[derive(Debug, Clone)]
pub(crate) enum NoChange {
    /// None was asked for.
    NotApplicable(&'static str),
    /// There may be one, and it cannot be had.
    Unavailable(String),
}

impl Change {
    /// The outer error is a revision that names nothing.
    pub(crate) fn collect(
        project: &Project,
        options: &Options,
    ) -> Result<Result<Self, NoChange>, VerifyError> {
        if !options.stage.has_change() {
            return Ok(Err(NoChange::NotApplicable("this stage has no change")));
        }
        let Some(git) = &project.git else {
            return match &project.git_problem {
                Some(problem) => Ok(Err(NoChange::Unavailable(problem.clone()))),
                None if options.names_a_revision() => Err(VerifyError::NotARepository),
                None => Ok(Err(NoChange::NotApplicable("this is not a git repository"))),
            };
        };
        let folder = project.folder_in_repository();
        let is_ours = |path: &str| {
            (path.strip_prefix(&folder)).is_some_and(|path| is_own_output(path) || is_log(path))
        };
        let read = range::find(git, options).and_then(|Range { from, to }| {
            Ok(dr_change::Change::read_without(git, &from, to, is_ours)?)
        });
        match read {
            Ok(diff) => Ok(Ok(Self::within(folder, diff))),
            Err(RangeError::Unavailable(why)) => Ok(Err(NoChange::Unavailable(why))),
            Err(RangeError::Input(error)) => Err(error),
        }
    }

    fn within(folder: String, mut diff: dr_change::Change) -> Self {
        let (mut files, mut outside) = (Vec::new(), 0);
        diff.retain(|file| {
            let before = files.len();
            let gone = file.old_path.iter().map(|path| (path, Status::Deleted));
            for (path, status) in gone.chain([(&file.path, status_of(file))]) {
                match path.strip_prefix(&folder).map(str::to_owned) {
                    Some(path) if is_own_output(&path) => {}
                    Some(path) => files.push(ChangedFile { path, status }),
                    None => outside += 1,
                }
            }
            files.len() > before
        });
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Self {
            diff,
            folder,
            files,
            outside,
        }
    }

    /// The commit, or in a new repository the empty tree, that the change starts from.
    pub(crate) fn start(&self) -> &str {
        self.diff.from()
    }

    pub(crate) fn git(&self) -> &Git {
        self.diff.git()
    }

    /// A path of the repository, from the project's root.
    pub(crate) fn relative<'a>(&self, path: &'a str) -> &'a str {
        path.strip_prefix(&self.folder).unwrap_or(path)
    }

    /// The changed file that stands at `path`, or stood there until it was deleted.
    pub(crate) fn file(&self, path: &str) -> Option<&FileChange> {
        let (files, path) = (self.diff.files(), format!("{}{path}", self.folder));
        files.get(files.binary_search_by(|file| file.path.cmp(&path)).ok()?)
    }

    /// The text that the file at `path` had before the change, under whatever name.
    pub(crate) fn read_old(&self, path: &str) -> Option<String> {
        match self.file(path) {
            Some(file) => self.diff.read_old(file.path_before()),
            None => self.diff.read_old(&self.inside(path)?),
        }
    }

    pub(crate) fn read_new(&self, path: &str) -> Option<String> {
        self.diff.read_new(&self.inside(path)?)
    }

    /// `path` from the top of the repository, unless it leads out of the project.
    fn inside(&self, path: &str) -> Option<String> {
        let leaves = Path::new(path).is_absolute() || path.split('/').any(|part| part == "..");
        (!leaves).then(|| format!("{}{path}", self.folder))
    }

    /// Whether the change leads to the files on disk, and not to the index or a commit.
    pub(crate) fn is_of_work_tree(&self) -> bool {
        *self.diff.to() == Version::WorkTree
    }

    /// A copy of the files after the change, unless those on disk are the same.
    pub(crate) fn copy_if_needed(&self) -> Result<Option<ScratchCopy>, String> {
        let revision = match self.diff.to() {
            Version::WorkTree => return Ok(None),
            Version::Index => None,
            Version::Tree(commit) => Some(commit),
        };
        let compare = self.git().command(["diff", "--quiet"]).args(revision);
        let list = ["ls-files", "--others", "--exclude-standard", "--directory"];
        let untracked = self.git().command(list).arg("--no-empty-directory");
        if compare.arg("--").run().is_ok() && untracked.bytes().is_ok_and(|list| list.is_empty()) {
            return Ok(None);
        }
        let copy = ScratchCopy::of_new(&self.diff);
        copy.map(Some).map_err(|error| error.to_string())
    }

    /// The messages of the change's commits, oldest first.
    pub(crate) fn commit_messages(&self) -> Result<String, GitError> {
        let end = match self.diff.to() {
            Version::Tree(commit) => commit,
            Version::Index | Version::WorkTree => "HEAD",
        };
        let log = [
            "log",
            "--reverse",
            "--no-show-signature",
            "--format=commit %h%n%B",
        ];
        let range = [end, &format!("^{}", self.start()), "--"];
        self.git().command(log).arg(MOST_COMMITS).args(range).text()
    }
}

fn status_of(file: &FileChange) -> Status {
    match file.status {
        dr_change::Status::Added => Status::Added,
        dr_change::Status::Untracked => Status::Untracked,
        dr_change::Status::Deleted => Status::Deleted,
        dr_change::Status::Renamed if file.is_pure_rename() => Status::Moved,
        dr_change::Status::Renamed | dr_change::Status::Modified => Status::Modified,
    }
}

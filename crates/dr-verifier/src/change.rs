//! The change under review: everything since the merge base, uncommitted and new files included.

mod base;
mod diff;

use std::io::Read;

use dr_git::{Git, GitError};
use dr_store::TEXT_LIMIT;

pub(crate) use self::diff::FileDiff;
use crate::project::{decode, is_log, is_own_output};
use crate::{Project, VerifyError};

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

#[derive(Debug, Clone, serde::Serialize)]
pub(crate) struct ChangedFile {
    /// From the project's root.
    pub(crate) path: String,
    pub(crate) status: Status,
}

#[derive(Debug)]
pub(crate) struct Change {
    git: Git,
    /// The project's path within the repository.
    folder: String,
    /// The commit, or in a new repository the empty tree, that the change starts from.
    pub(crate) start: String,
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

impl From<GitError> for NoChange {
    fn from(error: GitError) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl Change {
    /// The outer error is a `base` that names nothing.
    pub(crate) fn collect(
        project: &Project,
        base: Option<&str>,
    ) -> Result<Result<Self, NoChange>, VerifyError> {
        let Some(git) = &project.git else {
            return match (&project.git_problem, base) {
                (Some(problem), _) => Ok(Err(NoChange::Unavailable(problem.clone()))),
                (None, Some(_)) => Err(VerifyError::NotARepository),
                (None, None) => Ok(Err(NoChange::NotApplicable("this is not a git repository"))),
            };
        };
        std::thread::scope(|scope| {
            let list = ["ls-files", "-z", "--others", "--exclude-standard"];
            let untracked = scope.spawn(move || git.command(list).text());
            Ok(base::merge_base(git, base)?.and_then(|start| {
                let list = ["diff", "-z", "-M", "--name-status", &start, "--"];
                let mut files = parse_statuses(&git.command(list).text()?);
                let untracked = untracked
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                let untracked = untracked.split_terminator('\0');
                files.extend(untracked.map(|path| (path.to_owned(), Status::Untracked)));
                Ok(Self::new(project, git, start, files))
            }))
        })
    }

    fn new(project: &Project, git: &Git, start: String, all: Vec<(String, Status)>) -> Self {
        let folder = project.folder_in_repository();
        let (mut files, mut outside) = (Vec::new(), 0);
        for (path, status) in all {
            match path.strip_prefix(&folder).map(str::to_owned) {
                Some(path) if is_own_output(&path) => {}
                Some(path) if status == Status::Untracked && is_log(&path) => {}
                Some(path) => files.push(ChangedFile { path, status }),
                None => outside += 1,
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let git = git.clone();
        Self {
            git,
            folder,
            start,
            files,
            outside,
        }
    }

    /// The text that `path` had before the change.
    pub(crate) fn read_base(&self, path: &str) -> Option<String> {
        let name = format!("{}:{}{path}", self.start, self.folder);
        decode(read_blob(&self.git, &name).filter(|bytes| bytes.len() as u64 <= TEXT_LIMIT)?)
    }
}

/// The blob called `name`, cut one byte past [`TEXT_LIMIT`].
pub(crate) fn read_blob(git: &Git, name: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let command = git.command(["cat-file", "blob", "--end-of-options", name]);
    let read = command.stream(|blob| blob.take(TEXT_LIMIT + 1).read_to_end(&mut bytes));
    read.ok().map(|_| bytes)
}

fn parse_statuses(listing: &str) -> Vec<(String, Status)> {
    let (mut files, mut fields) = (Vec::new(), listing.split_terminator('\0'));
    while let (Some(code), Some(path)) = (fields.next(), fields.next()) {
        let status = match code.chars().next() {
            Some('A') => Status::Added,
            Some('D' | 'R') => Status::Deleted,
            _ => Status::Modified,
        };
        files.push((path.to_owned(), status));
        if code.starts_with('R') {
            let status = if code == "R100" {
                Status::Moved
            } else {
                Status::Modified
            };
            files.extend(fields.next().map(|path| (path.to_owned(), status)));
        }
    }
    files
}

//! What differs between two versions of a repository's files.

mod edits;
mod file;
mod git_diff;
mod parse_budget;
mod untracked;

use std::io::Read;

use dr_git::{Git, GitError};
use dr_store::TEXT_LIMIT;

pub(crate) use self::edits::{behaves_alike, is_comment_or_blank};
pub use self::file::{Content, FileChange, Hunk, Status};
use crate::paths::is_test_file;

/// How many bytes of text a change holds in all. Files past it are [cut](FileChange::is_cut).
const TEXT_BUDGET: u64 = 6 * TEXT_LIMIT;

/// One state of a repository's files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Version {
    /// A commit or a tree, by any name that git knows.
    Tree(String),
    /// What is staged.
    Index,
    /// The files on disk, with the untracked ones that git does not ignore.
    WorkTree,
}

/// The files that differ between two versions, with their old and new text.
///
/// No attribute or setting hides anything from it: neither a file marked as binary, nor a
/// submodule marked as ignored. Paths are from the top of the repository.
#[derive(Debug, Clone)]
pub struct Change {
    git: Git,
    from: String,
    to: Version,
    files: Vec<FileChange>,
}

impl Change {
    /// Reads the change from the commit or tree `from` to `to`.
    ///
    /// It takes one git process, and a second beside it for untracked files.
    ///
    /// # Errors
    ///
    /// If git cannot be run, or does not know a name.
    pub fn read(git: &Git, from: &str, to: Version) -> Result<Self, GitError> {
        Self::read_without(git, from, to, |_| false)
    }

    /// As [`read`](Self::read), but it neither opens nor lists an untracked file whose path
    /// `is_unwanted`, such as a tool's own output.
    ///
    /// # Errors
    ///
    /// The same.
    pub fn read_without(
        git: &Git,
        from: &str,
        to: Version,
        is_unwanted: impl Fn(&str) -> bool,
    ) -> Result<Self, GitError> {
        let mut room = TEXT_BUDGET;
        let mut files = std::thread::scope(|scope| {
            let listing = (to == Version::WorkTree).then(|| scope.spawn(|| untracked::list(git)));
            let flags = match &to {
                Version::Tree(to) => vec!["--end-of-options", from, to],
                Version::Index => vec!["--cached", "--end-of-options", from],
                Version::WorkTree => vec!["--end-of-options", from],
            };
            let mut files = git_diff::read(git, &flags, &mut room)?;
            if let Some(listing) = listing {
                let listing = listing.join();
                let listing = listing.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                let paths = listing.split(|&byte| byte == 0).filter(|path| {
                    !path.is_empty() && !is_unwanted(&String::from_utf8_lossy(path))
                });
                untracked::add(git, paths, &mut files, &mut room);
            }
            Ok::<_, GitError>(files)
        })?;
        files.sort_by(|a, b| a.path.cmp(&b.path));
        parse_budget::allot(&mut files);
        Ok(Self {
            git: git.clone(),
            from: from.to_owned(),
            to,
            files,
        })
    }

    /// The changed files, in order of path.
    pub fn files(&self) -> &[FileChange] {
        &self.files
    }

    /// Leaves out the files that are no part of the work, such as a tool's own output.
    pub fn retain(&mut self, keep: impl FnMut(&FileChange) -> bool) {
        self.files.retain(keep);
        parse_budget::allot(&mut self.files);
    }

    /// The repository.
    pub fn git(&self) -> &Git {
        &self.git
    }

    /// The commit or tree that the change starts from.
    pub fn from(&self) -> &str {
        &self.from
    }

    /// The version that the change leads to.
    pub fn to(&self) -> &Version {
        &self.to
    }

    /// The text of any file before the change, if it was there and was text.
    pub fn read_old(&self, path: &str) -> Option<String> {
        let known = self.file(path).filter(|file| file.old_path.is_none());
        match known.map(|file| &file.old) {
            Some(Content::Text(text)) => Some(text.clone()),
            Some(Content::Absent) => None,
            _ => self.read_blob(&format!("{}:{path}", self.from)),
        }
    }

    /// The text of any file after the change, if it is there and is text.
    pub fn read_new(&self, path: &str) -> Option<String> {
        match (self.file(path).map(|file| &file.new), &self.to) {
            (Some(Content::Text(text)), _) => Some(text.clone()),
            (Some(Content::Absent), _) => None,
            (_, Version::Tree(tree)) => self.read_blob(&format!("{tree}:{path}")),
            (_, Version::Index) => self.read_blob(&format!(":0:{path}")),
            (_, Version::WorkTree) => {
                let real = self.git.root().join(path).canonicalize().ok();
                let real = real.filter(|real| real.starts_with(self.git.root()))?;
                untracked::content(&real, TEXT_LIMIT).into_text()
            }
        }
    }

    /// The source files whose code changed, if no test did. Comments, docs and annotations are not
    /// code, and tests that stand among the source are tests.
    pub fn untested_source(&self) -> Vec<&FileChange> {
        let is_tested = self
            .files
            .iter()
            .any(|file| is_test_file(&file.path) && file.changes_tests())
            || self.files.iter().any(FileChange::changes_tests);
        let is_edit = |file: &&FileChange| file.status != Status::Deleted && file.changes_source();
        self.files
            .iter()
            .filter(|_| !is_tested)
            .filter(is_edit)
            .collect()
    }

    pub(crate) fn file(&self, path: &str) -> Option<&FileChange> {
        let at = (self.files).binary_search_by(|file| file.path.as_str().cmp(path));
        self.files.get(at.ok()?)
    }

    fn read_blob(&self, name: &str) -> Option<String> {
        let mut bytes = Vec::new();
        let command = (self.git).command(["cat-file", "blob", "--end-of-options", name]);
        let size = command.stream(|blob| blob.take(TEXT_LIMIT + 1).read_to_end(&mut bytes));
        let size = size.ok()? as u64;
        Content::of(bytes, size, size <= TEXT_LIMIT).into_text()
    }
}

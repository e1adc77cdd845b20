//! Questions about the files that a change leaves alone. Each costs a git process, so rules ask
//! only when they are about to report something.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use dr_git::GitError;

use crate::change::{Change, Status};

pub(super) struct Repository<'a> {
    pub(super) change: &'a Change,
    old_paths: OnceCell<BTreeSet<String>>,
}

impl<'a> Repository<'a> {
    pub(super) fn new(change: &'a Change) -> Self {
        Self {
            change,
            old_paths: OnceCell::new(),
        }
    }

    pub(super) fn old_paths(&self) -> Result<&BTreeSet<String>, GitError> {
        if let Some(paths) = self.old_paths.get() {
            return Ok(paths);
        }
        let list = [
            "ls-tree",
            "-r",
            "-z",
            "--name-only",
            "--end-of-options",
            self.change.from(),
        ];
        let listing = self.change.git().command(list).text()?;
        Ok(self
            .old_paths
            .get_or_init(|| listing.split_terminator('\0').map(str::to_owned).collect()))
    }

    pub(super) fn new_paths(&self) -> Result<BTreeSet<&str>, GitError> {
        let mut paths: BTreeSet<_> = self.old_paths()?.iter().map(String::as_str).collect();
        for file in self.change.files() {
            paths.remove(file.path_before());
        }
        let present = self
            .change
            .files()
            .iter()
            .filter(|file| file.status != Status::Deleted);
        paths.extend(present.map(|file| file.path.as_str()));
        Ok(paths)
    }

    /// The files that held any of `texts` before the change.
    pub(super) fn held(&self, texts: &[&str]) -> Result<Vec<String>, GitError> {
        let from = self.change.from();
        let listing = self.grep(&["-l", "-z"], texts)?;
        let paths = listing
            .split_terminator('\0')
            .filter_map(|name| name.strip_prefix(from)?.strip_prefix(':'));
        Ok(paths.map(str::to_owned).collect())
    }

    /// Those of `texts`, each of one line, that any file held before the change.
    pub(super) fn known(&self, texts: &[&str]) -> Result<BTreeSet<String>, GitError> {
        Ok(self
            .grep(&["-h", "-o"], texts)?
            .lines()
            .map(str::to_owned)
            .collect())
    }

    /// The files that hold `text` after the change.
    pub(super) fn holding(&self, text: &str) -> Result<Vec<String>, GitError> {
        let files = self.change.files();
        let mut paths = self.held(&[text])?;
        paths.retain(|path| !files.iter().any(|file| file.path_before() == path));
        let changed = files
            .iter()
            .filter(|file| file.new.text().is_some_and(|new| new.contains(text)));
        paths.extend(changed.map(|file| file.path.clone()));
        Ok(paths)
    }

    fn grep(&self, flags: &[&str], texts: &[&str]) -> Result<String, GitError> {
        if texts.is_empty() {
            return Ok(String::new());
        }
        // On standard input, since a text may be a secret.
        let plain = [
            "--no-line-number",
            "--no-column",
            "--no-recurse-submodules",
            "-I",
            "-F",
            "-f",
            "-",
        ];
        let grep = self.change.git().command(["grep"]).args(flags).args(plain);
        let found = grep
            .args([self.change.from(), "--"])
            .stdin(texts.join("\n"))
            .optional_line()?;
        Ok(found.unwrap_or_default())
    }
}

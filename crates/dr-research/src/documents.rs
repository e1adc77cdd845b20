//! Which of a project's documents its tasks have read.

use std::collections::HashSet;

use dr_roadmap::TaskState;

use crate::{Project, ProjectError, Task, layout};

impl Project {
    /// Those of `documents`, each a `file:sources/NAME`, that no entry or memo cites and no finished
    /// task names.
    ///
    /// # Errors
    ///
    /// If a data file cannot be read.
    pub fn unread_documents(&self, documents: &[String]) -> Result<Vec<String>, ProjectError> {
        let mut cited = HashSet::new();
        for file in self.data_files() {
            for entry in self.data(&file)?.entries() {
                cited.extend(dr_scoring::entry_urls(&entry?).map(str::to_owned));
            }
        }
        Ok(self.unread_among(documents, &cited))
    }

    /// As [`unread_documents`](Self::unread_documents), given every address that the entries cite.
    pub fn unread_among(&self, documents: &[String], cited: &HashSet<String>) -> Vec<String> {
        let done = self
            .tasks()
            .iter()
            .filter(|task| task.state == TaskState::Done);
        let memos = self
            .memo_files()
            .into_iter()
            .filter_map(|file| self.text(file).ok()?);
        let known = Documents::new(documents);
        let mut read: HashSet<_> = done.flat_map(|task| known.named_by(task)).collect();
        memos.for_each(|memo| read.extend(known.named_in(&memo)));
        read.extend(cited.iter().flat_map(|url| known.named_in(url)));
        documents
            .iter()
            .filter(|it| !read.contains(it.as_str()))
            .cloned()
            .collect()
    }
}

/// A project's documents, for finding their names in a text. A name may have spaces in it.
pub(crate) struct Documents<'a> {
    /// Each as `sources/NAME` and as its address, sorted.
    paths: Vec<(&'a str, &'a str)>,
}

impl<'a> Documents<'a> {
    pub(crate) fn new(addresses: &'a [String]) -> Self {
        let mut paths: Vec<_> = addresses
            .iter()
            .map(|it| (path_of(it), it.as_str()))
            .collect();
        paths.sort_unstable();
        Self { paths }
    }

    pub(crate) fn named_by(&self, task: &Task) -> Vec<&'a str> {
        self.named_in(&task.text)
    }

    /// The address of each document whose path stands in `text`.
    fn named_in(&self, text: &str) -> Vec<&'a str> {
        let named = |(at, _)| {
            let rest: &str = &text[at..];
            // A path sorts just before the texts that start with it, and the longest last.
            let before = &self.paths[..self.paths.partition_point(|(path, _)| *path <= rest)];
            let (path, address) = before
                .iter()
                .rev()
                .take(8)
                .find(|(path, _)| rest.starts_with(path))?;
            (!rest[path.len()..].starts_with(char::is_alphanumeric)).then_some(*address)
        };
        text.match_indices(layout::SOURCES)
            .filter_map(named)
            .collect()
    }
}

/// `sources/NAME`, of the address `file:sources/NAME`.
pub(crate) fn path_of(address: &str) -> &str {
    address.strip_prefix("file:").unwrap_or(address)
}

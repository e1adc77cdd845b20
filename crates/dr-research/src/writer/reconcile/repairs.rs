//! What recovery has decided so far.

use std::collections::BTreeSet;

use dr_roadmap::TaskId;
use dr_store::{Disk, Root, StoreError};

use crate::writer::copies::keep_copy;
use crate::writer::edit::Edit;

pub(super) struct Repairs<'a> {
    pub(super) root: &'a Root,
    pub(super) disk: &'a dyn Disk,
    pub(super) edits: Vec<Edit>,
    /// Warnings for the user.
    pub(super) notices: Vec<String>,
}

impl<'a> Repairs<'a> {
    pub(super) fn new(root: &'a Root, disk: &'a dyn Disk) -> Self {
        Self {
            root,
            disk,
            edits: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub(super) fn keep_copy(
        &self,
        file: &str,
        cause: &str,
        bytes: &[u8],
    ) -> Result<String, StoreError> {
        keep_copy(self.root, self.disk, file, cause, bytes)
    }

    /// Adds the notice that `message` makes of a list of `tasks`, unless there are none.
    pub(super) fn tell(&mut self, tasks: &BTreeSet<TaskId>, message: impl FnOnce(&str) -> String) {
        const MOST_NAMED: usize = 8;
        let named: Vec<_> = tasks.iter().take(MOST_NAMED).map(TaskId::as_str).collect();
        let list = match tasks.len() - named.len() {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        };
        self.notices
            .extend((!tasks.is_empty()).then(|| message(&list)));
    }
}

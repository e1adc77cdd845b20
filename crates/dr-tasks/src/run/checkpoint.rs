//! What a task's calls have produced so far, so that no finished call is paid for twice.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::context::Context;
use crate::error::Result;
use crate::{Attempt, Task, json_file};

/// One reply of the evaluator's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Evaluation {
    pub(super) score: u8,
    pub(super) text: String,
}

/// A change, as a tree and the commit that it was made on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Work {
    pub(super) base: Option<String>,
    pub(super) tree: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    version: u32,
    /// A digest of what the agents were asked for. For any other text the calls are void.
    asked: String,
    pub(super) contract: Vec<String>,
    /// The attempts that fell short.
    pub(super) rejected: Vec<Attempt>,
    /// The attempt that awaits its checks and its grade, as the generator left it.
    pub(super) pending: Option<Attempt>,
    /// The change after the last generator that finished.
    pub(super) work: Option<Work>,
    /// One for each part of `work` that has been graded.
    pub(super) evaluations: Vec<Evaluation>,
    /// Whether the evaluator was told that the checks had passed.
    pub(super) had_passed: bool,
}

impl Checkpoint {
    /// What an earlier run left for this very task, or else an empty one.
    pub(super) fn load(context: &Context<'_>, task: &Task) -> Self {
        let folder = &context.run.project.folder;
        let text = [
            &task.name,
            &task.description,
            &task.scope.join("\n"),
            folder,
        ];
        let asked = dr_store::digest(text.map(String::as_str).join("\0"));
        let stored = json_file::read_if_whole(&path(context, task));
        (stored.filter(|stored: &Self| stored.asked == asked)).unwrap_or(Self {
            version: 1,
            asked,
            ..Self::default()
        })
    }

    pub(super) fn save(&self, context: &Context<'_>, task: &Task) -> Result<()> {
        json_file::write_unsynced(&path(context, task), self)
    }

    pub(super) fn remove(context: &Context<'_>, task: &Task) -> Result<()> {
        json_file::remove(&path(context, task))
    }

    /// Keeps only the contract.
    pub(super) fn forget_work(&mut self) {
        (self.rejected, self.evaluations) = (Vec::new(), Vec::new());
        (self.pending, self.work) = (None, None);
    }
}

fn path(context: &Context<'_>, task: &Task) -> PathBuf {
    let name = dr_store::digest(context.key(task));
    (context.run.project.state.folder).join(format!("checkpoints/{name:.32}.json"))
}

//! A working tree in which a task is under way.
//!
//! Two rules keep the user's work safe. What was untracked or ignored when the task began is
//! never staged. And nothing is removed or overwritten until it is in a commit under
//! `refs/run-tasks/`, or in the folder for what no commit should hold.

mod capture;
mod captured;
mod commit;
mod index;
mod keeper;
mod live;
mod path;
mod snapshot;
mod status;
mod sweep;
mod working;

pub(crate) use self::captured::{Captured, Part};
pub(crate) use self::commit::{Commit, Committed, LIKENESS};
pub(crate) use self::index::commit_tree;
pub(crate) use self::keeper::Keeper;
pub(crate) use self::live::{being_written, git_is_running};
pub(crate) use self::path::RepoPath;
pub(crate) use self::snapshot::{Snapshot, settled_stamp};
pub(crate) use self::status::{Status, operation_in_progress, overlooked};
pub(crate) use self::working::Tree;

//! A write-ahead log of edits to several files.
//!
//! Recording a transaction is one append and one sync. A flush then stages every changed file,
//! notes in the journal what it is about to replace, and renames. After a crash, that note tells
//! which renames happened; the other files get their edits applied afresh, so whatever the user
//! changed in the meantime survives.

mod edit;
mod flush;
mod format;
mod log;
mod patch;
mod recovery;

pub use self::edit::Edit;
pub use self::log::Journal;
pub use self::recovery::{Progress, Recorded};

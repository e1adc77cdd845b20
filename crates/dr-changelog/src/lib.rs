//! Typed entries of a research changelog: write them and read them back.
//!
//! An [`Entry`] is a time and a [`Record`], and takes one line of `|`-separated fields. [`read`]
//! goes through a whole changelog and keeps what it does not understand. The caller supplies the
//! time and the destination.
//!
//! ```
//! use dr_changelog::{Entry, Mode, Outcome, Record};
//!
//! let record = Record::Task {
//!     id: "P2.04".into(),
//!     outcome: Outcome::Done,
//!     output: "data/birds.json".into(),
//!     summary: "3 herons |\n1 egret".into(),
//!     mode: Some(Mode::Parallel),
//! };
//! let mut log = b"# Changelog\n".to_vec();
//! Entry::new("2031-05-06T07:08:09.5Z".parse()?, record).write_to(&mut log)?;
//!
//! let log = String::from_utf8(log)?;
//! assert!(log.ends_with(
//!     "2031-05-06T07:08:09Z | P2.04 | DONE | data/birds.json | 3 herons / 1 egret | mode:parallel\n"
//! ));
//! assert_eq!(dr_changelog::read(&log).filter_map(|line| line.into_entry()).count(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Text stays text
//!
//! No string can add a line or a field. On writing, `|` becomes `/`, each run of white space,
//! control and text-direction characters becomes one space, an empty field becomes `-`, a field
//! that is just `DONE` or `FAIL` is put in lower case, and prose is cut at 500 characters. So an
//! entry reads back equal if its text was already clean, and always writes the same line again.

mod entry;
mod field;
mod parse;
mod reader;
mod record;
mod words;

pub use dr_words::ParseWordError;

pub use crate::{
    entry::Entry,
    parse::ParseEntryError,
    reader::{Line, read},
    record::Record,
    words::{Decision, Mode, Outcome, Recommendation},
};

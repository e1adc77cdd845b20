//! The status, quality review and reports of a research project.
//!
//! [`Status`] says how far a [`Project`](dr_research::Project) has come, and [`Review`] what is
//! wrong with its data. A [`Report`] merges its entries into tables and ties each value to its
//! quote and verdict. None of them takes the project's lock or needs a model, and only
//! [`Report::save`] writes.
//!
//! Each has two constructors. `checked` looks every quote up again in the
//! [`Sources`](dr_agent::Sources) that you give it, and is what `dr-run` uses. `of` reads no
//! source, so it sees that a claim has changed, but not that a document has.
//!
//! ```
//! use dr_report::{Format, Report, Review, Status};
//! use dr_research::{Draft, Field, Project};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let fields = [Field::new("opened", "When did the bridge open?")?];
//! Draft::for_documents("Old bridges", &["mill.md".into()], &fields).write(folder.path())?;
//! std::fs::create_dir_all(folder.path().join("data"))?;
//! std::fs::write(
//!     folder.path().join("data/bridges.json"),
//!     r#"[{"name": "Mill Bridge", "opened": "1932", "status": "COMPLETE",
//!          "sources": ["file:sources/mill.md"], "last_updated": "2030-01-01",
//!          "provenance": {"opened": {"source_url": "file:sources/mill.md",
//!                                    "source_quote": "opened in 1932"}}}]"#,
//! )?;
//! let project = Project::load(&folder)?;
//!
//! assert_eq!(Status::of(&project)?.trust.pending, 1);
//! assert_eq!(Review::of(&project)?.critical(), 0);
//!
//! let report = Report::of(&project, "2030-01-02T00:00:00Z".parse()?)?;
//! assert!(report.render(Format::Markdown)?.contains("| Mill Bridge | 1932 (pending, C1) |"));
//! # Ok(())
//! # }
//! ```

mod assemble;
mod bibliography;
mod caution;
mod checking;
mod citations;
mod conclusions;
mod context;
mod data;
mod entity;
mod entry;
mod error;
mod evidence;
mod field;
mod format;
mod health;
mod history;
mod ids;
mod list;
mod prose;
mod read_ahead;
mod redact;
mod render;
mod report;
mod review;
mod row;
mod save;
mod site;
mod status;
mod stored;
mod summary;
mod table;
mod template;
mod unread;
mod weigh;
mod writer;

pub use error::{ReportError, SummaryError};
pub use format::Format;
pub use health::Health;
pub use report::Report;
pub use review::{Check, FieldGap, Issue, Review, Severity};
pub use save::Saved;
pub use status::{
    Activity, Attention, Completeness, Contested, ModeCounts, NextStep, PhaseProgress, Spending,
    Status,
};
pub use unread::Unread;

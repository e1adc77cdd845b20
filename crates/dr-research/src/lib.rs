//! The research loop: schedule tasks, check their output, set an adversary on the claims.
//!
//! A [`Project`] is a folder with a `todo.md`, a roadmap and a schema. A [`Runner`] works through
//! its current phase with a [`Team`], tells an event sink what happens and gives a [`Summary`].
//! The team only proposes: the runner checks every answer, looks for every quote in its source,
//! and is the only writer of the project's files. It can be killed at any moment and run again.
//!
//! Afterwards, a [`ClaimChecker`] says which verdicts still stand, [`Runner::refresh`] catches up with
//! sources that have changed, and [`Project::correct`] records a person's correction.
//!
//! [`Agents`] fills every role from any [`AgentRuntime`](dr_agent::AgentRuntime). Futures need a
//! tokio runtime with its timer enabled.
//!
//! ```
//! use std::sync::Arc;
//!
//! use dr_agent::testing::{ManualClock, MemorySources, ScriptedRuntime};
//! use dr_agent::{Dispatcher, Reply};
//! use dr_research::{Agents, Draft, Ending, Field, Project, RunOptions, Runner};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let fields = [Field::new("opened", "When did the bridge open?")?];
//! Draft::for_documents("Old bridges", &["mill.md".into()], &fields).write(folder.path())?;
//! let project = Project::load(&folder)?;
//!
//! let runtime = ScriptedRuntime::in_turn([Ok(Reply::new(
//!     r#"[{"name": "Mill Bridge", "opened": "1932", "status": "COMPLETE",
//!          "sources": ["file:sources/mill.md"], "last_updated": "2030-01-01",
//!          "provenance": {"opened": {"source_url": "file:sources/mill.md",
//!                                    "source_quote": "opened in 1932"}}}]"#,
//! ))]);
//! let dispatcher = Dispatcher::new(Arc::new(runtime), Arc::new(ManualClock::new()));
//! let sources = Arc::new(MemorySources::new([("file:sources/mill.md", "It opened in 1932.")]));
//! let team = Agents::new(Arc::new(dispatcher), &project)?.into_team();
//!
//! let mut options = RunOptions::default();
//! options.adversary = false;
//! let summary = Runner::new(team, sources).run(&project, &options).await?;
//!
//! assert_eq!(summary.ending, Ending::Complete);
//! assert_eq!((summary.done, summary.trust.quotes_found), (1, 1));
//! # Ok(())
//! # }
//! ```

mod agents;
mod checker;
mod correct;
mod documents;
mod draft;
mod entry_texts;
mod error;
mod event;
mod improve;
mod json_lines;
pub mod layout;
mod long_integers;
mod memo;
mod options;
mod pins;
mod plan;
mod project;
mod quotes;
mod refresh;
mod roles;
mod run;
mod runner;
mod spend;
mod summary;
mod workflow;
mod writer;

pub use agents::Agents;
pub use checker::ClaimChecker;
pub use correct::{CorrectError, Corrected, ValueCorrection};
pub use draft::*;
pub use error::{ProjectError, RunError};
pub use event::{Event, Lowest};
pub use improve::{
    Assessment, Change, Coach, Criterion, Cycle, Grade, Proposal, Shortfall, Weakness,
};
pub use memo::MemoCitation;
pub use options::RunOptions;
pub use plan::{PhasePlan, Plan, PlanRow};
pub use project::data::DataFile;
pub use project::guidance::Guidance;
pub use project::{Project, Task, TaskCounts};
pub use refresh::{NewTask, RefreshPlan, Refreshed, ValueChange};
pub use roles::{
    Adversary, Advice, AdvisedEdge, AdvisedKind, Brief, Challenge, ClaimVerdict, Correction,
    OutputFormat, PlannedTask, Planner, Refuted, Researcher, StaleValue, Team,
};
pub use runner::Runner;
pub use summary::{BatchStats, Ending, PhaseSummary, StopCause, Summary, TrustSummary};

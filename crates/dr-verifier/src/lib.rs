//! Check a piece of work in three layers, and give a verdict that fails closed.
//!
//! 1. The **floor** is plain code: criteria, links, planned files, the change's integrity, tests
//!    and shellcheck.
//! 2. A **peer**, on another model than the author's, reviews the work.
//! 3. A **reviewer**, a **tester** and a **security** agent review it too.
//!
//! Every finding must quote evidence that is really there, and a check that could not run is
//! never a pass. The work itself is not edited. A [`Verifier`] takes its reviewers, clock and
//! event sink as arguments, so this crate holds no HTTP client.
//!
//! ```
//! use std::sync::Arc;
//!
//! use dr_agent::testing::{ManualClock, ScriptedRuntime};
//! use dr_agent::{Dispatcher, Reply};
//! use dr_findings::Verdict;
//! use dr_verifier::{Options, Project, Reviewers, Verifier};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let prds = folder.path().join("datarim/prd");
//! std::fs::create_dir_all(&prds)?;
//! std::fs::write(prds.join("PRD-AUTH-1.md"), "- AC-1: Logging in is fast.\n")?;
//!
//! let clock = Arc::new(ManualClock::new());
//! let runtime = ScriptedRuntime::new(|_| Ok(Reply::new(r#"{"total_new_findings": 0}"#)));
//! let dispatcher = Arc::new(Dispatcher::new(Arc::new(runtime), clock.clone()));
//! let verifier = Verifier::new(Reviewers::Agents(dispatcher), clock);
//!
//! let project = Project::find(folder.path(), Some("AUTH-1".parse()?))?;
//! let report = verifier.run(&project, &Options::default()).await?;
//!
//! assert_eq!(report.verdict, Verdict::Conditional); // AC-1 names no way to verify it.
//! assert_eq!(report.reviews.len(), 4);
//! # Ok(())
//! # }
//! ```

mod archive;
mod artifacts;
mod audit;
mod change;
mod document;
mod error;
mod event;
mod floor;
mod gaps;
mod intent;
mod layout;
mod options;
mod peer;
mod project;
mod redaction;
mod render;
mod report;
mod requirements;
mod review;
mod settings;
mod spec_folder;
mod verifier;
mod waivers;
mod work;

pub use archive::{Archive, DecisionHint, Rate, Tally, TaskOutcome};
pub use dr_words::ParseWordError;
pub use error::VerifyError;
pub use event::Event;
pub use options::{Check, Options, ParseTaskIdError, Provider, Stage, Subject, TaskId};
pub use peer::PeerReview;
pub use project::Project;
pub use render::Style;
pub use report::{
    CheckOutcome, CheckReport, HunkProbes, Report, ReviewReport, TestProof, TestReport,
};
pub use verifier::{Reviewers, Verifier};
pub use waivers::{Waived, waive};

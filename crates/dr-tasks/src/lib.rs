//! Have one agent write each coding task and another grade it, and commit only what is proven.
//!
//! A [`TaskList`] says what to do and a [`Project`] where. A [`Run`] takes each task through a
//! contract, a generator, its own run of the tests, and an evaluator. It commits a change only if
//! its [`Grade`] is a pass and it has no [`Problem`], saves any other under `refs/run-tasks/`, and
//! gives a [`Report`], which can be had [as Markdown](Report::to_markdown). A run that was stopped
//! or killed is taken up by the next, from its last finished call. A [`Knowledge`] graph supplies lessons from earlier work.
//!
//! Agents, the clock and the listener for [`Event`]s are arguments, so the whole workflow runs in
//! a test. It needs only git.
//!
//! ```
//! use std::sync::Arc;
//!
//! use dr_agent::testing::{ManualClock, ScriptedRuntime};
//! use dr_agent::{Dispatcher, Interrupt, Reply, Role};
//! use dr_tasks::{Event, Knowledge, Options, Problem, Project, Run, TaskList};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let init = "git init -q && git config user.name test && git config user.email test@localhost";
//! # std::process::Command::new("sh").args(["-c", init]).current_dir(&folder).status()?;
//! // A generator that does nothing, and an evaluator that admires it.
//! let agents = ScriptedRuntime::new(|call| {
//!     Ok(Reply::new(match call.role {
//!         Role::Contract => "- It greets\n- It is polite\n- Nothing else changes",
//!         Role::Generator => "All done!",
//!         _ => "WORK_EVAL_SCORE=95",
//!     }))
//! });
//! let clock = Arc::new(ManualClock::new());
//! let dispatcher = Dispatcher::new(Arc::new(agents), clock.clone());
//!
//! let list = TaskList::from_texts(["Add a greeting"])?;
//! let run = Run::begin(&Project::open(&folder)?, &*clock, Arc::new(|_: &Event| {}))?;
//! let (knowledge, options) = (Knowledge::default(), Options::default());
//! let work = async move {
//!     run.execute(&list, &knowledge, &dispatcher, &options, &Interrupt::new()).await
//! };
//! let report = tokio::spawn(work).await??;
//!
//! assert_eq!(report.commits(), 0);
//! assert_eq!(report.tasks[0].attempts[1].problems, [Problem::NoChange]);
//! # Ok(())
//! # }
//! ```

mod attempt;
mod error;
mod event;
mod guard;
mod history;
mod input;
mod json_file;
mod knowledge;
mod learn;
mod markdown;
mod message;
mod options;
mod plan;
mod problem;
mod project;
mod queue;
mod reply;
mod report;
mod rules;
mod run;
mod scope;
mod shell;
mod state;
mod stop;
mod task;
mod tree;

pub use attempt::{Attempt, FileStat, ItemVerdict, Proof};
pub use dr_words::ParseWordError;
pub use error::{KnowledgeError, RepositoryError, TaskListError, TasksError};
pub use event::Event;
pub use knowledge::{Edge, Health, Hit, Knowledge, Lesson, Node, NodeKind, Relation};
pub use learn::propose_lessons;
pub use message::{ParseSubjectError, SubjectTemplate};
pub use options::Options;
pub use plan::Plan;
pub use problem::{Finding, Problem, TestRun};
pub use project::Project;
pub use report::{Branch, Report, Saved, SavedKind, Status, Step, TaskReport};
pub use rules::{Grade, MAX_TASKS_PER_RUN};
pub use run::Run;
pub use stop::Stop;
pub use task::{Task, TaskList};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

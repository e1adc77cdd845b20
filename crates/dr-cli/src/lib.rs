//! What the dr programs share: flags, the terminal display, signals and exit codes.
//!
//! This crate knows no workflow. A program flattens [`CommonArgs`] and [`AgentArgs`] into its own
//! flags, and hands its work to [`main`].
//!
//! ```
//! use dr_cli::{Console, Exit, Failure};
//!
//! let code = dr_cli::main(async |console: Console, interrupt| {
//!     if interrupt.is_raised() {
//!         return Err(Failure::new(Exit::Interrupted, "interrupted"));
//!     }
//!     console.result("All done.");
//!     Ok(Exit::Done)
//! });
//! assert_eq!(code, Exit::Done.into());
//! ```

mod agent_args;
mod api;
mod approver;
mod common_args;
mod completions;
mod config;
mod console;
mod diagnosis;
mod duration;
mod environment;
mod exit;
mod program;
mod runtime;
mod sandbox;
mod screen;
mod settings;
mod setup;
mod signals;
mod values;

pub use agent_args::{AgentArgs, PermissionMode};
/// A shell for [`print_completions`]. Its crate shares its major version with `clap`.
#[doc(no_inline)]
pub use clap_complete::Shell;
pub use common_args::CommonArgs;
pub use completions::print_completions;
pub use console::{Console, Download, Tone};
pub use diagnosis::Diagnosis;
pub use duration::{ParseDurationError, parse_duration, show_duration};
pub use exit::{Exit, Failure};
pub use program::main;
pub use sandbox::announce_sandbox;
pub use values::{ParseRuntimeNameError, RuntimeName};

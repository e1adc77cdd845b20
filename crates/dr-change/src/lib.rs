//! Reads a change in a git repository, runs its tests, and finds where it cheats them.
//!
//! - [`Change::read`] gives each changed file's old and new text and the lines between them.
//! - [`TestCommand`] runs a user's test command, so that no failure inside it is lost.
//! - [`integrity::check`] compares the code before and after, for weakened checks, faked work and
//!   plain breakage.
//! - [`proof::Prover`] runs the tests on variants of the change, in a [`ScratchCopy`].
//!
//! Results are neutral: what a finding or a failed run means is the caller's to decide.
//!
//! ```
//! use dr_change::{Change, Version};
//! use dr_git::Git;
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # std::process::Command::new("git").args(["init", "-q"]).arg(folder.path()).status()?;
//! let git = Git::discover(folder.path())?;
//! let nothing = git.command(["mktree"]).line()?;
//! std::fs::write(folder.path().join("test_sum.py"), "def test_sum():\n    pass\n")?;
//!
//! let change = Change::read(&git, &nothing, Version::WorkTree)?;
//! assert_eq!(change.files()[0].added_lines().last(), Some((2, "    pass")));
//!
//! let findings = dr_change::integrity::check(&change)?;
//! assert_eq!(findings[0].rule.id, "test_asserts_nothing");
//! # Ok(())
//! # }
//! ```

mod change;
mod code;
pub mod integrity;
mod languages;
mod paths;
pub mod proof;
mod runner;
mod scratch_copy;
mod syntax;

pub use change::{Change, Content, FileChange, Hunk, Status, Version};
pub use paths::{is_source_file, is_test_file};
pub use runner::{Outcome, TestCommand, TestRun, abridge};
pub use scratch_copy::{CopyError, ScratchCopy};

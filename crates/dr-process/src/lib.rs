//! Run child processes that never outlive their call.
//!
//! A [`Command`] starts its program as the leader of a new process group. However the call ends
//! (exit, time limit, [`Interrupt`] or a dropped future), everything the program started is ended
//! too: SIGTERM, a grace period, then SIGKILL. [`Command::run`] covers the usual case, and
//! [`Command::spawn`] gives a [`Child`] to hold a conversation with.
//!
//! A [`Sandbox`] limits where a program can write, and which variables it inherits.
//!
//! If this process is killed, a small `sh` watchdog ends the groups and removes each
//! [`ScratchFolder`]. On Linux, descendants that left their group are found as well, and
//! [`end_survivors`] lets the next run finish the job.
//!
//! ```
//! use dr_process::{Command, Ending, Interrupt};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> std::io::Result<()> {
//! let command = Command::shell("sleep 300 & tr a-z A-Z");
//! let output = command.run(b"hello", &Interrupt::new()).await?;
//!
//! assert_eq!(output.ending, Ending::Exited(0));
//! assert_eq!(output.stdout.text(), "HELLO"); // and the `sleep` is gone
//! # Ok(())
//! # }
//! ```

mod child;
mod command;
mod family;
mod interrupt;
mod output;
mod sandbox;
mod scratch;
mod watchdog;

pub use child::Child;
pub use command::Command;
pub use family::{end_survivors, owner_id};
pub use interrupt::Interrupt;
pub use output::{Captured, Ending, OUTPUT_LIMIT, Output};
pub use sandbox::Sandbox;
pub use scratch::ScratchFolder;

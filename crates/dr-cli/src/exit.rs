use std::fmt::Display;
use std::process::ExitCode;

/// The exit codes of every dr program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u8)]
#[non_exhaustive]
pub enum Exit {
    /// The work is done, and none of it failed.
    Done = 0,
    /// The run reached its end, and the work fell short.
    FellShort = 1,
    /// Bad usage or bad input. Nothing was changed.
    BadInput = 2,
    /// The run stopped early, or could not check. Running again resumes.
    Stopped = 3,
    /// A plan is waiting for review.
    AwaitingReview = 4,
    /// The run was interrupted. Running again resumes.
    Interrupted = 130,
}

impl Exit {
    /// The number that the process exits with.
    pub fn code(self) -> u8 {
        self as u8
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.code().into()
    }
}

/// An error that ends a program: what to say, and how to exit.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Failure {
    /// The exit code.
    pub exit: Exit,
    /// The cause, and the way out.
    pub message: String,
}

impl Failure {
    /// A failure that exits with `exit`.
    pub fn new(exit: Exit, message: impl Display) -> Self {
        Self {
            exit,
            message: message.to_string(),
        }
    }

    /// A failure with [`Exit::BadInput`].
    pub fn bad_input(message: impl Display) -> Self {
        Self::new(Exit::BadInput, message)
    }

    /// A failure with [`Exit::Stopped`].
    pub fn stopped(message: impl Display) -> Self {
        Self::new(Exit::Stopped, message)
    }
}

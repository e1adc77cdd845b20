use dr_agent::{AgentEvent, Role};

use crate::{CheckReport, ReviewReport};

/// Something that happened during a run.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The floor has begun.
    FloorStarted,
    /// The floor has ended, and this is how its checks went.
    FloorFinished(Vec<CheckReport>),
    /// A reviewer has been asked.
    #[non_exhaustive]
    ReviewStarted {
        /// Which one.
        role: Role,
        /// Its model, unless that is the runtime's default.
        model: Option<String>,
        /// The round, from 1.
        iteration: u32,
    },
    /// A reviewer has answered, or failed to.
    ReviewFinished(ReviewReport),
    /// A rate limit, spending, or a warning from a call.
    Agent(AgentEvent),
    /// Something that the user should know, and that does not change the verdict.
    #[non_exhaustive]
    Warning {
        /// What it is.
        message: String,
    },
}

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What an agent said at the end of a call that went well.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// The agent's final words.
    pub text: String,
    /// The tools that it tried to use and was refused, which may explain missing work.
    pub denied_tools: Vec<String>,
}

impl Reply {
    /// A reply with this text.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            denied_tools: Vec::new(),
        }
    }
}

/// Every way in which a runtime's call can end without a reply.
///
/// A runtime tells these apart by exit status and error events, never by the words of a reply.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The call ran past its time limit.
    #[error("timed out")]
    TimedOut,
    /// The agent ended abnormally.
    #[error("crashed: {0}")]
    Crashed(String),
    /// The service is throttling, overloaded or out of reach. Asking again later may work.
    #[error("rate limited: {message}")]
    #[non_exhaustive]
    RateLimited {
        /// What the service said.
        message: String,
        /// How long it asked us to wait, if it said.
        retry_after: Option<Duration>,
        /// Whether the service is failing, rather than holding us to a limit.
        is_overload: bool,
    },
    /// The run reached a spending cap during the call.
    #[error("{0}")]
    OverBudget(String),
    /// No call can work until a person acts: not installed, logged out, no credit, no such model.
    #[error("runtime unusable: {0}")]
    Unusable(String),
    /// The call's [`Interrupt`](crate::Interrupt) was raised.
    #[error("cancelled")]
    Cancelled,
}

impl CallError {
    /// A rate limit with no stated wait.
    pub fn rate_limited(message: impl Into<String>) -> Self {
        Self::rate_limited_for(message, None)
    }

    /// A rate limit, with the wait that the service asked for if it did.
    pub fn rate_limited_for(message: impl Into<String>, retry_after: Option<Duration>) -> Self {
        Self::RateLimited {
            message: message.into(),
            retry_after,
            is_overload: false,
        }
    }

    /// An overload, a server error or a lost connection. These stop a run only many in a row.
    pub fn overloaded(message: impl Into<String>, retry_after: Option<Duration>) -> Self {
        Self::RateLimited {
            message: message.into(),
            retry_after,
            is_overload: true,
        }
    }
}

/// How a call ended, when the ending concerns only that call.
///
/// The set is closed, so that a workflow must say what each means for its work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// The agent finished.
    Reply(Reply),
    /// The agent ran out of time. It may have written its output first.
    TimedOut,
    /// The agent crashed or could not do the work, for this reason.
    Failed(String),
}

/// Why [`Dispatcher::ask`](crate::Dispatcher::ask) has nothing usable.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoAnswer {
    /// The agent ran out of time.
    #[error("timed out")]
    TimedOut,
    /// The agent crashed, for this reason.
    #[error("{0}")]
    Failed(String),
    /// Both replies were in the wrong shape. This was wrong with the second.
    #[error("gave no usable reply when asked twice: {0}")]
    Malformed(String),
}

/// Why no more calls can be made. The work in hand is neither done nor failed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Halt {
    /// The service kept refusing, or asked for too long a wait.
    #[error("{0}")]
    RateLimited(String),
    /// The runtime cannot work, in its own words.
    #[error("the runtime is unusable: {0}")]
    Unusable(String),
    /// A spending cap is reached.
    #[error("{0}")]
    OverBudget(String),
    /// The user refused to let an agent start.
    #[error("you declined the call")]
    Declined,
    /// An [`Interrupt`](crate::Interrupt) was raised.
    #[error("interrupted")]
    Interrupted,
}

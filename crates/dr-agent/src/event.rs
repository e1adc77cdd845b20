use std::time::Duration;

use crate::Spend;

/// Receives a workflow's events. Any `Fn(&E)` is one.
pub trait EventSink<E>: Send + Sync {
    /// Called once for each event, in order. It should return quickly.
    fn emit(&self, event: &E);
}

impl<E, F: Fn(&E) + Send + Sync> EventSink<E> for F {
    fn emit(&self, event: &E) {
        self(event);
    }
}

/// Something that happened during a call.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum AgentEvent {
    /// A rate limit began a wait, during which no call starts.
    #[non_exhaustive]
    RateLimited {
        /// What the service said.
        message: String,
        /// How long the wait is.
        wait: Duration,
        /// Whether this is a long wait for a reset, which counts toward no limit.
        until_reset: bool,
    },
    /// A call ended, having used tokens or money.
    Spent(Spend),
    /// Something went wrong that does not change the call's result.
    Warning(String),
}

impl AgentEvent {
    /// An ordinary wait for a rate limit, such as a runtime may sit out within a call.
    pub fn rate_limited(message: impl Into<String>, wait: Duration) -> Self {
        Self::RateLimited {
            message: message.into(),
            wait,
            until_reset: false,
        }
    }
}

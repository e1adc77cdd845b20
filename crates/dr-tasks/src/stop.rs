use dr_agent::Halt;
use serde::{Deserialize, Serialize};

use crate::error::TasksError;

/// Why a run ended early. Running again resumes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "kind", content = "detail", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The interrupt was raised.
    #[error("interrupted")]
    Interrupted,
    /// The gate's composite fell to this.
    #[error("quality gate triggered (score: {0})")]
    Gate(f64),
    /// The run has started as many tasks as it may.
    #[error("a run takes at most {} tasks", crate::rules::MAX_TASKS_PER_RUN)]
    TaskLimit,
    /// The service kept refusing, or asked for too long a wait.
    #[error("{0}")]
    RateLimit(String),
    /// A spending cap was reached.
    #[error("{0}")]
    Budget(String),
    /// The user refused a call.
    #[error("{}", Halt::Declined)]
    Declined,
    /// The runtime cannot work until a person acts.
    #[error("{0}")]
    Runtime(String),
    /// An agent, a command or git could not do its part, which says nothing of the work.
    #[error("{0}")]
    Broken(String),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Interrupted => Self::Interrupted,
            Halt::RateLimited(message) => Self::RateLimit(message),
            Halt::OverBudget(message) => Self::Budget(message),
            Halt::Declined => Self::Declined,
            halt => Self::Runtime(halt.to_string()),
        }
    }
}

impl From<TasksError> for Stop {
    fn from(error: TasksError) -> Self {
        Self::Broken(error.to_string())
    }
}

impl From<dr_git::GitError> for Stop {
    fn from(error: dr_git::GitError) -> Self {
        Self::Broken(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_keeps_the_cause_and_the_words_of_a_halt() {
        for (halt, kind) in [
            (Halt::RateLimited("wait".into()), "rate_limit"),
            (Halt::OverBudget("spent".into()), "budget"),
            (Halt::Unusable("no key".into()), "runtime"),
            (Halt::Declined, "declined"),
            (Halt::Interrupted, "interrupted"),
        ] {
            let stop = Stop::from(halt.clone());
            assert_eq!(stop.to_string(), halt.to_string());
            assert_eq!(serde_json::to_value(stop).unwrap()["kind"], kind);
        }
    }
}

//! One call of the research loop: how it ends.

use std::time::Duration;

use dr_agent::{Answer, CallContext, Halt, Reply};
use serde_json::Value;

use crate::ModelError;

/// Why a call has no reply.
pub(super) enum Trouble {
    /// The reader cannot do this piece of work.
    Unable(String),
    /// The machinery broke, which is no fault of the work.
    Broken(String),
}

impl From<ModelError> for Trouble {
    fn from(error: ModelError) -> Self {
        Self::Broken(error.to_string())
    }
}

/// The ending of a call that does `work`, unless it is interrupted or runs out of time.
pub(super) async fn call(
    work: impl Future<Output = Result<Value, Trouble>>,
    timeout: Duration,
    context: &CallContext,
) -> Result<Answer, Halt> {
    tokio::select! {
        biased;
        () = context.interrupt.raised() => Err(Halt::Interrupted),
        done = tokio::time::timeout(timeout, work) => match done {
            Ok(Ok(json)) => Ok(reply(&json)),
            Ok(Err(Trouble::Unable(why))) => Ok(Answer::Failed(why)),
            Ok(Err(Trouble::Broken(why))) => Err(Halt::Unusable(why)),
            Err(_) => Ok(Answer::TimedOut),
        },
    }
}

pub(super) fn reply(json: &Value) -> Answer {
    Answer::Reply(Reply::new(json.to_string()))
}

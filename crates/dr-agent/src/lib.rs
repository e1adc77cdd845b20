//! The seam between a workflow and whatever runs its agents.
//!
//! An [`AgentRuntime`] carries out one [`Call`]. A [`Dispatcher`] wraps a runtime in the rules
//! that every call obeys: rate limits, spending caps, approval, a sandbox, redaction and a log. It
//! separates an [`Answer`], which is about this call, from a [`Halt`], which stops the run and
//! must never be held against the work.
//!
//! [`Clock`], [`Sources`] and [`EventSink`] are the other things that a workflow takes as
//! arguments. The `testing` feature has a double for each. To write your own, see the example on
//! [`AgentRuntime`].
//!
//! ```
//! use std::sync::Arc;
//!
//! use dr_agent::testing::{ManualClock, ScriptedRuntime};
//! use dr_agent::{Answer, Call, CallContext, CallError, Dispatcher, Reply, Role};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() {
//! let runtime = ScriptedRuntime::in_turn([
//!     Err(CallError::rate_limited("slow down")),
//!     Ok(Reply::new("42")),
//! ]);
//! let dispatcher = Dispatcher::new(Arc::new(runtime), Arc::new(ManualClock::new()));
//!
//! let call = Call::new(Role::Researcher, "What is six times seven?", ".");
//! let answer = dispatcher.call(&call, &CallContext::default()).await;
//! assert_eq!(answer, Ok(Answer::Reply(Reply::new("42"))));
//! # }
//! ```

mod approval;
mod call;
mod capabilities;
mod clock;
mod context;
mod dispatcher;
mod event;
mod log;
mod outcome;
mod recorder;
mod role;
mod runtime;
mod scope;
mod secrets;
mod sources;
mod spend;
#[cfg(feature = "testing")]
pub mod testing;
mod throttle;
mod tool;

pub use approval::{Approval, ApprovalRequest, Approver};
/// Goes on each `impl` of this crate's traits that have `async` methods.
#[doc(no_inline)]
pub use async_trait::async_trait;
pub use call::{Access, Call};
pub use capabilities::Capabilities;
pub use clock::{Clock, SystemClock};
pub use context::CallContext;
pub use dispatcher::Dispatcher;
pub use dr_process::{Interrupt, Sandbox};
pub use dr_text::Redactor;
pub use dr_words::ParseWordError;
pub use event::{AgentEvent, EventSink};
pub use log::CallLog;
pub use outcome::{Answer, CallError, Halt, NoAnswer, Reply};
pub use recorder::SpendRecorder;
pub use role::{Models, Role};
pub use runtime::AgentRuntime;
pub use scope::{EditScope, path_within};
pub use secrets::{
    default_sandbox, is_env_file, redactor_for, redactor_for_file, secret_variables,
};
pub use sources::{Source, Sources};
pub use spend::{Budget, Spend, UnmeasurableCapError, Usage};
pub use throttle::RateLimitPolicy;
pub use tool::Tool;

//! Implementations of [`dr_agent::AgentRuntime`].
//!
//! [`CommandRuntime`] makes an agent of any program.
//!
//! ```
//! use dr_agent::{AgentRuntime, Call, CallContext, Role};
//! use dr_runtimes::CommandRuntime;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), dr_agent::CallError> {
//! let runtime = CommandRuntime::new(r#"echo "$DR_ROLE heard: $(cat)""#);
//! let call = Call::new(Role::Researcher, "hello", ".");
//!
//! let reply = runtime.call(&call, &CallContext::default()).await?;
//! assert_eq!(reply.text, "researcher heard: hello\n");
//! # Ok(())
//! # }
//! ```

mod command;

pub use command::CommandRuntime;

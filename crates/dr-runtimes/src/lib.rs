//! Implementations of [`dr_agent::AgentRuntime`].
//!
//! [`ClaudeRuntime`] and [`CodexRuntime`] run the Claude Code and Codex programs headless, each
//! held to what its call's [`Access`](dr_agent::Access) allows, and hand them the call's tools over
//! MCP. [`AcpRuntime`] does the same for Gemini CLI, OpenCode and other agents that speak the Agent
//! Client Protocol. [`CommandRuntime`] makes an agent of any program. All need a Tokio runtime with
//! I/O and time enabled.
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

mod acp;
mod claude;
mod codex;
mod command;
mod confinement;
mod edits;
mod instructions;
mod mcp;
mod program;
mod served_tools;
mod session;
mod supervisor;
mod time_limit;
mod words;

pub use acp::AcpRuntime;
pub use claude::ClaudeRuntime;
pub use codex::CodexRuntime;
pub use command::CommandRuntime;
pub use program::ProbeError;

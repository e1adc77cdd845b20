//! A tool-using agent over the Anthropic API and OpenAI-compatible ones.
//!
//! An [`ApiRuntime`] is a [`dr_agent::AgentRuntime`] that needs no agent program. It talks to an
//! [`Endpoint`], and runs the model's tool calls in this process until the model answers.
//!
//! | [`Access`](dr_agent::Access) | Tools, beside the call's [own](dr_agent::Call::tools) |
//! |---|---|
//! | `ReadOnly` | `read`, `grep`, `list` |
//! | `Output` | Those, and `write` and `edit` for the one file |
//! | `Folder` | Those, and `write`, `edit` and `shell` |
//!
//! The file tools stay inside the call's folder and out of `.git`. `shell` runs in the
//! [context's sandbox](dr_agent::CallContext::sandbox), which a dispatcher provides by default.
//!
//! ```
//! use dr_agent::{AgentRuntime, Call, CallContext, Role};
//! use dr_api::{ApiFormat, ApiRuntime, Endpoint};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let server = dr_testkit::ModelServer::in_turn([
//! #     dr_testkit::Answer::tool("read", serde_json::json!({"path": "Cargo.toml"})),
//! #     dr_testkit::Answer::text("dr-api"),
//! # ])?;
//! # let base_url = server.url();
//! // For Ollama, `base_url` is http://localhost:11434.
//! let runtime = ApiRuntime::new(Endpoint::new(ApiFormat::OpenAi, &base_url)?);
//!
//! let mut call = Call::new(Role::Reviewer, "What is this package called?", ".");
//! call.model = Some("qwen3".into());
//! let context = CallContext::default();
//!
//! assert_eq!(runtime.call(&call, &context).await?.text, "dr-api");
//! assert!(context.spent().tokens() > 0);
//! # Ok(())
//! # }
//! ```

mod call_as_text;
mod client;
mod conversation;
mod endpoint;
mod lost_prompt;
mod message;
mod price;
mod refusal;
mod reply_limit;
mod runtime;
mod time_left;
mod tool_loop;
mod tools;
mod turn;
mod wire;

pub use endpoint::{ApiFormat, BaseUrlError, Endpoint, ParseApiFormatError};
pub use price::Price;
pub use runtime::ApiRuntime;

use async_trait::async_trait;

use crate::{Call, CallContext, CallError, Capabilities, Reply};

/// Something that can run an agent: a program, an API client or a test double.
///
/// ```
/// use dr_agent::{AgentRuntime, Call, CallContext, CallError, Reply, async_trait};
///
/// struct Echo;
///
/// #[async_trait]
/// impl AgentRuntime for Echo {
///     fn name(&self) -> &str {
///         "echo"
///     }
///
///     async fn call(&self, call: &Call, _: &CallContext) -> Result<Reply, CallError> {
///         Ok(Reply::new(&call.prompt))
///     }
/// }
/// ```
#[async_trait]
pub trait AgentRuntime: Send + Sync {
    /// The name that users know it by, such as `command`.
    fn name(&self) -> &str;

    /// What it can do beyond answering. By default, nothing.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// Carries out one call, with no retries of the call as a whole.
    ///
    /// The runtime enforces [`Call::timeout`], returns promptly once the context's interrupt is
    /// raised, and leaves nothing running.
    ///
    /// # Errors
    ///
    /// Whenever the call ends without a reply.
    async fn call(&self, call: &Call, context: &CallContext) -> Result<Reply, CallError>;
}

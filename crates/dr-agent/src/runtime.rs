use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;

use crate::approval::Approvals;
use crate::{
    AgentEvent, ApprovalRequest, Approver, Budget, Call, CallError, EventSink, Interrupt, Reply,
    Usage,
};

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

/// What a runtime can do beyond answering.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Capabilities {
    /// It passes token counts to [`CallContext::spend`].
    pub reports_tokens: bool,
    /// It passes costs to [`CallContext::spend`].
    pub reports_cost: bool,
    /// It puts each use of a tool to [`CallContext::allows`]. Otherwise whole calls are approved.
    pub approves_tools: bool,
    /// It knows the model names `sonnet`, `haiku` and `opus`.
    pub has_claude_models: bool,
}

/// The run that a call belongs to.
#[derive(Clone)]
#[non_exhaustive]
pub struct CallContext {
    /// Raised when the call must stop.
    pub interrupt: Interrupt,
    /// Hears what happens during the call.
    pub events: Arc<dyn EventSink<AgentEvent>>,
    pub(crate) approvals: Option<Arc<Approvals>>,
    budget: Budget,
    spent: Arc<Mutex<Usage>>,
}

impl CallContext {
    /// A context that stops on `interrupt`, reports to `events` and allows every action.
    pub fn new(interrupt: Interrupt, events: Arc<dyn EventSink<AgentEvent>>) -> Self {
        Self {
            interrupt,
            events,
            approvals: None,
            budget: Budget::default(),
            spent: Arc::default(),
        }
    }

    /// Puts actions to `approver`, unless the [`Dispatcher`](crate::Dispatcher) has its own.
    #[must_use]
    pub fn with_approver(mut self, approver: Arc<dyn Approver>) -> Self {
        self.approvals = Some(Arc::new(Approvals::new(approver)));
        self
    }

    /// This context for a single call, with nothing spent yet.
    pub(crate) fn for_call(&self, approvals: Option<Arc<Approvals>>, budget: Budget) -> Self {
        Self {
            approvals,
            budget,
            ..Self::new(self.interrupt.clone(), self.events.clone())
        }
    }

    /// The caps of the run, which the [`Dispatcher`](crate::Dispatcher) keeps.
    ///
    /// A runtime that finds it cannot measure what is capped answers [`CallError::Unusable`].
    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// Whether the user wants to be asked about each search, fetch, write and command.
    pub fn asks(&self) -> bool {
        self.approvals.is_some()
    }

    /// Whether an action may go ahead. It may not once the call is interrupted.
    pub async fn allows(&self, request: &ApprovalRequest) -> bool {
        let Some(approvals) = &self.approvals else {
            return true;
        };
        tokio::select! {
            biased;
            () = self.interrupt.raised() => false,
            allowed = approvals.allows(request) => allowed,
        }
    }

    /// Adds to what the call has used. A runtime reports this however the call ends.
    pub fn spend(&self, usage: Usage) {
        *self.spent.lock().unwrap_or_else(PoisonError::into_inner) += usage;
    }

    /// What the call has used so far.
    pub fn spent(&self) -> Usage {
        *self.spent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for CallContext {
    /// A context whose events go nowhere.
    fn default() -> Self {
        Self::new(Interrupt::new(), Arc::new(|_: &AgentEvent| {}))
    }
}

impl fmt::Debug for CallContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallContext")
            .field("interrupt", &self.interrupt)
            .field("asks", &self.asks())
            .finish_non_exhaustive()
    }
}

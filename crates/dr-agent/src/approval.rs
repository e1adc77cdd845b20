use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::Mutex;

use crate::{Call, Role};

/// Something that an agent wants to do.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ApprovalRequest {
    /// Who asks.
    pub role: Role,
    /// The tasks it works on.
    pub tasks: Vec<String>,
    /// The kind of action. `None` asks to start the agent, on a runtime that cannot ask about
    /// each action.
    pub tool: Option<String>,
    /// The action itself, which may come from a model. With no tool, the runtime's name.
    pub detail: String,
}

impl ApprovalRequest {
    /// A request to use `tool` during `call`.
    pub fn new(call: &Call, tool: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            tool: Some(tool.into()),
            ..Self::to_start(call, detail)
        }
    }

    /// A request to start the agent of `call` on the runtime of this name.
    pub fn to_start(call: &Call, runtime: impl Into<String>) -> Self {
        Self {
            role: call.role,
            tasks: call.tasks.clone(),
            tool: None,
            detail: runtime.into(),
        }
    }
}

/// The user's answer to an [`ApprovalRequest`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Approval {
    /// Allow this action.
    Once,
    /// Allow this tool, or the start of any agent in this role, for the rest of the run.
    Always,
    /// Refuse this action. To refuse a start halts the run.
    Deny,
}

/// Puts a request to the user.
#[async_trait]
pub trait Approver: Send + Sync {
    /// The user's answer. The future is dropped if the run is interrupted.
    async fn approve(&self, request: &ApprovalRequest) -> Approval;
}

/// What an [`Approval::Always`] covers.
#[derive(PartialEq, Eq, Hash)]
enum Scope {
    Tool(String),
    Start(Role),
}

/// Asks an [`Approver`] one question at a time, and remembers what is always allowed.
pub(crate) struct Approvals {
    approver: Arc<dyn Approver>,
    always: Mutex<HashSet<Scope>>,
}

impl Approvals {
    pub(crate) fn new(approver: Arc<dyn Approver>) -> Self {
        Self {
            approver,
            always: Mutex::default(),
        }
    }

    pub(crate) async fn allows(&self, request: &ApprovalRequest) -> bool {
        let scope = (request.tool.clone()).map_or(Scope::Start(request.role), Scope::Tool);
        // Held across the question, which is what makes other callers queue.
        let mut always = self.always.lock().await;
        if always.contains(&scope) {
            return true;
        }
        let approval = self.approver.approve(request).await;
        if approval == Approval::Always {
            always.insert(scope);
        }
        approval != Approval::Deny
    }
}

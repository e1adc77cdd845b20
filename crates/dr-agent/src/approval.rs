use std::collections::HashSet;
use std::fmt;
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
    /// The kind of action, which is what [`Approval::Always`] covers.
    pub tool: String,
    /// The action itself. It may come from a model.
    pub detail: String,
}

impl ApprovalRequest {
    /// A request made during `call`.
    pub fn new(call: &Call, tool: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            role: call.role,
            tasks: call.tasks.clone(),
            tool: tool.into(),
            detail: detail.into(),
        }
    }
}

/// The user's answer to an [`ApprovalRequest`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Approval {
    /// Allow this action.
    Once,
    /// Allow this tool for the rest of the run.
    Always,
    /// Refuse this action.
    Deny,
}

/// Puts a request to the user.
#[async_trait]
pub trait Approver: Send + Sync {
    /// The user's answer. The future is dropped if the run is interrupted.
    async fn approve(&self, request: &ApprovalRequest) -> Approval;
}

/// Asks an [`Approver`] one question at a time, and remembers what is always allowed.
pub struct Approvals {
    approver: Arc<dyn Approver>,
    always: Mutex<HashSet<String>>,
}

impl Approvals {
    /// Approvals given by `approver`.
    pub fn new(approver: Arc<dyn Approver>) -> Self {
        Self {
            approver,
            always: Mutex::default(),
        }
    }

    /// Whether the action may go ahead.
    pub async fn allows(&self, request: &ApprovalRequest) -> bool {
        // Held across the question, which is what makes other callers queue.
        let mut always = self.always.lock().await;
        if always.contains(&request.tool) {
            return true;
        }
        let approval = self.approver.approve(request).await;
        if approval == Approval::Always {
            always.insert(request.tool.clone());
        }
        approval != Approval::Deny
    }
}

impl fmt::Debug for Approvals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Approvals").finish_non_exhaustive()
    }
}

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dr_agent::{ApprovalRequest, Call, CallContext, Reply};
use serde_json::Value;

use crate::time_limit::TimeLimit;

/// More names than this are a model inventing tools.
const MOST_DENIED: usize = 20;

/// What a program's session and the tools that it calls have in common during one call.
#[derive(Debug)]
pub(crate) struct Supervisor {
    pub(crate) context: CallContext,
    pub(crate) limit: TimeLimit,
    asker: ApprovalRequest,
    denied: Mutex<Vec<String>>,
}

impl Supervisor {
    /// Starts the call's clock.
    pub(crate) fn start(call: &Call, context: &CallContext) -> Arc<Self> {
        Arc::new(Self {
            context: context.clone(),
            limit: TimeLimit::start(call.timeout),
            asker: ApprovalRequest::new(call, "", ""),
            denied: Mutex::default(),
        })
    }

    /// Puts an action to the user, if they want to be asked, and notes a refusal.
    pub(crate) async fn allows(&self, tool: &str, detail: &str) -> bool {
        let mut request = self.asker.clone();
        (request.tool, request.detail) = (Some(tool.into()), detail.into());
        let _pause = self.limit.pause();
        let allowed = self.context.allows(&request).await;
        if !allowed {
            self.note_denied(tool);
        }
        allowed
    }

    pub(crate) fn note_denied(&self, tool: &str) {
        let tool = dr_text::one_line(&dr_text::truncate(tool, 100));
        let mut denied = self.denied();
        if denied.len() < MOST_DENIED && !denied.contains(&tool) {
            denied.push(tool);
        }
    }

    /// A reply that names the tools refused so far.
    pub(crate) fn reply(&self, text: String) -> Reply {
        let mut reply = Reply::new(text);
        reply.denied_tools.clone_from(&self.denied());
        reply
    }

    fn denied(&self) -> MutexGuard<'_, Vec<String>> {
        self.denied.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A tool's arguments as the user is shown them: whole, since any of them may matter.
pub(crate) fn describe(arguments: &Value) -> String {
    let fields = arguments.as_object().filter(|fields| fields.len() == 1);
    let only = fields.and_then(|fields| fields.values().next()?.as_str());
    only.map_or_else(|| arguments.to_string(), str::to_owned)
}

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dr_process::{Interrupt, Sandbox};
use dr_text::Redactor;

use crate::approval::{ApprovalRequest, Approvals, Approver};
use crate::event::{AgentEvent, EventSink};
use crate::outcome::CallError;
use crate::spend::{Budget, Usage};

/// A running total that clones share.
#[derive(Debug, Clone, Default)]
pub(crate) struct Meter(Arc<Mutex<Usage>>);

impl Meter {
    pub(crate) fn total(&self) -> MutexGuard<'_, Usage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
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
    pub(crate) budget: Budget,
    pub(crate) sandbox: Option<Sandbox>,
    pub(crate) redactor: Arc<Redactor>,
    /// Of every call of the run, those under way included.
    pub(crate) run_spent: Meter,
    spent: Meter,
}

impl CallContext {
    /// A context that stops on `interrupt`, reports to `events` and allows every action.
    pub fn new(interrupt: Interrupt, events: Arc<dyn EventSink<AgentEvent>>) -> Self {
        Self {
            interrupt,
            events,
            approvals: None,
            budget: Budget::default(),
            sandbox: None,
            redactor: Arc::default(),
            run_spent: Meter::default(),
            spent: Meter::default(),
        }
    }

    /// Puts actions to `approver`, unless the [`Dispatcher`](crate::Dispatcher) has its own.
    #[must_use]
    pub fn with_approver(mut self, approver: Arc<dyn Approver>) -> Self {
        self.approvals = Some(Arc::new(Approvals::new(approver)));
        self
    }

    /// Confines the commands of a runtime that is called without a
    /// [`Dispatcher`](crate::Dispatcher), which has its own sandbox.
    #[must_use]
    pub fn with_sandbox(mut self, sandbox: Sandbox) -> Self {
        self.sandbox = Some(sandbox);
        self
    }

    /// What must confine the commands that the agent runs.
    pub fn sandbox(&self) -> Option<&Sandbox> {
        self.sandbox.as_ref()
    }

    /// What a runtime passes a tool's result through, before the model sees it.
    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// The caps of the run, which the [`Dispatcher`](crate::Dispatcher) keeps.
    ///
    /// A runtime that finds it cannot measure what is capped answers [`CallError::Unusable`].
    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// Whether the call may go on spending. A runtime that reports as it goes asks before each step.
    ///
    /// # Errors
    ///
    /// [`CallError::OverBudget`], once this call and the rest of the run together pass a cap.
    pub fn check_budget(&self) -> Result<(), CallError> {
        let reached = self.budget.passed_by(&self.run_spent.total());
        reached.map_or(Ok(()), |cap| Err(CallError::OverBudget(cap)))
    }

    /// The dollars that the run may still spend, if cost is capped.
    pub fn cost_left(&self) -> Option<f64> {
        let spent = self.run_spent.total().cost_usd.unwrap_or_default();
        self.budget.max_cost_usd.map(|cap| (cap - spent).max(0.0))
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
        *self.spent.total() += usage;
        *self.run_spent.total() += usage;
    }

    /// Replaces what the call has used, for a runtime that reports running totals or estimates.
    pub fn set_spent(&self, total: Usage) {
        let before = std::mem::replace(&mut *self.spent.total(), total);
        let mut run = self.run_spent.total();
        *run = run.beyond(&before);
        *run += total;
    }

    /// What the call has used so far.
    pub fn spent(&self) -> Usage {
        *self.spent.total()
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

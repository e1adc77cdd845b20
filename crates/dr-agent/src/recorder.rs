use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use dr_process::Interrupt;

use crate::context::CallContext;
use crate::event::{AgentEvent, EventSink};
use crate::spend::Spend;

/// Passes the events of some calls on, and keeps what each call spent.
///
/// ```
/// use dr_agent::{AgentEvent, Interrupt, SpendRecorder};
///
/// let recorder = SpendRecorder::new(Interrupt::new(), |event: &AgentEvent| eprintln!("{event:?}"));
/// // Make calls with `recorder.context()`. Then:
/// assert_eq!(recorder.take(), []);
/// ```
#[derive(Clone)]
pub struct SpendRecorder {
    context: CallContext,
    spent: Arc<Mutex<Vec<Spend>>>,
}

impl SpendRecorder {
    /// A recorder for calls that stop on `interrupt`. Every event goes on to `events`.
    pub fn new(interrupt: Interrupt, events: impl EventSink<AgentEvent> + 'static) -> Self {
        let spent = Arc::<Mutex<Vec<Spend>>>::default();
        let kept = spent.clone();
        let record = move |event: &AgentEvent| {
            if let AgentEvent::Spent(spend) = event {
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                kept.push(spend.clone());
            }
            events.emit(event);
        };
        Self {
            context: CallContext::new(interrupt, Arc::new(record)),
            spent,
        }
    }

    /// The context to make the calls with.
    pub fn context(&self) -> &CallContext {
        &self.context
    }

    /// What was spent since this was last asked, in the order in which the calls ended.
    pub fn take(&self) -> Vec<Spend> {
        std::mem::take(&mut self.spent.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl fmt::Debug for SpendRecorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpendRecorder").finish_non_exhaustive()
    }
}

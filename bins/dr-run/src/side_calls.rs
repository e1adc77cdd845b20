//! Agent calls that are no part of a run.

use dr_agent::{AgentEvent, CallContext, SpendRecorder};
use dr_research::Project;

use crate::app::App;

/// Tells the user what happens during some calls, and notes what they use.
pub(crate) struct SideCalls(SpendRecorder);

impl SideCalls {
    pub(crate) fn new(app: &App) -> Self {
        let console = app.console.clone();
        let tell = move |event: &AgentEvent| match event {
            AgentEvent::RateLimited { message, wait, .. } => {
                console.rate_limited(message, *wait);
            }
            AgentEvent::Spent(spend) => {
                console.progress(format_args!("Spent: {}", spend.usage));
            }
            AgentEvent::Warning(message) => console.warning(message),
            _ => {}
        };
        Self(SpendRecorder::new(app.interrupt.clone(), tell))
    }

    pub(crate) fn context(&self) -> &CallContext {
        self.0.context()
    }

    /// Adds what the calls used to the spend of `project`.
    pub(crate) fn charge_to(self, project: &Project, app: &App) {
        for spend in self.0.take() {
            if let Err(error) = project.add_spend(app.clock.now(), spend) {
                (app.console).warning(format_args!("what was spent is not on record: {error}"));
            }
        }
    }
}

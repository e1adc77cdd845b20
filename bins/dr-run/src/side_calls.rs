//! Agent calls that are no part of a run.

use std::sync::{Arc, mpsc};

use dr_agent::{AgentEvent, CallContext, Spend};
use dr_research::Project;

use crate::app::App;

/// Tells the user what happens during some calls, and notes what they use.
pub(crate) struct SideCalls {
    pub(crate) context: CallContext,
    spent: mpsc::Receiver<Spend>,
}

impl SideCalls {
    pub(crate) fn new(app: &App) -> Self {
        let (console, (sender, spent)) = (app.console.clone(), mpsc::channel());
        let tell = move |event: &AgentEvent| match event {
            AgentEvent::RateLimited { message, wait, .. } => {
                console.rate_limited(message, *wait);
            }
            AgentEvent::Spent(spend) => {
                console.progress(format_args!("Spent: {}", spend.usage));
                let _ = sender.send(spend.clone());
            }
            AgentEvent::Warning(message) => console.warning(message),
            _ => {}
        };
        Self {
            context: CallContext::new(app.interrupt.clone(), Arc::new(tell)),
            spent,
        }
    }

    /// Adds what the calls used to the spend of `project`.
    pub(crate) fn charge_to(self, project: &Project, app: &App) {
        for spend in self.spent.try_iter() {
            if let Err(error) = project.add_spend(app.clock.now(), spend) {
                (app.console).warning(format_args!("what was spent is not on record: {error}"));
            }
        }
    }
}

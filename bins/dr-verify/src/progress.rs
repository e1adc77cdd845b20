//! Events as progress on standard error.

use std::sync::{Mutex, PoisonError};

use dr_agent::{AgentEvent, EventSink, Usage};
use dr_cli::{Console, show_duration};
use dr_text::one_line;
use dr_verifier::Event;

const FLOOR: &str = "floor";

pub(crate) struct Progress {
    console: Console,
    is_verbose: bool,
    spent: Mutex<Usage>,
}

impl Progress {
    pub(crate) fn new(console: Console, is_verbose: bool) -> Self {
        Self {
            console,
            is_verbose,
            spent: Mutex::default(),
        }
    }
}

impl EventSink<Event> for Progress {
    fn emit(&self, event: &Event) {
        let console = &self.console;
        match event {
            Event::FloorStarted => console.begin_activity(FLOOR, "running the checks"),
            Event::FloorFinished(_) => console.end_activity(FLOOR),
            Event::ReviewStarted {
                role, iteration, ..
            } => {
                console.begin_activity(role.as_str(), &format!("round {iteration}"));
            }
            Event::ReviewFinished(review) => {
                console.end_activity(review.role.as_str());
                let result = match &review.problem {
                    Some(problem) => format!("failed: {}", one_line(problem)),
                    None if !self.is_verbose => return,
                    None => format!("{} found, {} discarded", review.findings, review.discarded),
                };
                let part = review.part.map(|part| format!(", part {part}"));
                let part = part.unwrap_or_default();
                console.progress(format_args!(
                    "{}, round {}{part}: {result}",
                    review.role, review.iteration
                ));
            }
            Event::Agent(AgentEvent::Spent(spend)) => {
                let mut spent = self.spent.lock().unwrap_or_else(PoisonError::into_inner);
                *spent += spend.usage;
                console.set_status(*spent);
            }
            Event::Agent(AgentEvent::RateLimited { message, wait, .. }) => {
                console.warning(format_args!(
                    "rate limited, waiting {}: {message}",
                    show_duration(*wait)
                ));
            }
            Event::Agent(AgentEvent::Warning(warning))
            | Event::Warning {
                message: warning, ..
            } => console.warning(warning),
            _ => {}
        }
    }
}

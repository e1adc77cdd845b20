//! A run's events, as lines on standard error and, with `--json`, on standard output.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use dr_agent::{EventSink, Usage};
use dr_cli::{Console, Tone};
use dr_tasks::{Event, Status};
use dr_text::counted;

use crate::summary;

pub(crate) struct Progress {
    console: Console,
    json: bool,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    names: HashMap<usize, String>,
    planned: usize,
    committed: usize,
    spent: Usage,
}

impl Progress {
    pub(crate) fn new(console: Console, json: bool) -> Self {
        Self {
            console,
            json,
            tally: Mutex::default(),
        }
    }

    fn say(&self, task: usize, text: impl std::fmt::Display) {
        let label = Tone::Faint.progress(format_args!("[{task}]"));
        self.console.progress(format_args!("{label} {text}"));
    }
}

impl EventSink<Event> for Progress {
    fn emit(&self, event: &Event) {
        let console = &self.console;
        if self.json {
            console.json(event);
        }
        let mut tally = self.tally.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Recovered(saved) => console.warning(summary::saved(saved)),
            Event::RunStarted { run, tasks, .. } => {
                let count = counted(tasks.len(), "task", "tasks");
                console.progress(format_args!("Run {run}: {count} to do"));
                tasks
                    .iter()
                    .for_each(|task| console.progress(summary::listed(task)));
                tally.planned = tasks.len();
            }
            Event::TaskStarted { task, name, .. } => {
                self.say(*task, Tone::Strong.progress(name));
                tally.names.insert(*task, name.clone());
            }
            Event::Step {
                task: None, step, ..
            } => {
                console.progress(format_args!("Final check: {step}"));
                console.begin_activity("final", &step.to_string());
            }
            Event::Step {
                task: Some(task),
                step,
                ..
            } => {
                let name = tally.names.get(task).map_or("", String::as_str);
                console.begin_activity(&format!("[{task}]"), &format!("{step}: {name}"));
                if !console.is_interactive() {
                    self.say(*task, step);
                }
            }
            Event::Resumed { task, .. } => self.say(*task, "going on from an earlier run's work"),
            Event::Retrying { task, attempt, .. } => {
                let label = Tone::Doubtful.progress("retrying:");
                self.say(*task, format_args!("{label} {}", summary::verdict(attempt)));
            }
            Event::TaskEnded(report) => {
                let task = report.task.number;
                console.end_activity(&format!("[{task}]"));
                tally.committed += usize::from(report.status == Status::Committed);
                let status = summary::tone(report.status).progress(summary::status(report));
                match report.attempts.last().map(summary::verdict) {
                    Some(verdict) => self.say(task, format_args!("{status}: {verdict}")),
                    None => self.say(task, status),
                }
            }
            Event::RateLimited {
                message,
                wait_seconds,
                ..
            } => {
                let wait = Duration::try_from_secs_f64(*wait_seconds).unwrap_or_default();
                console.rate_limited(message, wait);
            }
            Event::Spent(spend) => tally.spent += spend.usage,
            Event::Warning { message, .. } => console.warning(message),
            _ => {}
        }
        let mut status = format!("{} of {} committed", tally.committed, tally.planned);
        if !tally.spent.is_empty() {
            status += &format!(", {}", tally.spent);
        }
        console.set_status(status);
    }
}

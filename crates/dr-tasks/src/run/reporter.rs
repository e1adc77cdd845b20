//! The report as it stands, built from the run's events, for `run-tasks status` to read.

use std::sync::{Arc, Mutex};

use dr_agent::EventSink;

use super::context::lock;
use crate::state::State;
use crate::{Event, Report, Status, TaskReport};

pub(super) struct Reporter {
    listener: Arc<dyn EventSink<Event>>,
    state: State,
    report: Mutex<Report>,
}

impl Reporter {
    pub(super) fn new(run: &str, state: State, listener: Arc<dyn EventSink<Event>>) -> Self {
        Self {
            listener,
            state,
            report: Mutex::new(Report::new(run)),
        }
    }

    /// From now on the report is stored as it changes. `tasks` are those that it is to show.
    pub(super) fn begin(&self, tasks: Vec<TaskReport>, base: Option<String>) {
        let mut report = lock(&self.report);
        (report.tasks, report.base, report.in_progress) = (tasks, base, true);
    }

    /// The report, with each task's spend and the warnings so far, and with `tasks` in place of its own.
    pub(super) fn finish(&self, mut tasks: Vec<TaskReport>) -> Report {
        let mut report = lock(&self.report);
        report.in_progress = false;
        for known in report.tasks.iter().filter(|task| !task.usage.is_empty()) {
            tasks[known.task.number - 1].usage = known.usage;
        }
        Report {
            tasks,
            ..report.clone()
        }
    }
}

impl EventSink<Event> for Reporter {
    fn emit(&self, event: &Event) {
        self.listener.emit(event);
        let mut report = lock(&self.report);
        let mut edit = |number: usize, edit: &dyn Fn(&mut TaskReport)| {
            (report
                .tasks
                .iter_mut()
                .filter(|task| task.task.number == number))
            .for_each(edit);
        };
        match event {
            Event::Step {
                task: Some(task),
                step,
            } => {
                edit(*task, &|task| {
                    (task.status, task.step) = (Status::Running, Some(*step))
                });
            }
            Event::TaskEnded(ended) => edit(ended.task.number, &|task| {
                let usage = task.usage;
                *task = TaskReport {
                    usage,
                    ..ended.clone()
                };
            }),
            Event::Spent(spend) => {
                for number in spend.tasks.iter().flat_map(|number| number.parse()) {
                    edit(number, &|task| task.usage += spend.usage);
                }
            }
            Event::Warning { message } => return report.warnings.push(message.clone()),
            _ => return,
        }
        if report.in_progress {
            // Only the display of progress depends on it, and a full disk is reported elsewhere.
            let _ = self.state.set_live_report(&report);
        }
    }
}

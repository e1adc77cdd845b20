//! A run's events, as text and live lines, or as JSON.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use dr_agent::{EventSink, Usage};
use dr_cli::{Console, Tone};
use dr_research::{Cycle, Event, Lowest, PhaseSummary, TaskCounts, TrustSummary};
use dr_text::{one_line, truncate};

use crate::app::App;
use crate::plan;

pub(crate) struct Display {
    console: Console,
    json: bool,
    /// An unattended run speaks only at checkpoints.
    tells_each_task: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    phase: String,
    counts: TaskCounts,
    spent: Usage,
    /// Failures that wait for the next checkpoint.
    untold: Vec<String>,
}

impl Display {
    pub(crate) fn new(app: &App, tells_each_task: bool) -> Self {
        Self {
            console: app.console.clone(),
            json: app.flags.json,
            tells_each_task,
            state: Mutex::default(),
        }
    }

    pub(crate) fn finish(&self) {
        self.tell_failures(&mut self.state());
        self.console.clear();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tell_failures(&self, state: &mut State) {
        state
            .untold
            .drain(..)
            .for_each(|line| self.console.progress(line));
    }

    fn update_live_lines(&self, event: &Event, state: &mut State) {
        let console = &self.console;
        let review = |batch| format!("adversary {batch}");
        match event {
            Event::PlanningStarted => {
                console.begin_activity("planner", "looking for order between tasks")
            }
            Event::PlanWritten(_) => console.end_activity("planner"),
            Event::PhaseStarted { phase, counts, .. } => {
                (state.phase, state.counts) = (phase.to_string(), *counts)
            }
            Event::TaskStarted { task, text, .. } => console.begin_activity(task.as_str(), text),
            Event::TaskAbandoned { task, .. } => console.end_activity(task.as_str()),
            Event::TaskDone { task, .. } | Event::TaskFailed { task, .. } => {
                console.end_activity(task.as_str());
                state.counts.open = state.counts.open.saturating_sub(1);
                match event {
                    Event::TaskDone { .. } => state.counts.done += 1,
                    _ => state.counts.failed += 1,
                }
            }
            Event::ReviewStarted { batch, claims, .. } => {
                console.begin_activity(&review(batch), &format!("testing {claims} claims"))
            }
            Event::ReviewEnded { batch, .. } => console.end_activity(&review(batch)),
            Event::ImprovementStarted => {
                console.begin_activity("improver", "trying a change to the researcher")
            }
            Event::ImprovementEnded(_) => console.end_activity("improver"),
            Event::Spent(spend) => state.spent += spend.usage,
            _ => {}
        }
        if !state.phase.is_empty() {
            console.set_status(format_args!(
                "Phase {}: {}",
                state.phase,
                standing(state.counts, state.spent)
            ));
        }
    }

    fn tell(&self, event: &Event, state: &mut State) {
        let console = &self.console;
        match event {
            Event::PlanWritten(written) => plan::show_summary(console, written),
            Event::PhaseStarted {
                phase,
                name,
                counts,
                ..
            } => {
                console.progress(format_args!(
                    "Phase {phase}: {} ({} to do)",
                    one_line(name),
                    counts.open
                ));
            }
            Event::TaskDone { task, summary, .. } if self.tells_each_task => {
                console.progress(format_args!(
                    "{} {task} {}",
                    Tone::Good.progress("done"),
                    one_line(summary)
                ));
            }
            Event::TaskFailed { task, reason, .. } => {
                let reason = one_line(&truncate(reason, 500));
                state
                    .untold
                    .push(format!("{} {task} {reason}", Tone::Bad.progress("FAIL")));
                if self.tells_each_task {
                    self.tell_failures(state);
                }
            }
            Event::Checkpoint { counts, .. } => {
                self.tell_failures(state);
                console.progress(format_args!(
                    "Checkpoint: {}",
                    standing(*counts, state.spent)
                ));
            }
            Event::FellBack { failures, .. } => {
                console.warning(format_args!(
                    "{failures} failures in a batch, so the rest of the phase is sequential"
                ));
            }
            Event::ReviewEnded {
                batch,
                tally,
                lowest,
                ..
            } if tally.reviewed > 0 => self.tell_review(*batch, tally, lowest.as_ref()),
            Event::PhaseEnded(PhaseSummary {
                phase,
                done,
                failed,
                parallel,
                ..
            }) => {
                self.tell_failures(state);
                console.result(Tone::Strong.result(format_args!(
                    "Phase {phase} complete. {done} done, {failed} failed."
                )));
                if let Some(stats) = parallel {
                    console.result(format_args!(
                        "Batches: {} | Fallbacks to sequential: {}",
                        stats.batches, stats.fallbacks
                    ));
                }
            }
            Event::ImprovementEnded(Cycle {
                old_pass_rate,
                new_pass_rate,
                decision,
                reason,
                ..
            }) => {
                let new = new_pass_rate
                    .map(|rate| format!(" → {rate}%"))
                    .unwrap_or_default();
                console.result(format_args!(
                    "Improvement {decision}: {} (pass rate {old_pass_rate}%{new})",
                    one_line(reason)
                ));
            }
            Event::RateLimited {
                message,
                wait_seconds,
                ..
            } => console.rate_limited(
                message,
                Duration::try_from_secs_f64(*wait_seconds).unwrap_or_default(),
            ),
            Event::Warning { message, .. } => console.warning(one_line(&truncate(message, 400))),
            _ => {}
        }
    }

    fn tell_review(&self, batch: usize, tally: &TrustSummary, lowest: Option<&Lowest>) {
        let TrustSummary {
            reviewed,
            confirmed,
            weakened,
            refuted,
            unverifiable,
            ..
        } = tally;
        self.console.result(format_args!(
            "Adversary batch {batch}: {reviewed} claims tested | confirmed: {confirmed}, \
             weakened: {weakened}, refuted: {refuted}, unverifiable: {unverifiable}"
        ));
        if let Some(Lowest {
            claim_text, score, ..
        }) = lowest
        {
            let claim = one_line(&truncate(claim_text, 300));
            self.console
                .result(format_args!("lowest: \"{claim}\" (score: {score:.2})"));
        }
    }
}

impl EventSink<Event> for Display {
    fn emit(&self, event: &Event) {
        let mut state = self.state();
        self.update_live_lines(event, &mut state);
        if self.json {
            self.console.json(event);
        } else {
            self.tell(event, &mut state);
        }
    }
}

fn standing(
    TaskCounts {
        done, failed, open, ..
    }: TaskCounts,
    spent: Usage,
) -> String {
    let spent = if spent.is_empty() {
        String::new()
    } else {
        format!(" | {spent}")
    };
    format!("{done} done, {failed} failed, {open} to do{spent}")
}

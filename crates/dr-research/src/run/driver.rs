//! Drives one phase: does what the machine decides, and tells it what comes of that.

use std::collections::HashSet;
use std::num::NonZeroUsize;

use dr_agent::Halt;
use dr_changelog::{Mode, Recommendation, Record};
use dr_planner::{Outcome, Skipped};
use dr_roadmap::{PhaseId, PhaseStatus, TaskId, TaskState};
use tokio::task::JoinSet;

use super::indexing::index_data;
use super::machine::{Batch, MOST_FAILURES, Machine, Step};
use super::researcher_call::ResearcherCall;
use super::resumable_call::{CallResult, Unfinished, pass_on_panic};
use super::reviews::{QueuedCall, Reviews};
use super::session::Session;
use super::tasks::{self, PhaseContext};
use super::work::Work;
use crate::writer::Edit;
use crate::{
    BatchStats, Ending, Event, ProjectError, RunError, StopCause, Task, TaskCounts, layout,
};

enum Finished {
    Task(
        Box<(Task, ResearcherCall)>,
        Mode,
        Result<Result<Work, String>, Unfinished>,
    ),
    Review(
        QueuedCall,
        Result<CallResult<Vec<dr_scoring::Record>>, Unfinished>,
    ),
}

pub(super) struct Driver<'a> {
    session: &'a mut Session,
    machine: Machine<TaskId>,
    reviews: Reviews,
    phase_context: PhaseContext,
    calls: JoinSet<Finished>,
    counts: TaskCounts,
    pub(super) stats: BatchStats,
    /// Why no call of any kind may start.
    halted: Option<Ending>,
    is_out_of_time: bool,
}

impl<'a> Driver<'a> {
    pub(super) fn begin(
        session: &'a mut Session,
        id: &PhaseId,
        jobs: Option<NonZeroUsize>,
    ) -> Result<Self, RunError> {
        let project = &session.project;
        let prepare = || {
            let gone = || ProjectError::invalid(layout::ROADMAP, format!("phase {id} is gone"));
            let phase = project.roadmap().get(id).ok_or_else(gone)?;
            project.check_can_begin(phase)?;
            project.check_outputs(id, false)?;
            let phase_context =
                PhaseContext::new(project, phase, project.researcher_guidance()?.instructions);
            Ok((phase.name.clone(), phase_context, project.graph(id)?))
        };
        let (name, phase_context, graph) = prepare().map_err(RunError::Stalled)?;
        let open = || project.tasks_of(id).filter(|task| task.is_open());
        let outputs: HashSet<_> = open().filter_map(|task| task.output.clone()).collect();
        let tasks = open().map(|task| task.id.clone()).collect();
        let counts = project.counts(id);

        index_data(session, &outputs)?;
        session.writer.record(vec![
            Edit::SetPhase {
                phase: id.clone(),
                status: PhaseStatus::InProgress,
            },
            Edit::SetTasks {
                tasks,
                state: TaskState::Open,
            },
        ])?;
        session.emit(Event::PhaseStarted {
            phase: id.clone(),
            name,
            counts,
        });
        let idle = Self::new(session, Machine::new(graph.schedule(), jobs))?;
        Ok(Self {
            phase_context,
            counts,
            ..idle
        })
    }

    pub(super) fn new(
        session: &'a mut Session,
        machine: Machine<TaskId>,
    ) -> Result<Self, RunError> {
        let schema = match session.options.adversary {
            true => session
                .project
                .adversary_schema()
                .map_err(RunError::Stalled)?,
            false => Default::default(),
        };
        Ok(Self {
            machine,
            reviews: Reviews::new(session, schema),
            session,
            phase_context: PhaseContext::default(),
            calls: JoinSet::new(),
            counts: TaskCounts::default(),
            stats: BatchStats::default(),
            halted: None,
            is_out_of_time: false,
        })
    }

    pub(super) async fn drive(&mut self) -> Result<(), RunError> {
        let result = self.drive_until_idle().await;
        // Calls under way after an error are paid for, and their receipts will serve the next run.
        while self.calls.join_next().await.is_some() {}
        result
    }

    async fn drive_until_idle(&mut self) -> Result<(), RunError> {
        loop {
            self.session.writer.flush_if_cheap()?;
            self.check_limits();
            self.start_tasks()?;
            self.start_reviews()?;
            match self.session.attend(self.calls.join_next()).await? {
                Some(Ok(Finished::Task(call, mode, result))) => {
                    self.task_ended(*call, mode, result)?
                }
                Some(Ok(Finished::Review(queued, result))) => {
                    let concluded = self.unless_halted(result)?;
                    self.reviews.ended(self.session, queued, concluded)?;
                }
                Some(Err(error)) => pass_on_panic(error),
                None => return Ok(()),
            }
        }
    }

    pub(super) fn ending(&self) -> Option<Ending> {
        if self.session.runner.interrupt.is_raised() {
            Some(Ending::Interrupted)
        } else if self.halted.is_some() || self.machine.is_finished() {
            self.halted.clone()
        } else if self.machine.has_failed_too_often() {
            Some(Ending::stopped(
                StopCause::Failures,
                format!("{MOST_FAILURES} consecutive failures"),
            ))
        } else {
            self.session.limit_reached()
        }
    }

    fn check_limits(&mut self) {
        match self.session.limit_reached() {
            Some(Ending::Interrupted) => self.halt(Halt::Interrupted),
            Some(_) => {
                self.is_out_of_time = true;
                self.machine.stop();
            }
            None => {}
        }
    }

    fn unless_halted<T>(&mut self, result: Result<T, Unfinished>) -> Result<Option<T>, RunError> {
        match result {
            Ok(value) => return Ok(Some(value)),
            Err(Unfinished::Halted(halt)) => self.halt(halt),
            Err(Unfinished::Store(error)) => return Err(error.into()),
        }
        Ok(None)
    }

    fn halt(&mut self, halt: Halt) {
        // Nothing can come of the other calls, and a bad key should be heard of at once.
        if matches!(halt, Halt::Unusable(_)) && !self.session.context.interrupt.is_raised() {
            self.session.context.interrupt.raise();
        }
        self.halted.get_or_insert_with(|| halt.into());
        self.machine.stop();
    }

    fn mode(&self) -> Mode {
        if self.machine.is_parallel() {
            Mode::Parallel
        } else {
            Mode::Sequential
        }
    }

    fn start_tasks(&mut self) -> Result<(), RunError> {
        while let Some(step) = self.machine.next(self.reviews.is_busy()) {
            match step {
                Step::Start(id) => self.start_task(&id)?,
                Step::Skip(Skipped { task, because, .. }) => {
                    if let Some(task) = self.session.project.task(&task).cloned() {
                        let reason = format!("depends on {because}, which failed");
                        tasks::record_failed(self.session, &task, &reason, self.mode())?;
                        self.count(Outcome::Failed);
                    }
                }
                Step::Close(batch) => self.close_batch(&batch)?,
                Step::FallBack { failures } => {
                    self.stats.fallbacks += 1;
                    self.session.writer.log(Record::ModeFallback { failures })?;
                    self.session.emit(Event::FellBack { failures });
                }
            }
        }
        Ok(())
    }

    fn start_task(&mut self, id: &TaskId) -> Result<(), RunError> {
        let gone =
            || RunError::Stalled(ProjectError::invalid(layout::TODO, format!("{id} is gone")));
        let task = self.session.project.task(id).cloned().ok_or_else(gone)?;
        let researcher_call = tasks::assign(self.session, &task, &mut self.phase_context)?;
        self.session.emit(Event::TaskStarted {
            task: id.clone(),
            text: researcher_call.brief.task.clone(),
        });
        let (runner, context, mode) = (
            self.session.runner.clone(),
            self.session.context.clone(),
            self.mode(),
        );
        self.calls.spawn(async move {
            let result = researcher_call.run(&runner, &context).await;
            Finished::Task(Box::new((task, researcher_call)), mode, result)
        });
        Ok(())
    }

    fn task_ended(
        &mut self,
        (task, researcher_call): (Task, ResearcherCall),
        mode: Mode,
        result: Result<Result<Work, String>, Unfinished>,
    ) -> Result<(), RunError> {
        let outcome = match self.unless_halted(result)? {
            Some(Ok(work)) => {
                tasks::record_done(self.session, &task, work, &researcher_call.seen, mode)
                    .map(|()| Outcome::Done)?
            }
            Some(Err(reason)) => tasks::record_failed(self.session, &task, &reason, mode)
                .map(|()| Outcome::Failed)?,
            None => {
                self.machine.abandoned(&task.id);
                self.session.emit(Event::TaskAbandoned { task: task.id });
                return Ok(());
            }
        };
        self.session
            .writer
            .discard_after_flush(researcher_call.call.into_leftovers());
        self.machine.ended(&task.id, outcome);
        self.count(outcome);
        Ok(())
    }

    fn count(&mut self, outcome: Outcome) {
        self.counts.open = self.counts.open.saturating_sub(1);
        match outcome {
            Outcome::Done => self.counts.done += 1,
            Outcome::Failed => self.counts.failed += 1,
        }
    }

    fn close_batch(&mut self, batch: &Batch<TaskId>) -> Result<(), RunError> {
        let with = |wanted| {
            batch
                .tasks
                .iter()
                .filter(move |(_, outcome)| *outcome == Some(wanted))
                .map(|(id, _)| id)
        };
        let tasks: Vec<_> = batch.tasks.iter().map(|(id, _)| id.clone()).collect();
        let failed: Vec<_> = with(Outcome::Failed).map(TaskId::as_str).collect();
        let mut lines = Vec::new();
        if batch.is_parallel {
            self.stats.batches += 1;
            lines.push(Record::Batch {
                tasks: tasks.iter().map(TaskId::to_string).collect(),
                done: tasks.len() - failed.len(),
                failed: failed.len(),
            });
        }
        lines.push(Record::Checkpoint {
            completed: self.counts.done,
            failed: self.counts.failed,
            remaining: self.counts.open,
            mode: match (batch.is_parallel, self.session.options.mode.auto_improves()) {
                (false, false) => Mode::Sequential,
                (false, true) => Mode::SequentialAutoImprove,
                (true, false) => Mode::Parallel,
                (true, true) => Mode::ParallelAutoImprove,
            },
            patterns: match failed.len() {
                0 => "no failures in this batch".into(),
                count => format!("{count} of {} failed ({})", tasks.len(), failed.join(", ")),
            },
            recommendation: self
                .ending()
                .map_or(Recommendation::Continue, |_| Recommendation::Stop),
        });
        let edits = lines
            .into_iter()
            .map(|line| self.session.writer.line(line))
            .collect();
        self.session.writer.record(edits)?;
        self.session.emit(Event::Checkpoint {
            tasks,
            counts: self.counts,
        });
        if self.may_review() {
            let groups = self.session.pending.take_batch(with(Outcome::Done));
            self.reviews.add(self.session, groups);
        }
        Ok(())
    }

    /// A phase whose tasks have all ended gets its reviews, however late it is.
    fn may_review(&self) -> bool {
        self.halted.is_none() && (!self.is_out_of_time || self.machine.is_finished())
    }

    fn start_reviews(&mut self) -> Result<(), RunError> {
        if !self.may_review() {
            return Ok(());
        }
        if self.machine.is_finished() {
            self.reviews.sweep(self.session, self.is_out_of_time)?;
        }
        // Beside researchers the adversary has one lane. Once they are done it has theirs.
        let has_all_lanes = self.machine.is_finished() && self.machine.is_parallel();
        let lanes = if has_all_lanes {
            self.session.options.jobs.get()
        } else {
            1
        };
        while self.reviews.running < lanes
            && let Some((queued, adversary_call)) = self.reviews.start_next(self.session)?
        {
            let (runner, context) = (self.session.runner.clone(), self.session.context.clone());
            self.calls.spawn(async move {
                Finished::Review(queued, adversary_call.run(&runner, &context).await)
            });
        }
        Ok(())
    }
}

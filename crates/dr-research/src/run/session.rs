//! What a run holds from taking the lock to letting it go.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use dr_agent::{AgentEvent, CallContext};
use dr_changelog::{Mode, Outcome, Record};
use dr_roadmap::{TaskId, TaskState};
use dr_scoring::Trust;
use dr_store::StoreError;
use jiff::SignedDuration;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::data_index::DataIndex;
use super::pending_claims::PendingClaims;
use super::receipts::Receipts;
use crate::writer::{Edit, ProjectWriter, text_digest};
use crate::{
    Ending, Event, Project, RunError, RunOptions, Runner, StopCause, Summary, Task, spend,
};

/// How long the files may lag behind the journal while nothing happens.
const IDLE_FLUSH: Duration = Duration::from_millis(200);

/// The state of one run. Only the task that drives the run touches it; calls get copies of what
/// they need, and their results are recorded here.
pub(crate) struct Session {
    pub(crate) runner: Runner,
    pub(crate) options: RunOptions,
    /// The plan files, as they were when last read.
    pub(crate) project: Project,
    /// Holds the lock.
    pub(crate) writer: ProjectWriter,
    /// Given to every call. Its interrupt also stops the others when one finds the runtime unusable.
    pub(crate) context: CallContext,
    /// What has happened so far.
    pub(crate) summary: Summary,
    /// Tasks that failed in this run, and that no improvement has since redone.
    pub(crate) failed: HashSet<TaskId>,
    pub(super) receipts: Receipts,
    pub(crate) index: DataIndex,
    pub(super) pending: PendingClaims,
    agent_events: UnboundedReceiver<AgentEvent>,
    /// When the clock's elapsed time reaches this, no more tasks start.
    deadline: Duration,
}

impl Session {
    pub(super) fn open(
        runner: &Runner,
        before: &Project,
        options: &RunOptions,
    ) -> Result<Self, RunError> {
        let root = before.root();
        let mut writer = ProjectWriter::open(root, runner.disk.clone(), runner.clock.clone())?;
        let project = Project::load(root.path()).map_err(RunError::Stalled)?;
        let receipts = Receipts::open(&project, runner.disk.clone())?;
        let open = project.tasks().iter().filter(|task| task.is_open());
        let tasks = open.map(|task| task.id.clone()).collect();
        writer.record(vec![Edit::SetTasks {
            tasks,
            state: TaskState::Open,
        }])?;

        let (sender, agent_events) = unbounded_channel();
        let forward = move |event: &AgentEvent| drop(sender.send(event.clone()));
        let session = Self {
            context: CallContext::new(runner.interrupt.child(), Arc::new(forward)),
            deadline: runner.clock.elapsed().saturating_add(options.max_time),
            runner: runner.clone(),
            options: options.clone(),
            summary: Summary {
                ending: Ending::Complete,
                done: 0,
                failed: 0,
                phases: Vec::new(),
                improvements: Vec::new(),
                trust: Trust::default().into(),
                spent: Default::default(),
            },
            project,
            writer,
            receipts,
            index: DataIndex::default(),
            pending: PendingClaims::default(),
            failed: HashSet::new(),
            agent_events,
        };
        session
            .project
            .warnings()
            .into_iter()
            .for_each(|warning| session.warn(warning));
        let was_reopened = |task: &&Task| {
            task.is_open() && before.task(&task.id).is_some_and(|task| !task.is_open())
        };
        for task in session.project.tasks().iter().filter(was_reopened) {
            session.warn(format!(
                "the box of {} was cleared, as the run that was killed had not ended that task",
                task.id
            ));
        }
        Ok(session)
    }

    /// Lets go of the project after `error`, and hands that back.
    pub(super) fn abandon(mut self, error: RunError) -> RunError {
        let is_flushed = self.writer.flush().is_ok();
        self.emit_notices();
        // A journal that stayed would undo the ticks that the user makes before the next run.
        if is_flushed {
            let _ = self.writer.close();
        }
        error
    }

    fn emit_notices(&mut self) {
        std::mem::take(&mut self.writer.notices)
            .into_iter()
            .for_each(|notice| self.warn(notice));
    }

    /// Logs why the run stopped, if it did so early, and brings the files up to date.
    pub(super) fn record_ending(&mut self, ending: &Ending) -> Result<(), StoreError> {
        self.drain_agent_events()?;
        let reason = match ending {
            Ending::Stopped { message, .. } => Some(message.clone()),
            Ending::Interrupted => Some("interrupted".into()),
            _ => None,
        };
        if let Some(reason) = reason {
            self.writer.log(Record::Stopped { reason })?;
        }
        self.writer.flush()?;
        self.emit_notices();
        Ok(())
    }

    pub(super) fn close(self, ending: Ending, trust: Trust) -> Result<Summary, RunError> {
        self.writer.close()?;
        Ok(Summary {
            ending,
            failed: self.failed.len(),
            trust: trust.into(),
            ..self.summary
        })
    }

    pub(crate) fn emit(&self, event: Event) {
        self.runner.events.emit(&event);
    }

    pub(crate) fn warn(&self, message: String) {
        self.emit(Event::Warning { message });
    }

    pub(super) fn warn_and_log(&mut self, message: String) -> Result<(), StoreError> {
        self.warn(message.clone());
        self.writer.log(Record::Warning { message })
    }

    /// The tick and the changelog line of a task that has ended.
    pub(crate) fn ending_edits(
        &self,
        task: &Task,
        outcome: Outcome,
        summary: &str,
        mode: Option<Mode>,
    ) -> Vec<Edit> {
        let state = match outcome {
            Outcome::Done => TaskState::Done,
            Outcome::Fail => TaskState::Failed,
        };
        let line = self.writer.line(Record::Task {
            id: task.id.to_string(),
            outcome,
            output: task.output.clone().unwrap_or_default(),
            summary: self.redact(summary),
            mode,
        });
        vec![
            Edit::EndTask {
                task: task.id.clone(),
                state,
                text: text_digest(&task.text),
                left_work: false,
            },
            line,
        ]
    }

    /// `text` without any secret of the environment or the project's `.env` files.
    pub(crate) fn redact(&self, text: &str) -> String {
        self.receipts.redactor.redact(text).into_owned()
    }

    pub(super) fn is_reviewable(&self, file: &str) -> bool {
        self.options.adversary && !self.pending.unreviewable.contains(file)
    }

    /// The ending, if the run is interrupted or out of time.
    pub(crate) fn limit_reached(&self) -> Option<Ending> {
        if self.runner.interrupt.is_raised() {
            return Some(Ending::Interrupted);
        }
        (self.runner.clock.elapsed() >= self.deadline).then(|| {
            let limit =
                SignedDuration::try_from(self.options.max_time).unwrap_or(SignedDuration::MAX);
            Ending::stopped(
                StopCause::Time,
                format!("the time limit of {limit:#} is reached"),
            )
        })
    }

    /// Waits for `work`, and meanwhile records what agents report and flushes when idle.
    pub(crate) async fn attend<T>(
        &mut self,
        work: impl Future<Output = T>,
    ) -> Result<T, StoreError> {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                biased;
                Some(event) = self.agent_events.recv() => self.on_agent_event(event)?,
                done = &mut work => return self.drain_agent_events().map(|()| done),
                () = tokio::time::sleep(IDLE_FLUSH) => self.writer.tend()?,
            }
        }
    }

    /// Brings the files up to date, and reads the plan files again.
    pub(crate) fn reload(&mut self) -> Result<(), RunError> {
        self.writer.flush()?;
        self.project = Project::load(self.project.root().path()).map_err(RunError::Stalled)?;
        Ok(())
    }

    fn drain_agent_events(&mut self) -> Result<(), StoreError> {
        self.emit_notices();
        while let Ok(event) = self.agent_events.try_recv() {
            self.on_agent_event(event)?;
        }
        Ok(())
    }

    fn on_agent_event(&mut self, event: AgentEvent) -> Result<(), StoreError> {
        match event {
            AgentEvent::RateLimited {
                message,
                wait,
                until_reset,
                ..
            } => {
                if until_reset {
                    self.deadline = self.deadline.saturating_add(wait);
                }
                let wait_seconds = wait.as_secs_f64();
                self.writer.log(Record::RateLimit {
                    wait_seconds: wait_seconds.ceil() as u64,
                    reason: message.clone(),
                })?;
                self.emit(Event::RateLimited {
                    message,
                    wait_seconds,
                });
            }
            AgentEvent::Spent(spent) => {
                self.summary.spent += spent.usage;
                self.writer.record(
                    spend::edit(self.runner.clock.now(), spent.clone())
                        .into_iter()
                        .collect(),
                )?;
                self.emit(Event::Spent(spent));
            }
            AgentEvent::Warning(message) => self.warn(message),
            _ => {}
        }
        Ok(())
    }
}

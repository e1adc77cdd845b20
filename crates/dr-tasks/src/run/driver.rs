//! The loop that starts tasks, checks the gate and writes the report.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use dr_agent::Interrupt;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::Run;
use super::agents::Agents;
use super::landing::Landing;
use super::workplace::Handover;
use crate::error::Result;
use crate::queue::Queue;
use crate::state::VERSION;
use crate::{
    Event, Knowledge, Options, Report, Saved, Status, Step, Stop, Task, TaskList, TaskReport,
    TestRun, reply, rules, shell, tree,
};

pub(super) struct Driver<'a> {
    pub(super) run: &'a Run,
    pub(super) list: &'a TaskList,
    pub(super) knowledge: &'a Knowledge,
    pub(super) agents: Agents<'a>,
    pub(super) options: &'a Options,
    /// `None` when tasks run in the checkout.
    pub(super) landing: Option<Landing>,
    pub(super) handover: Mutex<Handover>,
    pub(super) saved: Mutex<Vec<Saved>>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Driver<'a> {
    /// `branch` is that of an earlier run, to carry on with.
    pub(super) fn new(
        run: &'a Run,
        list: &'a TaskList,
        knowledge: &'a Knowledge,
        agents: Agents<'a>,
        options: &'a Options,
        status: tree::Status,
        branch: Option<String>,
    ) -> Result<Self> {
        let branch = branch.unwrap_or_else(|| format!("run-tasks/{}", run.name));
        let landing = (options.uses_worktrees())
            .then(|| Landing::new(&run.project, branch, &status))
            .transpose()?;
        let mut handover = Handover::default();
        handover.status = Some(status);
        Ok(Self {
            run,
            list,
            knowledge,
            agents,
            options,
            landing,
            handover: Mutex::new(handover),
            saved: Mutex::new(run.recovered.clone()),
        })
    }

    pub(super) async fn drive(
        &self,
        mut queue: Queue<'_>,
        mut failures: BTreeMap<String, Option<String>>,
    ) -> Report {
        let state = &self.run.project.state;
        let mut running = FuturesUnordered::new();
        let (mut stop, mut scores, mut gates) = (None, Vec::new(), FuturesUnordered::new());
        loop {
            if self.interrupt().is_raised() {
                stop = Some(Stop::Interrupted);
            }
            while stop.is_none()
                && gates.is_empty()
                && running.len() < self.options.jobs.get()
                && let Some((task, scope)) = queue.start()
            {
                running.push(self.carry_out(task, scope));
            }
            // Both are polled, so that a slow gate command does not stall the other tasks.
            let (report, stopped) = tokio::select! {
                biased;
                Some(verdict) = gates.next() => {
                    stop = stop.or(Result::err(verdict));
                    continue;
                }
                Some(ended) = running.next() => ended,
                else => break,
            };
            stop = stop.or(stopped);
            match report.status {
                Status::Committed => drop(failures.remove(&report.task.id)),
                Status::Stopped => {}
                _ => drop(failures.insert(report.task.id.clone(), report.saved.clone())),
            }
            self.run.warn_if(state.set_failures(&failures));
            if report.status != Status::Stopped && stop.is_none() {
                let committed = report.status == Status::Committed;
                scores.push(rules::counted_score(report.score(), committed));
                gates.push(self.gate(report.task.number, rules::work_quality(&scores)));
            }
            self.run.events.emit(&Event::TaskEnded(report.clone()));
            for blocked in queue.finish(report) {
                let blocked = queue.reports[blocked - 1].clone();
                self.run.events.emit(&Event::TaskEnded(blocked));
            }
        }
        let stop = stop.or(queue.has_ready().then_some(Stop::TaskLimit));
        self.conclude(queue.reports, stop).await
    }

    async fn gate(&self, task: usize, work_quality: f64) -> Result<(), Stop> {
        let composite = match &self.options.gate_command {
            None => rules::composite(self.knowledge.health().score, work_quality),
            Some(script) => {
                lock(&self.handover).status = None;
                let project = &self.run.project;
                let command = self.command(script, &project.folder_in(&project.git));
                let output = shell::run("gate command", script, command, self.interrupt()).await?;
                shell::require_success("gate command", script, &output)?;
                reply::composite(&output.stdout.text()).ok_or_else(|| {
                    Stop::Broken(format!(
                        "the last line that the gate command `{script}` printed is not a number from 0 to 100"
                    ))
                })?
            }
        };
        self.run.events.emit(&Event::Gate { task, composite });
        if composite < rules::GATE {
            return Err(Stop::Gate(composite));
        }
        Ok(())
    }

    async fn conclude(&self, tasks: Vec<TaskReport>, mut stop: Option<Stop>) -> Report {
        let project = &self.run.project;
        let mut final_tests = Vec::new();
        // Even with no new commit, as the run that made them may have died before its own.
        let has_commits = tasks.iter().any(|task| task.status == Status::Committed);
        if (stop.is_none() || has_commits && stop != Some(Stop::Interrupted))
            && let Err(failed) = self.final_tests(&tasks, &mut final_tests).await
        {
            stop = match (stop, failed) {
                (None, failed) | (_, failed @ Stop::Interrupted) => Some(failed),
                (first, failed) => {
                    let warning = format!("the final tests did not run: {failed}");
                    self.run.events.emit(&Event::warning(warning));
                    first
                }
            };
        }
        // A journal that is still there needs the snapshot.
        if !project.needs_recovery() && lock(&self.handover).is_pinned {
            let unpin = project.git.command(["update-ref", "-d"]);
            let unpinned = unpin.arg(self.run.reference("untracked")).run();
            self.run.warn_if(unpinned.map_err(Into::into));
        }
        let report = Report {
            version: VERSION,
            run: self.run.name.clone(),
            tasks,
            stop,
            final_tests,
            saved: lock(&self.saved).clone(),
            branch: (self.landing.as_ref()).and_then(|landing| landing.finish(project)),
            spend: lock(&self.agents.spend).clone(),
        };
        if report.tasks.iter().any(|task| !task.attempts.is_empty()) {
            self.run.warn_if(project.state.set_last_run(&report));
        }
        report
    }

    /// A later task can break what an earlier one's tests had proved.
    async fn final_tests(&self, tasks: &[TaskReport], runs: &mut Vec<TestRun>) -> Result<(), Stop> {
        let mut scripts = Vec::new();
        let committed = tasks.iter().filter(|task| task.commit.is_some());
        for script in committed.filter_map(|report| report.task.tests.as_deref()) {
            if !scripts.contains(&script) {
                scripts.push(script);
            }
        }
        if scripts.is_empty() {
            return Ok(());
        }
        let mut place = self.enter(None).await?;
        self.step(None, Step::Tests);
        let tested = async {
            for script in scripts {
                runs.push(self.test(&mut place, script).await?);
            }
            Ok(())
        };
        let tested = tested.await;
        self.leave(place, None)?;
        tested
    }

    pub(super) fn step(&self, task: Option<&Task>, step: Step) {
        let task = task.map(|task| task.number);
        self.run.events.emit(&Event::Step { task, step });
    }

    pub(super) fn interrupt(&self) -> &Interrupt {
        &self.agents.context.interrupt
    }
}

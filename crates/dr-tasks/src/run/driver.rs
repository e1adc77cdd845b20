//! The loop that starts tasks, checks the gate, and ends with the final tests and the merge.

use dr_process::{Command, Ending};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::checkpoint::Checkpoint;
use super::context::Context;
use super::task::TaskRunner;
use super::workplace::Workplaces;
use crate::queue::Queue;
use crate::state::Failures;
use crate::{
    Branch, Event, Knowledge, Status, Step, Stop, TaskReport, TestRun, reply, rules, shell,
};

pub(super) struct Driver<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) knowledge: &'a Knowledge,
    pub(super) places: &'a Workplaces<'a>,
    pub(super) tasks: TaskRunner<'a>,
}

/// How a run ended.
pub(super) struct Conclusion {
    pub(super) stop: Option<Stop>,
    pub(super) final_tests: Vec<TestRun>,
    pub(super) branch: Option<Branch>,
}

impl Driver<'_> {
    /// Runs the tasks, and gives the reason if it could not run them all.
    pub(super) async fn drive(
        &self,
        queue: &mut Queue<'_>,
        mut failures: Failures,
    ) -> Option<Stop> {
        let Context {
            run,
            options,
            interrupt,
            ..
        } = self.context;
        let mut running = FuturesUnordered::new();
        let (mut stop, mut scores, mut gates) = (None, Vec::new(), FuturesUnordered::new());
        loop {
            if interrupt.is_raised() {
                stop = Some(Stop::Interrupted);
            }
            while stop.is_none()
                && gates.is_empty()
                && running.len() < options.jobs.get()
                && let Some((task, scope)) = queue.start()
            {
                running.push(self.tasks.carry_out(task, scope));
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
            self.remember(&report, &queue.reports, &mut failures);
            if !matches!(report.status, Status::Stopped | Status::SetAside) && stop.is_none() {
                let committed = report.status == Status::Committed;
                scores.push(rules::counted_score(report.score(), committed));
                gates.push(self.gate(report.task.number, rules::work_quality(&scores)));
            }
            run.events.emit(&Event::TaskEnded(report.clone()));
            for blocked in queue.finish(report) {
                run.events
                    .emit(&Event::TaskEnded(queue.reports[blocked - 1].clone()));
            }
        }
        let set_aside = queue
            .reports
            .iter()
            .find(|task| task.status == Status::SetAside);
        let red = set_aside.and_then(|task| task.last_attempt()?.tests.as_ref()).map(|tests| {
            Stop::Broken(format!(
                "`{}` failed before the tasks' changes too; mend it and run again, which takes up the work that was set aside",
                tests.command
            ))
        });
        stop.or(red)
            .or(queue.has_ready().then_some(Stop::TaskLimit))
    }

    /// Records for later runs how a task ended. `others` are the run's tasks.
    fn remember(&self, report: &TaskReport, others: &[TaskReport], failures: &mut Failures) {
        let (context, task) = (self.context, &report.task);
        match report.status {
            Status::Stopped => return,
            Status::Committed | Status::SetAside => {
                failures.remove(&context.key(task));
                failures.remove(&task.id);
            }
            _ => drop(failures.insert(context.key(task), report.saved.clone())),
        }
        if report.status == Status::SetAside {
            // The first task to meet the failure was no more to blame than this one.
            let met_it = |other: &&TaskReport| {
                let problems = other.attempts.last().map(|last| &last.problems[..]);
                matches!(problems, Some([crate::Problem::Tests(tests)]) if tests.failed_before)
            };
            for other in others.iter().filter(met_it) {
                failures.remove(&context.key(&other.task));
            }
        }
        context
            .run
            .warn_if(context.run.project.state.set_failures(failures));
        if report.status != Status::SetAside {
            context.run.warn_if(Checkpoint::remove(context, task));
        }
    }

    async fn gate(&self, task: usize, work_quality: f64) -> Result<(), Stop> {
        let composite = match &self.context.options.gate_command {
            None => rules::composite(self.knowledge.health().score, work_quality),
            Some(script) => self.gate_command(script).await?,
        };
        self.context
            .run
            .events
            .emit(&Event::Gate { task, composite });
        if composite < rules::GATE {
            return Err(Stop::Gate(composite));
        }
        Ok(())
    }

    async fn gate_command(&self, script: &str) -> Result<f64, Stop> {
        let Context {
            run,
            options,
            interrupt,
            redactor,
            ..
        } = self.context;
        let broken =
            |what: String| Stop::Broken(format!("the gate command `{script}` {}", what.trim_end()));
        self.places.forget_status();
        let folder = run.project.folder_in(&run.project.git);
        // A change can remove the last file of the project's folder, and the folder with it.
        let _ = std::fs::create_dir_all(&folder);
        let command = Command::shell(script)
            .current_dir(folder)
            .timeout(options.command_timeout);
        let output = command.run(b"", interrupt).await;
        let output = output.map_err(|error| broken(format!("could not start: {error}")))?;
        match output.ending {
            Ending::Exited(0) => reply::composite(&output.stdout.text()).ok_or_else(|| {
                broken("printed a last line that is not a number from 0 to 100".into())
            }),
            Ending::Interrupted => Err(Stop::Interrupted),
            ending => Err(broken(format!(
                "{ending}\n{}",
                shell::excerpt(&output, redactor)
            ))),
        }
    }

    pub(super) async fn conclude(
        &self,
        tasks: &[TaskReport],
        mut stop: Option<Stop>,
    ) -> Conclusion {
        let (run, mut final_tests) = (self.context.run, Vec::new());
        let scripts = self.final_scripts(tasks);
        let has_commits = tasks.iter().any(|task| task.status == Status::Committed);
        // Even with no new commit, as the run that made them may have died before its own.
        if (stop.is_none() || has_commits && stop != Some(Stop::Interrupted))
            && let Err(failed) = self.final_tests(&scripts, &mut final_tests).await
        {
            stop = match (stop, failed) {
                (None, failed) | (_, failed @ Stop::Interrupted) => Some(failed),
                (first, failed) => {
                    run.warn(format!("the final tests did not run: {failed}"));
                    first
                }
            };
        }
        let objection = if !final_tests.iter().all(TestRun::passed) {
            Some("the final tests failed")
        } else if final_tests.len() < scripts.len() {
            Some("the final tests did not run")
        } else {
            self.context
                .options
                .no_merge
                .then_some("you passed --no-merge")
        };
        let landing = self.places.landing.as_ref();
        let (branch, fault) = landing
            .and_then(|landing| landing.finish(run, objection))
            .unzip();
        Conclusion {
            stop: stop.or(fault.flatten()),
            final_tests,
            branch,
        }
    }

    /// A later task can break what an earlier one's tests had proved.
    fn final_scripts<'t>(&'t self, tasks: &'t [TaskReport]) -> Vec<&'t str> {
        let mut committed = tasks.iter().filter(|task| task.commit.is_some()).peekable();
        let suite = committed.peek().and(self.context.list.final_tests());
        let mut scripts = Vec::new();
        for script in committed
            .filter_map(|report| report.task.tests.as_deref())
            .chain(suite)
        {
            if !scripts.contains(&script) {
                scripts.push(script);
            }
        }
        scripts
    }

    async fn final_tests(&self, scripts: &[&str], runs: &mut Vec<TestRun>) -> Result<(), Stop> {
        if scripts.is_empty() {
            return Ok(());
        }
        let mut place = self.places.enter(None).await?;
        self.context.step(None, Step::Tests);
        let tested = async {
            for script in scripts {
                runs.push(self.places.test(&mut place, script).await?);
            }
            Ok(())
        };
        let tested = tested.await;
        self.places.leave(place, None)?;
        tested
    }
}

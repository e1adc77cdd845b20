//! One run, from taking the lock to the report.

mod agents;
mod checkpoint;
mod checks;
mod committing;
mod context;
mod driver;
mod landing;
mod machine;
mod preflight;
mod recover;
mod reporter;
mod task;
mod workplace;
mod worktree;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use dr_agent::{Clock, Dispatcher, EventSink, Interrupt};
use dr_store::{Holder, Lock};

use self::agents::Agents;
use self::context::{Context, RunId};
use self::driver::Driver;
use self::landing::Landing;
use self::reporter::Reporter;
use self::task::TaskRunner;
use self::workplace::Workplaces;
use crate::error::Result;
use crate::history::list_label;
use crate::queue::Queue;
use crate::tree::Status;
use crate::{Event, Knowledge, Options, Plan, Project, Report, Saved, TaskList, TaskReport};

/// The right to change a project, which one run holds at a time.
///
/// Agents, tests and hooks are awaited. Git's own short steps block the calling thread, which
/// keeps them from being cut in half by an interrupt.
pub struct Run {
    id: RunId,
    reporter: Arc<Reporter>,
    recovered: Vec<Saved>,
    _lock: Lock,
}

impl Run {
    /// Takes the project's lock, and clears up after a run that died.
    ///
    /// That puts back a task file which the dead run's agent had broken or deleted, so read it afterwards.
    ///
    /// # Errors
    ///
    /// If another run holds the lock, git has no identity, or HEAD or the task file has
    /// changed since a crash.
    pub fn begin(
        project: &Project,
        clock: &dyn Clock,
        events: Arc<dyn EventSink<Event>>,
    ) -> Result<Self> {
        preflight::check_variables()?;
        let now = clock.now();
        let holder = Holder::new(format!("run-tasks, since {now:.0}"), dr_process::owner_id());
        let lock = Lock::acquire(&project.lock_path(), &holder)?;
        if let Some(dead) = lock.abandoned_by() {
            // In a copy of a repository, the run that seems dead may be alive in the original.
            let original = project
                .state
                .run_record()
                .and_then(|record| Lock::holder(&record.lock));
            if original.is_none_or(|alive| alive.token != dead.token) {
                dr_process::end_survivors(&dead.token);
            }
        }
        let name = unused_name(project, &now.strftime("%Y%m%d-%H%M%S").to_string())?;
        let reporter = Arc::new(Reporter::new(&name, project.state.clone(), events));
        let id = RunId {
            project: project.clone(),
            name,
            events: reporter.clone(),
        };
        if let Ok(Some(report)) = project.state.latest_report()
            && report.in_progress
        {
            id.warn_if(project.state.set_report(&report.into_died()));
        }
        let recovered = recover::recover(&id, lock.abandoned_by().is_some())?;
        preflight::check_identity(&project.git)?;
        Ok(Self {
            id,
            reporter,
            recovered,
            _lock: lock,
        })
    }

    /// What [`begin`](Self::begin) saved of a run that died.
    pub fn recovered(&self) -> &[Saved] {
        &self.recovered
    }

    /// Runs the open tasks of `list`. A dropped future is the same as a crash.
    ///
    /// # Errors
    ///
    /// If the repository is in no state to start, before any call is made. Whatever goes wrong
    /// later is the report's [`stop`](Report::stop).
    pub async fn execute(
        self,
        list: &TaskList,
        knowledge: &Knowledge,
        dispatcher: &Dispatcher,
        options: &Options,
        interrupt: &Interrupt,
    ) -> Result<Report> {
        let (run, project) = (&self.id, &self.id.project);
        let status = Status::of(&project.git)?;
        let history = project.history(list, status.head.as_deref(), options)?;
        let mut queue = Queue::new(list, &history, &project.folder)?;
        preflight::check_tree(&project.git, &status, list, options)?;
        preflight::check_branch(history.branch.as_deref(), options)?;
        history
            .warnings
            .iter()
            .for_each(|warning| run.warn(warning));

        let base = take_over_details(project, &mut queue.reports).or(status.head.clone());
        let branch = history
            .branch
            .unwrap_or_else(|| format!("run-tasks/{}", run.name));
        let landing = options
            .uses_worktrees()
            .then(|| Landing::new(project, branch, &status));
        let context = &Context {
            run,
            list,
            list_label: list_label(list, &project.git),
            options,
            interrupt,
            redactor: dispatcher.redactor(),
            sandbox: dispatcher.sandbox(),
        };
        let places = &Workplaces::new(context, status, landing.transpose()?)?;
        let (agents, failures) = (Agents::new(context, dispatcher), project.state.failures()?);
        let tasks = TaskRunner::new(context, knowledge, &agents, places);
        let driver = Driver {
            context,
            knowledge,
            places,
            tasks,
        };

        let plan = Plan::of(queue.clone()).tasks;
        let is_shown = |task: &&TaskReport| task.earlier.is_some() || plan.contains(&task.task);
        self.reporter.begin(
            queue.reports.iter().filter(is_shown).cloned().collect(),
            base,
        );
        run.events.emit(&Event::RunStarted {
            run: run.name.clone(),
            tasks: plan,
        });
        let stop = driver.drive(&mut queue, failures).await;
        let end = driver.conclude(&queue.reports, stop).await;
        let saved = [self.recovered.clone(), places.finish()].concat();
        let report = Report {
            stop: end.stop,
            final_tests: end.final_tests,
            branch: end.branch,
            saved,
            spend: agents.calls.take(),
            ..self.reporter.finish(queue.reports)
        };
        run.warn_if(project.state.set_report(&report));
        Ok(report)
    }
}

/// Gives the tasks that are committed or failed what the last report said of them, so that a list
/// which takes several runs ends with one whole report. If any is committed, gives that report's base.
fn take_over_details(project: &Project, tasks: &mut [TaskReport]) -> Option<String> {
    let earlier = project.state.latest_report().ok()??;
    let by_id: HashMap<_, _> = (earlier.tasks.iter())
        .map(|old| (&old.task.id, old))
        .collect();
    let mut base = None;
    for task in tasks
        .iter_mut()
        .filter(|task| task.commit.is_some() || task.saved.is_some())
    {
        let is_same = |old: &&&TaskReport| match task.commit {
            Some(_) => old.commit == task.commit,
            None => old.saved == task.saved,
        };
        if let Some(old) = by_id.get(&task.task.id).filter(is_same) {
            task.earlier = old.last_attempt().cloned().map(Box::new);
            (task.contract, task.usage) = (old.contract.clone(), old.usage);
            base = base.or(task.commit.as_ref().and(earlier.base.clone()));
        }
    }
    base
}

/// Two runs can start in one second, and the second must not take over the first's refs.
fn unused_name(project: &Project, time: &str) -> Result<String> {
    let list = project
        .git
        .command(["for-each-ref", "--format=%(refname)/"]);
    let taken = list
        .args(["refs/run-tasks/", "refs/heads/run-tasks/"])
        .text()?;
    let later = (2..).map(|nth| format!("{time}-{nth}"));
    let mut names = [time.to_owned()].into_iter().chain(later);
    let name = names.find(|name| !taken.contains(&format!("run-tasks/{name}/")));
    Ok(name.unwrap_or_default())
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("project", &self.id.project)
            .field("name", &self.id.name)
            .finish_non_exhaustive()
    }
}

//! One run, from taking the lock to the report.

mod agents;
mod driver;
mod landing;
mod preflight;
mod recover;
mod task;
mod workplace;

use std::fmt;
use std::sync::Arc;

use dr_agent::{Clock, Dispatcher, EventSink, Interrupt};
use dr_store::{Holder, Lock};

use self::driver::Driver;
use crate::error::Result;
use crate::queue::Queue;
use crate::tree::{Keeper, Status};
use crate::{Event, Knowledge, Options, Plan, Project, Report, Saved, TaskList};

/// The right to change a project, which one run holds at a time.
///
/// Agents, tests and hooks are awaited. Git's own short steps block the calling thread, which
/// keeps them from being cut in half by an interrupt.
pub struct Run {
    project: Project,
    name: String,
    events: Arc<dyn EventSink<Event>>,
    recovered: Vec<Saved>,
    _lock: Lock,
}

impl Run {
    /// Takes the project's lock, and clears up after a run that died.
    ///
    /// That puts back a task file which the dead run's agent had changed, so read it afterwards.
    ///
    /// # Errors
    ///
    /// If another run holds the lock, git has no identity, or HEAD has moved since a crash.
    pub fn begin(
        project: &Project,
        clock: &dyn Clock,
        events: Arc<dyn EventSink<Event>>,
    ) -> Result<Self> {
        preflight::check_git(&project.git)?;
        let now = clock.now();
        let who = format!("run-tasks, since {now:.0}");
        let holder = Holder::new(who, dr_process::owner_id());
        // Outside the state folder, so that it holds even if an agent deletes that.
        let lock = Lock::acquire(&project.git.common_dir().join("run-tasks.lock"), &holder)?;
        if let Some(dead) = lock.abandoned_by() {
            dr_process::end_survivors(&dead.token);
        }
        let mut run = Self {
            name: unused_name(project, &now.strftime("%Y%m%d-%H%M%S").to_string())?,
            project: project.clone(),
            events,
            recovered: Vec::new(),
            _lock: lock,
        };
        run.recovered = run.recover()?;
        Ok(run)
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
        let status = Status::of(&self.project.git)?;
        let past = self.project.past(list, status.head.as_deref(), options)?;
        let queue = Queue::new(list, &past.history, &self.project.folder)?;
        preflight::check_tree(&self.project.git, &status, list, options)?;
        preflight::check_branch(past.branch.as_deref(), options)?;
        for warning in past.renamed {
            self.events.emit(&Event::warning(warning));
        }
        self.events.emit(&Event::RunStarted {
            run: self.name.clone(),
            tasks: Plan::of(queue.clone()).tasks,
        });
        let agents = agents::Agents::new(dispatcher, options, interrupt, self.events.clone());
        let driver = Driver::new(&self, list, knowledge, agents, options, status, past.branch)?;
        Ok(driver.drive(queue, self.project.state.failures()?).await)
    }

    fn reference(&self, label: &str) -> String {
        format!("refs/run-tasks/{}/{label}", self.name)
    }

    fn keeper(&self, label: &str, subject: &str) -> Keeper {
        Keeper {
            reference: self.reference(label),
            subject: format!("run-tasks saved: {subject}"),
            folder: (self.project.git.git_dir().join("run-tasks-kept")).join(&self.name),
            events: self.events.clone(),
        }
    }
}

/// Two runs can start in one second, and the second must not take over the first's refs.
fn unused_name(project: &Project, time: &str) -> Result<String> {
    let list = project
        .git
        .command(["for-each-ref", "--format=%(refname)/"]);
    let taken = list.args(["refs/run-tasks/", "refs/heads/run-tasks/"]);
    let taken = taken.text()?;
    let later = (2..).map(|nth| format!("{time}-{nth}"));
    let mut names = [time.to_owned()].into_iter().chain(later);
    let name = names.find(|name| !taken.contains(&format!("run-tasks/{name}/")));
    Ok(name.unwrap_or_default())
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("project", &self.project)
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

//! What every part of a run needs to know.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dr_agent::{EventSink, Interrupt};
use dr_change::TestCommand;
use dr_git::Git;
use dr_process::Sandbox;
use dr_text::Redactor;

use crate::error::Result;
use crate::tree::Keeper;
use crate::{Event, Options, Project, Step, Task, TaskList, history};

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where a run works, what it is called, and whom it tells.
pub(super) struct RunId {
    pub(super) project: Project,
    pub(super) name: String,
    pub(super) events: Arc<dyn EventSink<Event>>,
}

impl RunId {
    pub(super) fn reference(&self, label: &str) -> String {
        format!("refs/run-tasks/{}/{label}", self.name)
    }

    pub(super) fn keeper(&self, label: &str, subject: &str) -> Keeper {
        Keeper {
            reference: self.reference(label),
            subject: format!("run-tasks saved: {subject}"),
            folder: (self.project.git.git_dir().join("run-tasks-kept")).join(&self.name),
            events: self.events.clone(),
            saved: Vec::new(),
        }
    }

    pub(super) fn warn(&self, message: impl Into<String>) {
        self.events.emit(&Event::warning(message));
    }

    pub(super) fn warn_if(&self, result: Result<()>) {
        if let Err(error) = result {
            self.warn(error.to_string());
        }
    }
}

/// A run, with what it was asked to do.
pub(super) struct Context<'a> {
    pub(super) run: &'a RunId,
    pub(super) list: &'a TaskList,
    /// What commits call the list's file.
    pub(super) list_label: Option<String>,
    pub(super) options: &'a Options,
    pub(super) interrupt: &'a Interrupt,
    pub(super) redactor: &'a Redactor,
    pub(super) sandbox: Option<&'a Sandbox>,
}

impl Context<'_> {
    pub(super) fn step(&self, task: Option<&Task>, step: Step) {
        let task = task.map(|task| task.number);
        self.run.events.emit(&Event::Step { task, step });
    }

    pub(super) fn key(&self, task: &Task) -> String {
        history::key(task, self.list_label.as_deref())
    }

    /// A test or setup command that is to run in `tree`, and may write only there.
    pub(super) fn command(&self, script: &str, tree: &Git) -> TestCommand {
        let mut command = TestCommand::new(script)
            .timeout(self.options.command_timeout)
            .redactor(self.redactor.clone());
        if let Some(sandbox) = self.sandbox {
            command = command.sandbox(sandbox, tree.root());
        }
        match self.run.project.git.root() {
            checkout if checkout == tree.root() => command,
            checkout => command.in_copy(checkout, tree.root()),
        }
    }
}

//! A run, or its plan.

use std::sync::Arc;

use dr_agent::{Interrupt, SystemClock};
use dr_cli::{Console, Exit, Failure};
use dr_git::GitError;
use dr_tasks::{Options, Plan, Project, Report, Run, Stop, TaskList, TasksError};
use serde::Serialize;

use crate::args::{Cli, RunArgs};
use crate::progress::Progress;
use crate::{folders, input, summary};

/// The last line of `--json`, and what `--notify` is given.
#[derive(Serialize)]
#[serde(tag = "event", rename = "finished")]
struct Finished<'a> {
    exit_code: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(flatten)]
    report: Option<&'a Report>,
}

pub(crate) async fn run(
    cli: &Cli,
    console: &Console,
    interrupt: &Interrupt,
) -> Result<Exit, Failure> {
    let outcome = match cli.run.dry_run {
        true => dry_run(cli, console, interrupt).await,
        false => run_and_report(cli, console, interrupt).await,
    };
    match outcome {
        // A list with nothing left to do ends the run early, and is no error.
        Err(failure) if failure.exit == Exit::Done => {
            console.progress(failure.message);
            Ok(Exit::Done)
        }
        outcome => outcome,
    }
}

async fn run_and_report(
    cli: &Cli,
    console: &Console,
    interrupt: &Interrupt,
) -> Result<Exit, Failure> {
    let outcome = execute(cli, console, interrupt).await;
    console.clear();
    let exit = outcome.as_ref().map_or_else(|failure| failure.exit, exit);
    let finished = Finished {
        exit_code: exit.code(),
        error: (outcome.as_ref().err().filter(|_| exit != Exit::Done))
            .map(|failure| &*failure.message),
        report: outcome.as_ref().ok(),
    };
    match &outcome {
        _ if cli.json => console.json(&finished),
        Ok(report) => console.result(summary::report(report)),
        Err(_) => {}
    }
    cli.common.notify(&finished, console, interrupt).await;
    match outcome?.stop {
        None | Some(Stop::Interrupted | Stop::Gate(_) | Stop::TaskLimit) => Ok(exit),
        Some(stop) => Err(Failure::stopped(stop)),
    }
}

async fn execute(cli: &Cli, console: &Console, interrupt: &Interrupt) -> Result<Report, Failure> {
    let file = cli.run.file.as_deref();
    let mut list = input::tasks(&cli.run, console, interrupt).await;
    // A file that a dead run's agent broke or deleted is about to be put back.
    let project = Project::open(".");
    if file.is_none() || !project.as_ref().is_ok_and(Project::needs_recovery) {
        list = Ok(list?);
    }
    let project = project.map_err(Failure::bad_input)?;
    let knowledge = folders::open_knowledge(cli.knowledge.as_deref())?;
    if let Some(folder) = cli.knowledge.as_deref().filter(|folder| !folder.exists()) {
        console.warning(format!(
            "there is no {}, so no lessons are known",
            folder.display()
        ));
    }
    let clock = Arc::new(SystemClock::new());
    let logs = project.log_folder();
    let dispatcher =
        cli.agents
            .dispatcher(&logs, dr_cli::PermissionMode::Auto, clock.clone(), console);
    let dispatcher = dispatcher.await?;

    dr_cli::announce_sandbox(&dispatcher, console);

    let was_unrecovered = project.needs_recovery();
    let progress = Arc::new(Progress::new(console.clone(), cli.json));
    let run = Run::begin(&project, &*clock, progress).map_err(Failure::bad_input)?;
    if was_unrecovered && file.is_some_and(|file| file.is_file()) {
        list = input::tasks(&cli.run, console, interrupt).await;
    }
    let (list, options) = (list?, options(&cli.run));
    warn(&list, &options, console);
    let report = run.execute(&list, &knowledge, &dispatcher, &options, interrupt);
    report.await.map_err(Failure::bad_input)
}

async fn dry_run(cli: &Cli, console: &Console, interrupt: &Interrupt) -> Result<Exit, Failure> {
    let list = input::tasks(&cli.run, console, interrupt).await?;
    let options = options(&cli.run);
    warn(&list, &options, console);
    let plan = match Project::open(".") {
        Err(TasksError::Git(GitError::NotARepository { .. })) => {
            Plan::new(&list).map_err(Into::into)
        }
        project => project.and_then(|project| project.plan(&list, &options)),
    };
    match plan.map_err(Failure::bad_input)? {
        plan if cli.json => console.json(&plan),
        plan => console.result(summary::plan(&plan, &list)),
    }
    Ok(Exit::Done)
}

pub(crate) fn status(cli: &Cli, console: &Console) -> Result<Exit, Failure> {
    let report = Project::open(".").and_then(|project| project.status());
    match report.map_err(Failure::bad_input)? {
        report if cli.json => console.json(&report),
        Some(report) => console.result(report.to_markdown().trim_end()),
        None => console.result("No task has run in this repository."),
    }
    Ok(Exit::Done)
}

fn warn(list: &TaskList, options: &Options, console: &Console) {
    list.warnings()
        .iter()
        .for_each(|text| console.warning(text));
    if options.jobs.get() > 1 && list.tasks().iter().any(|task| task.scope.is_empty()) {
        console.warning("a task with no scope may change anything, so it runs alone");
    }
    if options.require_proof && list.tasks().iter().any(|task| task.tests.is_none()) {
        console.warning("--require-proof does nothing for a task that has no `tests`");
    }
    if options.setup.is_some() && !options.uses_worktrees() {
        console.warning("--setup prepares worktrees, and does nothing without --worktree");
    }
}

fn options(args: &RunArgs) -> Options {
    let mut options = Options::default();
    options.worktree = args.worktree;
    options.jobs = args.jobs;
    options.setup.clone_from(&args.setup);
    options.no_merge = args.no_merge;
    options.commit_subject.clone_from(&args.commit_subject);
    options.require_proof = args.require_proof;
    options.retry_failed = args.retry_failed;
    options.gate_command.clone_from(&args.gate_command);
    options.agent_timeout = args.agent_timeout;
    options.command_timeout = args.test_timeout;
    options.worktree_folder = folders::worktrees().unwrap_or(options.worktree_folder);
    options
}

fn exit(report: &Report) -> Exit {
    match &report.stop {
        Some(stop) => stopped(stop),
        None if report.is_success() => Exit::Done,
        None => Exit::FellShort,
    }
}

pub(crate) fn stopped(stop: &Stop) -> Exit {
    match stop {
        Stop::Interrupted => Exit::Interrupted,
        _ => Exit::Stopped,
    }
}

//! Starting the research loop, and turning how it ended into an exit code.

use std::sync::Arc;

use dr_cli::{Exit, Failure};
use dr_research::{Ending, Project, RunError, RunOptions, Runner, Summary, Team};
use dr_sources::ProjectSources;
use serde_json::json;

use crate::app::App;
use crate::display::Display;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Job {
    Run,
    Improve,
    ReviewClaims,
}

pub(crate) async fn carry_out(
    app: &App,
    job: Job,
    project: &Project,
    options: &RunOptions,
    team: Team,
    sources: Arc<ProjectSources>,
    display: Display,
) -> Result<Summary, Failure> {
    let work = async |runner: &Runner| match job {
        Job::Run => runner.run(project, options).await,
        Job::Improve => runner.improve(project, options).await,
        Job::ReviewClaims => runner.review_claims(project, options).await,
    };
    with_runner(app, team, sources, display, work).await
}

/// Gives `work` a runner that reports to `display`, and tidies up after it.
pub(crate) async fn with_runner<T>(
    app: &App,
    team: Team,
    sources: Arc<ProjectSources>,
    display: Display,
    work: impl AsyncFnOnce(&Runner) -> Result<T, RunError>,
) -> Result<T, Failure> {
    let display = Arc::new(display);
    let runner = Runner::new(team, sources.clone())
        .with_clock(app.clock.clone())
        .with_events(display.clone())
        .with_interrupt(app.interrupt.clone());
    let result = work(&runner).await;
    display.finish();
    // A refused run must not tidy the cache of the run that holds the lock.
    if !matches!(result, Err(RunError::Refused(_))) {
        sources
            .end_run()
            .into_iter()
            .for_each(|warning| app.console.warning(warning));
    }
    result.map_err(failure_of)
}

pub(crate) fn failure_of(error: RunError) -> Failure {
    match error {
        RunError::Refused(_) => Failure::bad_input(error),
        _ => Failure::stopped(error),
    }
}

/// Tells whoever is listening how it ended.
pub(crate) async fn conclude(app: &App, result: Result<Summary, Failure>) -> Result<Exit, Failure> {
    let (exit, mut news) = match &result {
        Ok(summary) => (exit_of(summary), json!(summary)),
        Err(failure) => (
            failure.exit,
            json!({"ending": "error", "message": failure.message}),
        ),
    };
    news["event"] = "run_ended".into();
    news["exit_code"] = exit.code().into();
    if app.flags.json {
        app.console.json(&news);
    }
    app.flags
        .common
        .notify(&news, &app.console, &app.interrupt)
        .await;
    result.map(|_| exit)
}

fn exit_of(summary: &Summary) -> Exit {
    match summary.ending {
        Ending::Complete if summary.failed == 0 => Exit::Done,
        Ending::Complete => Exit::FellShort,
        Ending::PlanWritten | Ending::SequentialOnly => Exit::AwaitingReview,
        Ending::Interrupted => Exit::Interrupted,
        _ => Exit::Stopped,
    }
}

//! A run, or an improvement, from the flags to the exit code.

use std::collections::BTreeSet;
use std::sync::Arc;

use dr_cli::{Exit, Failure};
use dr_research::{Ending, Plan, Project, RunError, RunOptions, Runner, Summary, Team};
use dr_roadmap::Permission;
use dr_sources::ProjectSources;
use serde_json::json;

use crate::args::{ImproveArgs, RunArgs};
use crate::display::Display;
use crate::{App, plan, summary};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Job {
    Run,
    Improve,
    ReviewClaims,
}

pub(crate) async fn run(app: &mut App, args: &RunArgs) -> Result<Exit, Failure> {
    app.flags.agents.wait_for_reset |= args.overnight;
    let app = &*app;
    let prepare = || {
        let project = app.project()?;
        let (options, permission) = args.resolve(project.defaults())?;
        // Before a runtime is looked for, so that bad input is the first thing a user hears of.
        project.check_run(&options).map_err(Failure::bad_input)?;
        Ok::<_, Failure>((project, options, permission))
    };
    if args.dry_run {
        let (project, options, permission) = prepare()?;
        let plan = Plan::of_run(&project, &options).map_err(Failure::bad_input)?;
        summary::announce(app, &options, permission);
        project
            .warnings()
            .iter()
            .for_each(|warning| app.console.warning(warning));
        let outputs: BTreeSet<_> = plan
            .phases
            .iter()
            .flat_map(|phase| &phase.tasks)
            .filter_map(|row| row.output.as_ref())
            .collect();
        for file in project
            .data_files()
            .iter()
            .filter(|file| outputs.contains(file))
        {
            project.data(file).map_err(Failure::stopped)?;
        }
        plan::show_dry_run(app, &plan);
        return Ok(Exit::Done);
    }
    let work = async {
        let (project, options, permission) = prepare()?;
        let sources = app.sources(&project)?;
        let team = app.team(&project, &sources, permission).await?;
        summary::announce(app, &options, permission);
        let display = Display::new(app, permission == Permission::Ask);
        let job = if args.claims_only {
            Job::ReviewClaims
        } else {
            Job::Run
        };
        let summary = carry_out(app, job, &project, &options, team, sources, display).await?;
        match job {
            Job::Run => summary::show_run(app, &project, &options, &summary),
            _ => summary::show_brief(app, &project, &summary),
        }
        Ok(summary)
    };
    conclude(app, work.await).await
}

pub(crate) async fn improve(app: &App, args: &ImproveArgs) -> Result<Exit, Failure> {
    let work = async {
        let project = app.project()?;
        let (options, permission) = args.resolve(project.defaults())?;
        let sources = app.sources(&project)?;
        let team = app.team(&project, &sources, permission).await?;
        if team.coach.is_none() {
            return Err(Failure::bad_input(
                "the reader has no instructions to improve; choose another --runtime",
            ));
        }
        let summary = carry_out(
            app,
            Job::Improve,
            &project,
            &options,
            team,
            sources,
            Display::new(app, true),
        )
        .await?;
        summary::show_brief(app, &project, &summary);
        Ok(summary)
    };
    conclude(app, work.await).await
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
    let display = Arc::new(display);
    let runner = Runner::new(team, sources.clone())
        .with_clock(app.clock.clone())
        .with_events(display.clone())
        .with_interrupt(app.interrupt.clone());
    let result = match job {
        Job::Run => runner.run(project, options).await,
        Job::Improve => runner.improve(project, options).await,
        Job::ReviewClaims => runner.review_claims(project, options).await,
    };
    display.finish();
    // A refused run must not tidy the cache of the run that holds the lock.
    if !matches!(result, Err(RunError::Refused(_))) {
        sources
            .end_run()
            .into_iter()
            .for_each(|warning| app.console.warning(warning));
    }
    result.map_err(|error| match error {
        RunError::Refused(_) => Failure::bad_input(error),
        _ => Failure::stopped(error),
    })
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

/// The failure of a command whose one call was halted.
pub(crate) fn halted(halt: dr_agent::Halt) -> Failure {
    let is_interrupt = halt == dr_agent::Halt::Interrupted;
    Failure::new(
        if is_interrupt {
            Exit::Interrupted
        } else {
            Exit::Stopped
        },
        halt,
    )
}

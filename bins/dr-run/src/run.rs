//! `dr-run` with no subcommand: a run.

use std::collections::BTreeSet;

use dr_cli::{Exit, Failure};
use dr_research::Plan;
use dr_roadmap::Permission;

use crate::app::App;
use crate::display::Display;
use crate::run_args::RunArgs;
use crate::runner::{Job, carry_out, conclude};
use crate::{plan, summary, team};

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
        let team = team::choose(app, &project, &sources, permission).await?;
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

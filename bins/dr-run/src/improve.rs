//! `dr-run improve`.

use std::num::NonZeroUsize;
use std::time::Duration;

use dr_cli::{Exit, Failure, parse_duration};
use dr_research::RunOptions;
use dr_roadmap::{Defaults, Permission};

use crate::app::App;
use crate::display::Display;
use crate::run_args::{RunArgs, Word};
use crate::runner::{Job, carry_out, conclude};
use crate::{summary, team};

#[derive(Debug, clap::Args)]
pub(crate) struct ImproveArgs {
    /// A mode, and `auto` or `ask`, as for a run
    #[arg(value_name = "MODE", ignore_case = true)]
    words: Vec<Word>,

    /// How many changes to try
    #[arg(long, value_name = "N", default_value = "1")]
    cycles: NonZeroUsize,

    /// How many tasks to try each on, failed and worst first
    #[arg(long, value_name = "N", default_value = "5")]
    sample: NonZeroUsize,

    /// Leave the claims of new entries pending
    #[arg(long)]
    no_adversary: bool,

    /// How long a researcher may take [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    task_timeout: Option<Duration>,
}

impl ImproveArgs {
    fn resolve(&self, defaults: &Defaults) -> Result<(RunOptions, Permission), Failure> {
        let mut run = RunArgs::default();
        run.words.clone_from(&self.words);
        (run.no_adversary, run.task_timeout) = (self.no_adversary, self.task_timeout);
        let (mut options, permission) = run.resolve(defaults)?;
        options.improve_cycles = self.cycles;
        options.improve_sample = self.sample;
        Ok((options, permission))
    }
}

pub(crate) async fn run(app: &App, args: &ImproveArgs) -> Result<Exit, Failure> {
    let work = async {
        let project = app.project()?;
        let (options, permission) = args.resolve(project.defaults())?;
        let sources = app.sources(&project)?;
        let team = team::choose(app, &project, &sources, permission).await?;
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

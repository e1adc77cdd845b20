//! `dr-run refresh`.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use dr_cli::{Console, Exit, Failure, parse_duration};
use dr_research::{Project, RefreshPlan, Refreshed, RunOptions, Runner, Summary};
use dr_roadmap::{Defaults, Permission};
use dr_sources::ProjectSources;
use dr_text::{counted, one_line, truncate};
use serde::Serialize;
use serde_json::{Value, json};

use crate::app::App;
use crate::display::Display;
use crate::run_args::{RunArgs, Word};
use crate::runner::{conclude, failure_of, with_runner};
use crate::{summary, team};

/// Of each kind of thing. `--json` gives them all.
const MOST_LISTED: usize = 20;

#[derive(Debug, clap::Args)]
pub(crate) struct RefreshArgs {
    /// A mode, and `auto` or `ask`, as for a run
    #[arg(value_name = "MODE", ignore_case = true)]
    words: Vec<Word>,

    /// Fetch only the pages that were last fetched at least this long ago, such as 30d
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    older_than: Option<Duration>,

    /// Show what has changed and what would run; call no model and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Leave the claims of changed sources pending
    #[arg(long)]
    no_adversary: bool,

    /// How many tasks run at once in a parallel mode [default: 5]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// How long a researcher may take [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    task_timeout: Option<Duration>,
}

impl RefreshArgs {
    fn resolve(&self, defaults: &Defaults) -> Result<(RunOptions, Permission), Failure> {
        let mut run = RunArgs::default();
        run.words.clone_from(&self.words);
        (run.no_adversary, run.task_timeout) = (self.no_adversary, self.task_timeout);
        let (mut options, permission) = run.resolve(defaults)?;
        options.jobs = self.jobs.unwrap_or(options.jobs);
        Ok((options, permission))
    }
}

pub(crate) async fn run(app: &App, args: &RefreshArgs) -> Result<Exit, Failure> {
    let project = app.project()?;
    let (options, permission) = args.resolve(project.defaults())?;
    project.check_run(&options).map_err(Failure::bad_input)?;
    if !args.dry_run {
        let saved = app.saved_sources(&project)?;
        let pinning = project.pin_verdicts(&saved, app.clock.clone());
        app.unless_interrupted(pinning).await?.map_err(failure_of)?;
    }

    let mut config = app.sources_config();
    config.refetch_older_than = Some(args.older_than.unwrap_or_default());
    config.read_only = args.dry_run;
    let sources = Arc::new(app.open_sources(project.root(), config)?);
    let plan = app
        .unless_interrupted(RefreshPlan::of(&project, &*sources))
        .await?;
    let plan = plan.map_err(Failure::bad_input)?;
    if args.dry_run || plan.is_empty() {
        sources
            .end_run()
            .into_iter()
            .for_each(|warning| app.console.warning(warning));
        match app.flags.json {
            true => emit(app, "refresh_planned", &plan),
            false => show_plan(&app.console, &plan),
        }
        return Ok(Exit::Done);
    }
    conclude(
        app,
        refresh(app, &project, &options, permission, sources).await,
    )
    .await
}

async fn refresh(
    app: &App,
    project: &Project,
    options: &RunOptions,
    permission: Permission,
    sources: Arc<ProjectSources>,
) -> Result<Summary, Failure> {
    let team = team::choose(app, project, &sources, permission).await?;
    summary::announce(app, options, permission);
    let work = async |runner: &Runner| runner.refresh(project, options).await;
    let refreshed = with_runner(app, team, sources, Display::new(app, true), work).await?;
    let Refreshed {
        plan,
        changes,
        summary,
        ..
    } = refreshed;
    if app.flags.json {
        emit(app, "refreshed", &json!({"plan": plan, "changes": changes}));
        return Ok(summary);
    }
    summary::show_brief(app, project, &summary);
    show_sources(&app.console, &plan);
    let lines = changes.iter().map(|it| {
        format!(
            "{}, {}: {} -> {}",
            it.entity,
            it.field_name,
            shown(&it.old),
            shown(&it.new)
        )
    });
    list(&app.console, "Values superseded", lines);
    if changes.is_empty() {
        app.console.result("No value was superseded.");
    }
    app.console.result(
        "`dr-run review` lists what is marked, and `dr-run report` writes the report again.",
    );
    Ok(summary)
}

fn emit(app: &App, event: &str, fields: &impl Serialize) {
    let mut line = json!(fields);
    line["event"] = event.into();
    app.console.json(&line);
}

fn show_plan(console: &Console, plan: &RefreshPlan) {
    show_sources(console, plan);
    if plan.is_empty() {
        return console.result("Nothing has changed in the sources that could be read.");
    }
    let stale = plan
        .stale_values
        .iter()
        .map(|it| format!("{}, {}: {}", it.entity, it.field_name, shown(&it.value)));
    list(console, "Values to look for again", stale);
    console.result(format_args!(
        "To run again: {}. To add: {}. No longer standing: {}.",
        counted(plan.rerun_tasks.len(), "task", "tasks"),
        counted(plan.new_tasks.len(), "task", "tasks"),
        counted(plan.lapsed_verdicts, "verdict", "verdicts"),
    ));
}

fn show_sources(console: &Console, plan: &RefreshPlan) {
    list(
        console,
        "Sources changed",
        plan.changed_sources.iter().cloned(),
    );
    list(
        console,
        "Sources gone",
        plan.missing_sources.iter().cloned(),
    );
    list(console, "New documents", plan.new_documents.iter().cloned());
    list(
        console,
        "Sources that could not be read",
        plan.unavailable_sources.iter().cloned(),
    );
}

fn list(console: &Console, title: &str, lines: impl ExactSizeIterator<Item = String>) {
    let count = lines.len();
    if count > 0 {
        console.result(format_args!("{title}: {count}"));
    }
    lines
        .take(MOST_LISTED)
        .for_each(|line| console.result(format_args!("  {}", one_line(&line))));
    if count > MOST_LISTED {
        console.result(format_args!("  and {} more", count - MOST_LISTED));
    }
}

/// A value as JSON, so that its ends show, and cut to fit a line.
pub(crate) fn shown(value: &Value) -> String {
    one_line(&truncate(&value.to_string(), 80))
}

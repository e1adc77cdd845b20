//! `dr-run check`: the citations of any report, audited with no project.

mod folders;
mod progress;
mod terminal;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use dr_agent::Halt;
use dr_check::{AgentJudge, Audit, Cache, Judge, Outcome, Report, ReportSources, SavedCopies};
use dr_cli::{Exit, Failure, PermissionMode, RuntimeName};
use dr_sources::SourcesConfig;
use dr_text::counted;

use self::folders::Folders;
use self::progress::{Announced, Meter};
use crate::app::{App, halted};
use crate::reader;
use crate::side_calls::SideCalls;

const OUTCOMES: &str = "\
Exit codes: 1 if a claim is contradicted, not stated, only partly supported or cites a dead source;
else 3 if a source could not be read or the judge failed; else 0. 2 is bad input.";

#[derive(Debug, clap::Args)]
#[command(after_help = OUTCOMES)]
pub(crate) struct CheckArgs {
    /// The report: Markdown, text, HTML, PDF or an office file
    report: PathBuf,

    /// Check only that sources exist and hold the quotations and figures; ask no model
    #[arg(long)]
    code_only: bool,

    /// Saved copies of cited pages, each named by its address, reference number or title
    #[arg(long, value_name = "DIR")]
    sources: Option<PathBuf>,

    /// Write the page to FILE [default: NAME.check.html beside the report]
    #[arg(long, value_name = "FILE")]
    page: Option<PathBuf>,

    /// How many agent calls run at once [default: 4, or 1 under a cap]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub(crate) async fn run(app: &App, args: &CheckArgs) -> Result<Exit, Failure> {
    let config = app.sources_config();
    let report = app.unless_interrupted(Report::read(&args.report, &config.converter));
    let report = report.await?.map_err(Failure::bad_input)?;
    if report.claims().is_empty() {
        return Err(no_citations(&args.report, &report));
    }
    let saved = saved_copies(app, args, &report)?;
    let folders = Folders::new(&args.report, args.page.as_deref())?;
    // Chosen first, so that a wrong flag is known before any page is fetched.
    let choice = choose_judge(app, args, &folders).await?;

    let mut audit = by_code(app, &report, saved, &folders, config).await?;
    if audit.needs_judge() {
        match choice {
            Choice::Nobody => {}
            Choice::Agent(judge) => ask(app, &mut audit, &judge, &folders).await,
            Choice::Reader => match reader::judge(app).await {
                Ok(judge) => ask(app, &mut audit, &*judge, &folders).await,
                Err(failure) if failure.exit != Exit::Stopped => return Err(failure),
                Err(failure) => audit.note_failure(Halt::Unusable(failure.message).into()),
            },
        }
    }
    app.console.clear();
    if app.interrupt.is_raised() {
        return Err(halted(Halt::Interrupted));
    }
    let name = args
        .report
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let page = folders.save_page(&dr_check::page(&name, &report, &audit));
    match app.flags.json {
        true => app.console.json(&audit.to_json(&report)),
        false => terminal::show(&app.console, &report, &audit),
    }
    for failure in audit.failures() {
        app.console.warning(failure);
    }
    if let [first, ..] = report.unread_pages() {
        let pages = counted(report.unread_pages().len(), "page", "pages");
        app.console.warning(format_args!(
            "{pages} of the report could not be read, from page {first}"
        ));
    }
    app.console
        .progress(format_args!("The report, marked up: {}", page?.display()));
    let exit = exit(&report, &audit);
    app.flags
        .common
        .notify(&audit.to_json(&report), &app.console, &app.interrupt)
        .await;
    Ok(exit)
}

fn exit(report: &Report, audit: &Audit) -> Exit {
    let outcomes = || audit.findings().iter().map(|finding| finding.outcome);
    let is_incomplete = !audit.failures().is_empty() || !report.unread_pages().is_empty();
    if outcomes().any(Outcome::is_fault) {
        Exit::FellShort
    } else if is_incomplete || outcomes().any(|outcome| outcome == Outcome::Unreadable) {
        Exit::Stopped
    } else {
        Exit::Done
    }
}

fn no_citations(path: &Path, report: &Report) -> Failure {
    let why = match report.references().len() {
        0 => "it has no links, addresses, or marks with a reference list".to_owned(),
        listed => format!(
            "it lists {}, but no sentence points to one",
            counted(listed, "source", "sources")
        ),
    };
    Failure::bad_input(format!(
        "{} has no citations to check: {why}",
        path.display()
    ))
}

fn saved_copies(app: &App, args: &CheckArgs, report: &Report) -> Result<SavedCopies, Failure> {
    let Some(folder) = &args.sources else {
        return Ok(SavedCopies::default());
    };
    let saved = SavedCopies::find(folder, report).map_err(Failure::bad_input)?;
    for (address, copy) in saved.matched() {
        let line = format!("Reading {} for {address}", copy.display());
        app.console.progress(dr_text::one_line(&line));
    }
    if let [first, ..] = saved.unmatched() {
        app.console.warning(format_args!(
            "no cited source matches {}, such as {}; name a copy after its address or reference number",
            counted(saved.unmatched().len(), "saved file", "saved files"),
            first.display(),
        ));
    }
    Ok(saved)
}

enum Choice {
    Nobody,
    Agent(AgentJudge),
    /// Loaded only if there is something to read.
    Reader,
}

async fn choose_judge(app: &App, args: &CheckArgs, folders: &Folders) -> Result<Choice, Failure> {
    let agents = &app.flags.agents;
    if args.code_only {
        return Ok(Choice::Nobody);
    }
    if agents.named_runtime()? == Some(RuntimeName::Reader) {
        return Ok(Choice::Reader);
    }
    if !app.unless_interrupted(agents.has_runtime()).await?? {
        app.console.progress(
            "No agent or key was found, so the embedded model judges. --code-only does without it.",
        );
        return Ok(Choice::Reader);
    }
    let (mode, clock) = (PermissionMode::Auto, app.clock.clone());
    let dispatcher = agents
        .dispatcher(folders.logs(), mode, clock, &app.console)
        .await?;
    // An agent that reads strangers' pages starts where there is nothing to find. The user's own
    // command may name its script by a relative path.
    let folder = match dispatcher.runtime().name() == RuntimeName::Command.as_str() {
        true => std::env::current_dir().map_err(Failure::stopped)?,
        false => folders.empty(),
    };
    let jobs = args
        .jobs
        .map_or(if agents.has_budget() { 1 } else { 4 }, NonZeroUsize::get);
    let judge = AgentJudge::new(Arc::new(dispatcher), folder).with_calls_at_once(jobs);
    Ok(Choice::Agent(
        judge.with_variant(agents.runtime_identity()?),
    ))
}

async fn by_code(
    app: &App,
    report: &Report,
    saved: SavedCopies,
    folders: &Folders,
    mut config: SourcesConfig,
) -> Result<Audit, Failure> {
    // Fetching is free, and a page that has changed or gone must be noticed.
    config.refetch_older_than = (!config.offline).then_some(Duration::ZERO);
    let converter = config.converter.clone();
    let web = Arc::new(app.open_sources(&folders.pages, config)?);
    let sources = ReportSources::new(&folders.report, web.clone(), converter);
    let sources = sources.map_err(Failure::bad_input)?.with_saved(saved);
    let sources = Announced::new(sources, report, &app.console);
    let audit = app
        .unless_interrupted(Audit::by_code(report.claims(), &sources))
        .await;
    for warning in web.end_run() {
        app.console.warning(warning);
    }
    audit
}

async fn ask(app: &App, audit: &mut Audit, judge: &dyn Judge, folders: &Folders) {
    let (calls, cache) = (SideCalls::new(app), Cache::new(folders.judgements()));
    let mut meter = Meter::new(&app.console);
    let report = |progress| meter.show(progress);
    audit
        .judge(judge, Some(&cache), calls.context(), report)
        .await;
}

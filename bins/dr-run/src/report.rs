//! `dr-run report`.

use std::path::Path;
use std::sync::Arc;

use dr_agent::{Halt, Sources};
use dr_check::AgentJudge;
use dr_cli::{Exit, Failure, RuntimeName};
use dr_report::{Format, Report, Saved, SummaryError};
use dr_research::Project;
use dr_text::one_line;
use serde_json::json;

use crate::app::{App, halted};
use crate::side_calls::SideCalls;

#[derive(Debug, clap::Args)]
pub(crate) struct ReportArgs {
    /// Also write output/provenance.json: every claim with its quote and verdict
    #[arg(long)]
    provenance: bool,

    /// Also write output/report.csv, for a spreadsheet
    #[arg(long)]
    csv: bool,

    /// Call no agent. A stored summary stays in the report while the findings are the same
    #[arg(long)]
    no_summary: bool,

    /// Have the summary written again, although the findings are the same
    #[arg(long, conflicts_with = "no_summary")]
    new_summary: bool,
}

pub(crate) async fn run(app: &App, args: &ReportArgs) -> Result<Exit, Failure> {
    let project = app.project()?;
    let sources = app.sources_to_check(&project);
    let mut report = build(app, &project, &*sources).await?;
    report
        .warnings()
        .iter()
        .for_each(|warning| app.console.warning(one_line(warning)));
    let mut why_no_summary = None;
    if args.new_summary || !report.has_summary() {
        why_no_summary = summarize(app, args, &project, &*sources, &mut report).await?;
    }
    if let Some(why) = why_no_summary.take_if(|_| report.has_summary()) {
        app.console
            .warning(format_args!("the stored summary stays: {why}"));
    }

    let mut formats = vec![Format::Markdown, Format::Html];
    formats.extend(args.provenance.then_some(Format::Provenance));
    formats.extend(args.csv.then_some(Format::Csv));
    let files = save(app, &project, &report, &formats)?;
    if app.flags.json {
        app.console.json(&json!({
            "files": files,
            "entities": report.entities(),
            "trust": report.trust(),
            "summary": why_no_summary.is_none(),
            "why_no_summary": why_no_summary,
        }));
        return Ok(Exit::Done);
    }
    app.console.result(report.trust());
    if let Some(why) = why_no_summary {
        app.console.result(format_args!("No summary: {why}"));
    }
    files
        .iter()
        .for_each(|file| app.console.result(format_args!("Wrote {}", file.path)));
    Ok(Exit::Done)
}

/// Writes the page alone, with no agent, and says where it is. The project is in `folder`.
pub(crate) async fn write_page(app: &App, folder: &Path) -> Result<(), Failure> {
    let project = Project::load(folder).map_err(Failure::bad_input)?;
    let report = build(app, &project, &*app.sources_to_check(&project)).await?;
    for file in save(app, &project, &report, &[Format::Html])? {
        let path = project.root().path().join(file.path);
        let path = path.to_string_lossy();
        if app.flags.json {
            app.console
                .json(&json!({"event": "report_written", "path": path}));
        } else {
            app.console.result(format_args!(
                "Open the report in a browser: {}",
                one_line(&path)
            ));
        }
    }
    Ok(())
}

async fn build(app: &App, project: &Project, sources: &dyn Sources) -> Result<Report, Failure> {
    let report = Report::checked(project, sources, app.clock.now());
    app.unless_interrupted(report)
        .await?
        .map_err(Failure::bad_input)
}

/// Gives the reason if no summary was written.
async fn summarize(
    app: &App,
    args: &ReportArgs,
    project: &Project,
    sources: &dyn Sources,
    report: &mut Report,
) -> Result<Option<String>, Failure> {
    if args.no_summary {
        return Ok(Some("--no-summary was given".into()));
    }
    if report.entities() == 0 {
        return Ok(Some(SummaryError::NoEntries.to_string()));
    }
    if app.flags.agents.named_runtime()? == Some(RuntimeName::Reader) {
        return Ok(Some("the reader cannot write one".into()));
    }
    let dispatcher = match app.dispatcher(project.root(), false).await {
        Ok(dispatcher) => Arc::new(dispatcher),
        Err(failure) if failure.exit == Exit::Stopped => {
            let cause = failure.message.lines().next().unwrap_or_default();
            let cause = cause.split(". ").next().unwrap_or_default();
            return Ok(Some(format!("{}; see `dr-run doctor`", one_line(cause))));
        }
        Err(failure) => return Err(failure),
    };
    app.console.begin_activity("writer", "writing the summary");
    let calls = SideCalls::new(app);
    let written = report
        .add_summary(project, &dispatcher, calls.context())
        .await;
    app.console.end_activity("writer");
    if written.is_ok() {
        app.console
            .begin_activity("judge", "weighing the summary against its sources");
        let judge = AgentJudge::new(dispatcher, project.root().path());
        for why in report
            .weigh_summary(sources, Some(&judge), calls.context())
            .await
        {
            app.console.warning(format_args!(
                "the summary is not wholly checked: {}",
                one_line(&why)
            ));
        }
        app.console.end_activity("judge");
    }
    calls.charge_to(project, app);
    if app.interrupt.is_raised() {
        return Err(halted(Halt::Interrupted));
    }
    Ok(written.err().map(|why| one_line(&why.to_string())))
}

fn save(
    app: &App,
    project: &Project,
    report: &Report,
    formats: &[Format],
) -> Result<Vec<Saved>, Failure> {
    let files = report.save(project, formats).map_err(Failure::stopped)?;
    for Saved {
        path, instead_of, ..
    } in &files
    {
        if let Some(usual) = instead_of {
            app.console.warning(format_args!(
                "{usual} belongs to a task or holds someone's own work, so the report is in {path}"
            ));
        }
    }
    Ok(files)
}

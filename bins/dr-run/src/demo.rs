//! `dr-run demo`: a small built-in project, researched by the embedded model.

use std::path::PathBuf;

use dr_cli::{Console, Exit, Failure, Tone};
use dr_research::{DataFile, Draft, Ending, Project, ProjectError, RunOptions, layout};
use dr_roadmap::Permission;
use dr_scoring::{Grounding, Verdict, entry_name};
use dr_text::one_line;
use serde_json::Value;

use crate::app::App;
use crate::display::Display;
use crate::runner::{self, Job};
use crate::{new, reader, report, summary};

const GOAL: &str = include_str!("../demo/research/PROJECT.md");
const FILES: [(&str, &str); 10] = [
    (layout::RULES[0], include_str!("../demo/CLAUDE.md.in")),
    (layout::TODO, include_str!("../demo/todo.md")),
    (layout::GOAL, GOAL),
    (layout::ROADMAP, include_str!("../demo/research/ROADMAP.md")),
    (
        layout::ARCHITECTURE,
        include_str!("../demo/research/ARCHITECTURE.md"),
    ),
    (
        "sources/cassini.md",
        include_str!("../demo/sources/cassini.md"),
    ),
    (
        "sources/hayabusa.md",
        include_str!("../demo/sources/hayabusa.md"),
    ),
    (
        "sources/new-horizons.md",
        include_str!("../demo/sources/new-horizons.md"),
    ),
    (
        "sources/rosetta.md",
        include_str!("../demo/sources/rosetta.md"),
    ),
    (
        "sources/voyager-2.md",
        include_str!("../demo/sources/voyager-2.md"),
    ),
];

#[derive(Debug, clap::Args)]
pub(crate) struct DemoArgs {
    /// Where to put the project. A demo that is there already is resumed
    #[arg(value_name = "DIR", default_value = "dr-demo")]
    folder: PathBuf,
}

pub(crate) async fn run(app: &App, args: &DemoArgs) -> Result<Exit, Failure> {
    let work = async {
        let goal = std::fs::read_to_string(args.folder.join(layout::GOAL));
        if !goal.is_ok_and(|goal| goal == GOAL) {
            Draft::from_files(FILES)
                .write(&args.folder)
                .map_err(new::failure)?;
        }
        app.console.progress(format_args!(
            "The demo project is in {}",
            one_line(&args.folder.to_string_lossy())
        ));
        let project = Project::load(&args.folder).map_err(Failure::bad_input)?;
        let (options, sources) = (RunOptions::default(), app.sources(&project)?);
        let team = reader::team(app, sources.clone()).await?;
        summary::announce(app, &options, Permission::Auto);
        let summary = runner::carry_out(
            app,
            Job::Run,
            &project,
            &options,
            team,
            sources,
            Display::new(app, true),
        )
        .await?;
        if summary.ending != Ending::Complete {
            summary::show_run(app, &project, &options, &summary);
        } else if !app.flags.json {
            show_entries(&app.console, &project).map_err(Failure::stopped)?;
            app.console
                .result(format_args!("\n{}", Tone::Strong.result(summary.trust)));
        }
        if summary.ending == Ending::Complete {
            report::write_page(app, &args.folder).await?;
        }
        Ok(summary)
    };
    runner::conclude(app, work.await).await
}

fn show_entries(console: &Console, project: &Project) -> Result<(), ProjectError> {
    for file in project.data_files() {
        let data = project.data(&file)?;
        for entry in data.entries() {
            show_entry(console, project, &data, &entry?)?;
        }
    }
    Ok(())
}

fn show_entry(
    console: &Console,
    project: &Project,
    data: &DataFile,
    entry: &Value,
) -> Result<(), ProjectError> {
    let fields = project.architecture().provenance_fields();
    let width = fields.iter().map(String::len).max().unwrap_or(0);
    console.result(format_args!(
        "\n{}",
        Tone::Strong.result(one_line(entry_name(entry).unwrap_or_default()))
    ));
    for field in fields {
        let value = one_line(
            &entry[field]
                .as_str()
                .map_or_else(|| entry[field].to_string(), str::to_owned),
        );
        let Some(claim) = dr_scoring::claims(entry, &[field]).pop() else {
            console.result(format_args!(
                "  {field:<width$}  {}",
                Tone::Faint.result(value)
            ));
            continue;
        };
        let verdict = match data.record_for(&claim)?.map(|record| record.verdict()) {
            Some(Verdict::Confirmed) => Tone::Good.result(Verdict::Confirmed),
            Some(Verdict::Refuted) => Tone::Bad.result(Verdict::Refuted),
            Some(other) => Tone::Doubtful.result(other),
            None => Tone::Faint.result("pending"),
        };
        let doubt = match claim.grounding {
            Grounding::Quoted => String::new(),
            other => format!(", {other}"),
        };
        console.result(format_args!(
            "  {field:<width$}  {value} [{verdict}{doubt}]"
        ));
        if let Some(quote) = &claim.source_quote {
            console.result(format_args!(
                "  {:width$}  {}",
                "",
                Tone::Faint.result(format_args!("\"{}\"", one_line(quote)))
            ));
        }
    }
    Ok(())
}

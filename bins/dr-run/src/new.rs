//! `dr-run new`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dr_cli::{Exit, Failure};
use dr_research::{Draft, DraftError, Field, Project};
use dr_sources::LeftOut;
use dr_store::Root;
use dr_text::one_line;
use serde_json::json;

use crate::app::{App, halted};
use crate::side_calls::SideCalls;
use crate::team;

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dr-run new ev --goal \"Who makes solid-state batteries, and how far along are they?\"
  dr-run new leases --sources ~/leases --field 'rent=What is the monthly rent?'")]
pub(crate) struct NewArgs {
    /// Where to put the project
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,

    /// What the research should answer; an agent plans it, unless there is a --field
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,

    /// Copy the documents of FOLDER into the project
    #[arg(long, value_name = "FOLDER")]
    sources: Option<PathBuf>,

    /// A question to ask of each document; may be repeated. Needs no agent
    #[arg(long = "field", value_name = "NAME=QUESTION", requires = "sources")]
    fields: Vec<Field>,
}

pub(crate) async fn run(app: &App, args: NewArgs) -> Result<Exit, Failure> {
    Draft::check_vacant(&args.folder).map_err(failure)?;
    let (documents, left_out) = match &args.sources {
        Some(folder) => documents_in(app, folder)?,
        None => Default::default(),
    };
    let goal = args.goal.clone().filter(|goal| !goal.trim().is_empty());
    let calls = SideCalls::new(app);
    let mut draft = if args.fields.is_empty() {
        let goal = match goal {
            Some(goal) => goal,
            None => ask_for_goal(app).await?,
        };
        have_drafted(app, &calls, &goal, &documents, &args).await?
    } else {
        let mut names = HashSet::new();
        if let Some(repeated) = args.fields.iter().find(|field| !names.insert(field.name())) {
            return Err(Failure::bad_input(format!(
                "two fields are called {}",
                repeated.name()
            )));
        }
        let goal = goal
            .as_deref()
            .unwrap_or("Answer the schema's questions for each document.");
        Draft::for_documents(goal, &documents, &args.fields)
    };
    if let Some(sources) = &args.sources {
        draft = draft.with_documents(sources, &documents);
    }
    draft.write(&args.folder).map_err(failure)?;

    let project = Project::load(&args.folder).map_err(Failure::stopped)?;
    calls.charge_to(&project, app);
    let (phases, tasks) = (project.roadmap().phases().len(), project.tasks().len());
    if app.flags.json {
        let left_out = left_out
            .iter()
            .map(|it| json!({"name": it.name, "reason": it.reason}));
        app.console.json(&json!({
            "folder": project.root().path().to_string_lossy(),
            "phases": phases,
            "tasks": tasks,
            "left_out": left_out.collect::<Vec<_>>(),
        }));
    } else {
        let folder = one_line(&args.folder.to_string_lossy());
        let how = if args.fields.is_empty() {
            "auto"
        } else {
            "--runtime reader"
        };
        app.console.result(format_args!(
            "Wrote a project to {folder} | phases: {phases} | tasks: {tasks}"
        ));
        app.console.result(format_args!(
            "Look over todo.md and .research/ARCHITECTURE.md, then in that folder run: dr-run {how}"
        ));
    }
    Ok(Exit::Done)
}

pub(crate) fn failure(error: DraftError) -> Failure {
    match error {
        DraftError::Store(_) => Failure::stopped(error),
        _ => Failure::bad_input(error),
    }
}

/// The documents of `folder`, and the files that are none. The user is told of each of those.
fn documents_in(app: &App, folder: &Path) -> Result<(Vec<String>, Vec<LeftOut>), Failure> {
    let listing = dr_sources::list_folder(&Root::new(folder).map_err(Failure::bad_input)?);
    listing
        .left_out
        .iter()
        .for_each(|it| app.console.warning(it));
    if listing.documents.is_empty() {
        return Err(Failure::bad_input(format!(
            "{} holds no document that can be read",
            folder.display()
        )));
    }
    Ok((listing.documents, listing.left_out))
}

async fn ask_for_goal(app: &App) -> Result<String, Failure> {
    let answer = match app.console.is_interactive() {
        true => {
            app.unless_interrupted(app.console.ask("What should the research answer?"))
                .await?
        }
        false => None,
    };
    answer.filter(|goal| !goal.trim().is_empty()).ok_or_else(|| {
        Failure::bad_input("give --goal TEXT for an agent to plan, or --sources FOLDER with --field 'NAME=QUESTION'")
    })
}

async fn have_drafted(
    app: &App,
    calls: &SideCalls,
    goal: &str,
    documents: &[String],
    args: &NewArgs,
) -> Result<Draft, Failure> {
    let root = Root::planned(&args.folder).map_err(Failure::bad_input)?;
    let dispatcher = app.dispatcher(&root, false).await?;
    let from = args.sources.clone().unwrap_or_default();
    let copies = Draft::from_files([]).with_documents(from, documents);
    let staged = copies.stage_documents().map_err(failure)?;
    let workplace = Root::new(staged.as_ref()).map_err(Failure::stopped)?;
    let sources = Arc::new(app.saved_sources_in(&workplace)?);
    let architect = team::architect(app, &dispatcher, sources);
    app.console
        .begin_activity("architect", "drafting the roadmap, tasks and schema");
    let draft = architect.draft(
        goal,
        documents,
        &args.folder,
        workplace.path(),
        calls.context(),
    );
    let draft = app.unless_interrupted(draft).await;
    app.console.clear();
    draft?.map_err(halted)?.map_err(|why| {
        Failure::new(
            Exit::FellShort,
            format!("no project was written, because the architect failed: {why}"),
        )
    })
}

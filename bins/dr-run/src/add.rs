//! `dr-run add`.

use std::sync::Arc;

use dr_cli::{Exit, Failure, RuntimeName};
use dr_research::{Addition, AdditionError, Field, Project, RunError, layout};
use dr_store::Lock;
use dr_text::{one_line, truncate};
use serde_json::json;

use crate::app::{App, halted};
use crate::side_calls::SideCalls;
use crate::team;

const MOST_TASKS_SHOWN: usize = 15;

#[derive(Debug, clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).args(["question", "fields"]),
    after_help = "\
Examples:
  dr-run add \"Which of these makers has a plant in Europe?\"
  dr-run add --field 'deposit=How large is the deposit?'"
)]
pub(crate) struct AddArgs {
    /// A further question; an agent plans a phase for it, on what is known
    question: Option<String>,

    /// A column to fill in for each entity; may be repeated. Needs no agent
    #[arg(long = "field", value_name = "NAME=QUESTION")]
    fields: Vec<Field>,

    /// The data file whose entities get the column [default: the first that tasks fill]
    #[arg(long, value_name = "FILE", conflicts_with = "question")]
    to: Option<String>,
}

pub(crate) async fn run(app: &App, args: &AddArgs) -> Result<Exit, Failure> {
    let old = app.project()?;
    let addition = match &args.question {
        Some(question) => have_planned(app, &old, question).await?,
        None => Addition::for_fields(&old, &args.fields, args.to.as_deref()).map_err(failure)?,
    };
    let new = addition.write(&old, app.clock.clone()).map_err(failure)?;
    show(app, args, &old, &new);
    Ok(Exit::Done)
}

fn failure(error: AdditionError) -> Failure {
    match error {
        AdditionError::Unwritten(RunError::Stalled(_)) => Failure::stopped(error),
        _ => Failure::bad_input(error),
    }
}

async fn have_planned(app: &App, project: &Project, question: &str) -> Result<Addition, Failure> {
    if question.trim().is_empty() {
        return Err(Failure::bad_input("the question is blank"));
    }
    if app.flags.agents.named_runtime()? == Some(RuntimeName::Reader) {
        return Err(Failure::bad_input(
            "the reader cannot plan; choose another --runtime, or ask with --field 'NAME=QUESTION'",
        ));
    }
    // Whatever would keep the plan from being written is found before it is paid for.
    project.current_phase().map_err(Failure::bad_input)?;
    if let Some(holder) = Lock::holder(&project.root().path().join(layout::LOCK)) {
        return Err(Failure::bad_input(format!(
            "a run holds the project ({holder}); add the question when it has ended"
        )));
    }
    let dispatcher = app.dispatcher(project.root(), false).await?;
    let architect = team::architect(app, &dispatcher, Arc::new(app.saved_sources(project)?));
    let calls = SideCalls::new(app);
    app.console
        .begin_activity("architect", "drafting a further phase");
    let addition = architect.extend(project, question, calls.context());
    let addition = app.unless_interrupted(addition).await;
    app.console.clear();
    calls.charge_to(project, app);
    addition?.map_err(halted)?.map_err(|why| {
        let message = format!("nothing was added, because the architect failed: {why}");
        Failure::new(Exit::FellShort, message)
    })
}

fn show(app: &App, args: &AddArgs, old: &Project, new: &Project) {
    let phases = new.roadmap().phases().iter();
    let phases: Vec<_> = phases.skip(old.roadmap().phases().len()).collect();
    let tasks: Vec<_> = phases.iter().flat_map(|it| new.tasks_of(&it.id)).collect();
    let fields: Vec<_> = args.fields.iter().map(Field::name).collect();
    let console = &app.console;
    if app.flags.json {
        let phases: Vec<_> = phases.iter().map(|phase| &phase.id).collect();
        return console.json(&json!({"phases": phases, "tasks": tasks, "fields": fields}));
    }
    if !fields.is_empty() {
        console.result(format_args!("Added to the schema: {}", fields.join(", ")));
    }
    for phase in &phases {
        let (name, count) = (one_line(&phase.name), new.counts(&phase.id).open);
        console.result(format_args!(
            "Added phase {}: {name} | tasks: {count}",
            phase.id
        ));
    }
    for task in tasks.iter().take(MOST_TASKS_SHOWN) {
        let text = one_line(&task.text);
        console.result(format_args!("  {}  {}", task.id, truncate(&text, 110)));
    }
    if let Some(rest @ 1..) = tasks.len().checked_sub(MOST_TASKS_SHOWN) {
        console.result(format_args!("  and {rest} more, in {}", layout::TODO));
    }
    let waits = !phases.is_empty() && !matches!(old.current_phase(), Ok(None));
    console.result(match waits {
        true => "Earlier phases come first. To run them all: dr-run --all-phases",
        false => "Run `dr-run` to have it answered.",
    });
}

//! `dr-run plan`, and showing a plan.

use std::sync::Arc;

use dr_cli::{Console, Exit, Failure};
use dr_planner::{Class, Recommendation};
use dr_research::{Agents, PhasePlan, Plan, PlanRow, Planner, layout};
use dr_store::OsDisk;
use dr_text::one_line;
use serde_json::json;

use crate::app::{App, halted};
use crate::side_calls::SideCalls;

pub(crate) const SEQUENTIAL_ADVICE: &str = "The planner recommends sequential execution for this phase. Consider running `dr-run sequential` instead.";

#[derive(Debug, clap::Args)]
pub(crate) struct PlanArgs {
    /// Also have the planner agent look for order that only the tasks' prose reveals
    #[arg(long)]
    ask_agent: bool,
}

pub(crate) async fn run(app: &App, args: &PlanArgs) -> Result<Exit, Failure> {
    let project = app.project()?;
    Plan::of(&project).map_err(Failure::bad_input)?;
    let mut advice = None;
    if args.ask_agent {
        let dispatcher = app.dispatcher(project.root(), false).await?;
        let agents = Agents::new(Arc::new(dispatcher), &project).map_err(Failure::bad_input)?;
        app.console
            .begin_activity("planner", "looking for order between tasks");
        let calls = SideCalls::new(app);
        let advised = agents
            .advise(&project.planned_tasks(), calls.context())
            .await;
        app.console.clear();
        calls.charge_to(&project, app);
        match advised.map_err(halted)? {
            Ok(given) => advice = Some(given),
            Err(why) => app.console.warning(format_args!(
                "the planner gave no advice, so the rules' plan stands: {why}"
            )),
        }
    }
    let plan = Plan::save(&project, advice, &OsDisk).map_err(Failure::stopped)?;
    if app.flags.json {
        app.console.json(&plan);
    } else {
        show_tasks(&app.console, &plan);
        app.console
            .result(format_args!("Parallel plan written to {}.", layout::PLAN));
    }
    Ok(Exit::Done)
}

pub(crate) fn show_dry_run(app: &App, plan: &Plan) {
    if app.flags.json {
        return app
            .console
            .json(&json!({"event": "dry_run", "phases": plan.phases}));
    }
    show_tasks(&app.console, plan);
    app.console.result(match plan.phases.is_empty() {
        true => "All phases are complete.",
        false => "This was a dry run: nothing was changed.",
    });
}

pub(crate) fn show_summary(console: &Console, plan: &Plan) {
    plan.phases
        .iter()
        .for_each(|phase| console.result(headline(phase)));
    if plan
        .phases
        .first()
        .is_some_and(|phase| phase.recommendation == Recommendation::SequentialOnly)
    {
        console.result(SEQUENTIAL_ADVICE);
    }
}

fn show_tasks(console: &Console, plan: &Plan) {
    for phase in &plan.phases {
        console.result(headline(phase));
        for PlanRow {
            task,
            class,
            reason,
            kind,
            output,
            ..
        } in &phase.tasks
        {
            let (kind, output) = (
                kind.to_string(),
                one_line(output.as_deref().unwrap_or("(no output)")),
            );
            console.result(format_args!(
                "  {task}  {class:<8}  {kind:<7}  {output}  {}",
                one_line(reason)
            ));
        }
    }
}

fn headline(phase: &PhasePlan) -> String {
    let count = |class| phase.tasks.iter().filter(|row| row.class == class).count();
    format!(
        "Phase {}: {} | {} | safe: {}, risky: {}, blocking: {}",
        phase.phase,
        one_line(&phase.name),
        phase.recommendation,
        count(Class::Safe),
        count(Class::Risky),
        count(Class::Blocking)
    )
}

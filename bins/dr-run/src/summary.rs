//! The first and last lines of a run.

use dr_changelog::Decision;
use dr_cli::Console;
use dr_research::{Ending, Project, RunOptions, Summary, layout};
use dr_roadmap::Permission;
use dr_text::one_line;
use serde_json::json;

use crate::app::App;

pub(crate) fn announce(app: &App, options: &RunOptions, permission: Permission) {
    let RunOptions {
        mode, adversary, ..
    } = options;
    if app.flags.json {
        let event = json!({"event": "run_started", "mode": mode, "permission": permission, "adversary": adversary});
        return app.console.json(&event);
    }
    let adversary = if *adversary { "enabled" } else { "disabled" };
    app.console.result(format_args!(
        "Mode: {mode} | Permissions: {permission} | Adversary: {adversary}"
    ));
}

pub(crate) fn show_run(app: &App, project: &Project, options: &RunOptions, summary: &Summary) {
    if app.flags.json {
        return;
    }
    let console = &app.console;
    match summary.ending {
        Ending::PlanWritten | Ending::SequentialOnly => {
            show_review_stop(console, summary.ending == Ending::PlanWritten)
        }
        Ending::Complete if summary.phases.is_empty() => {
            console.result("All phases are complete. Run `dr-run report` to write up the results.");
            console.result("`dr-run refresh` takes in new and changed sources, and `dr-run add` a further question.");
            if summary.trust.pending > 0 {
                console.result(format_args!(
                    "Claims that are pending: {}. `dr-run --claims-only` has them judged.",
                    summary.trust.pending
                ));
            }
        }
        _ => {
            show_totals(console, project, summary);
            if summary.ending == Ending::Complete {
                show_next_steps(console, options, summary);
            }
        }
    }
}

pub(crate) fn show_brief(app: &App, project: &Project, summary: &Summary) {
    if !app.flags.json {
        show_totals(&app.console, project, summary);
    }
}

fn show_totals(console: &Console, project: &Project, summary: &Summary) {
    let Summary { done, failed, .. } = summary;
    let resume = format!("In this run: {done} done, {failed} failed. Run again to resume.");
    match &summary.ending {
        Ending::Stopped { message, .. } => {
            console.error(format_args!("stopped: {}\n{resume}", one_line(message)))
        }
        Ending::Interrupted => console.progress(format_args!("Interrupted. {resume}")),
        _ => {}
    }
    if summary.trust.claims > 0 {
        console.result(summary.trust);
    }
    if !summary.spent.is_empty() {
        console.result(format_args!("Spent: {}", summary.spent));
    }
    if !summary.improvements.is_empty() {
        let cycles = project
            .improvements()
            .unwrap_or_else(|_| summary.improvements.clone());
        let first = cycles
            .first()
            .map(|first| format!("v{} ({}%)", first.researcher, first.old_pass_rate));
        let kept = cycles
            .iter()
            .filter(|cycle| cycle.decision == Decision::Kept);
        let later = kept.filter_map(|cycle| {
            Some(format!(
                "v{} ({}%)",
                cycle.researcher.saturating_add(1),
                cycle.new_pass_rate?
            ))
        });
        let versions: Vec<_> = first.into_iter().chain(later).collect();
        console.result(format_args!(
            "Researcher evolution: {}",
            versions.join(" → ")
        ));
        // A later attempt that came to nothing does not undo one that was kept.
        let mut decisions = summary.improvements.iter().map(|cycle| cycle.decision);
        let decision = decisions.find(|decision| *decision == Decision::Kept);
        console.result(format_args!(
            "Decision: {}",
            decision.unwrap_or(Decision::Reverted)
        ));
    }
}

fn show_review_stop(console: &Console, is_new: bool) {
    if is_new {
        console.result(format_args!(
            "Parallel plan written to {}. Review it, then run `dr-run parallel` again to proceed.",
            layout::PLAN
        ));
    } else {
        console.result(crate::plan::SEQUENTIAL_ADVICE);
    }
}

fn show_next_steps(console: &Console, options: &RunOptions, summary: &Summary) {
    let step =
        |command: &str, purpose: &str| console.result(format_args!("  {command:<14} — {purpose}"));
    let is_parallel = options.mode.is_parallel();
    console.result("\nNext steps:");
    step(
        "dr-run status",
        if is_parallel {
            "see overall progress (includes mode stats)"
        } else {
            "see overall progress"
        },
    );
    step("dr-run review", "validate data quality for this phase");
    if !is_parallel {
        step(
            "dr-run improve",
            "run self-improvement loop on the researcher",
        );
    }
    let Ok(project) = Project::load(".") else {
        return;
    };
    if matches!(project.roadmap().current(), Ok(None)) {
        step("dr-run report", "write up the results");
    } else {
        step("dr-run", "continue to next phase");
    }
    if summary
        .phases
        .iter()
        .any(|ended| project.counts(&ended.phase).failed > 0)
    {
        console.result("\nTo run the failed tasks again: dr-run --retry-failed");
    }
}

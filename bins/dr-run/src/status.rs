//! `dr-run status`.

use dr_cli::{Console, Exit, Failure, Tone};
use dr_report::{Activity, Completeness, NextStep, PhaseProgress, Spending, Status};
use dr_research::{Project, TrustSummary, layout};
use dr_roadmap::PhaseStatus;
use dr_text::{one_line, truncate};

use crate::app::App;

const BAR_WIDTH: usize = 20;
const MOST_DOCUMENTS_NAMED: usize = 10;

pub(crate) async fn run(app: &App) -> Result<Exit, Failure> {
    let project = app.project()?;
    let sources = app.sources_to_check(&project);
    let status = app
        .unless_interrupted(Status::checked(&project, &*sources))
        .await?;
    let status = status.map_err(Failure::bad_input)?;
    let console = &app.console;
    status
        .warnings
        .iter()
        .for_each(|warning| console.warning(one_line(warning)));
    if app.flags.json {
        console.json(&status);
        return Ok(Exit::Done);
    }

    show_phases(console, &status.phases);
    console.result(format_args!(
        "\nTasks: {}, of {}",
        status.tasks,
        status.tasks.total()
    ));
    show_completeness(console, status.completeness);
    if !status.unreadable.is_empty() {
        let files = one_line(&status.unreadable.join(", "));
        console.result(Tone::Bad.result(format_args!("Unreadable, so not counted: {files}")));
    }
    show_trust(console, &status);
    show_attention(console, &status);
    show_spend(console, &status.spend);
    show_activity(console, &status.activity);
    console.result(format_args!(
        "\n{} {}",
        Tone::Strong.result("Next:"),
        next_step(&project, &status.next)
    ));
    Ok(Exit::Done)
}

fn show_phases(console: &Console, phases: &[PhaseProgress]) {
    let width = phases
        .iter()
        .map(|phase| phase.id.to_string().len())
        .max()
        .unwrap_or(0);
    let counts_width = phases
        .iter()
        .map(|phase| phase.tasks.to_string().len())
        .max()
        .unwrap_or(0);
    for PhaseProgress {
        id,
        name,
        status,
        tasks,
        ..
    } in phases
    {
        let tone = match status {
            Some(PhaseStatus::Complete) => Tone::Good,
            Some(PhaseStatus::InProgress) => Tone::Strong,
            Some(PhaseStatus::NotStarted) => Tone::Faint,
            _ => Tone::Doubtful,
        };
        let cells = |count: usize| count * BAR_WIDTH / tasks.total().max(1);
        let (done, ended) = (cells(tasks.done), cells(tasks.done + tasks.failed));
        let line = format!(
            "Phase {:<width$}  {}  {}{}{}  {:<counts_width$}  {}",
            id.to_string(),
            tone.result(format_args!(
                "{:<11}",
                status.map_or("UNCLEAR", PhaseStatus::as_str)
            )),
            Tone::Good.result("█".repeat(done)),
            Tone::Bad.result("▒".repeat(ended - done)),
            Tone::Faint.result("·".repeat(BAR_WIDTH - ended)),
            tasks.to_string(),
            truncate(&one_line(name), 60),
        );
        console.result(line.trim_end());
    }
}

fn show_completeness(console: &Console, completeness: Completeness) {
    let Completeness {
        entries,
        entities,
        complete,
        incomplete,
        inaccessible,
        fields,
        filled,
        not_stated,
        never_looked_for,
        ..
    } = completeness;
    if entries == 0 {
        return console.result("Entries: none yet");
    }
    console.result(format_args!(
        "Entries: {entries} ({complete} complete, {incomplete} incomplete, {inaccessible} inaccessible) | entities: {entities}"
    ));
    if let Some(percent) = (filled * 100).checked_div(fields) {
        console.result(format_args!(
            "Fields filled: {filled} of {fields} ({percent}%) | not stated: {not_stated} | never looked for: {never_looked_for}"
        ));
    }
}

fn show_trust(console: &Console, status: &Status) {
    let TrustSummary {
        confirmed,
        weakened,
        refuted,
        unverifiable,
        pending,
        claims,
        ..
    } = status.trust;
    console.result(format_args!("\n{}", Tone::Strong.result(status.trust)));
    if claims > 0 {
        console.result(format_args!(
            "Claims: {confirmed} confirmed, {weakened} weakened, {refuted} refuted, {unverifiable} unverifiable, {pending} pending"
        ));
    }
    if !status.contested.is_empty() {
        console.result("Most contested:");
    }
    for entity in &status.contested {
        let name = one_line(&truncate(&entity.name, 60));
        console.result(format_args!(
            "  {name}: {} refuted, {} weakened, of {}",
            entity.refuted, entity.weakened, entity.claims
        ));
    }
}

fn show_attention(console: &Console, status: &Status) {
    let Status {
        attention,
        unread_documents: unread,
        ..
    } = status;
    let counts = [
        ("Claims whose source has changed", attention.changed_sources),
        ("Verdicts that no longer stand", attention.lapsed_verdicts),
        (
            "Values that are not in their quotes",
            attention.values_not_in_quotes,
        ),
        ("Values that are inferred", attention.inferred),
        (
            "Conclusions whose basis has changed",
            attention.marked_conclusions,
        ),
        ("Documents that no task has read", unread.len()),
    ];
    for (what, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
        console.result(Tone::Doubtful.result(format_args!("{what}: {count}")));
    }
    for url in unread.iter().take(MOST_DOCUMENTS_NAMED) {
        console.result(format_args!(
            "  {}",
            one_line(url.trim_start_matches("file:"))
        ));
    }
    if let Some(rest @ 1..) = unread.len().checked_sub(MOST_DOCUMENTS_NAMED) {
        console.result(format_args!("  and {rest} more; --json lists them all"));
    }
}

fn show_spend(console: &Console, spend: &Spending) {
    if !spend.total.is_empty() {
        console.result(format_args!("\nSpent: {}", spend.total));
        spend
            .by_role
            .iter()
            .for_each(|(role, usage)| console.result(format_args!("  {role}: {usage}")));
    }
}

fn show_activity(console: &Console, activity: &Activity) {
    let Some(last) = activity.last_at else { return };
    console.result(format_args!(
        "\nRuns, last active {}:",
        last.strftime("%Y-%m-%d %H:%M UTC")
    ));
    for counts in &activity.modes {
        let mode = counts
            .mode
            .map_or_else(|| "mode not logged".into(), |mode| mode.to_string());
        console.result(format_args!(
            "  {mode}: {} done, {} failed",
            counts.done, counts.failed
        ));
    }
    let events = [
        ("parallel batches", activity.batches),
        ("fallbacks to sequential", activity.fallbacks),
        ("rate limits", activity.rate_limits),
        ("improvements kept", activity.improvements_kept),
        ("improvements reverted", activity.improvements_reverted),
    ];
    for (name, count) in events.into_iter().filter(|(_, count)| *count > 0) {
        console.result(format_args!("  {name}: {count}"));
    }
}

fn next_step(project: &Project, next: &NextStep) -> String {
    let run = match project.rules() {
        Some(_) => "Run `dr-run`".to_owned(),
        None => format!(
            "Add a {} with the data rules, then run `dr-run`",
            layout::RULES[0]
        ),
    };
    match next {
        NextStep::Wait { pid, holder, .. } => {
            format!(
                "wait. A run is in progress (process {pid}, {}).",
                one_line(holder)
            )
        }
        NextStep::Repair { file, .. } => {
            format!("repair {}, which cannot be read.", one_line(file))
        }
        NextStep::AddTasks { phase, .. } => {
            format!("add tasks for phase {phase} to {}.", layout::TODO)
        }
        NextStep::RunTask { task, text, .. } => format!(
            "{task} | {}\n{run} to continue.",
            truncate(&one_line(text), 100)
        ),
        NextStep::ClosePhase { phase, .. } => {
            format!("phase {phase} has no open task. {run} to close it.")
        }
        NextStep::Refresh => {
            "run `dr-run refresh` to take in what has changed among the sources.".into()
        }
        NextStep::JudgeClaims => {
            "run `dr-run --claims-only` to have the changed claims judged.".into()
        }
        NextStep::RetryFailed => {
            "run `dr-run report`, or first `dr-run --retry-failed` for the tasks that failed."
                .into()
        }
        _ => "run `dr-run report` to write up the results.".into(),
    }
}

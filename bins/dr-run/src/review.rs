//! `dr-run review`.

use dr_cli::{Console, Exit, Failure, Tone};
use dr_report::{Check, Issue, Review, Severity};
use dr_text::{one_line, truncate};

use crate::app::App;

const SHOWN_OF_A_KIND: usize = 10;

pub(crate) async fn run(app: &App) -> Result<Exit, Failure> {
    let project = app.project()?;
    let sources = app.sources_to_check(&project);
    let review = app
        .unless_interrupted(Review::checked(&project, &*sources))
        .await?;
    let review = review.map_err(Failure::stopped)?;
    if app.flags.json {
        app.console.json(&review);
    } else {
        show(&app.console, &review);
    }
    Ok(if review.critical() == 0 {
        Exit::Done
    } else {
        Exit::FellShort
    })
}

fn show(console: &Console, review: &Review) {
    console.result(format_args!(
        "Data files: {} | entries: {}\n{}",
        review.files, review.entries, review.trust
    ));
    for issues in review
        .issues
        .chunk_by(|a, b| (a.severity, a.check) == (b.severity, b.check))
    {
        let [
            Issue {
                severity, check, ..
            },
            ..,
        ] = issues
        else {
            continue;
        };
        let level = match severity {
            Severity::Critical => Tone::Bad.result("Critical"),
            _ => Tone::Doubtful.result("Warning"),
        };
        console.result(format_args!("\n{level}: {}", title(*check)));
        list(console, issues, |issue| match &issue.file {
            Some(file) => format!("{file}: {}", issue.message),
            None => issue.message.clone(),
        });
    }
    for (title, gaps) in [
        ("Not stated", &review.not_found),
        ("Never looked for", &review.never_looked_for),
    ] {
        if !gaps.is_empty() {
            console.result(format_args!("\n{}", Tone::Strong.result(title)));
        }
        list(console, gaps, |gap| {
            let percent = gap.missing * 100 / gap.entries.max(1);
            format!(
                "{}: `{}` {percent}% ({} of {})",
                gap.file, gap.field, gap.missing, gap.entries
            )
        });
    }
    let critical = review.critical();
    let tone = if critical == 0 { Tone::Good } else { Tone::Bad };
    let warnings = review.issues.len() - critical;
    console.result(format_args!(
        "\n{}",
        tone.result(format_args!("Critical: {critical} | warnings: {warnings}"))
    ));
}

fn list<T>(console: &Console, items: &[T], line: impl Fn(&T) -> String) {
    for item in items.iter().take(SHOWN_OF_A_KIND) {
        console.result(format_args!("  {}", truncate(&one_line(&line(item)), 400)));
    }
    if let Some(rest @ 1..) = items.len().checked_sub(SHOWN_OF_A_KIND) {
        console
            .result(Tone::Faint.result(format_args!("  and {rest} more; --json lists them all")));
    }
}

fn title(check: Check) -> &'static str {
    match check {
        Check::Unreadable => "cannot be read",
        Check::Schema => "schema faults",
        Check::Quote => "quotes",
        Check::Value => "values that are not in their quotes",
        Check::Changed => "changed claims and sources",
        Check::Conclusion => "conclusions whose basis has changed",
        Check::Refuted => "refuted values",
        Check::Conflict => "conflicts",
        Check::Duplicate => "duplicates",
        Check::NotFound => "fields that are mostly NOT_FOUND",
        Check::NeverLookedFor => "fields that were mostly never looked for",
        _ => "the project",
    }
}

//! An audit as text, the worst first.

use dr_check::{Audit, Finding, Outcome, Report};
use dr_cli::{Console, Tone};
use dr_text::{counted, one_line, truncate};

const MOST_CHARS: usize = 300;

pub(super) fn show(console: &Console, report: &Report, audit: &Audit) {
    let mut findings: Vec<_> = audit.findings().iter().collect();
    findings.sort_by_key(|finding| finding.outcome);
    for finding in &findings {
        show_finding(console, finding);
    }
    let uncited = report.uncited().iter();
    list(
        console,
        "Figures with no citation",
        uncited.map(|it| (it.line, &*it.text)),
    );
    let unused = report.unused_references().iter();
    list(
        console,
        "References that nothing cites",
        unused.map(|it| (it.line, &*it.text)),
    );

    let counts = audit.counts().into_iter().filter(|&(_, count)| count > 0);
    let counts = counts
        .map(|(outcome, count)| tone(outcome).result(format_args!("{count} {}", outcome.label())));
    let claims = counted(findings.len(), "cited claim", "cited claims");
    console.result(format_args!(
        "\n{claims}: {}.",
        Vec::from_iter(counts).join(", ")
    ));
    let has = |outcome| findings.iter().any(|finding| finding.outcome == outcome);
    if has(Outcome::Unsure) {
        console.result("Unsure is no pass: code found nothing wrong, and no judge settled it.");
    }
    if has(Outcome::Unreadable) {
        console.result(
            "Save unreadable sources from your browser, and pass their folder as --sources.",
        );
    }
}

fn show_finding(console: &Console, finding: &Finding) {
    let label = tone(finding.outcome).result(finding.outcome.label());
    let is_fine = finding.outcome == Outcome::Supported && finding.source_faults.is_empty();
    let words = short(&finding.statement, if is_fine { 100 } else { MOST_CHARS });
    console.result(format_args!("{label}, line {}: {words}", finding.line));
    if is_fine {
        return;
    }
    console.result(format_args!("  {}", finding.reason));
    for evidence in &finding.evidence {
        let place = evidence.place.as_ref().map(|place| format!(", {place}"));
        let source = one_line(&format!("{}{}", evidence.source, place.unwrap_or_default()));
        console.result(format_args!("  > {}", short(&evidence.quote, MOST_CHARS)));
        console.result(format_args!("    {}", Tone::Faint.result(source)));
    }
    console.result("");
}

fn list<'a>(console: &Console, title: &str, rows: impl ExactSizeIterator<Item = (usize, &'a str)>) {
    if rows.len() > 0 {
        console.result(format_args!("\n{}", Tone::Strong.result(title)));
    }
    for (line, text) in rows {
        console.result(format_args!("  line {line}: {}", short(text, 160)));
    }
}

fn short(text: &str, most: usize) -> String {
    truncate(&one_line(text), most).into_owned()
}

fn tone(outcome: Outcome) -> Tone {
    match outcome {
        Outcome::Supported => Tone::Good,
        _ if outcome.is_fault() => Tone::Bad,
        _ => Tone::Doubtful,
    }
}

//! Findings as a compiler shows them.

use dr_change::integrity::Rule;
use dr_findings::{EvidenceKind, Finding, Supported, printable};
use dr_text::{one_line, truncate};

use super::style::{Paint, Style};
use crate::{Check, Report};

const EXCERPT_LINES: usize = 12;
const OUTPUT_LINES: usize = 100;
const EXCERPT_WIDTH: usize = 200;
pub(super) const MESSAGE_CHARS: usize = 1000;

impl Report {
    /// The live and waived findings, each followed by a blank line, with the worst last.
    ///
    /// `paint` may colour each piece. Nothing from a file or a model can steer a terminal.
    pub fn diagnostics(&self, paint: &dyn Fn(Style, &str) -> String) -> String {
        let mut live: Vec<_> = self.assessment.findings.iter().collect();
        live.sort_by_key(|one| one.finding.severity);
        let all = self.assessment.waived.iter().chain(live);
        all.map(|one| diagnostic(one, paint)).collect()
    }

    /// The output of tests that did not pass, unless a finding quotes all of it.
    pub(super) fn failed_test_output(&self) -> Option<&str> {
        let output = self.tests.as_ref()?.output.as_deref()?;
        let mut quotes = (self.assessment.findings.iter()).map(|one| &one.finding.evidence.excerpt);
        let words = |text| str::split_whitespace(text);
        let is_quoted = quotes.any(|quote| words(quote).eq(words(output)));
        (!is_quoted && !output.is_empty()).then_some(output)
    }

    /// That output for a terminal: its two ends, each of which may hold the cause.
    pub fn test_output(&self, paint: &dyn Fn(Style, &str) -> String) -> String {
        let Some(output) = self.failed_test_output() else {
            return String::new();
        };
        let mut lines = Vec::from_iter(output.lines());
        if lines.len() > OUTPUT_LINES {
            let middle = OUTPUT_LINES / 4..lines.len() - OUTPUT_LINES * 3 / 4;
            lines.splice(middle, ["[cut for length]"]);
        }
        let margin = paint(Style::Faint, "  |");
        let lines = lines.iter().map(|line| truncate(line, EXCERPT_WIDTH));
        let lines: String = lines
            .map(|line| format!("{margin} {}\n", printable(&line)))
            .collect();
        format!("{}\n{lines}\n", paint(Style::Strong, "The tests said:"))
    }
}

/// Why an integrity rule matters, and what to do instead.
pub(super) fn explanation(finding: &Finding) -> Option<&'static str> {
    let is_integrity = finding.check_name.as_deref() == Some(Check::Integrity.as_str());
    let rule = finding.rule.as_deref().filter(|_| is_integrity)?;
    Some(Rule::by_id(rule)?.explanation)
}

fn diagnostic(supported: &Supported, paint: Paint<'_>) -> String {
    let (finding, evidence) = (&supported.finding, &supported.finding.evidence);
    let clean = |text: &str| truncate(&one_line(text), MESSAGE_CHARS).into_owned();
    let (style, level) = match supported.waiver {
        Some(_) => (Style::Faint, format!("waived {}", finding.severity)),
        None => (Style::of(finding.severity), finding.severity.to_string()),
    };
    let is_quote = evidence.kind == EvidenceKind::FileQuote;
    let first = evidence.source.line.filter(|_| is_quote);
    let excerpt: Vec<_> = evidence.excerpt.lines().take(EXCERPT_LINES).collect();
    let width = first.map_or(1, |first| {
        first
            .saturating_add(excerpt.len().saturating_sub(1))
            .to_string()
            .len()
    });
    let margin = |number: &str, mark: &str| paint(Style::Faint, &format!("{number:>width$}{mark}"));

    let title = paint(style, &format!("{level}[{}]", clean(&finding.origin())));
    let mut lines = vec![
        format!(
            "{title}: {}",
            paint(Style::Strong, &clean(&finding.message))
        ),
        format!(
            "{} {}{}",
            margin("", "-->"),
            clean(&finding.artifact_ref.to_string()),
            if evidence.removed {
                " (removed: numbered as before the change)"
            } else {
                ""
            }
        ),
    ];
    if is_quote && evidence.source != finding.artifact_ref {
        lines.push(format!(
            "{} {}",
            margin("", ":::"),
            clean(&evidence.source.to_string())
        ));
    }
    lines.push(margin("", " |"));
    for (index, text) in excerpt.into_iter().enumerate() {
        let number = first
            .map(|first| first.saturating_add(index).to_string())
            .unwrap_or_default();
        let indent = " ".repeat((text.len() - text.trim_start().len()).min(16));
        lines.push(format!(
            "{} {indent}{}",
            margin(&number, if evidence.removed { " -" } else { " |" }),
            truncate(&one_line(text), EXCERPT_WIDTH)
        ));
    }
    lines.push(margin("", " |"));

    let mut facts = vec![finding.category.to_string()];
    facts.extend(finding.ac_criteria.iter().cloned());
    facts.push(format!("fingerprint {}", supported.fingerprint));
    let mut notes = Vec::from_iter(explanation(finding).map(|text| format!("help: {text}")));
    notes.push(facts.join(", "));
    notes.extend(
        supported
            .waiver
            .iter()
            .map(|reason| format!("waived: {reason}")),
    );
    notes.extend(supported.duplicates.iter().map(
        |Supported {
             finding,
             fingerprint,
             ..
         }| {
            format!(
                "also {}[{}], fingerprint {fingerprint}: {}",
                finding.severity,
                finding.origin(),
                finding.description()
            )
        },
    ));
    lines.extend(
        notes
            .iter()
            .map(|note| format!("{} {}", margin("", " ="), clean(note))),
    );
    lines.join("\n") + "\n\n"
}

//! A report's findings as a list for run-tasks.

use std::fmt::Write;

use dr_findings::{EvidenceKind, Finding, Supported};
use dr_text::{fence, one_line, truncate};
use serde_json::json;

use super::diagnostics::explanation;
use crate::Report;

/// With run-tasks' prefix, this makes a commit subject of the usual length.
const NAME_CHARS: usize = 72;

impl Report {
    /// A YAML list with one task for each finding that counts, worst first. If the tests were run,
    /// each task must pass them.
    pub fn to_task_list(&self) -> String {
        let mut text = format!(
            "# The findings of dr-verify, whose verdict was {}.\n",
            self.verdict
        );
        for gap in &self.incomplete {
            let _ = writeln!(text, "# Incomplete: {}", one_line(gap));
        }
        let findings = &self.assessment.findings;
        text += if findings.is_empty() {
            "tasks: []\n"
        } else {
            "tasks:\n"
        };
        let id = |one: &Supported| format!("fix-{}", one.fingerprint);
        let is_red = |one: &&Supported| one.finding.rule.as_deref() == Some("tests_fail");
        let red = findings.iter().find(is_red).map(id);
        let mut ids = std::collections::HashSet::new();
        for one in findings {
            let finding = &one.finding;
            // Two faults on one line can share a fingerprint.
            let copies = (2..).map(|copy| format!("{}-{copy}", id(one)));
            let own = (std::iter::once(id(one)).chain(copies)).find(|id| ids.insert(id.clone()));
            let name = one_line(&format!(
                "Fix {}: {}",
                finding.artifact_ref.path, finding.message
            ));
            // A JSON string is a YAML string too.
            let _ = writeln!(text, "  - id: {}", own.unwrap_or_default());
            let _ = writeln!(text, "    name: {}", json!(truncate(&name, NAME_CHARS)));
            let _ = writeln!(text, "    priority: {}", finding.severity);
            if let Some(tests) = &self.tests {
                let _ = writeln!(text, "    tests: {}", json!(tests.command));
            }
            // No other task can pass the tests before they are mended.
            if let Some(red) = red.as_ref().filter(|_| !is_red(&one)) {
                let _ = writeln!(text, "    depends_on: [{red}]");
            }
            text += "    description: |2\n";
            for line in describe(one).lines() {
                let _ = writeln!(text, "{}", format!("      {line}").trim_end());
            }
        }
        text.trim_end().to_owned()
    }
}

fn describe(supported: &Supported) -> String {
    let finding = &supported.finding;
    let mut parts = vec![
        format!("A review found this fault at {}:", finding.artifact_ref),
        finding.message.clone(),
    ];
    parts.extend(explanation(finding).map(str::to_owned));
    parts.extend([evidence_title(finding), fence(&finding.evidence.excerpt)]);
    let others = supported.duplicates.iter();
    parts.extend(others.map(|one| format!("Also reported: {}", one.finding.description())));
    if !finding.ac_criteria.is_empty() {
        let labels = Vec::from_iter(finding.ac_criteria.iter().map(String::as_str));
        parts.push(format!(
            "It bears on these criteria: {}.",
            labels.join(", ")
        ));
    }
    parts.push("Check that the fault is real, and fix its cause. Weaken no test or check.".into());
    parts.join("\n\n")
}

fn evidence_title(finding: &Finding) -> String {
    let evidence = &finding.evidence;
    match (evidence.kind, evidence.removed) {
        (EvidenceKind::FileQuote, true) => {
            format!("The change removed this from {}:", evidence.source.path)
        }
        (EvidenceKind::FileQuote, false) => format!("From {}:", evidence.source),
        _ => "The output:".into(),
    }
}

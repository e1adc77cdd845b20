//! A report as Markdown, for a pull request.

use std::fmt::Write;

use dr_findings::Supported;
use dr_text::{fence, one_line, truncate};

use super::diagnostics::{MESSAGE_CHARS, explanation};
use super::style::count;
use crate::Report;

/// GitHub refuses a comment of over 65,536 characters. This leaves room for the notes.
const FINDINGS_BYTES: usize = 40_000;
const EXCERPT_CHARS: usize = 1500;
const OUTPUT_BYTES: usize = 6000;
const MOST_NOTES: usize = 12;

impl Report {
    /// The verdict and the findings, ready to post as a comment. Nothing from a file or a model
    /// can add markup, a link or a mention to it.
    pub fn to_markdown(&self) -> String {
        let mut text = format!("## dr-verify: {}\n\n", self.verdict);
        let _ = write!(text, "{}.\n\n", self.severity_counts());
        list(&mut text, "Incomplete", self.incomplete.iter().cloned());

        let findings = &self.assessment.findings;
        let start = text.len();
        for (index, one) in findings.iter().enumerate() {
            if text.len() - start > FINDINGS_BYTES {
                let rest = count(findings.len() - index, "more finding");
                let _ = write!(text, "{rest} did not fit here.\n\n");
                break;
            }
            text += &finding(one);
        }
        if let Some(output) = self.failed_test_output() {
            let end = output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_BYTES));
            let _ = write!(text, "### Test output\n\n{}\n\n", fence(&output[end..]));
        }
        let waived = self.assessment.waived.iter().map(|one| {
            let (finding, reason) = (&one.finding, one.waiver.as_deref().unwrap_or_default());
            format!(
                "{}: {} ({reason})",
                finding.artifact_ref,
                finding.description()
            )
        });
        list(&mut text, "Waived", waived);
        list(
            &mut text,
            "High findings that were discarded",
            self.discarded_highs(),
        );
        list(&mut text, "Warnings", self.warnings.iter().cloned());
        list(&mut text, "What ran", self.account().into_iter());
        text.trim_end().to_owned()
    }
}

fn finding(supported: &Supported) -> String {
    let finding = &supported.finding;
    let mut text = format!(
        "### {}: {}\n\n{}\n\n",
        finding.severity,
        code(&finding.artifact_ref.to_string()),
        escape(&finding.description(), MESSAGE_CHARS),
    );
    if let Some(explanation) = explanation(finding) {
        let _ = write!(text, "{}\n\n", escape(explanation, MESSAGE_CHARS));
    }
    let excerpt = truncate(&finding.evidence.excerpt, EXCERPT_CHARS);
    let _ = write!(text, "{}\n\n", fence(&excerpt));
    for other in supported.duplicates.iter().take(4).map(|one| &one.finding) {
        let message = escape(&other.description(), 400);
        let _ = write!(text, "Also from {}: {message}\n\n", code(&other.origin()));
    }
    let criteria = finding.ac_criteria.iter().take(MOST_NOTES);
    let criteria: String = criteria.map(|label| format!(", {}", code(label))).collect();
    let _ = write!(
        text,
        "From {}: {}{criteria}. Fingerprint `{}`\n\n",
        code(&finding.origin()),
        finding.category,
        supported.fingerprint
    );
    text
}

fn list(text: &mut String, title: &str, items: impl Iterator<Item = String>) {
    let items = Vec::from_iter(items);
    if items.is_empty() {
        return;
    }
    let _ = write!(text, "### {title}\n\n");
    for item in items.iter().take(MOST_NOTES) {
        let _ = writeln!(text, "- {}", escape(item, 300));
    }
    if items.len() > MOST_NOTES {
        let _ = writeln!(text, "- and {} more", items.len() - MOST_NOTES);
    }
    text.push('\n');
}

fn code(text: &str) -> String {
    let text = one_line(&truncate(text, 300));
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (ticks, pad) = ("`".repeat(longest_run + 1), " ".repeat(longest_run.min(1)));
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// `text` on one line, with its code spans kept and all else literal.
fn escape(text: &str, most: usize) -> String {
    let text = one_line(&truncate(text, most));
    let mut escaped = String::new();
    for (is_code, piece) in dr_markdown::code_spans(&text) {
        if is_code {
            escaped += &code(piece);
            continue;
        }
        for word in piece.split_inclusive(' ') {
            // No backslash keeps GitHub from making these a mention, a reference or a link.
            if ["@", "#", "://", "www."]
                .iter()
                .any(|sign| word.contains(sign))
            {
                let gap = |is_needed| if is_needed { " " } else { "" };
                let (before, after) = (gap(escaped.ends_with('`')), gap(true));
                let _ = write!(escaped, "{before}{}{after}", code(word));
                continue;
            }
            let is_first = escaped.is_empty();
            let mut letters = word.chars().peekable();
            let mut last = ' ';
            while let Some(c) = letters.next() {
                let is_inside =
                    last.is_alphanumeric() && letters.peek().is_some_and(|c| c.is_alphanumeric());
                let opens_list = is_first && !is_inside && "-+=.)".contains(c);
                if "\\`*[]<>&|~$".contains(c) || c == '_' && !is_inside || opens_list {
                    escaped.push('\\');
                }
                escaped.push(c);
                last = c;
            }
        }
    }
    escaped.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(
            escape(
                "1. <img> ![x](y) ask @all\nabout `a<b` in my_file _now_ `",
                100
            ),
            r"1\. \<img\> !\[x\](y) ask `@all` about `a<b` in my_file \_now\_ \`"
        );
    }
}

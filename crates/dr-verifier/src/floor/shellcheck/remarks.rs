//! What shellcheck is asked, and what it answers.

use dr_findings::Severity;
use serde::{Deserialize, Serialize};

pub(super) const ARGUMENTS: [&str; 2] = ["--format=json1", "--severity=warning"];
pub(super) const RC_NAMES: [&str; 2] = [".shellcheckrc", "shellcheckrc"];

/// Shellcheck's `json1` output.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Remarks {
    comments: Vec<Comment>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Comment {
    line: usize,
    level: String,
    code: u32,
    message: String,
}

/// An error or a warning, with the line that it is about.
#[derive(Debug)]
pub(super) struct Fault {
    pub(super) line: usize,
    pub(super) quote: String,
    pub(super) code: u32,
    pub(super) severity: Severity,
    pub(super) message: String,
}

impl Remarks {
    pub(super) fn faults_in(self, script: &[u8]) -> Vec<Fault> {
        let text = String::from_utf8_lossy(script);
        let lines: Vec<_> = text.lines().map(str::trim).collect();
        let fault = |comment: Comment| {
            let severity = match comment.level.as_str() {
                "error" => Severity::High,
                "warning" => Severity::Medium,
                _ => return None,
            };
            // A missing `fi` is reported past the end, where there is nothing to quote.
            let so_far = &lines[..comment.line.min(lines.len())];
            let index = so_far.iter().rposition(|line| !line.is_empty());
            Some(Fault {
                line: index.unwrap_or(0) + 1,
                quote: index.map_or("", |index| lines[index]).to_owned(),
                code: comment.code,
                severity,
                message: comment.message,
            })
        };
        self.comments.into_iter().filter_map(fault).collect()
    }
}

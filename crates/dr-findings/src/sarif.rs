use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Assessment, Location, Severity, Supported, printable};

/// What a SARIF log says about the run that made its findings.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SarifRun {
    /// The tool's name.
    pub tool: String,
    /// The tool's version.
    pub version: String,
    /// The project's path within the repository: empty, or ending in a slash.
    pub folder: String,
    /// What could not be checked.
    pub gaps: Vec<String>,
}

impl SarifRun {
    /// A complete run at the repository's root.
    pub fn new(tool: impl Into<String>, version: impl Into<String>) -> Self {
        Self {
            tool: tool.into(),
            version: version.into(),
            folder: String::new(),
            gaps: Vec::new(),
        }
    }
}

/// A SARIF 2.1.0 log of the findings that count, for GitHub's code scanning.
///
/// GitHub ignores suppressions and refuses an unsuccessful run. So waived findings are left out,
/// and what could not be checked is a warning of a successful run.
pub fn to_sarif(assessment: &Assessment, run: &SarifRun) -> Value {
    let mut live = assessment.findings.clone();
    live.iter_mut().for_each(|one| one.rewrite_text(&printable));
    let rules: BTreeSet<_> = live.iter().map(|one| one.finding.origin()).collect();
    let rule = |id| json!({"id": id, "shortDescription": {"text": format!("Finding of {id}")}});
    let rules: Vec<_> = rules.iter().map(rule).collect();
    let results: Vec<_> = live.iter().map(|one| result(one, &run.folder)).collect();
    let notice = |gap: &String| json!({"level": "warning", "message": {"text": printable(gap)}});
    let notices: Vec<_> = run.gaps.iter().map(notice).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": run.tool, "version": run.version, "rules": rules}},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": notices,
            }],
            "results": results,
        }],
    })
}

fn result(supported: &Supported, folder: &str) -> Value {
    let finding = &supported.finding;
    let level = match finding.severity {
        Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "note",
    };
    json!({
        "ruleId": finding.origin(),
        "level": level,
        "message": {"text": finding.description()},
        "locations": [location(&finding.artifact_ref, folder)],
        "partialFingerprints": {"drFinding/v1": supported.fingerprint},
        "properties": {
            "category": finding.category,
            "source_layer": finding.source_layer,
            "ac_criteria": finding.ac_criteria,
            "evidence": finding.evidence,
            "duplicates": supported.duplicates,
        },
    })
}

fn location(place: &Location, folder: &str) -> Value {
    let escape = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let uri: String = folder
        .bytes()
        .chain(place.path.bytes())
        .map(escape)
        .collect();
    json!({"physicalLocation": {
        "artifactLocation": {"uri": uri},
        "region": {"startLine": place.line.unwrap_or(1)},
    }})
}

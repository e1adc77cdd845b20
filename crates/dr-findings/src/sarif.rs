use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{Assessment, Location, Severity, Supported};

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
    /// What could not be checked. If there is any, the run is marked as unsuccessful.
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

/// A SARIF 2.1.0 log of the findings that count, and of the waived ones as suppressed.
pub fn to_sarif(assessment: &Assessment, run: &SarifRun) -> Value {
    let all = || assessment.findings.iter().chain(&assessment.waived);
    let rules: BTreeSet<_> = all().map(|supported| supported.finding.origin()).collect();
    let rules: Vec<_> = rules.iter().map(|id| json!({"id": id})).collect();
    let results: Vec<_> = all().map(|one| result(one, &run.folder)).collect();
    let notice = |gap| json!({"level": "error", "message": {"text": gap}});
    let notices: Vec<_> = run.gaps.iter().map(notice).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": run.tool, "version": run.version, "rules": rules}},
            "invocations": [{
                "executionSuccessful": run.gaps.is_empty(),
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
    let mut result = json!({
        "ruleId": finding.origin(),
        "level": level,
        "message": {"text": finding.message},
        "locations": [location(&finding.artifact_ref, folder)],
        "partialFingerprints": {"drFinding/v1": supported.fingerprint},
        "properties": {
            "category": finding.category,
            "source_layer": finding.source_layer,
            "ac_criteria": finding.ac_criteria,
            "evidence": finding.evidence,
            "duplicates": supported.duplicates,
        },
    });
    if let Some(reason) = &supported.waiver {
        result["suppressions"] = json!([{"kind": "external", "justification": reason}]);
    }
    result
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

//! Turning one JSON value into a finding, or saying what is wrong with it.

use std::collections::BTreeSet;
use std::str::FromStr;

use serde_json::Value;

use super::wording;
use crate::{
    Discarded, Evidence, EvidenceKind, Finding, Layer, Location, ParseWordError, Severity,
};

pub(super) fn is_offered_as_finding(value: &Value) -> bool {
    let keys = ["severity", "artifact_ref", "evidence", "check_name"];
    keys.iter().any(|key| value.get(key).is_some())
}

pub(super) fn read(value: &Value, layer: Layer) -> Result<Finding, Discarded> {
    let severity = name(value, "severity").ok();
    let said = |key: &str| value[key].as_str();
    // As a status, "verified" may as well mean that the fault is confirmed.
    let statuses = ["status", "result"].into_iter().filter_map(said);
    let statuses = statuses.filter(|status| !status.trim().eq_ignore_ascii_case("verified"));
    let claims = ["message", "check_name"].into_iter().filter_map(said);
    if claims.chain(statuses).any(wording::reports_a_pass) {
        let detail = "it reports that something passed; only faults are findings".into();
        let severity = severity.or(Some(Severity::Low));
        return Err(Discarded::malformed(detail, severity, &value.to_string()));
    }
    finding(value, layer)
        .map_err(|detail| Discarded::malformed(detail, severity, &value.to_string()))
}

/// A line that was meant as a finding and is not JSON.
pub(super) fn broken(line: &str) -> Discarded {
    let claims = line.split("severity").skip(1).map(|after| {
        let mut words = after.split(|c: char| !c.is_alphabetic());
        words.find(|word| !word.is_empty())?.parse().ok()
    });
    let severity = claims.collect::<Option<Vec<Severity>>>();
    let severity = severity.and_then(|claims| claims.into_iter().max());
    Discarded::malformed("it is not valid JSON".into(), severity, line)
}

fn finding(value: &Value, layer: Layer) -> Result<Finding, String> {
    let artifact_ref = Location::from(text(value, "artifact_ref")?);
    if artifact_ref.path.is_empty() {
        return Err("`artifact_ref` names no file".into());
    }
    let mut finding = Finding::new(
        layer,
        name(value, "severity")?,
        name(value, "category")?,
        text(value, "message")?.trim(),
        evidence(&value["evidence"], &artifact_ref)?,
    );
    finding.artifact_ref = artifact_ref;
    finding.ac_criteria = criteria(&value["ac_criteria"])?;
    Ok(finding)
}

fn evidence(value: &Value, artifact_ref: &Location) -> Result<Evidence, String> {
    let in_evidence = |problem| format!("in `evidence`, {problem}");
    let kind = name(value, "type").map_err(in_evidence)?;
    let source = text(value, "source").map_or_else(|_| artifact_ref.clone(), Location::from);
    let excerpt = match text(value, "excerpt") {
        Err(_) if kind == EvidenceKind::Absent => "",
        excerpt => excerpt.map_err(in_evidence)?,
    };
    Ok(Evidence::new(kind, source, excerpt))
}

fn criteria(value: &Value) -> Result<BTreeSet<String>, String> {
    let labels = match value {
        Value::Null => &[],
        Value::Array(labels) => labels.as_slice(),
        one => std::slice::from_ref(one),
    };
    let labels = labels
        .iter()
        .map(|label| Some(label.as_str()?.trim().to_uppercase()));
    let labels: Option<BTreeSet<_>> = labels
        .filter(|label| label.as_deref() != Some(""))
        .collect();
    labels.ok_or_else(|| "`ac_criteria` is not a list of labels".into())
}

fn text<'a>(value: &'a Value, key: &str) -> Result<&'a str, String> {
    let text = value[key].as_str().filter(|text| !text.trim().is_empty());
    text.ok_or_else(|| format!("`{key}` is missing, empty or not a string"))
}

fn name<T: FromStr<Err = ParseWordError>>(value: &Value, key: &str) -> Result<T, String> {
    let name = text(value, key)?.parse();
    name.map_err(|error| format!("`{key}`: {error}"))
}

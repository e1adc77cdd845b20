//! `ac_coverage_grep`: each criterion names a way to verify it.

use dr_findings::Category::Completeness;
use dr_findings::Severity::Medium;
use dr_findings::{Evidence, EvidenceKind};

use super::checked::{Checked, Rule};
use crate::document::{Document, Line};
use crate::work::Work;

const NO_CRITERIA: Rule = Rule("no_criteria", Medium, Completeness);
const UNVERIFIABLE: Rule = Rule("no_way_to_verify", Medium, Completeness);

pub(super) fn check(work: &Work<'_>) -> Checked {
    let (artifacts, all) = (work.artifacts, &work.requirements);
    let documents = [
        &artifacts.prd,
        &artifacts.plan,
        &artifacts.description,
        &artifacts.qa_report,
    ];
    let Some(first) = documents.into_iter().flatten().next() else {
        return Checked::not_applicable("there is no PRD or plan");
    };
    let mut checked = Checked::default();
    let must_be_in_prd = artifacts.prd.is_some();
    let is_prd = |path: &str| artifacts.requirements().any(|one| one.path == path);
    if !all
        .criteria()
        .any(|one| !must_be_in_prd || is_prd(&one.document.path))
    {
        let message = format!(
            "{} declares no acceptance criteria; add them, as in `- AC-1: ... Verify: ...`",
            first.path
        );
        checked.raise(NO_CRITERIA, message, opening(first));
    }

    for criterion in all.criteria() {
        checked.examined += 1;
        if !all.verifiable.contains(&criterion.id) && !all.bound.contains(&criterion.id) {
            let label = &criterion.label;
            let message = format!(
                "{label} names no way to verify it; give it a `Verify:` line, or a plan step with `Verifies: {label}`"
            );
            let finding = checked.raise(
                UNVERIFIABLE,
                message,
                criterion.document.quote(criterion.line),
            );
            finding.ac_criteria.insert(label.clone());
        }
    }
    checked
}

fn opening(document: &Document) -> Evidence {
    match document.lines.iter().position(Line::is_content) {
        Some(line) => document.quote(line),
        None => Evidence::new(
            EvidenceKind::TestOutput,
            document.location(0),
            "the file has no content",
        ),
    }
}

//! `integrity`: the change does not weaken its checks, fake its work or plainly break something.

use dr_change::integrity::{self, Side};
use dr_findings::{Category, Evidence, EvidenceKind, Location, Severity};

use super::checked::{Checked, Rule};
use crate::work::Work;

pub(super) fn check(work: &Work<'_>) -> Checked {
    let change = match &work.change {
        Ok(change) => change,
        Err(why) => return Checked::without_change(why),
    };
    let mut checked = Checked::not_applicable("nothing has changed");
    checked.examined = change.diff.files().len();
    let findings = integrity::check(&change.diff).unwrap_or_else(|error| {
        checked.gap = Some(format!("could not compare the code with its base: {error}"));
        Vec::new()
    });
    for found in findings {
        let severity = match found.rule.severity {
            integrity::Severity::High => Severity::High,
            integrity::Severity::Medium => Severity::Medium,
            integrity::Severity::Low => Severity::Low,
        };
        let category = match found.rule.id {
            "secret" | "possible_secret" => Category::Safety,
            _ => Category::Correctness,
        };
        let path = change.relative(&found.path);
        let place = Location::new(path, Some(found.line.max(1)));
        let mut evidence = match found.quote.trim() {
            "" => Evidence::new(EvidenceKind::TestOutput, place, format!("changed: {path}")),
            quote => Evidence::file_quote(place, quote),
        };
        evidence.removed = found.side == Side::Old;
        let rule = Rule(found.rule.id, severity, category);
        checked.raise(rule, found.message, evidence);
    }
    checked
}

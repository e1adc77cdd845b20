//! `test_presence_parse`: when the source's code changes, a test does too.

use dr_change::{FileChange, Status, is_source_file, is_test_file};
use dr_findings::Category::Completeness;
use dr_findings::{Evidence, EvidenceKind, Finding, Location, Severity, Waivers};

use super::checked::{Checked, Rule};
use crate::change::Change;
use crate::work::Work;

const UNTESTED: &str = "no_test_changed";

pub(super) fn check(work: &Work<'_>) -> Checked {
    let change = match &work.change {
        Ok(change) => change,
        Err(why) => return Checked::without_change(why),
    };
    let mut checked = Checked::not_applicable("nothing has changed");
    checked.examined = change.files.len();
    if let [first, others @ ..] = change.diff.untested_source().as_slice() {
        let path = change.relative(&first.path);
        let message = match others.len() {
            0 => format!("{path} changed, and no test did"),
            more => format!("{path} and {more} more of the source changed, and no test did"),
        };
        // Maintainers often change code without a test. A task promises behaviour.
        let severity = match work.has_task() {
            true => Severity::Medium,
            false => Severity::Low,
        };
        let rule = Rule(UNTESTED, severity, Completeness);
        checked.raise(rule, message, first_added_line(change, first));
    }
    checked
}

/// The first added line of `file` that says anything, or else the fact that it changed.
pub(super) fn first_added_line(change: &Change, file: &FileChange) -> Evidence {
    let path = change.relative(&file.path);
    let mut lines = file.added_lines();
    match lines.find(|(_, text)| text.contains(char::is_alphanumeric)) {
        Some((line, text)) => Evidence::file_quote(Location::new(path, Some(line)), text.trim()),
        None => {
            let place = Location::new(path, Some(1));
            Evidence::new(EvidenceKind::TestOutput, place, format!("changed: {path}"))
        }
    }
}

/// Lets a waiver of `no_test_changed` that 0.1.0 stored cover today's finding.
///
/// Its fingerprint is that of a medium finding in the first source file that was edited at all.
pub(crate) fn carry_waiver_over(work: &Work<'_>, findings: &[Finding], waivers: &mut Waivers) {
    let mut findings = findings.iter();
    let untested = findings.find(|one| one.rule.as_deref() == Some(UNTESTED));
    let (Some(today), Ok(change), false) = (untested, &work.change, waivers.is_empty()) else {
        return;
    };
    let is_edited = |file: &&FileChange| file.status != Status::Deleted && !file.is_pure_rename();
    let mut edited = change.diff.files().iter().filter(is_edited);
    let Some(first) = edited.find(|file| is_source_file(&file.path) && !is_test_file(&file.path))
    else {
        return;
    };
    let mut stored = today.clone();
    stored.severity = Severity::Medium;
    stored.evidence = first_added_line(change, first);
    stored.artifact_ref = stored.evidence.source.clone();
    let mut examiner = work.examiner();
    if let [Ok(stored), Ok(today)] = [stored, today.clone()].map(|one| examiner.examine(one))
        && let Some(reason) = waivers.get(&stored.fingerprint).cloned()
    {
        waivers.entry(today.fingerprint).or_insert(reason);
    }
}

//! Teaching the redactor the secrets of the work.
//!
//! A test or a reviewer may repeat a password without its name, and a diff may show a line from
//! the middle of a key. Only the whole file shows what those are.

use std::collections::BTreeSet;

use dr_agent::is_env_file;
use dr_findings::{Assessment, Layer, Revision};
use dr_text::Redactor;

use crate::change::Change;
use crate::work::Work;

pub(crate) fn learn_changed_files(redactor: &mut Redactor, change: &Change) {
    for file in change.diff.files() {
        for text in [&file.old, &file.new]
            .into_iter()
            .filter_map(|side| side.text())
        {
            learn(redactor, &file.path, text);
        }
    }
}

/// The work's redactor, which also knows each file that a reviewer cites.
pub(crate) fn with_cited_files(work: &Work<'_>, assessment: &Assessment) -> Redactor {
    let supported = assessment.findings.iter().chain(&assessment.waived);
    let supported = supported.flat_map(|one| one.duplicates.iter().chain([one]));
    let discarded = (assessment.discarded.iter()).filter_map(|one| one.finding.as_deref());
    let findings = supported.map(|one| &one.finding).chain(discarded);
    let cited: BTreeSet<_> = (findings.filter(|one| one.source_layer != Layer::Floor))
        .map(|one| one.evidence.source.path.as_str())
        .collect();
    let mut redactor = work.redactor.clone();
    for path in cited {
        let revisions = [Revision::Current, Revision::Base].into_iter();
        for text in revisions.filter_map(|revision| work.read(path, revision)) {
            learn(&mut redactor, path, &text);
        }
    }
    redactor
}

fn learn(redactor: &mut Redactor, path: &str, text: &str) {
    let name = path.rsplit('/').next().unwrap_or(path);
    match is_env_file(name) {
        true => redactor.add_env_file(text),
        false => redactor.add_secrets_in(text),
    }
}

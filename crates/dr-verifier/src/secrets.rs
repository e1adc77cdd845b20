//! Keeping secrets out of reports.

use std::collections::BTreeSet;

use dr_agent::CallLog;
use dr_findings::{Assessment, Layer};

use crate::work::Work;

/// Hiding anything shorter would shred ordinary words.
const SHORTEST: usize = 8;

/// Hides what the call log hides: text shaped like a key, and the keys in the environment.
pub(crate) fn redact(text: &str) -> String {
    thread_local!(static LOG: CallLog = CallLog::new(""));
    LOG.with(|log| log.redact(text))
}

/// As [`redact`], and also hides the secrets of each file that a reviewer cites.
///
/// A reviewer may repeat a password without its name, or a line from the middle of a key. Only
/// the file shows what those are.
pub(crate) fn redactor(
    work: &Work<'_>,
    assessment: &Assessment,
) -> impl Fn(&str) -> String + use<> {
    let supported = assessment.findings.iter().chain(&assessment.waived);
    let supported = supported.flat_map(|one| one.duplicates.iter().chain([one]));
    let discarded = assessment
        .discarded
        .iter()
        .filter_map(|one| one.finding.as_deref());
    let findings = supported.map(|one| &one.finding).chain(discarded);
    let by_reviewers = findings.filter(|one| one.source_layer != Layer::Floor);
    let cited: BTreeSet<_> = by_reviewers
        .map(|one| one.evidence.source.path.as_str())
        .collect();

    let mut known = Vec::new();
    for path in cited {
        let before = work
            .change
            .as_ref()
            .ok()
            .and_then(|change| change.read_base(path));
        for text in work.project.read(path).into_iter().chain(before) {
            for secret in dr_text::find_secrets(&text) {
                let lines = text[secret.range].lines().map(str::trim);
                known.extend(
                    lines
                        .filter(|line| line.len() >= SHORTEST)
                        .map(str::to_owned),
                );
            }
        }
    }
    move |text| {
        let found = known.iter().filter(|secret| text.contains(*secret));
        found.fold(redact(text), |text, secret| {
            text.replace(secret, "[redacted]")
        })
    }
}

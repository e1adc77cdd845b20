//! What is wrong with the claims of one entry.

use dr_scoring::{Grounding, Record, Verdict};
use dr_text::truncate;

use super::issue::{Check, Issues, Severity};
use crate::caution::{CautionKind, cautions};
use crate::entry::Entry;
use crate::field;

const MOST_VALUE_CHARS: usize = 100;
const MOST_URL_CHARS: usize = 200;

/// Gives how many of them have no quote.
pub(super) fn check(entry: &Entry<'_>, issues: &mut Issues) -> usize {
    let mut unquoted = 0;
    for it in &entry.claims {
        let (claim, verdict) = (&it.claim, it.record.as_ref().map(Record::verdict));
        let mut add = |severity, check, problem: &str| {
            let message = format_args!("{}: `{}`{problem}", entry.label(), claim.field_name);
            issues.add(severity, check, entry.file, message);
        };
        // Such a claim is confirmed only if the adversary brought a quote that holds the value.
        let lacks_support = match verdict == Some(Verdict::Confirmed) || claim.is_corrected {
            true => Severity::Warning,
            false => Severity::Critical,
        };
        let value = || truncate(&field::text(&claim.value), MOST_VALUE_CHARS).into_owned();
        if verdict == Some(Verdict::Refuted) {
            add(
                Severity::Warning,
                Check::Refuted,
                &format!(" is refuted: {}", value()),
            );
        }
        for caution in cautions(it) {
            let (severity, check) = match caution.kind {
                CautionKind::ValueNotInQuote => (lacks_support, Check::Value),
                CautionKind::SourceChanged | CautionKind::VerdictLapsed => {
                    (Severity::Warning, Check::Changed)
                }
                CautionKind::Inferred => continue,
            };
            add(
                severity,
                check,
                &format!(" is {}. {}", value(), caution.text),
            );
        }
        let url = truncate(&claim.source_url, MOST_URL_CHARS);
        let problem = match claim.grounding {
            Grounding::QuoteNotFound => format!(" has a quote that is not in {url}"),
            Grounding::SourceMissing if url.is_empty() => " has a quote and no source".into(),
            Grounding::SourceMissing => format!(" cites {url}, which does not exist"),
            Grounding::NoQuote | Grounding::Quoted | Grounding::Unchecked => {
                unquoted +=
                    usize::from(claim.grounding == Grounding::NoQuote && !claim.is_corrected);
                continue;
            }
        };
        add(lacks_support, Check::Quote, &problem);
    }
    unquoted
}

use dr_research::TrustSummary;

use crate::template::count;

/// The one sentence that says how far to trust the report.
pub(super) fn headline(trust: TrustSummary) -> String {
    let claims = format!(
        "{} {}",
        count(trust.claims),
        if trust.claims == 1 { "claim" } else { "claims" }
    );
    let confirmed = count(trust.confirmed);
    let verdicts = match (trust.claims, trust.reviewed, trust.refuted) {
        (0, ..) if trust.corrected > 0 => "No claims".into(),
        (0, ..) => "Nothing here has been checked".into(),
        (_, 0, _) => format!("{claims}, none reviewed yet"),
        (_, _, 0) => format!("{confirmed} of {claims} confirmed"),
        (_, _, refuted) => format!(
            "{confirmed} of {claims} confirmed, {} refuted",
            count(refuted)
        ),
    };
    match trust.corrected {
        0 => verdicts,
        corrected => format!("{verdicts}; {} corrected by a person", count(corrected)),
    }
}

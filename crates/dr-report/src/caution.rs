//! What a reader should know of a claim, besides any verdict.

use dr_scoring::{CheckedClaim, Lapse};
use dr_text::truncate;
use serde::Serialize;

const MOST_QUOTED_CHARS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CautionKind {
    SourceChanged,
    VerdictLapsed,
    ValueNotInQuote,
    Inferred,
}

#[derive(Debug, Serialize)]
pub(crate) struct Caution {
    pub(crate) kind: CautionKind,
    /// A few words, to stand beside the value.
    pub(crate) label: &'static str,
    /// A sentence.
    pub(crate) text: String,
}

pub(crate) fn cautions(it: &CheckedClaim) -> Vec<Caution> {
    let mut all = Vec::new();
    let mut add = |kind, label, text| all.push(Caution { kind, label, text });
    if it.claim.is_corrected {
        return Vec::new();
    }
    match it.lapse {
        Some(why @ Lapse::SourceChanged) => add(
            CautionKind::SourceChanged,
            "source changed",
            format!("Its verdict no longer stands: {why}."),
        ),
        Some(why) => add(
            CautionKind::VerdictLapsed,
            "verdict lapsed",
            format!("Its verdict no longer stands: {why}."),
        ),
        None => {}
    }
    if it.is_source_changed && it.lapse != Some(Lapse::SourceChanged) && it.record.is_none() {
        let text = "Its source has changed since the value was found.";
        add(CautionKind::SourceChanged, "source changed", text.into());
    }
    let missing = &it.missing_figures;
    if !missing.is_empty() {
        let text = format!(
            "Its quote does not hold {}.",
            truncate(&missing.join(" or "), MOST_QUOTED_CHARS)
        );
        add(CautionKind::ValueNotInQuote, "value not in its quote", text);
    }
    if it.claim.is_inferred {
        let text = "The researcher inferred this value. The source does not state it.";
        add(CautionKind::Inferred, "inferred", text.into());
    }
    all
}

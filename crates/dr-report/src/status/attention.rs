//! Counting what has changed under the findings.

use serde::Serialize;

use crate::caution::{CautionKind, cautions};
use crate::entry::Entry;

/// How many claims and conclusions need a look. A [`Review`](crate::Review) names each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Attention {
    /// Claims whose source has changed or is gone.
    pub changed_sources: usize,
    /// Claims whose verdict no longer stands for another reason, such as an edit.
    pub lapsed_verdicts: usize,
    /// Claims with a number, an amount, a date or a version that their quote does not hold.
    pub values_not_in_quotes: usize,
    /// Claims whose value was inferred.
    pub inferred: usize,
    /// Conclusions that rest on something since corrected, refuted, superseded or removed.
    pub marked_conclusions: usize,
}

impl Attention {
    pub(super) fn add(&mut self, entry: &Entry<'_>) {
        for caution in entry.claims.iter().flat_map(cautions) {
            *match caution.kind {
                CautionKind::SourceChanged => &mut self.changed_sources,
                CautionKind::VerdictLapsed => &mut self.lapsed_verdicts,
                CautionKind::ValueNotInQuote => &mut self.values_not_in_quotes,
                CautionKind::Inferred => &mut self.inferred,
            } += 1;
        }
    }
}

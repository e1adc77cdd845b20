//! Keeping secrets out of the findings, since a report is made to be handed on.

use std::borrow::Cow;

use dr_text::Redactor;

use crate::evidence::Evidence;
use crate::table::Table;

/// Hides the secrets in whatever a model copied from a source.
pub(crate) fn findings(redactor: &Redactor, tables: &mut [Table], claims: &mut [Evidence]) {
    // Gives the text as it was, if it changed.
    let hide = |text: &mut String| match redactor.redact(text) {
        Cow::Owned(redacted) => Some(std::mem::replace(text, redacted)),
        Cow::Borrowed(_) => None,
    };
    for row in tables.iter_mut().flat_map(|table| &mut table.rows) {
        let values = row.cells.values_mut().flat_map(|cell| &mut cell.values);
        let texts = [&mut row.name].into_iter().chain(&mut row.aliases);
        let texts = texts.chain(&mut row.sources).chain(&mut row.conclusion);
        for text in texts.chain(values.map(|value| &mut value.text)) {
            hide(text);
        }
    }
    for it in claims {
        let claim = &mut it.claim;
        it.unredacted_quote = claim.source_quote.as_mut().and_then(hide);
        redactor.redact_json(&mut it.value);
        let of_adversary = (it.adversary.iter_mut())
            .flat_map(|it| [&mut it.reasoning, &mut it.evidence, &mut it.evidence_url]);
        let texts = [
            &mut claim.entity,
            &mut claim.claim_text,
            &mut claim.source_url,
        ];
        for text in texts.into_iter().chain(of_adversary.flatten()) {
            hide(text);
        }
    }
}

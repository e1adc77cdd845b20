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
        let mut texts = vec![&mut row.name];
        texts.extend(
            row.aliases
                .iter_mut()
                .chain(&mut row.sources)
                .chain(&mut row.marks),
        );
        texts.extend(&mut row.conclusion);
        for cell in row.cells.values_mut() {
            for it in &mut cell.superseded {
                texts.push(&mut it.text);
                texts.extend(it.source_url.iter_mut().chain(&mut it.source_quote));
            }
            for value in &mut cell.values {
                texts.push(&mut value.text);
                if let Some(it) = value.correction.as_deref_mut() {
                    texts.push(&mut it.reason);
                    texts.extend(
                        [&mut it.previous, &mut it.source_url, &mut it.source_quote]
                            .into_iter()
                            .flatten(),
                    );
                }
            }
        }
        texts.into_iter().for_each(|text| drop(hide(text)));
    }
    for it in claims {
        let claim = &mut it.claim;
        it.unredacted_quote = claim.source_quote.as_mut().and_then(hide);
        redactor.redact_json(&mut it.value);
        let mut texts = vec![
            &mut claim.entity,
            &mut claim.claim_text,
            &mut claim.source_url,
        ];
        texts.extend(it.cautions.iter_mut().map(|it| &mut it.text));
        for other in &mut it.other_sources {
            texts.extend([&mut other.source_url, &mut other.source_quote]);
        }
        if let Some(it) = &mut it.adversary {
            texts.extend(
                [&mut it.reasoning, &mut it.evidence, &mut it.evidence_url]
                    .into_iter()
                    .flatten(),
            );
            for fact in &mut it.facts {
                texts.push(&mut fact.fact);
                texts.extend(fact.quote.iter_mut().chain(&mut fact.evidence_url));
            }
        }
        texts.into_iter().for_each(|text| drop(hide(text)));
    }
}

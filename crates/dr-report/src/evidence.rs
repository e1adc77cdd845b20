//! What stands behind a value: its quote, the words around it, and the verdict.

use std::collections::BTreeMap;
use std::ops::Range;

use dr_agent::{Source, Sources};
use dr_scoring::{Claim, EvidenceVerified, Grounding, Record, Verdict};
use dr_text::{QuoteIndex, quotations, truncate};
use serde::Serialize;
use serde_json::Value;

const CONTEXT_BYTES: usize = 200;
/// An ellipsis in a quote can skip most of a document.
const MOST_MATCHED_CHARS: usize = 2000;

/// A verdict, or the lack of one. The worst sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Standing {
    Refuted,
    Weakened,
    Unverifiable,
    Pending,
    Confirmed,
}

impl Standing {
    fn of(record: Option<&Record>) -> Self {
        match record.map(Record::verdict) {
            Some(Verdict::Refuted) => Self::Refuted,
            Some(Verdict::Weakened) => Self::Weakened,
            Some(Verdict::Unverifiable) => Self::Unverifiable,
            Some(Verdict::Confirmed) => Self::Confirmed,
            None => Self::Pending,
        }
    }

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Refuted => "refuted",
            Self::Weakened => "weakened",
            Self::Unverifiable => "unverifiable",
            Self::Pending => "pending",
            Self::Confirmed => "confirmed",
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Evidence {
    /// From 1, in the order of the report.
    pub(crate) id: usize,
    pub(crate) row: usize,
    pub(crate) file: String,
    #[serde(flatten)]
    pub(crate) claim: Claim,
    value: Value,
    grounding: Grounding,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<Excerpt>,
    pub(crate) verdict: Standing,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) adversary: Option<Finding>,
}

/// What the adversary recorded.
#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    survival_score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reasoning: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) evidence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) evidence_url: Option<String>,
    pub(crate) evidence_verified: EvidenceVerified,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) downgrade: Option<String>,
}

/// A stretch of a source, in its own words.
#[derive(Debug, PartialEq, Serialize)]
struct Excerpt {
    before: String,
    quote: String,
    after: String,
}

impl Evidence {
    pub(crate) fn new(
        id: usize,
        row: usize,
        file: &str,
        claim: &Claim,
        record: Option<&Record>,
    ) -> Self {
        let finding = |record: &Record| {
            let reasoning = record
                .fields()
                .get("counter_evidence")
                .and_then(Value::as_str);
            Finding {
                survival_score: record.score_for(claim),
                reasoning: reasoning
                    .filter(|text| !text.trim().is_empty())
                    .map(str::to_owned),
                evidence: record.evidence().map(str::to_owned),
                evidence_url: record.evidence_url().map(str::to_owned),
                evidence_verified: record.evidence_verified(),
                context: None,
                downgrade: record.downgrade().map(|why| why.to_string()),
            }
        };
        Self {
            id,
            row,
            file: file.to_owned(),
            claim: claim.clone(),
            value: claim.value.clone(),
            grounding: claim.grounding,
            context: None,
            verdict: Standing::of(record),
            adversary: record.map(finding),
        }
    }
}

pub(crate) fn describe(grounding: Grounding) -> &'static str {
    match grounding {
        Grounding::Quoted => "quote found",
        Grounding::QuoteNotFound => "quote not in the source",
        Grounding::SourceMissing => "source missing",
        Grounding::NoQuote => "no quote given",
        Grounding::Unchecked => "quote not checked",
    }
}

/// Finds each quote in its source, reading and indexing each source once.
pub(crate) async fn add_context(claims: &mut [Evidence], sources: &dyn Sources) {
    let mut wanted = BTreeMap::<&str, Vec<_>>::new();
    for Evidence {
        claim,
        context,
        adversary,
        ..
    } in claims
    {
        if let Some(quote) = &claim.source_quote {
            wanted
                .entry(&claim.source_url)
                .or_default()
                .push((vec![quote.as_str()], context));
        }
        if let Some(Finding {
            evidence: Some(evidence),
            evidence_url,
            context,
            ..
        }) = adversary
        {
            let url = evidence_url.as_ref().unwrap_or(&claim.source_url);
            wanted
                .entry(url)
                .or_default()
                .push((quotations(evidence), context));
        }
    }
    for (url, lookups) in wanted {
        let Source::Text(text) = sources.read(url).await else {
            continue;
        };
        let index = QuoteIndex::new(text.clone());
        for (quotes, context) in lookups {
            let found = quotes.iter().find_map(|quote| index.find(quote));
            *context = found.and_then(|range| Excerpt::around(&text, range));
        }
    }
}

impl Excerpt {
    fn around(text: &str, quote: Range<usize>) -> Option<Self> {
        let start = text.ceil_char_boundary(quote.start.saturating_sub(CONTEXT_BYTES));
        let end = text.floor_char_boundary(quote.end.saturating_add(CONTEXT_BYTES));
        let mut before = flow(text.get(start..quote.start)?);
        let mut after = flow(text.get(quote.end..end)?);
        if start > 0 {
            let cut_word = before.find([' ', '\n']).map_or(0, |gap| gap + 1);
            before.replace_range(..cut_word, "…");
        }
        if end < text.len() {
            after.replace_range(after.rfind([' ', '\n']).unwrap_or(after.len()).., "…");
        }
        Some(Self {
            before: before.trim_start().to_owned(),
            quote: flow(&truncate(text.get(quote)?, MOST_MATCHED_CHARS)),
            after: after.trim_end().to_owned(),
        })
    }
}

/// Undoes line wrapping, and keeps the breaks between paragraphs.
fn flow(text: &str) -> String {
    let (mut flowed, mut line_ends) = (String::with_capacity(text.len()), None);
    let gap = |line_ends: usize| if line_ends > 1 { '\n' } else { ' ' };
    for c in text.chars() {
        if c.is_whitespace() || c.is_control() {
            *line_ends.get_or_insert(0) += usize::from(c == '\n');
        } else {
            flowed.extend(line_ends.take().map(gap));
            flowed.push(c);
        }
    }
    flowed.extend(line_ends.map(gap));
    flowed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_ends_on_whole_words_in_any_script() {
        let text = format!("{0}\r\n\r\nIt opened\nin 1932. {0}", "größer ".repeat(99));
        let range = QuoteIndex::new(&*text).find("opened in 1932").unwrap();
        let excerpt = Excerpt::around(&text, range).unwrap();
        assert!(excerpt.before.starts_with("…größer ") && excerpt.before.ends_with("größer\nIt "));
        assert_eq!(excerpt.quote, "opened in 1932");
        assert!(excerpt.after.ends_with(" größer…"));

        let unspaced = "橋".repeat(500);
        let excerpt = Excerpt::around(&unspaced, 600..630).unwrap();
        assert_eq!(excerpt.before, format!("…{}", "橋".repeat(66)));
    }
}

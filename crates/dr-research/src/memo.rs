//! The quotes and citations in a task's Markdown output.

use std::fmt;

use dr_agent::Sources;
use dr_evidence::{Cited, Texts};
use dr_scoring::Grounding;
use serde::Serialize;

use crate::quotes::grounding;

/// A quote in a memo, or a source that it cites.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MemoCitation {
    /// The memo.
    pub file: String,
    /// The line on which the paragraph starts, from 1.
    pub line: usize,
    /// The source.
    pub url: String,
    /// The words quoted, unless this is about the source alone.
    pub quote: Option<String>,
    /// Whether the quote is in the source. A source alone is `Quoted` if it exists.
    pub grounding: Grounding,
}

impl fmt::Display for MemoCitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, url, .. } = self;
        let quote = dr_text::truncate(self.quote.as_deref().unwrap_or_default(), 120);
        match (self.grounding, &self.quote) {
            (Grounding::SourceMissing, _) => write!(f, "line {line}: {url} does not exist"),
            (Grounding::Unchecked, _) => write!(f, "line {line}: {url} could not be read"),
            (Grounding::Quoted, None) => write!(f, "line {line}: {url} exists"),
            (Grounding::Quoted, Some(_)) => write!(f, "line {line}: \"{quote}\" is in {url}"),
            _ => write!(f, "line {line}: \"{quote}\" is not in {url}"),
        }
    }
}

pub(crate) async fn check(
    file: &str,
    text: &str,
    sources: &dyn Sources,
    texts: &mut Texts,
) -> Vec<MemoCitation> {
    let cited = dr_evidence::citations(text, &sources.documents());
    let urls: Vec<_> = cited
        .iter()
        .filter(|it| it.quote.is_none())
        .flat_map(|it| it.urls.clone())
        .collect();
    texts.add(sources, urls).await;
    let check = |Cited {
                     line, quote, urls, ..
                 }| {
        let found = |url: &str| match (&quote, texts.get(url)) {
            (None, Some(_)) => Grounding::Quoted,
            _ => grounding(&texts.find_any(url, quote.as_deref())),
        };
        // Of several sources, the one that speaks best for the quote.
        let best_first = [
            Grounding::Quoted,
            Grounding::Unchecked,
            Grounding::QuoteNotFound,
            Grounding::SourceMissing,
        ];
        let each = urls.into_iter().map(|url| (found(&url), url));
        let (grounding, url) =
            each.min_by_key(|(found, _)| best_first.iter().position(|it| it == found))?;
        Some(MemoCitation {
            file: file.to_owned(),
            line,
            url,
            quote,
            grounding,
        })
    };
    cited.into_iter().filter_map(check).collect()
}

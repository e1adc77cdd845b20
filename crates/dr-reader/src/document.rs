//! A text, ready to be searched and quoted.

mod blocks;
mod passages;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use dr_text::{Bm25, QuoteIndex};

use self::blocks::{Block, Kind, blocks, join};
pub(crate) use self::passages::Passage;
use self::passages::passages;
use crate::locate::holds;
use crate::terms::terms;

/// A sentence with fewer words, such as "He was 76.", is quoted with the one before it.
const MIN_QUOTE_WORDS: usize = 5;
/// A heading further down names a section, not the document.
const TITLE_WITHIN_BLOCKS: usize = 3;
const MAX_TITLE_WORDS: usize = 20;

/// Markdown or plain text, cut into passages.
#[derive(Clone)]
pub struct Document {
    url: String,
    title: Option<String>,
    source: Arc<str>,
    passages: Vec<Passage>,
    ranking: Bm25,
    quotes: QuoteIndex,
}

/// Whole sentences of a document.
pub(crate) struct Excerpt {
    /// Without markup, for the model.
    pub(crate) text: String,
    /// As the document has them. The quote matcher is known to find this.
    pub(crate) quote: String,
}

impl Document {
    /// The document that is cited as `url`, such as `file:sources/report.md`.
    pub fn new(url: impl Into<String>, text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        let source = text.strip_prefix('\u{feff}').map(Arc::from).unwrap_or(text);
        let blocks = blocks(&source);
        let passages = passages(&blocks);
        let indexed = |passage: &Passage| match passage.text.split_once([':', '=']) {
            Some((key, _)) if passage.is_metadata => terms(key),
            _ => terms(&passage.heading) + &terms(&passage.text),
        };
        Self {
            url: url.into(),
            title: title(&blocks),
            ranking: Bm25::new(passages.iter().map(indexed)),
            quotes: QuoteIndex::new(source.clone()),
            passages,
            source,
        }
    }

    /// How the document is cited.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A name for its entry: the title, and the file's name unless the title says as much.
    ///
    /// Entries of one name are taken for one thing, and documents often share a title.
    pub fn name(&self) -> String {
        match (&self.title, self.stem()) {
            (Some(title), stem) if holds(title, stem) => title.clone(),
            (Some(title), stem) => format!("{title} ({stem})"),
            (None, stem) => stem.to_owned(),
        }
    }

    /// What the document is about, as far as it says.
    pub(crate) fn subject(&self) -> &str {
        self.title.as_deref().unwrap_or(self.stem())
    }

    fn stem(&self) -> &str {
        let path = self.url.strip_prefix("file:").unwrap_or(&self.url);
        let path = path.strip_prefix("sources/").unwrap_or(path);
        match path.rsplit_once('.') {
            Some((stem, extension)) if !stem.is_empty() && !extension.contains('/') => stem,
            _ => path,
        }
    }

    /// Every passage with its position, the best for `query` first. Those that share no word with
    /// it come last, in order: the opening often answers a question that is worded differently.
    /// Front matter is about the page more than its subject, so a line is there only if its key matches.
    pub(crate) fn ranked(&self, query: &str) -> Vec<(usize, &Passage)> {
        let mut left: Vec<_> = self.passages.iter().enumerate().map(Some).collect();
        let matches = self.ranking.rank(&terms(query)).into_iter();
        let mut ranked: Vec<_> = matches
            .filter_map(|(position, _)| left.get_mut(position)?.take())
            .collect();
        let unmatched = left.into_iter().flatten();
        ranked.extend(unmatched.filter(|(_, passage)| !passage.is_metadata));
        ranked
    }

    /// The sentences that `range` of the passage's text touches.
    pub(crate) fn excerpt(&self, passage: &Passage, range: Range<usize>) -> Option<Excerpt> {
        let all = &passage.sentences;
        let mut first = all.iter().position(|s| s.text.end > range.start)?;
        let last = all.iter().rposition(|s| s.text.start < range.end)?;
        if first == last && all[first].words < MIN_QUOTE_WORDS {
            first = first.saturating_sub(1);
        }
        let text = passage
            .text
            .get(all[first].text.start..all[last].text.end)?;
        let source = self
            .source
            .get(all[first].source.start..all[last].source.end)?;
        let one_line = source.split_whitespace().collect::<Vec<_>>().join(" ");
        // A cut through markup can leave a piece that reads differently from the whole.
        let forms = [one_line.as_str(), source, text.trim_end_matches('.')];
        let quote = forms
            .into_iter()
            .find(|form| self.quotes.find(form).is_some())?;
        Some(Excerpt {
            text: text.to_owned(),
            quote: quote.to_owned(),
        })
    }

    /// The sentences in which someone's quote stands, if it is in the document. Of a quote that
    /// runs through several passages, the first part.
    pub(crate) fn around(&self, quote: &str) -> Option<Excerpt> {
        let found = self.quotes.find(quote)?;
        self.passages.iter().find_map(|passage| {
            let mut touched = (passage.sentences.iter())
                .filter(|s| s.source.start < found.end && found.start < s.source.end);
            let first = touched.next()?;
            let last = touched.next_back().unwrap_or(first);
            self.excerpt(passage, first.text.start..last.text.end)
        })
    }
}

impl Passage {
    /// Where each sentence is in [`text`](Self::text).
    pub(crate) fn sentences(&self) -> impl Iterator<Item = Range<usize>> {
        self.sentences.iter().map(|sentence| sentence.text.clone())
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document")
            .field("url", &self.url)
            .field("passages", &self.passages.len())
            .finish_non_exhaustive()
    }
}

fn title(blocks: &[Block]) -> Option<String> {
    let short = |block: &&Block| block.words.len() <= MAX_TITLE_WORDS;
    let metadata = blocks.iter().filter(|block| block.kind == Kind::Metadata);
    let declared = metadata.filter(short).find_map(|line| {
        let line = join(&line.words);
        let (key, value) = line.split_once([':', '='])?;
        let value = value.trim().trim_matches(['"', '\'']);
        (key.trim().eq_ignore_ascii_case("title") && value.contains(char::is_alphanumeric))
            .then(|| value.to_owned())
    });
    declared.or_else(|| {
        let body = blocks.iter().filter(|block| block.kind != Kind::Metadata);
        let mut opening = body.take(TITLE_WITHIN_BLOCKS).filter(short);
        let heading = opening.find(|block| block.kind == Kind::Heading)?;
        Some(join(&heading.words))
    })
}

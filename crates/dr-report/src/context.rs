//! A quote where it stands in its source, fit to be shown.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use dr_evidence::{Excerpt, Passage, SourceText};
use dr_text::{Locator, REDACTED, Redactor};
use pulldown_cmark::{Event, Options, Parser, TagEnd};
use serde::Serialize;

/// More than an excerpt shows, even after long link targets are taken out.
const WINDOW_BYTES: usize = 2000;

#[derive(Debug, Serialize)]
pub(crate) struct Context {
    #[serde(flatten)]
    pub(crate) excerpt: Excerpt,
    /// The same without its Markdown, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) plain: Option<Box<Excerpt>>,
    /// Its page, slide or cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) locator: Option<Locator>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) ocr: bool,
}

impl Context {
    /// Such as "page 3, read by OCR".
    pub(crate) fn location(&self) -> Option<String> {
        let ocr = if self.ocr { ", read by OCR" } else { "" };
        self.locator.as_ref().map(|it| format!("{it}{ocr}"))
    }
}

/// Bytes of a text, and what is shown in their place.
type Replacement = (Range<usize>, String);

/// Cuts excerpts from one source.
///
/// Secrets are looked for in the whole text: an excerpt may begin in the middle of a key, where
/// nothing gives it away.
pub(crate) struct Excerpts<'a> {
    source: &'a SourceText,
    is_markdown: bool,
    secrets: Vec<Replacement>,
    secrets_and_markup: OnceCell<Vec<Replacement>>,
}

impl<'a> Excerpts<'a> {
    pub(crate) fn new(url: &str, source: &'a SourceText, redactor: &Redactor) -> Self {
        let extension = url.rsplit('.').next().unwrap_or_default().to_lowercase();
        let secrets = redactor.find(source.text()).into_iter();
        Self {
            source,
            // Many pages are served as Markdown, or converted to it.
            is_markdown: matches!(&*extension, "md" | "markdown" | "mdx" | "html" | "htm")
                || (!url.starts_with("file:") && source.map().locate(0).is_none()),
            secrets: secrets.map(|range| (range, REDACTED.into())).collect(),
            secrets_and_markup: OnceCell::new(),
        }
    }

    pub(crate) fn around(&self, passage: &Passage) -> Option<Context> {
        let excerpt = self.excerpt(&passage.range, &self.secrets)?;
        let may_be_markup = |part: &String| {
            part.contains(['*', '_', '`', '[', ']', '#', '<', '>', '|', '\\', '&', '~'])
        };
        let parts = [&excerpt.before, &excerpt.quote, &excerpt.after];
        let plain = (self.is_markdown && parts.into_iter().any(may_be_markup)).then(|| {
            let all = self.secrets_and_markup.get_or_init(|| {
                let mut all = markup(self.source.text());
                all.extend_from_slice(&self.secrets);
                all.sort_by_key(|(range, _)| range.start);
                all
            });
            self.excerpt(&passage.range, all)
        });
        let differs = |plain: &Excerpt| *plain != excerpt && !plain.quote.trim().is_empty();
        Some(Context {
            plain: plain.flatten().filter(differs).map(Box::new),
            excerpt,
            locator: passage.locator.clone(),
            ocr: passage.is_ocr,
        })
    }

    fn excerpt(&self, quote: &Range<usize>, replacements: &[Replacement]) -> Option<Excerpt> {
        if replacements.is_empty() {
            return self.source.excerpt(quote.clone());
        }
        let text = self.source.text();
        let start = text.ceil_char_boundary(quote.start.saturating_sub(WINDOW_BYTES));
        let end = text.floor_char_boundary(quote.end.saturating_add(WINDOW_BYTES));
        let near = replacements
            .iter()
            .take_while(|(range, _)| range.start < end);
        let near: Vec<_> = near.filter(|(range, _)| range.end > start).collect();
        let parts = [start..quote.start, quote.clone(), quote.end..end];
        let [before, words, after] = parts.map(|part| replaced(text, part, &near));
        let (before, words) = (before?, words?);
        let range = before.len()..before.len() + words.len();
        SourceText::new(before + &words + &after?, Arc::default()).excerpt(range)
    }
}

/// This `part` of `text`. A replacement that it only touches is made in full.
fn replaced(text: &str, part: Range<usize>, replacements: &[&Replacement]) -> Option<String> {
    let (mut shown, mut copied) = (String::new(), part.start);
    for (range, new) in replacements {
        if range.start < part.end && range.end > part.start {
            shown += text.get(copied..range.start.max(copied))?;
            shown += new;
            copied = copied.max(range.end.min(part.end));
        }
    }
    Some(shown + text.get(copied..part.end)?)
}

/// What in `text` is not words, with the spacing that it stands for.
fn markup(text: &str) -> Vec<Replacement> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    let (mut found, mut end, mut gap) = (Vec::new(), 0, "");
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        let words = match &event {
            Event::Text(words) | Event::Code(words) | Event::Html(words) => &**words,
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {
                continue;
            }
            Event::End(TagEnd::TableCell) => {
                gap = " | ";
                continue;
            }
            Event::End(_) => {
                gap = "\n\n";
                continue;
            }
            Event::SoftBreak | Event::HardBreak => {
                gap = " ";
                continue;
            }
            _ => continue,
        };
        let Some(written) = text.get(range.clone()).filter(|_| range.start >= end) else {
            continue;
        };
        // Words are kept in place, so that none is a copy that a secret's range would miss.
        let (kept, decoded) = match written.find(words) {
            Some(at) if !written.starts_with('&') || written == words => {
                (range.start + at..range.start + at + words.len(), "")
            }
            _ if words.chars().count() <= 2 => (range.end..range.end, words),
            _ => (range, ""),
        };
        if kept.start > end {
            found.push((end..kept.start, format!("{gap}{decoded}")));
        }
        (end, gap) = (kept.end, "");
    }
    found.push((end..text.len(), String::new()));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn context(url: &str, text: &str, quote: &str) -> Context {
        let source = SourceText::new(text, Arc::default());
        let excerpts = Excerpts::new(url, &source, &Redactor::new());
        excerpts
            .around(source.find(quote).passage().unwrap())
            .unwrap()
    }

    fn joined(excerpt: &Excerpt) -> String {
        format!("{}<{}>{}", excerpt.before, excerpt.quote, excerpt.after)
    }

    #[test]
    fn markdown_is_shown_as_its_words_and_other_text_as_it_is() {
        let text = "# Mill &amp; weir\n\n- It **opened** in [1932](https://a.example),\n  at `noon`.\n\n| a | b\\* |\n|-|-|\n| 1 | 2 |\n";
        let plain = context("file:sources/a.md", text, "It opened in")
            .plain
            .unwrap();
        assert_eq!(
            joined(&plain),
            "Mill & weir\n<It opened in> 1932, at noon.\na | b*\n1 | 2"
        );
        assert!(
            context("file:sources/a.txt", text, "It opened in")
                .plain
                .is_none()
        );
    }

    #[test]
    fn a_secret_is_hidden_wherever_the_excerpt_cuts_it() {
        let key = "Zq8vLm3Rt7Xw2Kp9".repeat(4);
        for padding in (0..260).step_by(7) {
            let words = "a ".repeat(padding / 2);
            let text = format!(
                "*Set* DB_PASSWORD={key} {words}It opened in 1932. {words}\nAPI_TOKEN={key}"
            );
            let context = context("file:sources/a.md", &text, "opened in 1932");
            let shown = serde_json::to_string(&context).unwrap();
            assert!(
                !shown.contains("Zq8v") && !shown.contains("2Kp9"),
                "{shown}"
            );
        }
    }
}

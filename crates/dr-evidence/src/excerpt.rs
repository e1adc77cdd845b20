//! A quote among the words around it.

use std::ops::Range;

use dr_text::truncate;
use serde::Serialize;

const CONTEXT_BYTES: usize = 200;
/// An ellipsis in a quote can skip most of a long paragraph.
const MOST_MATCHED_CHARS: usize = 2000;

/// A stretch of a source in its own words, with line wrapping undone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Excerpt {
    /// What comes before it, from an ellipsis if there is more.
    pub before: String,
    /// The stretch itself.
    pub quote: String,
    /// What comes after it, up to an ellipsis if there is more.
    pub after: String,
}

impl Excerpt {
    pub(crate) fn around(text: &str, quote: Range<usize>) -> Option<Self> {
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
    use dr_text::QuoteIndex;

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

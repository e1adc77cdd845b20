//! One source, ready for looking up quotes.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use dr_text::{QuoteIndex, SourceMap};
use sha2::{Digest, Sha256};

use crate::{Excerpt, Lookup, Passage};

/// The text of a source, with what is known of its pages. It is indexed by the first look-up.
#[derive(Clone)]
pub struct SourceText {
    text: Arc<str>,
    map: Arc<SourceMap>,
    index: QuoteIndex,
    version: OnceLock<String>,
}

impl SourceText {
    /// Takes a text and its map. Pass `Arc::default()` for a text that has no pages.
    pub fn new(text: impl Into<Arc<str>>, map: Arc<SourceMap>) -> Self {
        let text = text.into();
        Self {
            index: QuoteIndex::new(text.clone()),
            text,
            map,
            version: OnceLock::new(),
        }
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its title and pages.
    pub fn map(&self) -> &SourceMap {
        &self.map
    }

    /// 16 hex digits that change when its words do, and not when only its spacing or line ends do.
    /// They stay the same across releases.
    pub fn version(&self) -> &str {
        self.version.get_or_init(|| {
            let digest = Sha256::digest(spaced_words(self.text.as_bytes()));
            format!(
                "{:016x}",
                u64::from_be_bytes(std::array::from_fn(|at| digest[at]))
            )
        })
    }

    /// Looks for `quote`, by the rules of [`QuoteIndex`].
    pub fn find(&self, quote: &str) -> Lookup {
        self.find_any([quote])
    }

    /// Whether [`find`](Self::find) would find `quote`. It is quicker, since it need not say where.
    pub fn contains(&self, quote: &str) -> bool {
        self.index.contains(quote)
    }

    /// Looks for each of `quotes` until one is found. While a page is unread, none is `NotFound`.
    pub fn find_any<'a>(&self, quotes: impl IntoIterator<Item = &'a str>) -> Lookup {
        let found = quotes.into_iter().find_map(|quote| self.index.find(quote));
        match (found, &self.map.unread_pages[..]) {
            (Some(range), _) => Lookup::Found(self.passage(range)),
            (None, []) => Lookup::NotFound,
            (None, [page]) => Lookup::Unchecked(format!("page {page} could not be read")),
            (None, pages) => Lookup::Unchecked(format!("{} pages could not be read", pages.len())),
        }
    }

    /// Where these bytes of the text stand.
    pub fn passage(&self, range: Range<usize>) -> Passage {
        Passage {
            locator: self.map.locate(range.start),
            is_ocr: self.map.is_ocr(range.start),
            range,
        }
    }

    /// These bytes with the words around them, unless they are not a stretch of the text.
    pub fn excerpt(&self, range: Range<usize>) -> Option<Excerpt> {
        Excerpt::around(&self.text, range)
    }
}

/// Each word of `text` with one space after it.
fn spaced_words(text: &[u8]) -> Vec<u8> {
    const PAIRS_AT_ONCE: usize = 64;
    let mut words = Vec::with_capacity(text.len() + 1);
    let is_in_word = |words: &[u8]| words.last().is_some_and(|last| *last != b' ');
    for chunk in text.chunks(PAIRS_AT_ONCE + 1) {
        // Most of a text is spaced so already. With no branch, the test takes many bytes at once.
        let is_odd = |(&before, &byte): (&u8, &u8)| (byte < b' ') | (before.max(byte) == b' ');
        let pairs = chunk.iter().zip(&chunk[1..]);
        let starts_well = chunk[0] > b' ' || (chunk[0] == b' ' && is_in_word(&words));
        if starts_well && !pairs.fold(false, |any, pair| any | is_odd(pair)) {
            words.extend_from_slice(chunk);
            continue;
        }
        for &byte in chunk {
            if !byte.is_ascii_whitespace() {
                words.push(byte);
            } else if is_in_word(&words) {
                words.push(b' ');
            }
        }
    }
    if is_in_word(&words) {
        words.push(b' ');
    }
    words
}

impl fmt::Debug for SourceText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SourceText")
            .field("bytes", &self.text.len())
            .field("title", &self.map.title)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use dr_text::Locator;

    use super::*;

    #[test]
    fn a_quote_keeps_its_page_and_an_unread_page_leaves_a_missing_one_unchecked() {
        let mut map = SourceMap::default();
        map.push(0, Locator::Page(1));
        map.push(11, Locator::Page(3));
        (map.unread_pages, map.ocr_pages) = (vec![2], vec![3]);
        let source = SourceText::new("The mill.\n\nIt opened in 1932.", Arc::new(map));
        let expected = Passage {
            range: 14..28,
            locator: Some(Locator::Page(3)),
            is_ocr: true,
        };
        assert_eq!(source.find("opened in 1932"), Lookup::Found(expected));
        assert_eq!(
            source.find("closed in 1999"),
            Lookup::Unchecked("page 2 could not be read".into())
        );
    }

    #[test]
    fn spacing_is_evened_wherever_it_falls() {
        for gap in [" ", "  ", "\n", " \r\n\t ", "\u{B} ", "\u{A0}"] {
            for lead in 0..70 {
                let text = format!("{}{gap}{}{gap}", "a".repeat(lead), "né ".repeat(lead));
                let words = text.split_ascii_whitespace();
                let expected: String = words.flat_map(|word| [word, " "]).collect();
                assert_eq!(spaced_words(text.as_bytes()), expected.as_bytes());
            }
        }
    }

    #[test]
    fn a_version_follows_the_words_and_not_the_spacing() {
        let version = |text: &str| SourceText::new(text, Arc::default()).version().to_owned();
        assert_eq!(
            version("It opened\r\nin  1932.\n"),
            version("It opened in 1932.")
        );
        assert_ne!(
            version("It opened in 19 32."),
            version("It opened in 1932.")
        );
        assert_eq!(version(""), "e3b0c44298fc1c14");
    }
}

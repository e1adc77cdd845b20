//! Cutting a text into the pages that `fetch` returns, and those into passages to rank.

use std::ops::Range;
use std::sync::Arc;

use dr_text::{Bm25, fence, one_line};

const PASSAGE_BYTES: usize = 900;

/// Cuts `text` into pieces of at most `most` bytes, each at the strongest break in its second half.
pub(super) fn split(text: &str, most: usize) -> Vec<&str> {
    let most = most.max(char::MAX.len_utf8());
    let (mut pieces, mut rest) = (Vec::new(), text);
    while rest.len() > most {
        let window = &rest[..rest.floor_char_boundary(most)];
        let after = |mark: &str| Some(window.rfind(mark)? + mark.len());
        let marks = ["\n\n", "\r\n\r\n", ". ", "。", "\n", " "];
        let end = marks
            .into_iter()
            .filter_map(after)
            .find(|&end| end > most / 2);
        let (piece, tail) = rest.split_at(end.unwrap_or(window.len()));
        pieces.push(piece);
        rest = tail;
    }
    pieces.push(rest);
    pieces
}

#[derive(Debug)]
struct Place {
    source: usize,
    page: usize,
    bytes: Range<usize>,
}

pub(super) struct Passage<'a> {
    pub(super) address: &'a str,
    /// The page of `fetch` that holds it, from 1.
    page: usize,
    text: &'a str,
}

impl Passage<'_> {
    pub(super) fn render(&self) -> String {
        let (address, text) = (one_line(self.address), fence(self.text));
        format!("{address}, in page {}:\n{text}", self.page)
    }
}

/// The passages of some texts, ready to be ranked.
#[derive(Debug)]
pub(super) struct Index {
    sources: Vec<(String, Arc<str>)>,
    places: Vec<Place>,
    ranking: Bm25,
}

impl Index {
    /// `sources` holds the address and the text of each. With `by_name`, a file's name is searched
    /// as part of each of its passages.
    pub(super) fn new(sources: Vec<(String, Arc<str>)>, page_bytes: usize, by_name: bool) -> Self {
        let (mut places, mut passages) = (Vec::new(), Vec::new());
        for (source, (address, text)) in sources.iter().enumerate() {
            let name = address.strip_prefix("file:sources/").filter(|_| by_name);
            let name = name.and_then(|name| Some(name.rsplit_once('.')?.0));
            let mut start = 0;
            for (page, content) in (1..).zip(split(text, page_bytes)) {
                for passage in split(content, PASSAGE_BYTES) {
                    let bytes = start..start + passage.len();
                    start = bytes.end;
                    passages.push(format!("{} {passage}", name.unwrap_or_default()));
                    places.push(Place {
                        source,
                        page,
                        bytes,
                    });
                }
            }
        }
        Self {
            ranking: Bm25::new(passages),
            sources,
            places,
        }
    }

    /// The passages that share a word with `query`, best first.
    pub(super) fn find(&self, query: &str) -> impl Iterator<Item = Passage<'_>> {
        let ranked = self.ranking.rank(query).into_iter();
        ranked.filter_map(|(index, _)| {
            let place = self.places.get(index)?;
            let (address, text) = self.sources.get(place.source)?;
            Some(Passage {
                address,
                page: place.page,
                text: text.get(place.bytes.clone())?.trim(),
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_paragraph_break_beats_a_later_space() {
        let pieces = split("One two three.\n\nFour five six.", 24);
        assert_eq!(pieces, ["One two three.\n\n", "Four five six."]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn pieces_fit_and_add_up_to_the_text(text in "[a .。é🦀\r\n]{0,80}", most in 0..30_usize) {
            let pieces = split(&text, most);
            prop_assert!(pieces.iter().all(|piece| piece.len() <= most.max(4)));
            prop_assert_eq!(pieces.concat(), text);
        }
    }
}

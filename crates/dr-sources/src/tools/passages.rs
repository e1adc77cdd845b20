//! Cutting a text into the pages that `fetch` returns, and those into passages to rank.

use std::ops::Range;

use dr_text::{Bm25, fence, one_line};

use crate::text_pool::PooledText;

const PASSAGE_BYTES: usize = 900;
/// An index of words takes several times the room of its text, so more than this is scanned
/// for each query, with the same results.
const MOST_INDEXED_BYTES: usize = 4 << 20;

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
struct Passage {
    source: usize,
    /// The page of `fetch` that holds it, from 1.
    page: usize,
    bytes: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Source {
    pub(super) address: String,
    /// Searched as part of each of its passages.
    pub(super) name: String,
    pub(super) text: PooledText,
}

/// The passages of some texts, ready to be ranked. It holds no text itself.
#[derive(Debug)]
pub(super) struct Passages {
    sources: Vec<Source>,
    passages: Vec<Passage>,
    index: Option<Bm25>,
}

impl Passages {
    pub(super) fn new(sources: Vec<Source>, page_bytes: usize) -> Result<Self, String> {
        let mut passages = Vec::new();
        for (source, Source { text, .. }) in sources.iter().enumerate() {
            let mut start = 0;
            for (page, content) in (1..).zip(split(&text.text()?, page_bytes)) {
                for piece in split(content, PASSAGE_BYTES) {
                    let bytes = start..start + piece.len();
                    start = bytes.end;
                    passages.push(Passage {
                        source,
                        page,
                        bytes,
                    });
                }
            }
        }
        Ok(Self {
            sources,
            passages,
            index: None,
        })
    }

    /// Prepares for many queries, if the texts are short enough.
    pub(super) fn indexed(mut self) -> Result<Self, String> {
        let bytes: usize = self
            .passages
            .iter()
            .map(|passage| passage.bytes.len())
            .sum();
        if bytes <= MOST_INDEXED_BYTES {
            self.index = Some(self.scan(|passages| Bm25::new(passages))?);
        }
        Ok(self)
    }

    /// The passages that share a word with `query`, best first, as they are shown to a model.
    pub(super) fn find(
        &self,
        query: &str,
        most: usize,
        most_of_one_source: usize,
    ) -> Result<Vec<String>, String> {
        let ranked = match &self.index {
            Some(index) => index.rank(query),
            None => self.scan(|passages| Bm25::rank_once(passages, query))?,
        };
        let mut shown = vec![0; self.sources.len()];
        let passages = ranked.into_iter().map(|(at, _)| &self.passages[at]);
        let varied = passages.filter(|passage| {
            shown[passage.source] += 1;
            shown[passage.source] <= most_of_one_source
        });
        varied
            .take(most)
            .map(|passage| self.render(passage))
            .collect()
    }

    /// Gives `work` the words of each passage in turn.
    fn scan<T>(
        &self,
        work: impl FnOnce(&mut dyn Iterator<Item = String>) -> T,
    ) -> Result<T, String> {
        let mut outcome = Ok(());
        let passages = self.passages.iter().map_while(|passage| {
            let Source { name, text, .. } = &self.sources[passage.source];
            let text = text.text().map_err(|why| outcome = Err(why)).ok()?;
            Some(format!("{name} {}", &text[passage.bytes.clone()]))
        });
        let done = work(&mut { passages });
        outcome.map(|()| done)
    }

    fn render(&self, passage: &Passage) -> Result<String, String> {
        let Source { address, text, .. } = &self.sources[passage.source];
        let text = fence(text.text()?[passage.bytes.clone()].trim());
        Ok(format!(
            "{}, in page {}:\n{text}",
            one_line(address),
            passage.page
        ))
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

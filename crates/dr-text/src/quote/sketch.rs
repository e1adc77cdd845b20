//! One byte for each token of a source: enough to rule out nearly every place for a quote.

use std::ops::Range;

use super::glyphs::Layout;
use super::tokens::{Bookmark, Lexer, Tokens};

/// How many tokens lie between two bookmarks.
pub(super) const STRIDE: usize = 64;
/// The hash of every negation, and of nothing else.
const NEGATION: u8 = 0;

#[derive(Debug, Clone)]
pub(super) struct Sketch {
    layout: Layout,
    pub(super) hashes: Vec<u8>,
    bookmarks: Vec<Bookmark>,
}

impl Sketch {
    pub(super) fn new(source: &str, layout: Layout) -> Self {
        let (mut hashes, mut bookmarks) = (Vec::new(), Vec::new());
        let mut lexer = Lexer::new(source, layout, None);
        while hashes.len() < u32::MAX as usize {
            if hashes.len() % STRIDE == 0 {
                bookmarks.extend(lexer.bookmark());
            }
            let Some((_, text)) = lexer.read() else {
                break;
            };
            hashes.push(hash(text));
        }
        hashes.shrink_to_fit();
        bookmarks.shrink_to_fit();
        Self {
            layout,
            hashes,
            bookmarks,
        }
    }

    /// Reads the `wanted` tokens again, from the bookmark before them. With them comes the
    /// position of the first one read.
    pub(super) fn reread(&self, source: &str, wanted: Range<usize>) -> (usize, Tokens) {
        let bookmark = self.bookmarks.get(wanted.start / STRIDE).copied();
        let first = wanted.start - wanted.start % STRIDE;
        let lexer = Lexer::new(source, self.layout, bookmark);
        (first, Tokens::take(lexer, wanted.end - first))
    }

    pub(super) fn has_negation(&self, tokens: Range<usize>) -> bool {
        self.hashes[tokens].contains(&NEGATION)
    }
}

pub(super) fn hash(token: &str) -> u8 {
    match token {
        // `t` is what is left of `isn't`.
        "not" | "no" | "never" | "cannot" | "neither" | "nor" | "without" | "t" => NEGATION,
        "不" | "没" | "沒" | "未" | "无" | "無" => NEGATION,
        _ => {
            let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x9E37_79B1);
            token.bytes().fold(0, mix).to_be_bytes()[0].max(NEGATION + 1)
        }
    }
}

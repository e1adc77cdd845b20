//! One byte for each token of a source: enough to rule out nearly every place for a quote.

use std::ops::Range;

use super::barriers::Barriers;
use super::glyphs::Layout;
use super::tokens::{Bookmark, Gap, Lexer, Tokens};

/// How many tokens lie between two bookmarks.
pub(super) const STRIDE: usize = 64;

#[derive(Debug, Clone)]
pub(super) struct Sketch {
    layout: Layout,
    pub(super) hashes: Vec<u8>,
    pub(super) barriers: Barriers,
    bookmarks: Vec<Bookmark>,
}

impl Sketch {
    pub(super) fn new(source: &str, layout: Layout) -> Self {
        let (mut hashes, mut bookmarks) = (Vec::new(), Vec::new());
        let mut barriers = Barriers::default();
        let mut lexer = Lexer::new(source, layout, None);
        while hashes.len() < u32::MAX as usize {
            if hashes.len() % STRIDE == 0 {
                bookmarks.extend(lexer.bookmark());
            }
            let Some((token, text)) = lexer.read() else {
                break;
            };
            let bytes = token.start as usize..token.end as usize;
            barriers.note_token(hashes.len() as u32, text, source, bytes);
            if token.gap == Gap::Line {
                barriers.note_line(hashes.len() as u32, source, token.start as usize);
            }
            hashes.push(hash(text));
        }
        hashes.shrink_to_fit();
        bookmarks.shrink_to_fit();
        Self {
            layout,
            hashes,
            barriers,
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
}

pub(super) fn hash(token: &str) -> u8 {
    let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x9E37_79B1);
    token.bytes().fold(0, mix).to_be_bytes()[0]
}

//! A quote, and the parts that its ellipses cut it into.

use std::ops::Range;

use super::glyphs::Layout;
use super::tokens::{Kind, Lexer, Tokens, is_currency};

pub(super) const MIN_QUOTE_LETTERS: usize = 4;
const MAX_PARTS: usize = 8;
const MIN_PART_LETTERS: usize = 8;
const MIN_PART_WORDS: usize = 2;

/// A quote that is long enough to look for.
#[derive(Debug)]
pub(super) struct Needle(pub(super) Tokens);

impl Needle {
    pub(super) fn new(quote: &str) -> Option<Self> {
        let needle = Self(Tokens::take(
            Lexer::new(quote, Layout::AsWritten, None),
            usize::MAX,
        ));
        (needle.letters(needle.whole()) >= MIN_QUOTE_LETTERS).then_some(needle)
    }

    pub(super) fn whole(&self) -> Range<usize> {
        0..self.0.list.len()
    }

    fn letters(&self, part: Range<usize>) -> usize {
        let counts = |c: &char| c.is_alphanumeric() || is_currency(*c) || *c == '%';
        part.map(|at| match self.0.list[at].kind {
            Kind::Character => 2,
            _ => self.0.text(at).chars().filter(counts).count(),
        })
        .sum()
    }

    /// Two characters of a script without spaces count as a word.
    pub(super) fn words(&self, part: Range<usize>) -> usize {
        let halves = self.0.list[part].iter().map(|token| match token.kind {
            Kind::Word | Kind::Number => 2,
            Kind::Character => 1,
            _ => 0,
        });
        halves.sum::<usize>() / 2
    }

    /// `part` without the punctuation that quoting it may have added.
    pub(super) fn trimmed(&self, mut part: Range<usize>) -> Range<usize> {
        let is_stop = |at: usize| matches!(self.0.text(at), "." | "," | ";" | ":");
        let is_mark = |at: usize| matches!(self.0.text(at), "'" | "\"");
        loop {
            if part.is_empty() {
                return part;
            } else if is_stop(part.start) {
                part.start += 1;
            } else if is_stop(part.end - 1) {
                part.end -= 1;
            } else if part.len() > 1 && is_mark(part.start) && is_mark(part.end - 1) {
                part = part.start + 1..part.end - 1;
            } else {
                return part;
            }
        }
    }

    /// The parts between ellipses, unless they are scraps.
    pub(super) fn parts(&self) -> Option<Vec<Range<usize>>> {
        let whole = self.trimmed(self.whole());
        let mut parts = Vec::new();
        let (mut start, mut at) = (whole.start, whole.start);
        while at < whole.end {
            let dots = (at..whole.end)
                .take_while(|&i| self.0.text(i) == ".")
                .count();
            if dots >= 3 {
                let in_brackets =
                    at > start && self.0.text(at - 1) == "(" && self.0.text(at + dots) == ")";
                parts.push(start..at - usize::from(in_brackets));
                start = (at + dots + usize::from(in_brackets)).min(whole.end);
            }
            at += dots.max(1);
        }
        parts.push(start..whole.end);
        parts
            .iter_mut()
            .for_each(|part| *part = self.trimmed(part.clone()));
        parts.retain(|part| !part.is_empty());
        let is_substantial = |part: &Range<usize>| {
            self.letters(part.clone()) >= MIN_PART_LETTERS
                && self.words(part.clone()) >= MIN_PART_WORDS
        };
        (parts.len() == 1 || (parts.len() <= MAX_PARTS && parts.iter().all(is_substantial)))
            .then_some(parts)
    }
}

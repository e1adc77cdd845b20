//! The scanner.

use std::borrow::Cow;

use crate::blocks::{Blocks, Unclosed};
use crate::source::{first_line_start, line_at};

/// What a line is part of. The set is closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Block {
    /// Anything outside a fence. In typed files an indented line is seldom meant as code, so it is
    /// prose too; [`Outline`](crate::Outline) tells those apart.
    Prose,
    /// The line that opens a fence.
    FenceOpen,
    /// A line of fenced code.
    Fenced,
    /// The line that closes a fence.
    FenceClose,
}

/// One line of a text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    /// The offset of the line in the text.
    pub start: usize,
    /// The line as it stands, without its end.
    pub raw: &'a str,
    /// `raw` with comments turned to spaces, byte for byte, so that offsets hold for both.
    pub text: Cow<'a, str>,
    /// What it is part of.
    pub block: Block,
}

impl Line<'_> {
    /// Whether the line is outside every fence.
    pub fn is_prose(&self) -> bool {
        self.block == Block::Prose
    }
}

/// The lines of a text, whatever their ends, after any byte-order mark.
///
/// It goes beyond CommonMark only where a pair of marks is plainly meant to set whole lines apart:
///
/// - a closed fence, or a comment that begins a line, however deeply it is indented;
/// - a closed fence straight after an HTML tag;
/// - a `<!--` that ends a line, with its `-->` alone on a later one.
#[derive(Debug)]
pub struct Lines<'a> {
    text: &'a str,
    at: usize,
    number: usize,
    blocks: Blocks,
}

impl<'a> Lines<'a> {
    /// Finds the fences and comments of `text`.
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            at: first_line_start(text),
            number: 0,
            blocks: Blocks::find(text),
        }
    }

    /// The fences and comments of the whole text that were left open, in order.
    pub fn unclosed(&self) -> &[Unclosed] {
        &self.blocks.unclosed
    }

    /// The first line of an unclosed block that holds one of `hidden`, a sorted list of line
    /// numbers, and that number.
    pub fn unclosed_over(&self, hidden: &[usize]) -> Option<(usize, usize)> {
        self.unclosed().iter().find_map(|Unclosed { lines, .. }| {
            let line = hidden.get(hidden.partition_point(|&line| line < lines.start))?;
            lines.contains(line).then_some((lines.start, *line))
        })
    }

    fn block(&self) -> Block {
        let fences = &self.blocks.fences;
        match fences.get(fences.partition_point(|fence| fence.lines.end <= self.number)) {
            Some(fence) if fence.lines.start == self.number => Block::FenceOpen,
            Some(fence) if fence.is_closed && fence.lines.end == self.number + 1 => {
                Block::FenceClose
            }
            Some(fence) if fence.lines.start < self.number => Block::Fenced,
            _ => Block::Prose,
        }
    }

    fn without_comments(&self, raw: &'a str, start: usize) -> Cow<'a, str> {
        let (comments, end) = (&self.blocks.comments, start + raw.len());
        let first = comments.partition_point(|comment| comment.end <= start);
        let mut text = Cow::Borrowed(raw);
        for comment in comments[first..].iter().take_while(|it| it.start < end) {
            let bytes = comment.start.max(start) - start..comment.end.min(end) - start;
            if let Some(hidden) = raw.get(bytes.clone()) {
                text.to_mut()
                    .replace_range(bytes, &" ".repeat(hidden.len()));
            }
        }
        text
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let start = self.at;
        let (raw, next) = line_at(self.text, start)?;
        self.at = next;
        self.number += 1;
        let block = self.block();
        let text = match block {
            Block::Prose => self.without_comments(raw, start),
            _ => Cow::Borrowed(raw),
        };
        Some(Line {
            number: self.number,
            start,
            raw,
            text,
            block,
        })
    }
}

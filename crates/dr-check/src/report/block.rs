//! A paragraph, heading, list item or table cell, without its markup.

use std::ops::Range;

use crate::claim::Target;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Paragraph,
    Heading(usize),
    /// `marker` is its number as written, or a bullet. A later paragraph of an item has none.
    Item {
        depth: usize,
        marker: String,
    },
    /// Row 0 holds the headings.
    Cell {
        row: usize,
        column: usize,
    },
    Code,
}

#[derive(Debug, Clone)]
pub(crate) struct Link {
    pub(crate) words: Range<usize>,
    pub(crate) target: String,
}

/// Where a line of the report starts in a block's text.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LineStart {
    pub(crate) offset: usize,
    pub(crate) number: usize,
    pub(crate) is_indented: bool,
}

/// How much a citation covers, by its shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// `[3]` or `(address)`: it is no part of the sentence that it cites.
    Aside,
    /// A link whose words are part of the sentence that it cites.
    Words,
    /// `Sources: …`, which cites all that came before it.
    SourceLine,
}

#[derive(Debug, Clone)]
pub(crate) struct Mark {
    pub(crate) range: Range<usize>,
    pub(crate) targets: Vec<Target>,
    pub(crate) shape: Shape,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Block {
    pub(crate) kind: Kind,
    /// It keeps its line ends. One that the author forced is doubled.
    pub(crate) text: String,
    pub(crate) lines: Vec<LineStart>,
    pub(crate) links: Vec<Link>,
    pub(crate) code: Vec<Range<usize>>,
    pub(crate) strong: Vec<Range<usize>>,
    /// Where the entries of a reference list begin, if it has any.
    pub(crate) references_from: Option<usize>,
    /// In order, and none overlaps another.
    pub(crate) marks: Vec<Mark>,
}

impl Block {
    /// The text in which claims and citations can stand.
    pub(crate) fn prose(&self) -> &str {
        match self.kind {
            Kind::Code => "",
            _ => &self.text[..self.references_from.unwrap_or(self.text.len())],
        }
    }

    pub(crate) fn line_at(&self, offset: usize) -> LineStart {
        let after = self.lines.partition_point(|line| line.offset <= offset);
        let found = self.lines.get(after.saturating_sub(1));
        found.copied().unwrap_or(LineStart {
            offset: 0,
            number: 1,
            is_indented: false,
        })
    }

    /// The marks that start in `range`.
    pub(crate) fn marks_in(&self, range: &Range<usize>) -> &[Mark] {
        let before = |end| self.marks.partition_point(|mark| mark.range.start < end);
        &self.marks[before(range.start)..before(range.end)]
    }

    pub(crate) fn is_code_at(&self, offset: usize) -> bool {
        let next = self.code.partition_point(|code| code.end <= offset);
        self.code.get(next).is_some_and(|code| code.start <= offset)
    }

    pub(crate) fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Item { .. })
    }

    pub(crate) fn is_cell(&self) -> bool {
        matches!(self.kind, Kind::Cell { .. })
    }

    pub(crate) fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }

    /// The words of `range` on one line, without the marks that are no part of them.
    pub(crate) fn words(&self, range: Range<usize>) -> String {
        let (mut words, mut from) = (String::new(), range.start);
        let marks = self.marks_in(&range).iter();
        for mark in marks.filter(|mark| mark.shape != Shape::Words) {
            words += &self.text[from..mark.range.start];
            from = mark.range.end.min(range.end);
            if !self.text[from..].starts_with(char::is_alphanumeric) {
                words.truncate(words.trim_end().len());
            }
        }
        dr_text::one_line(&(words + &self.text[from..range.end]))
    }
}

/// The lines of `text` that are not blank, without the space around them.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        let first = start + line.len() - line.trim_start().len();
        start += line.len();
        Some(first..first + line.trim().len()).filter(|range| !range.is_empty())
    })
}

//! How a report's blocks hang together: their sentences, lists, tables and lead-ins.

use std::ops::Range;

use super::block::{Block, Kind, Shape};
use crate::claim::Span;
use crate::figures::{is_year, stated};
use crate::pattern::pattern;
use crate::sentences::{quoted, sentences, trimmed};

const LEAST_PARAGRAPHS_IN_HABIT: usize = 5;

pub(super) struct Layout<'a> {
    pub(super) blocks: &'a [Block],
    /// For each block.
    pub(super) sentences: Vec<Vec<Range<usize>>>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(blocks: &'a [Block]) -> Self {
        let sentences = blocks.iter().map(sentences_of).collect();
        Self { blocks, sentences }
    }

    pub(super) fn words(&self, span: &Span) -> String {
        self.blocks[span.block].words(span.range.clone())
    }

    pub(super) fn has_words(&self, block: usize, range: &Range<usize>) -> bool {
        self.blocks[block]
            .words(range.clone())
            .contains(char::is_alphanumeric)
    }

    /// Whether the block ends in a mark, as in `… [3]`, and which sentences before that have none.
    pub(super) fn closed_by_mark(&self, index: usize) -> Option<&[Range<usize>]> {
        let block = &self.blocks[index];
        let (last, before) = self.sentences[index].split_last()?;
        let [mark] = block.marks_in(last) else {
            return None;
        };
        let after = block.prose().get(mark.range.end..)?;
        let is_closed = mark.shape == Shape::Aside && !after.contains(char::is_alphanumeric);
        let cited = before.iter().rposition(|it| !block.marks_in(it).is_empty());
        (is_closed && !block.is_cell()).then(|| &before[cited.map_or(0, |at| at + 1)..])
    }

    /// Whether the report's habit is to cite once, at the end of a paragraph of several sentences.
    pub(super) fn cites_by_paragraph(&self) -> bool {
        let (mut cited, mut closing, mut long) = (0, 0, 0);
        for (index, block) in self
            .blocks
            .iter()
            .enumerate()
            .filter(|it| it.1.kind == Kind::Paragraph)
        {
            let sentences = self.sentences[index].iter();
            cited += sentences
                .filter(|it| !block.marks_in(it).is_empty())
                .count();
            if let Some(before) = self.closed_by_mark(index) {
                closing += 1;
                long += usize::from(!before.is_empty());
            }
        }
        long >= LEAST_PARAGRAPHS_IN_HABIT && closing * 4 >= cited * 3
    }

    /// Whether a cell holds nothing but citations, or stands in a column of sources.
    pub(super) fn cites_its_row(&self, block: usize, range: &Range<usize>) -> bool {
        let cell = &self.blocks[block];
        let words = &cell.text[range.clone()];
        let is_one_link = cell.marks_in(range).iter().any(|mark| mark.range == *range);
        let heading = self.column_heading(block).unwrap_or_default();
        matches!(cell.kind, Kind::Cell { row: 1.., .. })
            && (!self.has_words(block, range)
                || (is_one_link && stated(words).iter().all(|it| is_year(words, it)))
                || pattern!(r"(?i)^(?:sources?|references?|citations?|links?|来源)\b")
                    .is_match(&heading))
    }

    /// The other cells of this cell's row that cite nothing themselves.
    pub(super) fn row(&self, cell: usize) -> Vec<Span> {
        let cells = self
            .row_range(cell)
            .filter(|&other| self.blocks[other].marks.is_empty());
        let spans: Vec<_> = cells.filter_map(|block| self.whole(block)).collect();
        match spans.is_empty() {
            true => Vec::from_iter(self.whole(cell)),
            false => spans,
        }
    }

    pub(super) fn row_range(&self, cell: usize) -> Range<usize> {
        let Kind::Cell { column, .. } = self.blocks[cell].kind else {
            return cell..cell + 1;
        };
        let goes_on = |block: &&Block| matches!(block.kind, Kind::Cell { column: 1.., .. });
        cell - column..cell + 1 + self.blocks[cell + 1..].iter().take_while(goes_on).count()
    }

    pub(super) fn column_heading(&self, cell: usize) -> Option<String> {
        let Kind::Cell {
            row: row @ 1..,
            column,
        } = self.blocks[cell].kind
        else {
            return None;
        };
        let heading = self
            .blocks
            .get(cell.checked_sub(row * self.row_range(cell).len())?)?;
        (heading.kind == Kind::Cell { row: 0, column })
            .then(|| heading.words(0..heading.prose().len()))
    }

    /// All the sentences of a block, as one span.
    pub(super) fn whole(&self, block: usize) -> Option<Span> {
        self.within(block, 0..usize::MAX)
    }

    /// The sentences of a block that start `within` a range, as one span.
    pub(super) fn within(&self, block: usize, within: Range<usize>) -> Option<Span> {
        let mut inside = self.sentences[block]
            .iter()
            .filter(|it| within.contains(&it.start));
        let first = inside.next()?;
        let range = first.start..inside.next_back().unwrap_or(first).end;
        self.has_words(block, &range)
            .then_some(Span { block, range })
    }

    /// The blocks that this sentence is the heading or the lead-in of.
    pub(super) fn introduced(&self, index: usize, sentence: &Range<usize>) -> Range<usize> {
        let (block, after) = (&self.blocks[index], &self.blocks[index + 1..]);
        if let Kind::Cell { row, .. } = block.kind {
            let body = after
                .iter()
                .take_while(|it| it.is_cell() && it.kind != Kind::Cell { row: 0, column: 0 });
            return index + 1..index + 1 + if row == 0 { body.count() } else { 0 };
        }
        let words = block.words(sentence.clone());
        let is_open =
            words.ends_with([':', '：']) || !words.ends_with(|c: char| ".!?。！？\"”)".contains(c));
        let depth = |block: &Block| match block.kind {
            Kind::Item { depth, .. } => depth,
            Kind::Cell { .. } => usize::MAX,
            _ => 0,
        };
        let is_last = self.sentences[index].last() == Some(sentence);
        let count = if block.is_heading() {
            after
                .iter()
                .take_while(|it| !it.is_heading() && it.references_from != Some(0))
                .count()
        } else if is_last && is_open {
            after
                .iter()
                .take_while(|it| depth(it) > depth(block) && it.references_from != Some(0))
                .count()
        } else {
            0
        };
        index + 1..index + 1 + count
    }

    /// Each paragraph, item and table row among these blocks, but for lead-ins.
    pub(super) fn parts(&self, blocks: Range<usize>) -> Vec<Vec<Span>> {
        let part = |index: usize| match self.blocks[index].kind {
            Kind::Cell {
                row: 1..,
                column: 0,
            } => Some(self.row(index)),
            Kind::Cell { .. } | Kind::Heading(_) => None,
            _ => {
                let span = self.whole(index)?;
                let words = self.blocks[index].words(span.range.clone());
                (!words.ends_with([':', '：']) || !stated(&words).is_empty()).then(|| vec![span])
            }
        };
        blocks.filter_map(part).collect()
    }

    /// The paragraph at `last`, or the list or table that it ends. Sources that stand `inside` a list
    /// cite one item, and so do those in a list whose earlier items have their own.
    pub(super) fn run_ending_at(&self, last: usize, inside: usize) -> Range<usize> {
        let end = &self.blocks[last];
        let belongs = |block: &&Block| {
            let has_sources = block
                .marks
                .iter()
                .any(|mark| mark.shape == Shape::SourceLine);
            !has_sources
                && ((end.is_item() && block.is_item() && inside == 0)
                    || (end.is_cell() && block.is_cell()))
        };
        last - self.blocks[..last].iter().rev().take_while(belongs).count()..last + 1
    }

    /// The next block with words, for sources that are given first.
    pub(super) fn run_after(&self, index: usize) -> Range<usize> {
        let has_text = |&other: &usize| self.whole(other).is_some();
        let next = (index..self.blocks.len()).find(has_text);
        next.map_or(0..0, |next| next..next + 1)
    }
}

/// The sentences of a block, without its source lines. A heading is one.
fn sentences_of(block: &Block) -> Vec<Range<usize>> {
    let text = block.prose();
    let of_shape = |shape| {
        let marks = block.marks.iter().filter(move |mark| mark.shape == shape);
        marks.map(|mark| mark.range.clone())
    };
    let (mut found, mut from) = (Vec::new(), 0);
    for gap in of_shape(Shape::SourceLine).chain(std::iter::once(text.len()..text.len())) {
        let Some(part) = text.get(from..gap.start) else {
            continue;
        };
        let inside = |range: Range<usize>| {
            (from <= range.start && range.end <= gap.start)
                .then(|| range.start - from..range.end - from)
        };
        let marks: Vec<_> = of_shape(Shape::Aside).filter_map(inside).collect();
        let mut whole: Vec<_> = of_shape(Shape::Words)
            .filter_map(inside)
            .chain(quoted(part))
            .collect();
        whole.sort_by_key(|range| range.start);
        whole.dedup_by(|later, first| later.start < first.end);
        let cut = match block.is_heading() {
            true => Vec::from_iter(trimmed(part, section_number(part)..part.len())),
            false => sentences(part, &marks, &whole),
        };
        found.extend(
            cut.into_iter()
                .map(|range| from + range.start..from + range.end),
        );
        from = gap.end;
    }
    // Marks that stand alone belong to the words beside them.
    let is_bare =
        |range: &Range<usize>| !block.words(range.clone()).contains(char::is_alphanumeric);
    found.dedup_by(|later, first| {
        let is_one =
            (is_bare(later) || is_bare(first)) && text[first.end..later.start].trim().is_empty();
        if is_one {
            first.end = later.end;
        }
        is_one
    });
    found
}

/// The length of the number that a heading starts with.
fn section_number(heading: &str) -> usize {
    let number = pattern!(r"^\s*[0-9]{1,2}(?:(?:\.[0-9]{1,2})+\.?|[.)])\s").find(heading);
    number.map_or(0, |number| number.end())
}

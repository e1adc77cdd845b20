//! Reading order, where the order of drawing is not that: prose by column, and tables by row.

use std::ops::Range;

use super::blocks::{self, Block};
use super::page::{Phrase, may_continue, word_count};
use super::rows::Row;

/// The work here is quadratic, so a page with more blocks, or a longer block, stays as it was drawn.
const MOST_COMPARED: usize = 400;
/// The narrowest gap between two columns, in ems.
const NARROWEST_GUTTER: f32 = 0.7;

/// The rows that `phrases` form, in reading order.
pub(super) fn in_reading_order(phrases: Vec<Phrase>) -> Vec<Row> {
    let runs_left = phrases
        .iter()
        .filter(|phrase| phrase.is_right_to_left)
        .count()
        * 2
        > phrases.len();
    let mut blocks = Vec::new();
    for block in blocks::blocks(phrases) {
        split_prose_columns(block, &mut blocks, 0);
    }
    if blocks.len() <= MOST_COMPARED {
        join_table_columns(&mut blocks);
        blocks = sorted(blocks, runs_left);
    }
    Vec::from_iter(blocks.into_iter().flatten())
}

/// Whether these lines, one under another, read as running text.
fn is_prose<'a>(lines: impl Iterator<Item = &'a Phrase>) -> bool {
    let (mut all, mut long, mut continuing) = (0, 0, 0);
    for line in lines {
        all += 1;
        long += usize::from(line.is_long());
        continuing += usize::from(may_continue(&line.text));
    }
    long >= 2 && long * 2 >= all && continuing * 3 >= all
}

/// Takes apart columns of prose that were drawn across the page, line by line.
fn split_prose_columns(mut block: Block, done: &mut Vec<Block>, depth: usize) {
    const DEEPEST: usize = 16;
    let found = (block.len() <= MOST_COMPARED && depth < DEEPEST).then(|| find_gutter(&block));
    let Some((rows, x)) = found.flatten() else {
        done.extend((!block.is_empty()).then_some(block));
        return;
    };
    let below = block.split_off(rows.end);
    let (mut left, mut right) = (Block::new(), Block::new());
    for Row { mut phrases } in block.split_off(rows.start) {
        let beyond = phrases.split_off(phrases.partition_point(|phrase| phrase.left < x));
        left.extend((!phrases.is_empty()).then_some(Row { phrases }));
        right.extend((!beyond.is_empty()).then_some(Row { phrases: beyond }));
    }
    for part in [block, left, right, below] {
        split_prose_columns(part, done, depth + 1);
    }
}

/// Some rows of `block` with an empty strip down through them that has prose on both sides.
fn find_gutter(block: &Block) -> Option<(Range<usize>, f32)> {
    let starts = block.iter().enumerate().flat_map(|(at, row)| {
        let pairs = row.phrases.windows(2).take(8);
        pairs
            .filter(|pair| pair.iter().all(Phrase::is_long))
            .map(move |pair| (at, pair))
    });
    starts.take(MOST_COMPARED).find_map(|(start, pair)| {
        let mut strip = pair[0].right..pair[1].left;
        let mut is_clear = |row: &&Row| narrow(&mut strip, row, NARROWEST_GUTTER * pair[0].size);
        let end = start + block[start..].iter().take_while(&mut is_clear).count();
        let start = start
            - block[..start]
                .iter()
                .rev()
                .take_while(&mut is_clear)
                .count();
        let x = strip.start.midpoint(strip.end);
        let rows = || block[start..end].iter().map(|row| &row.phrases);
        let left = rows().filter_map(|row| row.iter().rfind(|phrase| phrase.left < x));
        let right = rows().filter_map(|row| row.iter().find(|phrase| phrase.left >= x));
        let both = rows()
            .filter(|row| row[0].left < x && row[row.len() - 1].left >= x)
            .count();
        (both >= 2 && is_prose(left) && is_prose(right)).then_some((start..end, x))
    })
}

/// Narrows `strip` to what `row` leaves empty of it, unless that is under `least`.
fn narrow(strip: &mut Range<f32>, row: &Row, least: f32) -> bool {
    let mut free = strip.clone();
    for phrase in &row.phrases {
        if phrase.left < free.end && phrase.right > free.start {
            if phrase.left - free.start > free.end - phrase.right {
                free.end = phrase.left;
            } else {
                free.start = phrase.right;
            }
        }
    }
    let is_wide = free.end - free.start >= least;
    if is_wide {
        *strip = free;
    }
    is_wide
}

#[derive(Debug, Clone, Copy)]
struct Bounds {
    left: f32,
    right: f32,
    /// The first and the last baseline.
    top: f32,
    bottom: f32,
    size: f32,
    is_prose: bool,
}

impl Bounds {
    fn of(block: &Block) -> Self {
        Self {
            left: block.iter().map(Row::left).fold(f32::MAX, f32::min),
            right: block.iter().map(Row::right).fold(f32::MIN, f32::max),
            top: block[0].main().y,
            bottom: block[block.len() - 1].main().y,
            size: block[0].main().size,
            is_prose: is_prose(block.iter().map(Row::main)),
        }
    }

    fn is_left_of(&self, other: &Self) -> bool {
        self.right <= other.left
            && self.top < other.bottom + self.size
            && other.top < self.bottom + self.size
    }

    fn is_above(&self, other: &Self) -> bool {
        let shared = self.right.min(other.right) - self.left.max(other.left);
        shared > 0.0 && self.bottom + 0.7 * self.size.max(other.size) < other.top
    }
}

/// Puts together the rows of a table that was drawn one column after another.
fn join_table_columns(blocks: &mut Vec<Block>) {
    let mut bounds = Vec::from_iter(blocks.iter().map(Bounds::of));
    let mut is_column = Vec::from_iter(blocks.iter().map(is_table_column));
    let mut order = Vec::from_iter(0..blocks.len());
    order.sort_by(|a, b| bounds[*b].left.total_cmp(&bounds[*a].left));
    for from in order {
        let beside = (0..blocks.len()).filter(|at| {
            *at != from && !blocks[*at].is_empty() && bounds[*at].is_left_of(&bounds[from])
        });
        let nearest = beside.max_by(|a, b| bounds[*a].right.total_cmp(&bounds[*b].right));
        let Some(to) = nearest.filter(|to| is_column[from] && !bounds[*to].is_prose) else {
            continue;
        };
        let row_for = |row: &Row| {
            let below = blocks[to]
                .partition_point(|own| own.main().y < row.main().y - 0.3 * row.main().size);
            blocks[to]
                .get(below)
                .filter(|own| own.main().is_level_with(row.main()))
                .map(|_| below)
        };
        let Some(places) = blocks[from].iter().map(row_for).collect::<Option<Vec<_>>>() else {
            continue;
        };
        for (at, row) in places.into_iter().zip(std::mem::take(&mut blocks[from])) {
            blocks[to][at].phrases.extend(row.phrases);
        }
        bounds[to].right = bounds[from].right;
        is_column[to] = true;
    }
    blocks.retain(|block| !block.is_empty());
}

/// Whether each row is a value of its own, and not a line of a cell that wraps.
fn is_table_column(block: &Block) -> bool {
    let cells = || block.iter().map(|row| &row.phrases[0].text);
    let numbers =
        cells().filter(|text| word_count(text) <= 1 && text.contains(|c: char| c.is_ascii_digit()));
    let are_short = cells().all(|text| word_count(text) <= 3 && !may_continue(text));
    block.iter().all(|row| row.phrases.len() == 1)
        && (numbers.count() * 2 >= block.len().max(3) || (are_short && block.len() >= 4))
}

/// The blocks as they were drawn, but none before one that is above it or in an earlier column.
fn sorted(blocks: Vec<Block>, runs_left: bool) -> Vec<Block> {
    let bounds = Vec::from_iter(blocks.iter().map(Bounds::of));
    let precedes = |a: usize, b: usize| {
        let (first, second) = (&bounds[a], &bounds[b]);
        let is_earlier_column = if runs_left {
            second.is_left_of(first)
        } else {
            first.is_left_of(second)
        };
        a != b
            && (first.is_above(second) || (first.is_prose && second.is_prose && is_earlier_column))
    };
    let all = 0..blocks.len();
    let mut waits_for = Vec::from_iter(
        all.clone()
            .map(|b| all.clone().filter(|a| precedes(*a, b)).count()),
    );
    let mut blocks = Vec::from_iter(blocks.into_iter().map(Some));
    let mut order = Vec::new();
    while let Some(next) = all
        .clone()
        .filter(|at| blocks[*at].is_some())
        .min_by_key(|at| waits_for[*at].min(1))
    {
        order.extend(blocks[next].take());
        for later in all.clone().filter(|later| precedes(next, *later)) {
            waits_for[later] -= 1;
        }
    }
    order
}

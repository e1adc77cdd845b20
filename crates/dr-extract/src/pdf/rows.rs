//! Phrases that stand side by side, and blocks of such rows.

use super::page::{Phrase, ends_sentence, may_continue};
use super::stray_cells;

/// The most ems from one line of a block to the next. Double spacing is about 2.3.
const WIDEST_LEADING: f32 = 2.7;
/// How many blocks back a line may find the one that it continues.
const OPEN_BLOCKS: usize = 4;
/// Each value of a form is held against every phrase of its page, up to this many pairs.
const MOST_PAIRS: usize = 4_000_000;

/// Phrases on one baseline, from left to right. It is never empty.
#[derive(Debug)]
pub(super) struct Row {
    pub(super) phrases: Vec<Phrase>,
}

impl From<Phrase> for Row {
    fn from(phrase: Phrase) -> Self {
        Self {
            phrases: vec![phrase],
        }
    }
}

impl Row {
    pub(super) fn left(&self) -> f32 {
        self.phrases[0].left
    }

    pub(super) fn right(&self) -> f32 {
        self.phrases[self.phrases.len() - 1].right
    }

    /// The phrase that gives the row its baseline and size.
    pub(super) fn main(&self) -> &Phrase {
        let some = self.phrases.iter().take(8);
        some.max_by_key(|phrase| phrase.text.len())
            .unwrap_or(&self.phrases[0])
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.left() < other.right() && other.left() < self.right()
    }

    /// How many ems `next` is below, if it is under this row and in type of the same size.
    pub(super) fn leading_to(&self, next: &Self) -> Option<f32> {
        let (above, below) = (self.main(), next.main());
        let leading = (below.y - above.y) / above.size;
        let is_alike = (above.size - below.size).abs() < 0.12 * above.size;
        (is_alike && leading > 0.3 && self.overlaps(next)).then_some(leading)
    }

    /// Adds `phrase` in its place, or gives it back if it is on another line or that place is taken.
    pub(super) fn insert(&mut self, phrase: Phrase) -> Result<(), Phrase> {
        let at = self.phrases.partition_point(|own| own.left < phrase.left);
        let near = &self.phrases[at.saturating_sub(1)..self.phrases.len().min(at + 1)];
        let slack = phrase.size;
        let collides =
            |own: &Phrase| own.left + slack < phrase.right && phrase.left + slack < own.right;
        let is_level = |own: &Phrase| {
            (own.y - phrase.y).abs()
                < 0.5
                    * own
                        .size
                        .max(phrase.size)
                        .min(1.5 * own.size.min(phrase.size))
        };
        if near.iter().any(collides) || !near.iter().any(is_level) {
            return Err(phrase);
        }
        self.phrases.insert(at, phrase);
        Ok(())
    }
}

/// Rows that follow each other down the page. It is never empty.
pub(super) type Block = Vec<Row>;

/// The blocks that `phrases` form, in the order drawn.
pub(super) fn blocks(phrases: Vec<Phrase>) -> Vec<Block> {
    let mut rows = Vec::<Row>::new();
    for phrase in with_values_after_labels(phrases) {
        let refused = match rows.last_mut() {
            Some(row) => row.insert(phrase).err(),
            None => Some(phrase),
        };
        rows.extend(refused.map(Row::from));
    }
    let mut blocks = Vec::<Block>::new();
    for row in stray_cells::put_back(rows) {
        let mut open = blocks.iter_mut().rev().take(OPEN_BLOCKS).enumerate();
        let continued = open.find(|(age, block)| {
            let last = &block[block.len() - 1];
            let leading = last.leading_to(&row);
            match age {
                0 => leading.is_some_and(|leading| leading < WIDEST_LEADING),
                // Columns that were drawn in turns, and not the cells of a table.
                _ => leading.is_some_and(|leading| leading < 1.6) && continues_prose(last, &row),
            }
        });
        match continued {
            Some((_, block)) => block.push(row),
            None => blocks.push(vec![row]),
        }
    }
    blocks
}

fn continues_prose(above: &Row, below: &Row) -> bool {
    match (above.phrases.as_slice(), below.phrases.as_slice()) {
        ([above], [below]) => {
            above.is_long() && !ends_sentence(&above.text) && may_continue(&below.text)
        }
        _ => false,
    }
}

/// What was filled in is drawn last. It is read after the words to its left, or else above it.
fn with_values_after_labels(phrases: Vec<Phrase>) -> Vec<Phrase> {
    let values = phrases.iter().filter(|phrase| phrase.is_filled_in).count();
    if values == 0 || values * phrases.len() > MOST_PAIRS {
        return phrases;
    }
    let mut places = Vec::from_iter(0..phrases.len());
    for (at, value) in phrases
        .iter()
        .enumerate()
        .filter(|(_, phrase)| phrase.is_filled_in)
    {
        let distance = |label: &Phrase| {
            let (across, down) = (value.left - label.right, value.y - label.y);
            if down.abs() < 0.7 * value.size && across > -value.size {
                Some(across.max(0.0) / 8.0)
            } else {
                (down > 0.0 && label.left < value.right && across < 0.0).then_some(down)
            }
        };
        let labels = phrases
            .iter()
            .enumerate()
            .filter(|(other, label)| !label.is_filled_in || *other + 1 == at);
        let labels = labels.filter_map(|(other, label)| Some((other, distance(label)?)));
        if let Some((label, _)) = labels.min_by(|a, b| a.1.total_cmp(&b.1)) {
            places[at] = places[label];
        }
    }
    let mut placed = Vec::from_iter(places.into_iter().zip(phrases));
    placed.sort_by_key(|(place, phrase)| (*place, phrase.is_filled_in));
    Vec::from_iter(placed.into_iter().map(|(_, phrase)| phrase))
}

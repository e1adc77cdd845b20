//! Rows that follow each other down a page.

use super::page::{Phrase, ends_sentence, may_continue};
use super::rows::Row;
use super::stray_cells;

/// The most ems from one line of a block to the next. Double spacing is about 2.3.
const WIDEST_LEADING: f32 = 2.7;
/// How many blocks back a line may find the one that it continues.
const OPEN_BLOCKS: usize = 4;
/// Each value of a form is held against every phrase of its page, up to this many pairs.
const MOST_PAIRS: usize = 4_000_000;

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

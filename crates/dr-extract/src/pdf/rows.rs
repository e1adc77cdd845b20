//! Phrases that stand side by side.

use super::page::Phrase;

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

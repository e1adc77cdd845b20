//! Telling a mark or a power from text that Word only moves to line it up.

use crate::baseline::Baseline;
use crate::writer::{Gap, Writer};

/// Text that is moved by fewer points, and is no smaller, is only being lined up.
const LEAST_RISE: f32 = 2.0;
/// Type below this share of the line's size is a mark's, however little it is moved.
const SMALL: f32 = 0.85;
const LONGEST_MARKS: usize = 40;

/// How far a run is moved up, and the size of its type, in points.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Position {
    pub(super) rise: f32,
    pub(super) size: f32,
}

#[derive(Debug, Default)]
pub(super) struct Line {
    /// That of the last run that was on the line.
    position: Position,
    /// Whether the last run was off it.
    is_in_mark: bool,
}

impl Line {
    /// The next paragraph's type is no mark for being smaller than this one's.
    pub(super) fn end(&mut self) {
        (self.position.size, self.is_in_mark) = (0.0, false);
    }

    /// Converters move whole lines and cells, so only a move within a word, or of small figures,
    /// makes a mark or a power.
    pub(super) fn write(&mut self, text: &str, run: Position, out: &mut Writer) {
        if out.baseline == Baseline::Normal && !text.is_empty() {
            let step = run.rise - self.position.rise;
            let is_small = run.size < SMALL * self.position.size;
            let is_moved = step.abs() >= LEAST_RISE || (is_small && step != 0.0);
            let is_mark = match is_list_of_marks(text) {
                true => out.is_in_word() || self.is_in_mark || is_small,
                false => out.is_in_word() && !text.trim_end().contains(char::is_whitespace),
            };
            self.is_in_mark = is_moved && is_mark && step * run.rise > 0.0;
            if self.is_in_mark {
                out.baseline = if step > 0.0 {
                    Baseline::Raised
                } else {
                    Baseline::Lowered
                };
            } else {
                let meets_digits = out.document.text.ends_with(|c: char| c.is_ascii_digit())
                    && text.starts_with(|c: char| c.is_ascii_digit());
                if meets_digits && is_moved {
                    out.separate(Gap::Space);
                }
                self.position = run;
            }
        }
        out.words(text);
    }
}

/// Such as `4, 5` or `7–9`, or a part of that.
fn is_list_of_marks(text: &str) -> bool {
    let is_part = |c: char| c.is_ascii_digit() || c.is_whitespace() || ",-–−".contains(c);
    text.len() <= LONGEST_MARKS && text.chars().all(is_part)
}

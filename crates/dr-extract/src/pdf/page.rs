//! The text of a page, before it is put in order.

use std::ops::Range;

/// Words on one baseline with no wide gap between them: a line of a column, or a table's cell.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Phrase {
    pub(super) text: String,
    /// Bytes of the text, each with an index into the page's links.
    pub(super) links: Vec<(Range<usize>, u16)>,
    pub(super) left: f32,
    pub(super) right: f32,
    /// The baseline, which grows down the page.
    pub(super) y: f32,
    pub(super) size: f32,
    pub(super) is_filled_in: bool,
    pub(super) is_right_to_left: bool,
}

impl Phrase {
    pub(super) fn is_level_with(&self, other: &Self) -> bool {
        (self.y - other.y).abs() < 0.5 * self.size.min(other.size)
    }

    /// Whether it is long enough to be a line of prose.
    pub(super) fn is_long(&self) -> bool {
        self.right - self.left > 8.0 * self.size && word_count(&self.text) >= 3
    }
}

#[derive(Debug, Default)]
pub(super) struct Page {
    /// The text that runs in the page's main direction, in the order drawn.
    pub(super) phrases: Vec<Phrase>,
    /// Side notes, and the text of each other direction: stamps, watermarks, the labels of axes.
    pub(super) asides: Vec<Vec<Phrase>>,
    /// The heads and feet that most pages share, where they first appear.
    pub(super) margins: Vec<Phrase>,
    /// Heads and feet that may say something about this page, such as an invoice's number or total.
    pub(super) own_margins: Vec<Phrase>,
    pub(super) comments: Vec<String>,
    pub(super) links: Vec<String>,
    /// The `y` of the page's upper and lower edge.
    pub(super) edges: Range<f32>,
    /// Whether it may say something that is not in its phrases.
    pub(super) is_unread: bool,
    pub(super) is_ocr: bool,
}

impl Page {
    pub(super) fn unread() -> Self {
        Self {
            is_unread: true,
            ..Self::default()
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let phrases = self.phrases.iter().chain(self.asides.iter().flatten());
        let texts = phrases.map(|phrase| &phrase.text).chain(&self.comments);
        texts.map(|text| text.len() + 1).sum()
    }
}

/// Two characters of a script without spaces count as a word.
pub(super) fn word_count(text: &str) -> usize {
    let is_word = |word: &&str| word.contains(char::is_alphabetic);
    let words = text.split_ascii_whitespace().filter(is_word).count();
    if text.is_ascii() {
        return words;
    }
    let unspaced = text
        .chars()
        .filter(|c| matches!(c, '\u{E00}'..='\u{EFF}' | '\u{3040}'..='\u{9FFF}'));
    words + unspaced.count() / 2
}

/// Whether `text` could be the rest of a sentence. In a script with no capitals, any could.
pub(super) fn may_continue(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase())
}

pub(super) fn ends_sentence(text: &str) -> bool {
    let is_trailing = |c| crate::baseline::is_raised_digit(c) || "\"'”’»)]」".contains(c);
    text.trim_end_matches(is_trailing)
        .ends_with(['.', '!', '?', ':', '。', '！', '？', '؟', '।'])
}

/// The value in the middle.
pub(super) fn median(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    let mut values = Vec::from_iter(values);
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f32::total_cmp).1)
}

//! Notes in the left margin, which are drawn in the middle of the sentence that they stand beside.

use super::page::{Page, Phrase, ends_sentence, may_continue};

/// Takes them out of the prose. A table's label differs in that it is drawn before its row.
pub(super) fn set_aside(page: &mut Page) {
    let (mut body, mut notes) = (Vec::new(), Vec::new());
    for phrase in std::mem::take(&mut page.phrases) {
        match body.last_chunk() {
            Some([above, line]) if interrupts(&phrase, above, line) => notes.push(phrase),
            _ => body.push(phrase),
        }
    }
    page.phrases = body;
    page.asides.extend((!notes.is_empty()).then_some(notes));
}

fn interrupts(note: &Phrase, above: &Phrase, line: &Phrase) -> bool {
    note.right < line.left
        && note.is_level_with(line)
        && !note.is_filled_in
        && !line.is_right_to_left
        && note.text.chars().filter(|c| c.is_alphabetic()).count() >= 3
        && (above.left - line.left).abs() < 0.1 * line.size
        && (0.9..1.6).contains(&((line.y - above.y) / line.size))
        && above.is_long()
        && !ends_sentence(&above.text)
        && may_continue(&line.text)
}

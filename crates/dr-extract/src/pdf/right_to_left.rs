//! Arabic and Hebrew, which a PDF holds in the order seen and not in the order read.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

use super::glyph::Glyph;

const BRACKETS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('«', '»')];

fn runs_left(c: char) -> bool {
    c >= '\u{590}' && matches!(bidi_class(c), BidiClass::R | BidiClass::AL)
}

/// Whether most letters run from right to left.
pub(super) fn prevails<'a>(glyphs: impl IntoIterator<Item = &'a Glyph>) -> bool {
    let vote = |glyph: &Glyph| match glyph.first {
        c if runs_left(c) => 1,
        c if c.is_alphabetic() => -1,
        _ => 0_isize,
    };
    glyphs.into_iter().map(vote).sum::<isize>() > 0
}

/// Puts glyphs that go from left to right in reading order. Returns whether their line runs left.
pub(super) fn reorder(glyphs: &mut Vec<Glyph>, page_runs_left: bool) -> bool {
    if !glyphs.iter().any(|glyph| runs_left(glyph.first)) {
        return page_runs_left && !glyphs.iter().any(|glyph| glyph.first.is_alphabetic());
    }
    let line_runs_left = page_runs_left || prevails(&*glyphs);
    // Unicode's algorithm undoes itself, once brackets are kept from pairing the wrong way round.
    let stand_in = |glyph: &Glyph| match glyph.first {
        c if runs_left(c) => 'א',
        c if BRACKETS.iter().any(|pair| c == pair.0 || c == pair.1) => '!',
        c if c.is_control() || c == '\u{2029}' => ' ',
        c if c.is_numeric() && line_runs_left => '0',
        c => c,
    };
    let text = String::from_iter(glyphs.iter().map(stand_in));
    let base = if line_runs_left {
        Level::rtl()
    } else {
        Level::ltr()
    };
    let levels = ParagraphBidiInfo::new(&text, Some(base)).reordered_levels_per_char(0..text.len());
    let order = ParagraphBidiInfo::reorder_visual(&levels);

    let mut seen = std::mem::take(glyphs);
    for index in order {
        let glyph = std::mem::take(&mut seen[index]);
        // Word draws the space after a Latin word on that word's other side.
        let follows_latin = glyphs.last().map(|last| last.first.is_ascii_alphabetic());
        if runs_left(glyph.first) && follows_latin == Some(true) {
            glyphs.push(Glyph::space());
        }
        glyphs.push(glyph);
    }
    if line_runs_left {
        turn_brackets(glyphs);
    }
    line_runs_left
}

/// Some files name a bracket for its shape, and others for its meaning. One that closes follows a
/// word, and one that opens precedes it.
fn turn_brackets(glyphs: &mut [Glyph]) {
    for at in 0..glyphs.len() {
        let c = glyphs[at].first;
        if let Some(&(open, close)) = BRACKETS.iter().find(|pair| c == pair.0 || c == pair.1) {
            let is_word = |at: usize| {
                glyphs
                    .get(at)
                    .is_some_and(|glyph| glyph.first.is_alphanumeric())
            };
            match (is_word(at.wrapping_sub(1)), is_word(at + 1)) {
                (true, false) => glyphs[at].first = close,
                (false, true) => glyphs[at].first = open,
                _ => {}
            }
        }
    }
}

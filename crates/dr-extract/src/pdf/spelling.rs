//! The text of a span: its spaces, accents, ligatures and raised digits.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use super::glyph::Glyph;
use super::page::{Phrase, median};
use super::right_to_left;
use crate::baseline::{Baseline, BaselineWriter, is_raised_digit};

/// The narrowest gap between words, in ems. Kerning stays under it, and a thin space is over it.
const WORD_GAP: f32 = 0.125;
/// Letters that are spaced out for emphasis are no further apart than this.
const WIDEST_TRACKING: f32 = 0.45;

/// The combining form of an accent that a font draws as a glyph of its own.
fn combining(c: char) -> Option<char> {
    Some(match c {
        '`' | 'ˋ' => '\u{300}',
        '´' | 'ˊ' => '\u{301}',
        '^' | 'ˆ' => '\u{302}',
        '~' | '˜' => '\u{303}',
        '¯' | 'ˉ' => '\u{304}',
        '˘' => '\u{306}',
        '˙' => '\u{307}',
        '¨' => '\u{308}',
        '˚' => '\u{30A}',
        '˝' => '\u{30B}',
        'ˇ' => '\u{30C}',
        '¸' => '\u{327}',
        '˛' => '\u{328}',
        '\u{20DD}' => c,
        // Those of Indic scripts take room of their own, and are drawn in their order.
        '\u{300}'..='\u{6FF}' if is_combining_mark(c) => c,
        _ => return None,
    })
}

pub(super) fn is_accent(glyph: &Glyph) -> bool {
    combining(glyph.first).is_some()
}

/// Fills in the text and links of `phrase`, whose glyphs these are, from left to right.
pub(super) fn spell(mut glyphs: Vec<Glyph>, mut phrase: Phrase) -> Phrase {
    if glyphs.iter().any(is_accent) {
        glyphs = with_accents_on_letters(glyphs);
    }
    let mut glyphs = with_spaces(glyphs);
    phrase.is_right_to_left = right_to_left::reorder(&mut glyphs, phrase.is_right_to_left);
    let (mut writer, mut word) = (BaselineWriter::default(), String::new());
    let (text, mut line) = (&mut phrase.text, (phrase.y, phrase.size));
    text.reserve(glyphs.len());
    for (at, glyph) in glyphs.iter().enumerate() {
        let is_digit = |at: usize| glyphs.get(at).is_some_and(|glyph| glyph.first.is_numeric());
        word.clear();
        glyph.chars().for_each(|c| push_plain(&mut word, c));
        // A glyph with no known character is shown only where it may be a number's sign or digit.
        let is_unknown = glyph.first == char::REPLACEMENT_CHARACTER;
        if word == " " || (is_unknown && !is_digit(at + 1) && !is_digit(at.wrapping_sub(1))) {
            text.extend((!text.is_empty() && !text.ends_with(' ')).then_some(' '));
            continue;
        }
        if glyph.first == '\u{A0}' && (text.is_empty() || text.ends_with(' ')) {
            word.retain(|c| c != ' ');
        }
        let baseline = match glyph.first {
            // The charge of an ion, and not the sign of a power.
            '-' | '−' | '–' | '+' if !is_digit(at + 1) => Baseline::Normal,
            _ => baseline_of(glyph, line, text.is_empty() || text.ends_with(' ')),
        };
        if baseline == Baseline::Normal {
            // The line is followed glyph by glyph, since that of a scan's text layer slopes.
            if glyph.first.is_alphanumeric()
                && (glyph.size - phrase.size).abs() < 0.15 * phrase.size
            {
                line = (glyph.y, glyph.size);
            }
            // The mark that starts a footnote.
            if text.len() <= 9 && !text.is_empty() && text.chars().all(is_raised_digit) {
                text.push(' ');
            }
        }
        // A second space keeps 1 over 250 from being 1 250.
        let before = text.strip_suffix(' ').unwrap_or_default();
        if glyph.follows_jump && is_digit(at) && before.ends_with(|c: char| c.is_ascii_digit()) {
            text.push(' ');
        }
        let start = text.len();
        writer.push(text, &word, baseline);
        match (glyph.link, phrase.links.last_mut()) {
            (Some(link), Some((words, last))) if *last == link => words.end = text.len(),
            (Some(link), _) => phrase.links.push((start..text.len(), link)),
            (None, _) => {}
        }
    }
    text.truncate(text.trim_end().len());
    phrase.links.retain_mut(|(words, _)| {
        words.end = words.end.min(text.len());
        words.start < words.end
    });
    phrase
}

fn baseline_of(glyph: &Glyph, (y, size): (f32, f32), starts_word: bool) -> Baseline {
    let rise = (y - glyph.y) / size;
    let is_small = glyph.size < 0.92 * size;
    match rise {
        _ if glyph.is_filled_in => Baseline::Normal,
        0.15.. if is_small => Baseline::Raised,
        0.25.. if !starts_word && glyph.first.is_ascii_digit() => Baseline::Raised,
        ..-0.08 if is_small => Baseline::Lowered,
        _ => Baseline::Normal,
    }
}

/// Appends `c` as it would be typed.
fn push_plain(word: &mut String, c: char) {
    match c {
        ' '..='~' => word.push(c),
        // It was drawn, so it is no longer soft.
        '\u{AD}' | '\u{2010}' | '\u{2011}' => word.push('-'),
        // Ligatures, the shapes of Arabic letters, and radicals that fonts put for Chinese characters.
        '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' | '\u{2F00}'..='\u{2FD5}' => {
            let mut parts = String::new();
            decompose_compatible(c, |part| parts.push(part));
            word.extend(parts.trim_start().nfc());
        }
        // The bullets of the Symbol and Wingdings fonts.
        '\u{F0B7}' | '\u{F0A7}' => word.push('•'),
        // The pieces that tall brackets are built of, in Adobe's private codes.
        '\u{F8E5}'..='\u{F8FE}' => word.push(' '),
        _ if c.is_whitespace() => word.push(' '),
        '\u{FEFF}' | '\u{200B}' | '\u{200E}' | '\u{200F}' => {}
        _ if c.is_control() => {}
        _ => word.push(c),
    }
}

/// Puts each accent on the letter before or after it that it stands over.
fn with_accents_on_letters(glyphs: Vec<Glyph>) -> Vec<Glyph> {
    let mut done = Vec::<Glyph>::with_capacity(glyphs.len());
    let mut glyphs = glyphs.into_iter().peekable();
    while let Some(glyph) = glyphs.next() {
        let Some(mark) = combining(glyph.first) else {
            done.push(glyph);
            continue;
        };
        // TeX draws the stroke of ≠ first, and with no width.
        let is_struck = |sign: &&mut Glyph| (sign.x - glyph.x).abs() < 0.2 * glyph.size;
        if mark == '\u{338}'
            && let Some(sign) = glyphs.peek_mut().filter(is_struck)
            && sign.rest.is_none()
            && "=<>≤≥≡≈∼≃∈∋⊂⊃⊆⊇∃".contains(sign.first)
        {
            sign.set_text(&String::from_iter([sign.first, mark].into_iter().nfc()));
            sign.follows_space |= glyph.follows_space;
            continue;
        }
        let middle = glyph.x + 0.5 * glyph.width;
        let is_under = |letter: &&mut Glyph| {
            let is_within = middle >= letter.x - 0.01 && middle < letter.right() - 0.01;
            // TeX underlines the o of 1º with a macron that it moves down.
            let is_underline = glyph.first == '¯' && glyph.y > letter.y + 0.3 * letter.size;
            letter.first.is_alphabetic() && !is_accent(letter) && is_within && !is_underline
        };
        // A combining mark of a script that runs to the right follows its letter.
        let follows = mark == glyph.first && mark < '\u{590}';
        let letter = match (done.last_mut(), glyphs.peek_mut().filter(is_under)) {
            (Some(before), _) if follows && (glyph.width == 0.0 || is_under(&before)) => {
                Some(before)
            }
            (_, Some(after)) => Some(after),
            (before, None) => before.filter(|before| mark == glyph.first || is_under(before)),
        };
        match letter.filter(|letter| letter.chars().nth(16).is_none()) {
            Some(letter) => {
                let dotted = letter.chars().map(|c| if c == 'ı' { 'i' } else { c });
                let text =
                    String::from_iter(dotted.chain([mark]).chain(glyph.chars().skip(1)).nfc());
                letter.set_text(&text);
                letter.follows_space |=
                    glyph.follows_space && letter.x > glyph.x - glyph.size * 0.4;
            }
            None => done.push(glyph),
        }
    }
    done
}

/// The glyphs, with a space in each gap between words.
fn with_spaces(glyphs: Vec<Glyph>) -> Vec<Glyph> {
    let word_gap = WORD_GAP + tracking(&glyphs);
    let mut spaced = Vec::<Glyph>::with_capacity(glyphs.len() * 5 / 4);
    let mut right = f32::MIN;
    for glyph in glyphs {
        if let Some(last) = spaced.last() {
            let size = last.size.max(glyph.size);
            let is_apart = glyph.follows_space || last.is_filled_in != glyph.is_filled_in;
            let is_other_term = glyph.follows_jump
                && (glyph.x < right - 0.1 * size
                    || (last.first.is_numeric() && glyph.first.is_numeric()));
            if is_apart || is_other_term || glyph.x - right > word_gap * size {
                spaced.push(Glyph::space());
            }
        }
        right = right.max(glyph.right());
        spaced.push(glyph);
    }
    spaced
}

/// The gap that is put between all letters, in ems. Digits do not count: they may be a table's.
fn tracking(glyphs: &[Glyph]) -> f32 {
    let pairs = glyphs.windows(2).filter(|pair| {
        !pair[1].follows_space && pair.iter().all(|glyph| glyph.first.is_alphabetic())
    });
    let gaps = pairs.map(|pair| (pair[1].x - pair[0].right()) / pair[0].size);
    let first = gaps.clone().take(12);
    let tight = first.clone().filter(|gap| *gap < 0.04).count();
    let touching = first.clone().filter(|gap| gap.abs() < 0.01).count();
    let count = first.count();
    // Letters that just touch show that the other gaps are spaces, as in `x in Y`.
    if count < 3 || tight > 3 || touching * 4 > count {
        return 0.0;
    }
    median(gaps)
        .filter(|gap| (0.04..WIDEST_TRACKING).contains(gap))
        .unwrap_or(0.0)
}

//! What the matcher and the ranker both need to know about characters.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Whether `c` belongs to a script that is written without spaces between words.
pub(crate) fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && c.is_alphanumeric()
        && matches!(c,
            '\u{0E00}'..='\u{109F}' // Thai, Lao, Tibetan, Myanmar
            | '\u{1780}'..='\u{17FF}' // Khmer
            | '\u{3005}'..='\u{312F}' // kana, Bopomofo
            | '\u{31F0}'..='\u{31FF}'
            | '\u{3400}'..='\u{A4CF}' // Han, Yi
            | '\u{F900}'..='\u{FAFF}'
            | '\u{20000}'..='\u{3FFFF}')
}

/// Whether `c` is an accent or vowel sign that belongs to the character before it.
pub(crate) fn is_mark(c: char) -> bool {
    !c.is_ascii() && is_combining_mark(c)
}

/// Whether `c` only guides rendering: soft hyphens, joiners, direction marks and the like.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'
        | '\u{2066}'..='\u{2069}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}')
}

/// Emits `c` in compatibility decomposition, with the ligatures that Unicode leaves whole opened.
pub(crate) fn decompose(c: char, mut emit: impl FnMut(char)) {
    if c.is_ascii() {
        return emit(c);
    }
    decompose_compatible(c, |part| match part {
        'æ' | 'Æ' => "ae".chars().for_each(&mut emit),
        'œ' | 'Œ' => "oe".chars().for_each(&mut emit),
        _ => emit(part),
    });
}

/// Appends `c` to `word` without its letter case.
pub(crate) fn push_caseless(word: &mut String, c: char) {
    match c {
        _ if c.is_ascii() => word.push(c.to_ascii_lowercase()),
        'ς' => word.push('σ'),
        'ß' | 'ẞ' => word.push_str("ss"),
        // Turkish pairs İ with i and I with ı.
        'ı' => word.push('i'),
        '\u{307}' if word.ends_with('i') => {}
        _ => word.extend(c.to_lowercase()),
    }
}

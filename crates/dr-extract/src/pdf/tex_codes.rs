//! What the codes of TeX's bitmap fonts mean, which those fonts do not say.

/// Whether a run of `codes` is prose in Latin letters. Fonts for formulas and for other scripts put
/// other characters at the same codes.
pub(super) fn is_latin_prose(codes: impl ExactSizeIterator<Item = u32>) -> bool {
    let all = codes.len();
    let letters = codes.filter(|code| (0x61..=0x7A).contains(code)).count();
    letters >= 3 && letters * 2 > all
}

/// The character at a code outside ASCII. The old encoding has its ligatures from 11, and the
/// newer one from 27.
pub(super) fn character(code: u32) -> Option<char> {
    Some(match code {
        11 | 27 => 'ﬀ',
        12 | 28 => 'ﬁ',
        13 | 29 => 'ﬂ',
        14 | 30 => 'ﬃ',
        15 | 31 => 'ﬄ',
        16 => '“',
        17 => '”',
        21 => '–',
        22 => '—',
        0xD7 => 'Œ',
        0xF7 => 'œ',
        0xFF => 'ß',
        0xC0..=0xDE | 0xE0..=0xFE => char::from_u32(code)?,
        _ => return None,
    })
}

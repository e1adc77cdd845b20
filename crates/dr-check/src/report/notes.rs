//! Where note marks may stand in a text: `[3]`, `³` and a bare `3`. Nothing here knows the references.

use std::ops::Range;

use crate::pattern::pattern;
use crate::sentences::is_abbreviation;
use crate::terms::{is_stop_word, is_unspaced};

const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
/// A wider range, such as `[1-100]`, is a scale.
const MOST_IN_RANGE: u32 = 30;

/// A mark's bytes, and its labels.
pub(super) type Note = (Range<usize>, Vec<String>);

pub(super) fn raised(c: char) -> char {
    c.to_digit(10).map_or(c, |digit| RAISED[digit as usize])
}

pub(super) fn lowered(c: char) -> char {
    let digit = RAISED.iter().position(|&raised| raised == c);
    digit.map_or(c, |digit| char::from(b'0' + digit as u8))
}

/// `[1]`, `[1, 4-6]`, `[^note]`, `[C1]`, `[cite: 1]`, `[1, p. 9]` and `【1†source】`.
pub(super) fn bracketed(text: &str) -> impl Iterator<Item = Note> {
    let mark = pattern!(
        r"(?x)\[\^([^\]\[\s]+)\]
        |[\[【［](?:(?i:cite|citation|ref|source|web)s?[:.\s]\s*)?
            ([A-Za-z]{0,3}[0-9]{1,4}(?:\s*[-–,;，、]\s*[A-Za-z]{0,3}[0-9]{1,4})*)
            (?:†[^\]】]*|,\s*pp?\.[^\]]*)?[\]】］]"
    );
    mark.captures_iter(text).filter_map(|found| {
        let labels = match found.get(1) {
            Some(name) => vec![name.as_str().to_owned()],
            None => labels(&found[2])?,
        };
        Some((found.get_match().range(), labels))
    })
}

/// Raised digits, but for the powers of a number, a unit or a letter.
pub(super) fn superscripts(text: &str) -> impl Iterator<Item = Note> {
    let mark = pattern!(r"[⁰¹²³⁴-⁹]+(?:[,˒⁻–-] ?[⁰¹²³⁴-⁹]+)*");
    mark.find_iter(text).filter_map(|found| {
        let before = &text[..found.start()];
        let stem = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '⁻');
        let base = &before[stem.len()..];
        let is_square = matches!(found.as_str(), "²" | "³");
        let unit = base.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_power = base == "10"
            || base.ends_with('⁻')
            || (is_square && matches!(unit, "m" | "km" | "cm" | "mm" | "ft" | "mi" | "s"))
            || (is_square && base.len() == 1);
        let digits: String = found.as_str().chars().map(lowered).collect();
        let labels = labels(&digits.replace('˒', ",").replace('⁻', "-"))?;
        (!is_power).then_some((found.range(), labels))
    })
}

/// Digits that lost their raising, as in `margin.28` or `margins28,`. Each comes with whether it is
/// joined to the text like that, or stands after a space and may as well be a figure.
pub(super) fn bare_digits(text: &str) -> impl Iterator<Item = (Note, bool)> {
    pattern!("[0-9]+").find_iter(text).filter_map(|found| {
        let (before, after) = (&text[..found.start()], &text[found.end()..]);
        let is_joined = !before.ends_with(' ');
        let last_word = before
            .trim_end_matches(' ')
            .rsplit(char::is_whitespace)
            .next()?;
        let ends_clause = pattern!(r"^(?: *(?:\n|$)|[,;:.](?:\s|$)|[。，；])").is_match(after);
        let is_plain_word = pattern!(r"(?:^|[-(])\p{Ll}{3,}$").is_match(last_word)
            && (is_joined || !is_stop_word(last_word));
        let ends_phrase = is_plain_word || last_word.ends_with([')', '%', '”', '）']);
        let is_mark = match is_joined {
            true => (ends_clause && ends_phrase) || follows_punctuation(last_word, after),
            false => ends_clause && (ends_phrase || last_word.ends_with(is_unspaced)),
        };
        is_mark.then(|| ((found.range(), vec![found.as_str().to_owned()]), is_joined))
    })
}

/// Whether digits between `word` and `after` trail its punctuation, as those of `2.5` and `Fig.1` do not.
fn follows_punctuation(word: &str, after: &str) -> bool {
    let Some(stem) = word.strip_suffix(['.', ',', ';', ':', '!', '?', ')', '”', '"', '。', '；'])
    else {
        return false;
    };
    let is_stop = word.ends_with('.');
    let is_year = pattern!(r"(?:^|[-–/])(?:19|20)[0-9]{2}$").is_match(stem);
    let is_number = stem.ends_with(|c: char| c.is_ascii_digit()) && word.ends_with(['.', ',', ':']);
    let is_label = is_stop && is_abbreviation(stem) && !stem.contains('.');
    let stands_free = after.chars().next().is_none_or(char::is_whitespace);
    stands_free && !stem.is_empty() && !is_label && (!is_number || (is_year && is_stop))
}

fn labels(list: &str) -> Option<Vec<String>> {
    let mut labels = Vec::new();
    for part in list.split([',', ';', '，', '、']) {
        match part.split_once(['-', '–']) {
            None => labels.push(part.trim().to_owned()),
            Some((first, last)) => {
                let (first, last): (u32, u32) =
                    (first.trim().parse().ok()?, last.trim().parse().ok()?);
                last.checked_sub(first)
                    .filter(|&more| more < MOST_IN_RANGE)?;
                labels.extend((first..=last).map(|number| number.to_string()));
            }
        }
    }
    Some(labels)
}

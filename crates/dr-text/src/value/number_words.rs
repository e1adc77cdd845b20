//! The words that stand for numbers.

use super::lexer::Tokens;

/// The value of a word below a hundred, and whether it is an ordinal.
pub(super) fn word(text: &str) -> Option<(u128, bool)> {
    let value = match text.strip_suffix("fold").unwrap_or(text) {
        "zero" | "nil" | "nought" | "zeroth" => 0,
        "one" | "first" => 1,
        "two" | "second" => 2,
        "three" | "third" => 3,
        "four" | "fourth" => 4,
        "five" | "fifth" => 5,
        "six" | "sixth" => 6,
        "seven" | "seventh" => 7,
        "eight" | "eighth" => 8,
        "nine" | "ninth" => 9,
        "ten" | "tenth" => 10,
        "eleven" | "eleventh" => 11,
        "twelve" | "twelfth" => 12,
        "thirteen" | "thirteenth" => 13,
        "fourteen" | "fourteenth" => 14,
        "fifteen" | "fifteenth" => 15,
        "sixteen" | "sixteenth" => 16,
        "seventeen" | "seventeenth" => 17,
        "eighteen" | "eighteenth" => 18,
        "nineteen" | "nineteenth" => 19,
        "twenty" | "twentieth" => 20,
        "thirty" | "thirtieth" => 30,
        "forty" | "fortieth" => 40,
        "fifty" | "fiftieth" => 50,
        "sixty" | "sixtieth" => 60,
        "seventy" | "seventieth" => 70,
        "eighty" | "eightieth" => 80,
        "ninety" | "ninetieth" => 90,
        _ => return None,
    };
    let is_ordinal = text.ends_with("th") || matches!(text, "first" | "second" | "third");
    Some((value, is_ordinal))
}

/// Whether a number in English may start with this word, which is not "a".
pub(super) fn is_number_word(text: &str) -> bool {
    matches!(text, "half" | "twice" | "dozen" | "hundredth") || word(text).is_some()
}

/// A number below a hundred, whether it is an ordinal, and the position after it.
pub(super) fn below_hundred(tokens: &Tokens<'_>, at: usize) -> Option<(u128, bool, usize)> {
    let (tens, is_ordinal) = word(tokens.text(at))?;
    let next = tokens.skip(at + 1, &["-"]);
    Some(match word(tokens.text(next)) {
        Some((ones @ 1..=9, ends_ordinal)) if tens >= 20 && !is_ordinal => {
            (tens + ones, ends_ordinal, next + 1)
        }
        _ => (tens, is_ordinal, at + 1),
    })
}

/// The power of ten that a word stands for.
pub(super) fn magnitude_word(word: &str) -> Option<i64> {
    Some(match word {
        "hundred" | "百" => 2,
        "thousand" | "thousands" | "tausend" | "tsd" | "千" => 3,
        "万" | "萬" | "만" => 4,
        "lakh" | "lakhs" | "lac" | "lacs" => 5,
        "million" | "millions" | "millionen" | "millón" | "millones" | "milioni" | "milhões"
        | "miljoen" | "mn" | "mln" | "mio" => 6,
        "crore" | "crores" => 7,
        "亿" | "億" | "억" => 8,
        "billion" | "billions" | "milliard" | "milliards" | "milliarde" | "milliarden"
        | "miliardi" | "miljard" | "bn" | "bln" | "bil" | "mrd" => 9,
        "trillion" | "trillions" | "tn" | "trn" | "兆" => 12,
        "quadrillion" => 15,
        _ => return None,
    })
}

/// Whether it is of a language in which a dot groups digits: `1.500 millones`.
#[rustfmt::skip]
pub(super) fn is_continental_magnitude(word: &str) -> bool {
    matches!(
        word,
        "millionen" | "millones" | "milioni" | "milhões" | "miljoen" | "mio" | "milliarden"
            | "miliardi" | "miljard" | "mrd"
    )
}

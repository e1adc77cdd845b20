//! Numbers in English words and in Han numerals.

use super::figure::Decimal;
use super::lexer::Tokens;
use super::numeral::Numeral;
use super::unit::magnitude_word;

/// No number in words is longer, and none this long overflows.
const MOST_WORDS: usize = 40;

/// The value of a word below a hundred, and whether it is an ordinal.
fn word(text: &str) -> Option<(u128, bool)> {
    let value = match text {
        "zero" | "zeroth" => 0,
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
    text == "half" || word(text).is_some()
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

pub(super) fn spelt(tokens: &Tokens<'_>, at: usize) -> Option<Numeral> {
    let half = |end| Some(Numeral::new(Decimal::new("0", "5"), end));
    match (tokens.text(at), tokens.text(at + 1)) {
        ("half", "a") if magnitude_word(tokens.text(at + 2)).is_some() => half(at + 2),
        ("half", "a") if tokens.text(at + 2) == "dozen" => {
            Some(Numeral::new(Decimal::whole(6), at + 3))
        }
        ("half", _) => half(at + 1),
        _ => english(tokens, at).or_else(|| han(tokens, at)),
    }
}

fn multiplier(text: &str) -> Option<u128> {
    match text {
        "dozen" => Some(12),
        _ => Some(10_u128.pow(magnitude_word(text)?.try_into().ok()?)),
    }
}

fn english(tokens: &Tokens<'_>, at: usize) -> Option<Numeral> {
    let (mut group, mut is_over, mut end) = match tokens.text(at) {
        "a" if multiplier(tokens.text(at + 1)).is_some() => (1, false, at + 1),
        _ => below_hundred(tokens, at)?,
    };
    let (mut total, mut last) = (0_u128, u128::MAX);
    while !is_over
        && end < at + MOST_WORDS
        && let Some(times) = multiplier(tokens.text(end)).filter(|it| *it < last && group > 0)
    {
        group = group.checked_mul(times)?;
        end += 1;
        if times > 100 {
            (total, group, last) = (total.checked_add(group)?, 0, times);
        }
        if let Some((more, is_ordinal, next)) = below_hundred(tokens, tokens.skip(end, &["and"])) {
            // In "two million and three million", the second is a number of its own.
            let ceiling = if times == 100 { 100 } else { 0 };
            let after = multiplier(tokens.text(next));
            if times == 12 || after.is_some_and(|it| it >= last || it == ceiling) {
                break;
            }
            (group, is_over, end) = (group.checked_add(more)?, is_ordinal, next);
        }
    }
    let whole = total.checked_add(group)?.to_string();
    let mut fraction = String::new();
    if [0, 1, 2].map(|ahead| tokens.text(end + ahead)) == ["and", "a", "half"] {
        (fraction, end) = ("5".into(), end + 3);
    } else if tokens.text(end) == "point" {
        let digit = |at| word(tokens.text(at)).filter(|it| it.0 < 10 && !it.1);
        fraction = (end + 1..)
            .map_while(digit)
            .map(|it| it.0.to_string())
            .collect();
        end += fraction.len() + usize::from(!fraction.is_empty());
    }
    Some(Numeral::new(Decimal::new(&whole, &fraction), end))
}

fn han(tokens: &Tokens<'_>, at: usize) -> Option<Numeral> {
    let (mut total, mut group, mut digits, mut end) = (0_u128, 0_u128, 0_u128, at);
    while end < at + MOST_WORDS / 2 {
        let text = tokens.text(end);
        if text.is_ascii() {
            break;
        }
        let digit = match text {
            "零" => Some(0),
            "两" | "兩" => Some(2),
            _ => "〇一二三四五六七八九"
                .chars()
                .position(|c| text.starts_with(c)),
        };
        match (
            digit,
            if text == "十" {
                Some(10)
            } else {
                multiplier(text)
            },
        ) {
            (Some(digit), _) => digits = digits * 10 + digit as u128,
            (_, Some(times @ ..=1000)) => (group, digits) = (group + digits.max(1) * times, 0),
            (_, Some(times)) if end > at => {
                total = match total < times {
                    true => (total + group + digits).checked_mul(times)?,
                    false => total.checked_add((group + digits).checked_mul(times)?)?,
                };
                (group, digits) = (0, 0);
            }
            _ => break,
        }
        end += 1;
    }
    let value = total.checked_add(group + digits)?;
    (end > at).then(|| Numeral::new(Decimal::whole(value), end))
}

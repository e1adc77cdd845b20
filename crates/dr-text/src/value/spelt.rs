//! Numbers in English words and in Han numerals.

use super::decimal::Decimal;
use super::lexer::{Kind, Tokens};
use super::number_words::{below_hundred, magnitude_word, word};
use super::numeral::Numeral;

/// No number in words is longer, and none this long overflows.
const MOST_WORDS: usize = 40;

pub(super) fn spelt(tokens: &Tokens<'_>, at: usize) -> Option<Numeral> {
    let whole = |value, end| Some(Numeral::new(Decimal::whole(value), end));
    match (tokens.text(at), tokens.text(at + 1)) {
        ("half", "a") if tokens.text(at + 2) == "dozen" => whole(6, at + 3),
        ("half", _) => Numeral::fraction(1, 2, before_magnitude(tokens, at + 1)),
        ("twice", _) => whole(2, at + 1),
        ("dozen", _) => whole(12, at + 1),
        ("hundredth", _) => whole(100, at + 1),
        _ => (fraction(tokens, at).or_else(|| year(tokens, at)))
            .or_else(|| english(tokens, at))
            .or_else(|| han(tokens, at)),
    }
}

/// Past the "of a" of "a quarter of a million", or else `at`.
fn before_magnitude(tokens: &Tokens<'_>, at: usize) -> usize {
    let word = tokens.skip(tokens.skip(at, &["of", "-"]), &["a"]);
    magnitude_word(tokens.text(word)).map_or(at, |_| word)
}

/// As in "two thirds" or "a quarter of".
fn fraction(tokens: &Tokens<'_>, at: usize) -> Option<Numeral> {
    let is_article = tokens.text(at) == "a";
    let above = match is_article {
        true => 1,
        false => {
            word(tokens.text(at))
                .filter(|it| !it.1 && (1..10).contains(&it.0))?
                .0
        }
    };
    let part = tokens.skip(at + 1, &["-"]);
    let name = tokens.text(part);
    let below = match if above > 1 {
        name.strip_suffix('s')?
    } else {
        name
    } {
        "half" => 2,
        "quarter" => 4,
        name => word(name).filter(|it| it.1 && it.0 > 2)?.0,
    };
    let end = before_magnitude(tokens, part + 1);
    // Not "a third lane", nor the "three quarters" of a financial year.
    let is_share = part > at + 1
        || matches!(tokens.text(part + 1), "of" | "")
        || magnitude_word(tokens.text(end)).is_some()
        || (!is_article && below != 4)
        || (matches!(
            tokens.before(at),
            "by" | "about" | "nearly" | "almost" | "over" | "than"
        ) && !tokens.is(end, Kind::Word));
    Numeral::fraction(above, below, end).filter(|_| is_share && above < below)
}

/// As in "nineteen thirty-two".
fn year(tokens: &Tokens<'_>, at: usize) -> Option<Numeral> {
    let (century, _) = word(tokens.text(at)).filter(|it| !it.1 && (17..=20).contains(&it.0))?;
    let (rest, _, end) = below_hundred(tokens, at + 1).filter(|it| !it.1 && it.0 >= 10)?;
    (tokens.text(end) != "-").then(|| Numeral::new(Decimal::whole(century * 100 + rest), end))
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
    let mut whole = total.checked_add(group)?;
    let mut fraction = String::new();
    if [0, 1, 2].map(|ahead| tokens.text(end + ahead)) == ["and", "a", "half"] {
        // In "a million and a half", it is half of a million.
        match multiplier(tokens.before(end)) {
            Some(times) => whole = whole.checked_add(times / 2)?,
            None => fraction.push('5'),
        }
        end += 3;
    } else if tokens.text(end) == "point" {
        let digit = |at| word(tokens.text(at)).filter(|it| it.0 < 10 && !it.1);
        fraction = (end + 1..)
            .map_while(digit)
            .map(|it| it.0.to_string())
            .collect();
        end += fraction.len() + usize::from(!fraction.is_empty());
    }
    Some(Numeral::new(
        Decimal::new(&whole.to_string(), &fraction),
        end,
    ))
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

//! Whether a number in words is a count, or a turn of phrase such as "one of the best".

use super::decimal::Decimal;
use super::figure::{Side, Standing};
use super::lexer::{Kind, Tokens};

/// A number is the point of a text with no more tokens than this beside it.
const MOST_BESIDE: usize = 2;

pub(super) fn is_the_point(tokens: &Tokens<'_>, at: usize, end: usize) -> bool {
    tokens.len().saturating_sub(end - at) <= MOST_BESIDE
}

/// How far the words in `at..end` state their `value`. `None` if they are no number at all.
pub(super) fn standing_of_words(
    tokens: &Tokens<'_>,
    at: usize,
    end: usize,
    value: &Decimal,
) -> Option<Standing> {
    let last = tokens.before(end);
    let next = tokens.text(tokens.skip(end, &["-"]));
    let is_alone = at == 0 && end == tokens.len();
    if is_alone || (tokens.is(at, Kind::Word) && value.to_f64() >= 100.0) {
        return Some(Standing::Stated);
    }
    if end == at + 1 && is_idiom(tokens, at, next) {
        return None;
    }
    let is_capital = |at| tokens.written(at).starts_with(char::is_uppercase);
    let is_in_title = is_capital(at) && (at > 0 || is_capital(end));
    let is_ordinal = matches!(last, "first" | "second" | "third") || last.ends_with("th");
    let is_tied = matches!(tokens.text(end), "of" | "-");
    Some(match last {
        _ if !last.is_ascii() => Standing::Incidental(None),
        _ if is_in_title && tokens.is(at.wrapping_sub(1), Kind::Word) && !is_capital(end) => {
            Standing::Incidental(Some(Side::Before))
        }
        _ if is_in_title => Standing::Incidental(Some(Side::After)),
        "half" if value.to_f64() < 1.0 => Standing::Incidental(None),
        _ if !is_ordinal && !is_tied && is_the_point(tokens, at, end) => Standing::Stated,
        "first" | "second" if end == at + 1 && !is_rank(next) => {
            Standing::Incidental(Some(Side::After))
        }
        "one" | "zero" if end == at + 1 => Standing::Incidental(Some(Side::After)),
        _ if matches!(next, "sided" | "way" | "dimensional") => {
            Standing::Incidental(Some(Side::After))
        }
        _ => Standing::StatedInValue,
    })
}

/// Whether "first" or "second" gives a place in an order when this word follows.
#[rustfmt::skip]
fn is_rank(next: &str) -> bool {
    next.ends_with("est") || matches!(
        next,
        "" | "most" | "place" | "prize" | "quarter" | "edition" | "round" | "floor" | "century"
            | "generation"
    )
}

fn is_idiom(tokens: &Tokens<'_>, at: usize, next: &str) -> bool {
    let before = tokens.before(at);
    match tokens.text(at) {
        "one" => {
            let is_superlative = |it| {
                matches!(
                    tokens.text(it),
                    "most" | "many" | "several" | "few" | "leading" | "top"
                ) || tokens.text(it).ends_with("est")
            };
            matches!(before, "no" | "any" | "which" | "this" | "that")
                && !tokens.text(at + 1).starts_with('-')
                && (before == "no" || !tokens.is(at + 1, Kind::Word))
                || matches!(
                    next,
                    "another" | "stop" | "off" | "can" | "could" | "might" | "must" | "should"
                )
                || (next == "of" && (at + 2..at + 7).any(is_superlative))
        }
        "zero" => matches!(next, "trust" | "sum" | "knowledge"),
        "first" => {
            before == "at" && !tokens.is(at + 1, Kind::Word)
                || matches!(next, "aid" | "hand" | "name")
        }
        "second" => {
            let count = at.wrapping_sub(1 + usize::from(before == "-"));
            matches!(before, "per" | "/" | "split")
                || next == "hand"
                || (tokens.is(count, Kind::Digits) && tokens.text(count).len() < 4)
        }
        "third" => matches!(next, "party" | "parties"),
        "half" => matches!(before, "first" | "second" | "latter" | "st" | "nd"),
        _ => false,
    }
}

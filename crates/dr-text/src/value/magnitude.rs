//! The words and letters that multiply a number.

use super::lexer::{Kind, Tokens};
use super::measure::measure;
use super::number_words::{is_continental_magnitude, magnitude_word};
use super::unit::Unit;
use super::unit_words::unit_after;

/// What multiplies a number.
#[derive(Clone, Copy)]
pub(super) struct Magnitude {
    pub(super) power: i64,
    /// False for a letter that may be a unit instead, as in `40m`.
    pub(super) is_certain: bool,
    pub(super) end: usize,
}

pub(super) fn magnitude(tokens: &Tokens<'_>, at: usize, is_money: bool) -> Option<Magnitude> {
    let first = at + usize::from(tokens.text(at) == "-" && tokens.touches(at));
    if tokens.text(at) == "mil" && is_continental_magnitude(tokens.text(at + 1)) {
        let power = 3 + magnitude_word(tokens.text(at + 1))?;
        return Some(Magnitude {
            power,
            is_certain: true,
            end: at + 2,
        });
    }
    // No more than "hundred thousand million".
    let words = (first..first + 3).map_while(|at| magnitude_word(tokens.text(at)));
    let (count, power) = words.fold((0, 0), |(count, sum), power| (count + 1, sum + power));
    if count == 0 {
        return abbreviated(tokens, at, is_money);
    }
    Some(Magnitude {
        power,
        is_certain: true,
        end: first + count,
    })
}

fn abbreviated(tokens: &Tokens<'_>, at: usize, is_money: bool) -> Option<Magnitude> {
    let power = match tokens.text(at) {
        "k" | "grand" => 3,
        "m" | "mm" | "mil" | "mill" => 6,
        "cr" => 7,
        "b" | "md" | "mds" => 9,
        "t" => 12,
        _ => return None,
    };
    let (touches, next) = (tokens.touches(at), tokens.text(at + 1));
    // As in "$5 t-shirts" or "20 M&Ms".
    let starts_word = tokens.touches(at + 1)
        && (next == "&" || (!touches && matches!(next, "-" | "." | "'")))
        && tokens.touches(at + 2)
        && tokens.is(at + 2, Kind::Word);
    let is_house = matches!(tokens.text(at + 2), "street" | "road" | "avenue") && !is_money;
    if starts_word || is_house || next.starts_with("shirt") {
        return None;
    }
    let unit = unit_after(tokens, at + 1).map(|it| it.0);
    // A length counts nothing: "40m users" and "40m tonnes" are millions.
    let counts = || is_counted(next) || measure(tokens, at + 1).is_some();
    let is_certain = match tokens.written(at) {
        _ if is_money || unit.is_some_and(Unit::is_money) => true,
        "m" | "M" if is_dimension(next) => return None,
        "k" | "K" | "M" | "B" | "b" | "MM" | "Cr" | "cr" if touches => true,
        "m" | "M" | "B" | "k" | "K" | "T" | "mil" | "mill" | "cr" | "Cr" if counts() => true,
        "M" | "B" | "k" | "K" | "mil" | "cr" | "Cr" => false,
        "m" | "t" | "T" if touches => false,
        _ => return None,
    };
    Some(Magnitude {
        power,
        is_certain,
        end: at + 1,
    })
}

#[rustfmt::skip]
fn is_counted(word: &str) -> bool {
    matches!(
        word,
        "people" | "users" | "customers" | "subscribers" | "visitors" | "viewers" | "passengers"
            | "residents" | "inhabitants" | "members" | "households" | "homes" | "units" | "copies"
            | "downloads" | "views" | "shares" | "jobs" | "workers" | "employees" | "followers"
            | "barrels" | "doses" | "parameters" | "tokens" | "children" | "adults" | "voters"
    )
}

#[rustfmt::skip]
fn is_dimension(word: &str) -> bool {
    matches!(
        word,
        "long" | "tall" | "high" | "wide" | "deep" | "thick" | "span" | "above" | "below" | "away"
            | "²" | "³"
    )
}

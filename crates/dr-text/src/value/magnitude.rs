//! The words and letters that multiply a number.

use super::lexer::{Kind, Tokens};
use super::measure::measure;
use super::unit::{Unit, unit_after};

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

//! The currencies, percentages and magnitudes that stand around a number.

use super::lexer::{Kind, Tokens};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Percent,
    /// By its sign, and its code where that is known: many currencies write `$`.
    Money(&'static str, Option<&'static str>),
}

impl Unit {
    pub(super) fn agrees_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Money(_, Some(a)), Self::Money(_, Some(b))) => a == b,
            (Self::Money(a, _), Self::Money(b, _)) => a == b,
            _ => self == other,
        }
    }
}

/// Each currency's code, its sign, and the letters that may come before that sign.
const CURRENCIES: [(&str, &str, &[&str]); 14] = [
    ("usd", "$", &["us"]),
    ("cad", "$", &["c", "ca"]),
    ("aud", "$", &["a", "au"]),
    ("nzd", "$", &["nz"]),
    ("hkd", "$", &["hk"]),
    ("sgd", "$", &["s", "sg"]),
    ("brl", "$", &["r"]),
    ("eur", "€", &[]),
    ("gbp", "£", &[]),
    ("jpy", "¥", &["jp"]),
    ("cny", "¥", &["cn"]),
    ("inr", "₹", &[]),
    ("krw", "₩", &[]),
    ("chf", "chf", &[]),
];

/// The currency whose sign or code is at `at`, and the position after it.
pub(super) fn currency(tokens: &Tokens<'_>, at: usize) -> Option<(Unit, usize)> {
    let (text, next) = (tokens.text(at), tokens.text(at + 1));
    // No code, sign or prefix is longer, and a shorter word can only be a prefix.
    if text.len() > 3 || (text.len() < 3 && tokens.is(at, Kind::Word) && !tokens.touches(at + 1)) {
        return None;
    }
    CURRENCIES.iter().find_map(|&(code, sign, prefixes)| {
        let known = Unit::Money(sign, Some(code));
        if text == code {
            Some((known, tokens.skip(at + 1, &[sign])))
        } else if next == sign && tokens.touches(at + 1) && prefixes.contains(&text) {
            Some((known, at + 2))
        } else {
            (text == sign).then_some((Unit::Money(sign, None), at + 1))
        }
    })
}

/// The unit that follows a number, and the position after it.
pub(super) fn unit_after(tokens: &Tokens<'_>, at: usize) -> Option<(Unit, usize)> {
    let sign = match tokens.text(at) {
        "%" | "percent" | "pct" | "prozent" => return Some((Unit::Percent, at + 1)),
        "per" if tokens.text(at + 1) == "cent" => return Some((Unit::Percent, at + 2)),
        "dollar" | "dollars" => "$",
        "euro" | "euros" => "€",
        "pound" | "pounds" => "£",
        "yen" | "yuan" | "円" | "元" => "¥",
        "rupee" | "rupees" => "₹",
        // In `2020 $5`, the sign is the next number's.
        _ => return currency(tokens, at).filter(|(_, end)| !tokens.is(*end, Kind::Digits)),
    };
    Some((Unit::Money(sign, None), at + 1))
}

/// The power of ten that a word stands for.
pub(super) fn magnitude_word(word: &str) -> Option<i64> {
    Some(match word {
        "hundred" | "百" => 2,
        "thousand" | "tausend" | "千" => 3,
        "万" | "萬" => 4,
        "lakh" | "lakhs" => 5,
        "million" | "millions" | "millionen" | "millones" | "mn" | "mln" | "mio" => 6,
        "crore" | "crores" => 7,
        "亿" | "億" => 8,
        "billion" | "billions" | "milliard" | "milliards" | "milliarden" | "bn" | "bln" | "mrd" => {
            9
        }
        "trillion" | "trillions" | "tn" | "trn" => 12,
        _ => return None,
    })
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
    // No more than "hundred thousand million".
    let words = (first..first + 3).map_while(|at| magnitude_word(tokens.text(at)));
    let (count, power) = words.fold((0, 0), |(count, sum), power| (count + 1, sum + power));
    if count > 0 {
        return Some(Magnitude {
            power,
            is_certain: true,
            end: first + count,
        });
    }
    let is_money = is_money || matches!(unit_after(tokens, at + 1), Some((Unit::Money(..), _)));
    let power = match tokens.text(at) {
        "k" => 3,
        "m" => 6,
        "mm" if is_money => 6,
        "b" => 9,
        "t" => 12,
        _ => return None,
    };
    let is_usual = matches!(tokens.written(at), "k" | "K" | "M" | "B");
    (is_money || tokens.touches(at) || tokens.written(at) == "M").then_some(Magnitude {
        power,
        is_certain: is_money || (is_usual && tokens.touches(at)),
        end: at + 1,
    })
}

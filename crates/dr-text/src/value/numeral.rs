//! A number in digits: its groups, its decimal mark, its fraction and its exponent.

use std::ops::Range;

use super::currency::currency;
use super::decimal::Decimal;
use super::fraction::fraction;
use super::lexer::{Gap, Kind, Tokens};
use super::power::raised;

/// A bare number, without sign, magnitude or unit.
pub(super) struct Numeral {
    pub(super) value: Decimal,
    /// Its value where a comma is the decimal mark, if that differs: `1.200` or `1,200`.
    pub(super) continental: Option<Decimal>,
    /// Other numbers that the same digits may be.
    pub(super) implied: Vec<Decimal>,
    /// Whether it is written as a share of a whole, which a percentage is too.
    pub(super) is_fraction: bool,
    pub(super) end: usize,
}

impl Numeral {
    pub(super) fn new(value: Decimal, end: usize) -> Self {
        Self {
            value,
            continental: None,
            implied: Vec::new(),
            is_fraction: false,
            end,
        }
    }

    pub(super) fn fraction(above: u128, below: u128, end: usize) -> Option<Self> {
        Some(Self {
            is_fraction: above < below,
            ..Self::new(Decimal::ratio(above, below)?, end)
        })
    }
}

pub(super) fn numeral(tokens: &Tokens<'_>, at: usize) -> Option<Numeral> {
    if let Some((above, below, end)) = fraction(tokens, at) {
        return Numeral::fraction(above, below, end);
    }
    if tokens.text(at) == "." && tokens.touches(at + 1) {
        let is_free = !tokens.touches(at)
            || matches!(
                tokens.before(at),
                "$" | "(" | "-" | "=" | "<" | ">" | "£" | "€"
            );
        let fraction = tokens.digits(at + 1).filter(|_| is_free)?;
        return Some(Numeral::new(Decimal::new("", fraction), at + 2));
    }
    let first = tokens.digits(at)?;
    let (groups, separator, end) = groups(tokens, at).unwrap_or((Vec::new(), "", at + 1));
    let joined = groups.concat();
    let whole = if groups.is_empty() { first } else { &joined };
    let mut numeral = Numeral::new(Decimal::new(whole, ""), end);
    let is_list = tokens.joined(end + 2, &[","]).is_some()
        || tokens.joined(at.wrapping_sub(1), &[","]).is_some();
    let marks: &[_] = match separator {
        "." => &[","],
        "," => &["."],
        _ if is_list || (groups.is_empty() && is_year_list(tokens, at)) => &["."],
        _ => &[".", ","],
    };
    // Some journals raise the decimal point, which in `3·10⁸` multiplies.
    let raised_point = || {
        tokens
            .joined(end, &["·"])
            .filter(|_| raised(tokens, &numeral.value, end).is_none())
    };
    if let Some(fraction) = tokens.joined(end, marks).or_else(raised_point) {
        numeral = Numeral::new(Decimal::new(whole, fraction), end + 2);
        if groups.is_empty() && fraction.len() == 3 && can_lead(whole) {
            numeral.continental = Some(Decimal::new(&format!("{whole}{fraction}"), ""));
        }
    } else if let Some(mixed) = mixed(tokens, whole, end) {
        numeral = mixed;
    } else if let ([whole, fraction], ",") = (&groups[..], separator) {
        numeral.continental = Some(Decimal::new(whole, fraction));
    }
    if numeral.end == end && may_be_several(tokens, &groups, separator, at..end) {
        numeral.implied = groups.iter().map(|it| Decimal::new(it, "")).collect();
    }
    if let Some((value, end)) = raised(tokens, &numeral.value, numeral.end) {
        numeral = Numeral::new(value, end);
    }
    Some(numeral)
}

/// Whether the groups are as likely numbers of their own: a row of a table, `[100,500]` or
/// "12 200-seat aircraft".
fn may_be_several(
    tokens: &Tokens<'_>,
    groups: &[&str],
    separator: &str,
    span: Range<usize>,
) -> bool {
    let starts_compound = tokens.text(span.end) == "-" && !tokens.word_after(span.end).is_empty();
    groups.iter().all(|it| can_lead(it))
        && match separator {
            " " => groups.iter().all(|it| it.len() == 3) || (groups.len() == 2 && starts_compound),
            "," => tokens.before(span.start) == "[" && tokens.text(span.end) == "]",
            _ => false,
        }
}

fn can_lead(group: &str) -> bool {
    group.len() <= 3 && !group.starts_with('0')
}

/// As in `2019,2020`.
fn is_year_list(tokens: &Tokens<'_>, at: usize) -> bool {
    tokens.text(at).len() == 4 && tokens.text(at + 2).len() == 4
}

/// The groups of digits of a whole number that has several, what separates them, and the position after them.
fn groups<'a>(tokens: &'a Tokens<'_>, at: usize) -> Option<(Vec<&'a str>, &'a str, usize)> {
    let first = tokens.digits(at)?;
    if !can_lead(first) || tokens.digits(at + 1).or(tokens.digits(at + 2)).is_none() {
        return None;
    }
    let separator = match tokens.gap(at + 1) {
        Gap::None => tokens.text(at + 1),
        Gap::Narrow => "\u{A0}",
        _ => " ",
    };
    // The digits of a name such as `Q3` start no longer number.
    let letters = at.wrapping_sub(1);
    if separator == " "
        && tokens.touches(at)
        && tokens.is(letters, Kind::Word)
        && tokens.text(letters) != "r"
        && currency(tokens, letters).is_none()
    {
        return None;
    }
    let (mut groups, mut end) = (vec![first], at + 1);
    loop {
        let (group, next) = match separator {
            "," | "." | "'" | "_" => (tokens.joined(end, &[separator]), end + 2),
            _ if matches!(tokens.gap(end), Gap::Space | Gap::Narrow) => {
                (tokens.digits(end), end + 1)
            }
            _ => break,
        };
        // In India, the groups before the last have two digits.
        let is_lakh = |group: &str| {
            let later = [next, next + 2].map(|at| tokens.joined(at, &[","]).map(str::len));
            separator == ","
                && group.len() == 2
                && matches!(later, [Some(3), _] | [Some(2), Some(3)])
        };
        match group {
            Some(group) if group.len() == 3 || is_lakh(group) => groups.push(group),
            _ => break,
        }
        end = next;
    }
    let is_decimal = separator == "." && groups.len() == 2 && tokens.joined(end, &[","]).is_none();
    (groups.len() > 1 && !is_decimal).then_some((groups, separator, end))
}

/// The number `whole` with what follows it at `at`: `½`, `1/3`, "and a half" or "dozen".
fn mixed(tokens: &Tokens<'_>, whole: &str, at: usize) -> Option<Numeral> {
    let (times, above, below, end) = match tokens.text(at) {
        "dozen" => (12, 0, 1, at + 1),
        "and" if tokens.text(at + 1) == "a" && tokens.text(at + 2) == "half" => (1, 1, 2, at + 3),
        _ => {
            let start = at + usize::from(tokens.text(at) == "-" && tokens.touches(at));
            // In "in 2020 1/3 left", the year is a number of its own.
            let (above, below, end) = fraction(tokens, start).filter(|_| whole.len() < 4)?;
            (1, above, below, end)
        }
    };
    let whole = u128::from(whole.parse::<u64>().ok()?);
    Numeral::fraction(whole * times * below + above, below, end)
}

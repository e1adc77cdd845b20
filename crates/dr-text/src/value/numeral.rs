//! A number in digits: its groups, its decimal mark, its fraction and its exponent.

use super::figure::Decimal;
use super::lexer::{Gap, Kind, Tokens};

/// A bare number, without sign, magnitude or unit.
pub(super) struct Numeral {
    pub(super) value: Decimal,
    /// Its value where a comma is the decimal mark, if that differs: `1.200` or `1,200`.
    pub(super) continental: Option<Decimal>,
    /// Other numbers that the same digits may be.
    pub(super) implied: Vec<Decimal>,
    pub(super) end: usize,
}

impl Numeral {
    pub(super) fn new(value: Decimal, end: usize) -> Self {
        Self {
            value,
            continental: None,
            implied: Vec::new(),
            end,
        }
    }
}

pub(super) fn numeral(tokens: &Tokens<'_>, at: usize) -> Option<Numeral> {
    if let Some(fraction) = vulgar_fraction(tokens.text(at)) {
        return Some(Numeral::new(Decimal::new("", fraction), at + 1));
    }
    if tokens.text(at) == "." && tokens.touches(at + 1) {
        let is_free =
            !tokens.touches(at) || matches!(tokens.before(at), "$" | "(" | "-" | "=" | "<");
        let fraction = tokens.digits(at + 1).filter(|_| is_free)?;
        return Some(Numeral::new(Decimal::new("", fraction), at + 2));
    }
    let (groups, separator, end) = groups(tokens, at)?;
    let whole = groups.concat();
    let mut numeral = Numeral::new(Decimal::new(&whole, ""), end);
    let is_list = tokens.joined(end + 2, &[","]).is_some()
        || tokens.joined(at.wrapping_sub(1), &[","]).is_some();
    let marks: &[_] = match separator {
        "." => &[","],
        "," => &["."],
        _ if is_list || (groups.len() == 1 && is_year_list(tokens, at)) => &["."],
        _ => &[".", ","],
    };
    if let Some(fraction) = tokens.joined(end, marks) {
        numeral = Numeral::new(Decimal::new(&whole, fraction), end + 2);
        if groups.len() == 1 && fraction.len() == 3 && can_lead(&whole) {
            numeral.continental = Some(Decimal::new(&format!("{whole}{fraction}"), ""));
        }
    } else if let Some((fraction, end)) = fraction_after(tokens, end) {
        numeral = Numeral::new(Decimal::new(&whole, fraction), end);
    } else if let ([whole, fraction], ",") = (&groups[..], separator) {
        numeral.continental = Some(Decimal::new(whole, fraction));
    } else if separator == " " && groups.iter().all(|it| it.len() == 3 && can_lead(it)) {
        // As likely a row of a table.
        numeral.implied = groups.iter().map(|it| Decimal::new(it, "")).collect();
    }
    if let Some((power, end)) = exponent(tokens, numeral.end) {
        numeral = Numeral::new(numeral.value.scaled(power), end);
    }
    Some(numeral)
}

fn can_lead(group: &str) -> bool {
    group.len() <= 3 && !group.starts_with('0')
}

/// As in `2019,2020`.
fn is_year_list(tokens: &Tokens<'_>, at: usize) -> bool {
    tokens.text(at).len() == 4 && tokens.text(at + 2).len() == 4
}

/// The groups of digits of a whole number, what separates them, and the position after them.
fn groups<'a>(tokens: &'a Tokens<'_>, at: usize) -> Option<(Vec<&'a str>, &'a str, usize)> {
    let first = tokens.digits(at)?;
    let alone = (vec![first], "", at + 1);
    if !can_lead(first) {
        return Some(alone);
    }
    let separator = match tokens.gap(at + 1) {
        Gap::None => tokens.text(at + 1),
        Gap::Narrow => "\u{A0}",
        _ => " ",
    };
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
    Some(match groups.len() == 1 || is_decimal {
        true => alone,
        false => (groups, separator, end),
    })
}

fn vulgar_fraction(text: &str) -> Option<&'static str> {
    Some(match text {
        "½" => "5",
        "¼" => "25",
        "¾" => "75",
        "⅛" => "125",
        _ => return None,
    })
}

/// The decimals of the `½` or `1/2` after a whole number.
fn fraction_after(tokens: &Tokens<'_>, at: usize) -> Option<(&'static str, usize)> {
    if let Some(fraction) = vulgar_fraction(tokens.text(at)) {
        return Some((fraction, at + 1));
    }
    let fraction = match (tokens.text(at), tokens.joined(at + 1, &["/"])?) {
        ("1", "2") => "5",
        ("1", "4") => "25",
        ("3", "4") => "75",
        _ => return None,
    };
    tokens
        .joined(at + 3, &["/"])
        .is_none()
        .then_some((fraction, at + 3))
}

/// The power in `e9`, `e-9`, `× 10^9` or `× 10⁹`.
fn exponent(tokens: &Tokens<'_>, at: usize) -> Option<(i64, usize)> {
    let is_e = tokens.text(at) == "e" && tokens.touches(at) && tokens.touches(at + 1);
    let is_product = matches!(tokens.text(at), "×" | "x") && tokens.text(at + 1) == "10";
    let start = match () {
        () if is_e => at + 1,
        () if is_product && tokens.text(at + 2) == "^" => at + 3,
        () if is_product => at + 2,
        () => return None,
    };
    let sign = if matches!(tokens.text(start), "-" | "⁻") {
        -1
    } else {
        1
    };
    let first = tokens.skip(start, &["-", "⁻", "+"]);
    if start != at + 2
        && let Some(digits) = tokens.digits(first)
    {
        let is_name = tokens.is(first + 1, Kind::Word) && tokens.touches(first + 1);
        let power: i16 = digits.parse().ok().filter(|_| !is_name)?;
        return Some((sign * i64::from(power), first + 1));
    }
    let raised = |at| {
        "⁰¹²³⁴⁵⁶⁷⁸⁹"
            .chars()
            .position(|c| tokens.text(at).starts_with(c))
    };
    let digits: Vec<_> = (first..first + 3).map_while(raised).collect();
    let power = digits
        .iter()
        .fold(0, |power, digit| power * 10 + *digit as i64);
    (!digits.is_empty()).then_some((sign * power, first + digits.len()))
}

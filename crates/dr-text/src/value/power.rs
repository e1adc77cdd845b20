//! The exponent after a number: `e9`, `× 10⁹`, `^9` or `<sup>9</sup>`.

use super::decimal::Decimal;
use super::lexer::{Kind, Tokens};

/// The number `value`, whose digits end at `at`, with the exponent there, and the position after it.
pub(super) fn raised(tokens: &Tokens<'_>, value: &Decimal, at: usize) -> Option<(Decimal, usize)> {
    let scaled = |(power, end)| (value.clone().scaled(power), end);
    match tokens.text(at) {
        "e" if tokens.touches(at) && tokens.touches(at + 1) => {
            let is_name = |end| tokens.is(end, Kind::Word) && tokens.touches(end);
            signed(tokens, at + 1)
                .filter(|it| !is_name(it.1))
                .map(scaled)
        }
        "×" | "x" | "·" | "⋅" if tokens.text(at + 1) == "10" => {
            exponent(tokens, at + 2).map(scaled)
        }
        "10" if tokens.dropped_before(at).trim() == "*" => exponent(tokens, at + 1).map(scaled),
        mark => {
            let (power, end) = exponent(tokens, at)?;
            let base = u32::try_from(value.to_whole()?).ok()?;
            // After any other number, raised digits are likelier a note mark.
            let is_power = base <= 10 || mark == "^" || tokens.is(at, Kind::Digits);
            Some((Decimal::power(base, power).filter(|_| is_power)?, end))
        }
    }
}

fn exponent(tokens: &Tokens<'_>, at: usize) -> Option<(i64, usize)> {
    if !tokens.touches(at) {
        return None;
    }
    match tokens.text(at) {
        "^" => {
            let start = tokens.skip(at + 1, &["{", "("]);
            let (power, end) = signed(tokens, start)?;
            Some((
                power,
                if start > at + 1 {
                    tokens.skip(end, &["}", ")"])
                } else {
                    end
                },
            ))
        }
        "<" if tokens.text(at + 1) == "sup" => {
            signed(tokens, at + 3).filter(|it| tokens.text(it.1) == "<")
        }
        _ if tokens.dropped_before(at) == "**" => signed(tokens, at),
        mark if !mark.is_ascii() => superscript(tokens, at),
        _ => None,
    }
}

fn signed(tokens: &Tokens<'_>, at: usize) -> Option<(i64, usize)> {
    let start = tokens.skip(at, &["-", "+"]);
    let size = i64::from(tokens.digits(start)?.parse::<i16>().ok()?);
    Some((if tokens.text(at) == "-" { -size } else { size }, start + 1))
}

fn superscript(tokens: &Tokens<'_>, at: usize) -> Option<(i64, usize)> {
    let start = tokens.skip(at, &["⁻", "⁺"]);
    let digit = |at| ("⁰¹²³⁴⁵⁶⁷⁸⁹".chars()).position(|c| tokens.text(at).starts_with(c));
    let digits = (start..start + 4).map_while(digit);
    let (size, end) = digits.fold((0, start), |(size, end), it| {
        (size * 10 + it as i64, end + 1)
    });
    (end > start).then_some((
        if tokens.text(at) == "⁻" {
            -size
        } else {
            size
        },
        end,
    ))
}

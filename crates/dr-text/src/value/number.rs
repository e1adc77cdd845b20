//! A number with its sign, currency, magnitude and unit.

use super::figure::{Decimal, Figure, Reading, Version};
use super::lexer::{Kind, Tokens};
use super::numeral::{Numeral, numeral};
use super::spelt::spelt;
use super::unit::{Magnitude, Unit, currency, magnitude, unit_after};

/// A number in words is the point of a text with no more tokens than this beside it.
const MOST_BESIDE_WORDS: usize = 2;

/// The number that starts at `at`, and the position after it.
pub(super) fn number(
    tokens: &Tokens<'_>,
    at: usize,
    is_continental: bool,
) -> Option<(Figure, usize)> {
    let mut is_negative = is_minus(tokens, at);
    let mut start = at + usize::from(is_negative);
    let mut unit = currency(tokens, start).map(|(unit, end)| {
        is_negative |= tokens.text(end) == "-" && tokens.touches(end) && tokens.touches(end + 1);
        start = end + usize::from(is_negative && tokens.text(end) == "-");
        unit
    });
    let in_digits = numeral(tokens, start);
    let is_spelt = in_digits.is_none();
    let numeral = in_digits.or_else(|| spelt(tokens, start))?;
    if is_note_mark(tokens, at) {
        return None;
    }
    let own = magnitude(tokens, numeral.end, unit.is_some());
    let mut end = own.map_or(numeral.end, |it| it.end);
    if let Some((after, next)) = unit_after(tokens, end) {
        // `$5 CAD` says more after the number than before it.
        if unit.is_none() || matches!(after, Unit::Money(_, Some(_))) {
            unit = Some(after);
        }
        end = next;
    }

    let shared = shared_magnitude(tokens, end, unit.is_some()).filter(|_| own.is_none());
    let powers = match (own, shared) {
        (Some(own), _) if own.is_certain => vec![own.power],
        (Some(own), _) => vec![0, own.power],
        (None, Some(shared)) => vec![shared.power, 0],
        (None, None) => vec![0],
    };
    let read = |value: &Decimal, power| value.clone().scaled(power).signed(is_negative);
    let readings = |value| {
        powers
            .iter()
            .map(move |&power| Reading::Number(read(value, power), unit))
    };
    let mut figure = Figure::new(tokens.bytes(at..end), readings(&numeral.value).collect());
    let continental = numeral.continental.iter().filter(|_| is_continental);
    figure.implied = continental
        .chain(&numeral.implied)
        .flat_map(readings)
        .collect();
    if unit == Some(Unit::Percent) {
        figure
            .implied
            .push(Reading::Number(read(&numeral.value, -2), None));
    }
    if tokens.before(at) == "(" && tokens.text(end) == ")" && (unit.is_some() || end > at + 1) {
        // As accounts write a loss.
        let loss = read(&numeral.value, powers[0]).signed(true);
        figure.implied.push(Reading::Number(loss, unit));
    }
    let is_bare = start == at && end == numeral.end;
    if is_spelt {
        let is_the_point =
            tokens.len() - (end - at) <= MOST_BESIDE_WORDS && !is_idiom(tokens, at, end);
        let is_large = numeral.value.to_f64() >= 100.0 && tokens.is(at, Kind::Word);
        figure.is_incidental = is_bare && !is_the_point && !is_large;
    } else {
        figure.is_incidental = is_in_name(tokens, at, end);
        if is_bare {
            add_other_readings(&mut figure, tokens, at, &numeral);
        }
    }
    Some((figure, end))
}

fn is_minus(tokens: &Tokens<'_>, at: usize) -> bool {
    match tokens.text(at) {
        "minus" | "negative" | "负" => !tokens.is(at.wrapping_sub(1), Kind::Digits),
        "-" => {
            let is_free = !tokens.touches(at)
                || matches!(tokens.before(at), "(" | "[" | "=" | ":" | "|" | "~" | "\"");
            let follows_han =
                !tokens.before(at).is_ascii() && tokens.is(at.wrapping_sub(1), Kind::Symbol);
            (is_free || follows_han) && (tokens.touches(at + 1) || tokens.written(at) == "−")
        }
        _ => false,
    }
}

/// In `$5 to 10 million`, the magnitude serves both ends.
fn shared_magnitude(tokens: &Tokens<'_>, at: usize, is_money: bool) -> Option<Magnitude> {
    if !matches!(tokens.text(at), "-" | "to" | "and" | "or") {
        return None;
    }
    let start = currency(tokens, at + 1).map_or(at + 1, |(_, end)| end);
    let first = numeral(tokens, at.wrapping_sub(1)).map_or(0.0, |it| it.value.to_f64());
    let second = numeral(tokens, start).filter(|it| first < it.value.to_f64())?;
    magnitude(tokens, second.end, is_money).filter(|it| it.is_certain)
}

/// As in "one of them", "third-party" or "first aid", and Han numerals within a word.
fn is_idiom(tokens: &Tokens<'_>, at: usize, end: usize) -> bool {
    let is_alone = at == 0 && end == tokens.len();
    let last = tokens.before(end);
    let is_ordinal = ["first", "second", "third", "half"].contains(&last) || last.ends_with("th");
    let is_in_title = at > 0 && tokens.written(at).starts_with(char::is_uppercase);
    !is_alone
        && (is_ordinal || is_in_title || !last.is_ascii() || matches!(tokens.text(end), "of" | "-"))
}

/// As in `B2B`, `H2O` or `3D`.
fn is_in_name(tokens: &Tokens<'_>, at: usize, end: usize) -> bool {
    let follows_letters = tokens.touches(at) && tokens.is(at.wrapping_sub(1), Kind::Word);
    let is_label = end == at + 1 && tokens.touches(end) && matches!(tokens.written(end), "D" | "G");
    (follows_letters && !matches!(tokens.before(at), "fy" | "q")) || is_label
}

fn is_note_mark(tokens: &Tokens<'_>, at: usize) -> bool {
    let is_bracketed = matches!(tokens.before(at), "[" | "^") && tokens.text(at + 1) == "]";
    is_bracketed && tokens.text(at).len() <= 3 && tokens.len() > 3
}

/// What plain digits may be besides: a version, or the second year of `1939-45`.
fn add_other_readings(figure: &mut Figure, tokens: &Tokens<'_>, at: usize, numeral: &Numeral) {
    let first = tokens.text(at);
    let parts = match (numeral.end - at, tokens.text(at + 1)) {
        (1, _) => vec![first],
        (3, ".") => vec![first, tokens.text(at + 2)],
        _ => return,
    };
    let version = Reading::Version(Version::new(&parts, String::new()));
    figure.readings.push(version);
    if let Some(year) = tokens.digits(at.wrapping_sub(2)).filter(|it| it.len() == 4)
        && tokens
            .joined(at - 1, &["-", "/"])
            .is_some_and(|it| it.len() == 2)
    {
        let year = Decimal::new(&format!("{}{first}", &year[..2]), "");
        figure.readings.push(Reading::Number(year, None));
    }
}

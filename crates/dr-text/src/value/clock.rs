//! Times of day and durations, such as `10:30` or `9 pm`.

use super::decimal::Decimal;
use super::figure::{Figure, Reading};
use super::lexer::Tokens;

/// The time at `at`, and the position after it.
pub(super) fn clock(tokens: &Tokens<'_>, at: usize) -> Option<(Figure, usize)> {
    let hour: u32 = tokens.digits(at).filter(|it| it.len() <= 2)?.parse().ok()?;
    let part = |at, marks: &[&str]| {
        let digits = tokens.joined(at, marks).filter(|it| it.len() == 2)?;
        digits.parse::<u32>().ok().filter(|it| *it < 60)
    };
    let minute = part(at + 1, &[":", "."]);
    let second = minute.and_then(|_| part(at + 3, &[":"]));
    let end = at + 1 + 2 * [minute, second].iter().flatten().count();
    let half = half_of_day(tokens, end).filter(|_| (1..=12).contains(&hour));
    // `60:40` is a split.
    let has_colon = minute.is_some_and(|it| hour + it != 100) && tokens.text(at + 1) == ":";
    if half.is_none() && (!has_colon || tokens.joined(end, &[":", "."]).is_some()) {
        return None;
    }
    let (minute, second) = (minute.unwrap_or(0), second.unwrap_or(0));
    let (full_hour, end) = half.map_or((hour, end), |(start, end)| (start + hour % 12, end));
    let reading = Reading::Clock([full_hour, minute, second]);
    let mut figure = Figure::new(tokens.bytes(at..end), vec![reading]);
    figure.implied.push(Reading::Clock([full_hour, minute, 0]));
    match half {
        Some(_) => figure.implied.push(Reading::Dial([hour, minute, second])),
        None => figure.readings.push(Reading::Dial([hour, minute, second])),
    }
    if minute == 0 {
        figure
            .implied
            .push(Reading::Number(Decimal::whole(hour.into()), None));
    }
    Some((figure, end))
}

/// The hour that the `am` or `p.m.` at `at` counts from, and the position after it.
fn half_of_day(tokens: &Tokens<'_>, at: usize) -> Option<(u32, usize)> {
    let is_dotted = || tokens.text(at + 1) == "." && tokens.text(at + 2) == "m";
    match tokens.text(at) {
        "am" => Some((0, at + 1)),
        "pm" => Some((12, at + 1)),
        "a" if is_dotted() => Some((0, at + 3)),
        "p" if is_dotted() => Some((12, at + 3)),
        _ => None,
    }
}

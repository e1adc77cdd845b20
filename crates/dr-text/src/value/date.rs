//! Dates, in digits or with the name of the month.

use std::ops::Range;

use super::clock::clock;
use super::decimal::Decimal;
use super::figure::{Date, Figure, Reading, Standing, Version};
use super::lexer::{Kind, Tokens};
use super::magnitude::magnitude;
use super::measure::measure;
use super::number_words::below_hundred;
use super::release::{Sense, sense};
use super::unit_words::unit_after;

/// In English, German, French, Spanish, Italian, Portuguese and Dutch.
pub(super) fn month_named(word: &str) -> Option<u32> {
    Some(match word {
        "january" | "jan" | "januar" | "janvier" | "enero" | "gennaio" | "janeiro" | "januari" => 1,
        "february" | "feb" | "februar" | "février" | "febrero" | "febbraio" | "fevereiro"
        | "februari" => 2,
        "march" | "mar" | "märz" | "mars" | "marzo" | "março" | "maart" => 3,
        "april" | "apr" | "avril" | "abril" | "aprile" => 4,
        "may" | "mai" | "mayo" | "maggio" | "maio" | "mei" => 5,
        "june" | "jun" | "juni" | "juin" | "junio" | "giugno" | "junho" => 6,
        "july" | "jul" | "juli" | "juillet" | "julio" | "luglio" | "julho" => 7,
        "august" | "aug" | "août" | "agosto" | "augustus" => 8,
        "september" | "sep" | "sept" | "septembre" | "septiembre" | "settembre" | "setembro" => 9,
        "october" | "oct" | "oktober" | "octobre" | "octubre" | "okt" | "ottobre" | "outubro" => 10,
        "november" | "nov" | "novembre" | "noviembre" | "novembro" => 11,
        "december" | "dec" | "dezember" | "décembre" | "diciembre" | "dez" | "dicembre"
        | "dezembro" => 12,
        _ => return None,
    })
}

/// The date that starts at `at`, or the two of `3-5 May`, and the position after it.
pub(super) fn dates(tokens: &Tokens<'_>, at: usize) -> Option<(Vec<Figure>, usize)> {
    (in_digits(tokens, at).map(|(figure, end)| (vec![figure], end)))
        .or_else(|| year_first(tokens, at).map(|(figure, end)| (vec![figure], end)))
        .or_else(|| day_first(tokens, at))
        .or_else(|| month_first(tokens, at))
}

fn figure(tokens: &Tokens<'_>, span: Range<usize>, dates: &[Date]) -> Figure {
    let readings = dates.iter().copied().map(Reading::Date).collect();
    let mut figure = Figure::new(tokens.bytes(span), readings);
    let years = dates.iter().filter_map(|date| date.year);
    figure.implied = years.map(year_reading).collect();
    figure
}

fn year_reading(year: u32) -> Reading {
    Reading::Number(Decimal::whole(year.into()), None)
}

fn valid(year: Option<u32>, month: u32, day: Option<u32>) -> Option<Date> {
    let is_valid = (1..=12).contains(&month) && day.is_none_or(|day| (1..=31).contains(&day));
    is_valid.then_some(Date { year, month, day })
}

fn short(digits: &str) -> Option<u32> {
    (digits.len() <= 2).then(|| digits.parse().ok())?
}

fn full_year(digits: &str) -> Option<u32> {
    let year = digits.parse().ok()?;
    (digits.len() == 4 && (1000..3000).contains(&year)).then_some(year)
}

/// The second year of a span such as `1939-45` or `1999/00`.
pub(super) fn later_year(first: &str, second: &str) -> Option<u32> {
    let (first, last_two) = (
        full_year(first)?,
        short(second).filter(|_| second.len() == 2)?,
    );
    let year = first - first % 100 + last_two;
    match year > first {
        true => Some(year),
        // Over the turn of a century, only a short span is written so.
        false => Some(year + 100).filter(|it| it - first <= 10),
    }
}

/// The year that the two digits at `at` stand for in `FY24`, `1Q24` or `Q1'24`.
pub(super) fn fiscal_year(tokens: &Tokens<'_>, at: usize) -> Option<u32> {
    let digits = tokens.digits(at).filter(|it| it.len() == 2)?;
    let is_period = match [3, 2, 1].map(|back| tokens.text(at.wrapping_sub(back))) {
        [_, _, "fy" | "cy"] | [_, "fy" | "cy" | "fiscal", "'"] => true,
        [_, "1" | "2" | "3" | "4", "q"] | [_, "1" | "2", "h"] => {
            tokens.touches(at) && tokens.written(at - 1) != "h"
        }
        ["q" | "h", "1" | "2" | "3" | "4", "'"] | ["1" | "2" | "3" | "4", "q" | "h", "'"] => true,
        _ => false,
    };
    is_period.then(|| years(digits).first().copied())?
}

/// Two digits are of either century.
fn years(digits: &str) -> Vec<u32> {
    match short(digits).filter(|_| digits.len() == 2) {
        Some(year @ ..50) => vec![2000 + year, 1900 + year],
        Some(year) => vec![1900 + year, 2000 + year],
        None => full_year(digits).into_iter().collect(),
    }
}

fn in_digits(tokens: &Tokens<'_>, at: usize) -> Option<(Figure, usize)> {
    let (first, mark) = (tokens.digits(at)?, tokens.text(at + 1));
    if matches!(mark, "年" | "년") {
        let part = |at, marks: [&str; 2]| {
            short(tokens.text(at)).filter(|_| marks.contains(&tokens.text(at + 1)))
        };
        let day = part(at + 4, ["日", "일"]);
        let date = valid(Some(full_year(first)?), part(at + 2, ["月", "월"])?, day)?;
        let end = at + if day.is_some() { 6 } else { 4 };
        return Some((figure(tokens, at..end, &[date]), end));
    }
    if first.len() == 8 {
        return compact(tokens, at);
    }
    // As in `3. 5. 2020`.
    let is_spaced = mark == "."
        && tokens.text(at + 3) == "."
        && first.len() <= 2
        && full_year(tokens.text(at + 4)).is_some();
    let part = |at, marks: &[&str]| {
        tokens
            .joined(at, marks)
            .or_else(|| tokens.digits(at + 1).filter(|_| is_spaced))
    };
    let second = part(at + 1, &["-", "/", "."])?;
    let Some(third) = part(at + 3, &[mark]) else {
        return month_in_digits(tokens, at, first, second).filter(|_| mark != ".");
    };
    let may_be_release = mark == "." && first.len() < 4 && third.len() < 4;
    if may_be_release && (tokens.before(at) == "v" || sense(tokens, at, at + 5) == Sense::Release) {
        return None;
    }
    let dates: Vec<_> = match full_year(first) {
        year @ Some(_) => vec![valid(year, short(second)?, Some(short(third)?))?],
        None => {
            let (a, b) = (short(first)?, short(second)?);
            let orders = if mark == "/" {
                [(a, b), (b, a)]
            } else {
                [(b, a), (a, b)]
            };
            // No one who writes dots puts the month first.
            let orders = &orders[..if mark == "." { 1 } else { 2 }];
            let of_year = |year| {
                orders
                    .iter()
                    .filter_map(move |&(month, day)| valid(Some(year), month, Some(day)))
            };
            years(third).into_iter().flat_map(of_year).collect()
        }
    };
    if dates.is_empty() || tokens.joined(at + 5, &[mark]).is_some() {
        return None;
    }
    let mut figure = figure(tokens, at..at + 5, &dates);
    if mark == "." {
        let version = Version::new(&[first, second, third], String::new());
        // A release has no leading zeros, and a date with a short year mostly has.
        let is_likelier = may_be_release && (first.len() < 2 || second.len() < 2);
        let place = if is_likelier {
            0
        } else {
            figure.readings.len()
        };
        figure.readings.insert(place, Reading::Version(version));
        if is_likelier {
            figure.implied.clear();
        }
    }
    let end = after_time(tokens, at + 5);
    if let Some((time, _)) = clock(tokens, at + 6).filter(|_| end > at + 5) {
        figure.implied.extend(time.all_readings().cloned());
    }
    Some((figure, end))
}

/// `20200503`, which is a number too.
fn compact(tokens: &Tokens<'_>, at: usize) -> Option<(Figure, usize)> {
    let digits = tokens.digits(at).filter(|_| !is_quantity(tokens, at + 1))?;
    let year = full_year(digits.get(..4)?).filter(|it| (1900..2100).contains(it))?;
    let date = valid(
        Some(year),
        short(digits.get(4..6)?)?,
        Some(short(digits.get(6..)?)?),
    )?;
    let readings = vec![
        Reading::Number(Decimal::new(digits, ""), None),
        Reading::Date(date),
    ];
    Some((
        Figure::new(tokens.bytes(at..at + 1), readings),
        after_time(tokens, at + 1),
    ))
}

/// As in `2020 May 3` or `2020-May-03`.
fn year_first(tokens: &Tokens<'_>, at: usize) -> Option<(Figure, usize)> {
    let name = tokens.skip(at + 1, &["-", "/"]);
    let (month, end) = month(tokens, name)?;
    let own_year = full_year(tokens.text(at)).filter(|_| !is_verb(tokens, name, end))?;
    let (day, end) = day(tokens, tokens.skip(end, &["-", "/"]))?;
    let date = valid(Some(own_year), month, Some(day))?;
    // In "2019 May 3, 2020", the first year is another date's.
    (year(tokens, end).is_none_or(|it| it.0.len() > 1) && tokens.joined(end, &[".", ","]).is_none())
        .then(|| (figure(tokens, at..end, &[date]), end))
}

/// Past the `T10:30:00` of a timestamp, which a quote need not have.
fn after_time(tokens: &Tokens<'_>, at: usize) -> usize {
    if tokens.text(at) != "t" || !tokens.touches(at) || !tokens.is(at + 1, Kind::Digits) {
        return at;
    }
    let mut end = at + 2;
    while tokens.joined(end, &[":", ".", "+", "-"]).is_some() {
        end += 2;
    }
    end
}

/// `2020-11` or `11/2020`.
fn month_in_digits(
    tokens: &Tokens<'_>,
    at: usize,
    first: &str,
    second: &str,
) -> Option<(Figure, usize)> {
    let (year, month) = match full_year(first) {
        Some(year) if second.len() == 2 => (year, short(second)?),
        None if tokens.text(at + 1) == "/" => (full_year(second)?, short(first)?),
        _ => return None,
    };
    let mut figure = figure(tokens, at..at + 3, &[valid(Some(year), month, None)?]);
    // 2010-11 is also a season, and 2001–05 with its longer dash a span of years.
    let is_span = |last: &u32| *last == year + 1 || tokens.written(at + 1) == "–";
    if let Some(last) = later_year(first, second).filter(is_span) {
        figure.readings.push(Reading::Years([year, last]));
        figure.implied.push(year_reading(last));
    }
    Some((figure, at + 3))
}

fn month(tokens: &Tokens<'_>, at: usize) -> Option<(u32, usize)> {
    let text = tokens.text(at);
    let month = month_named(text)?;
    let is_cut = text.len() <= 4 && text != "may" && tokens.text(at + 1) == ".";
    Some((month, at + 1 + usize::from(is_cut)))
}

fn day(tokens: &Tokens<'_>, at: usize) -> Option<(u32, usize)> {
    let (day, end) = match tokens.digits(at) {
        Some(digits) => (
            short(digits)?,
            tokens.skip(at + 1, &["st", "nd", "rd", "th", "er", "º"]),
        ),
        None => match below_hundred(tokens, at)? {
            (day, true, end) => (day as u32, end),
            _ => return None,
        },
    };
    (1..=31).contains(&day).then_some((day, end))
}

/// One day, or the two ends of a range of days.
fn days(tokens: &Tokens<'_>, at: usize) -> Option<(Vec<u32>, usize)> {
    let (first, end) = day(tokens, at)?;
    let is_range = matches!(tokens.text(end), "-" | "to" | "and");
    Some(
        match day(tokens, end + 1)
            .filter(|it| is_range && it.0 > first && !is_quantity(tokens, it.1))
        {
            Some((second, end)) => (vec![first, second], end),
            None => (vec![first], end),
        },
    )
}

/// Whether what stands at `at` makes the digits before it a quantity, and no day or year.
fn is_quantity(tokens: &Tokens<'_>, at: usize) -> bool {
    tokens.joined(at, &[".", ":"]).is_some()
        || tokens.joined(at, &[","]).is_some_and(|it| it.len() == 3)
        || magnitude(tokens, at, false).is_some()
        || unit_after(tokens, at).is_some()
        || (tokens.before(at).len() < 4
            && tokens.text(at) != "day"
            && measure(tokens, at).is_some())
}

fn year(tokens: &Tokens<'_>, at: usize) -> Option<(Vec<u32>, usize)> {
    let start = tokens.skip(at, &[",", "-", "/", "of", "de", "'"]);
    let digits = tokens
        .digits(start)
        .filter(|_| !is_quantity(tokens, start + 1))?;
    let may_be_short = matches!(tokens.text(at), "-" | "/" | "'") && tokens.touches(start);
    // In "25 Dec 20 people", the digits count something.
    let ends_date = start == at
        && tokens.is(at.wrapping_sub(2), Kind::Digits)
        && month_named(tokens.before(at)).is_some()
        && !tokens.is(start + 1, Kind::Word);
    let years = years(digits);
    (years.len() == 1 || ((may_be_short || ends_date) && !years.is_empty()))
        .then_some((years, start + 1))
}

/// The figures of these days of `month`, with the year that follows at `end`, if one does.
fn with_year(
    tokens: &Tokens<'_>,
    span: Range<usize>,
    month: u32,
    days: &[Option<u32>],
) -> (Vec<Figure>, usize) {
    let (years, end) = match year(tokens, span.end) {
        Some((years, end)) => (years.into_iter().map(Some).collect(), end),
        None => (vec![None], span.end),
    };
    let of_day = |&day| {
        let dates: Vec<_> = years
            .iter()
            .map(|&year| Date { year, month, day })
            .collect();
        figure(tokens, span.start..end, &dates)
    };
    (days.iter().map(of_day).collect(), end)
}

/// "may" and "march" are verbs too, so without a capital they need a year.
fn is_verb(tokens: &Tokens<'_>, month: usize, end: usize) -> bool {
    matches!(tokens.written(month), "may" | "march" | "mar") && year(tokens, end).is_none()
}

fn day_first(tokens: &Tokens<'_>, at: usize) -> Option<(Vec<Figure>, usize)> {
    let (days, end) = days(tokens, at)?;
    let name = tokens.skip(tokens.skip(end, &["day"]), &["of", "de", "-", "/", "."]);
    let (month, end) = month(tokens, name).filter(|it| !is_verb(tokens, name, it.1))?;
    // In "rose by 5. May 2020 was", the stop ends a sentence; German months are spelt otherwise.
    let ends_sentence = tokens.before(name) == "." && tokens.text(name).ends_with('y');
    // In "room 5 May 3, 2020", the day comes after.
    let has_later_day = day(tokens, end).is_some_and(|it| year(tokens, it.1).is_some());
    let days: Vec<_> = days.into_iter().map(Some).collect();
    (!ends_sentence && !has_later_day).then(|| with_year(tokens, at..end, month, &days))
}

fn month_first(tokens: &Tokens<'_>, at: usize) -> Option<(Vec<Figure>, usize)> {
    let (month, end) = month(tokens, at)?;
    match days(tokens, tokens.skip(end, &["the", "-"])).filter(|it| !is_quantity(tokens, it.1)) {
        Some((days, after)) if !is_verb(tokens, at, after) => {
            let days: Vec<_> = days.into_iter().map(Some).collect();
            let (mut found, last) = with_year(tokens, at..after, month, &days);
            // A spreadsheet writes December 2020 as `Dec-20`.
            let short_year = tokens.joined(end, &["-"]).filter(|_| last == end + 2);
            let months = years(short_year.unwrap_or_default())
                .into_iter()
                .filter_map(|year| valid(Some(year), month, None));
            found.first_mut()?.implied.extend(months.map(Reading::Date));
            // A day comes after "on", so "in March 30 people" may count them.
            if tokens.before(at) == "in" && last == end + 1 && tokens.is(last, Kind::Word) {
                let count = tokens
                    .digits(end)
                    .map(|it| Reading::Number(Decimal::new(it, ""), None));
                found.first_mut()?.implied.extend(count);
            }
            Some((found, last))
        }
        _ if year(tokens, end).is_some() => Some(with_year(tokens, at..end, month, &[None])),
        _ => first_of_months(tokens, at..end, month),
    }
}

/// The first month of "May–June 2020", whose year comes after the second.
fn first_of_months(
    tokens: &Tokens<'_>,
    span: Range<usize>,
    first: u32,
) -> Option<(Vec<Figure>, usize)> {
    let is_joined = matches!(tokens.text(span.end), "-" | "/" | "to" | "and" | "through");
    let (last, end) = month(tokens, span.end + 1).filter(|_| is_joined)?;
    let year = *year(tokens, end)?.0.first()? - u32::from(last < first);
    let date = valid(Some(year), first, None)?;
    let mut figure = figure(tokens, span.clone(), &[date]);
    // A quote may name it with no year beside it, and a month alone is not read.
    figure.standing = Standing::Incidental(None);
    Some((vec![figure], span.end))
}

//! Keys that put a column of values in order.

use super::figure::{Date, Figure, Reading};
use super::index::FigureIndex;

/// A key for each value of a column: that of its first number, amount, date or version.
///
/// Compare keys item by item, a shorter one first. A number's is `[n]`, a date's
/// `[year, month, day]` as far as it goes, and a version's its parts. The column settles what one
/// value cannot: whether `1.10` is a version, and whether `03/05/2020` has the day first.
///
/// ```
/// let keys = dr_text::sort_keys(["20th August 1977", "2020-11", "1932", "unknown"]);
/// assert_eq!(keys, [Some(vec![1977., 8., 20.]), Some(vec![2020., 11.]), Some(vec![1932.]), None]);
/// assert_eq!(dr_text::sort_keys(["-$5M"]), [Some(vec![-5e6])]);
/// ```
pub fn sort_keys<'a>(column: impl IntoIterator<Item = &'a str>) -> Vec<Option<Vec<f64>>> {
    let first = |text: &'a str| {
        let figure = FigureIndex::new(text).figures().next()?.clone();
        Some((&text[figure.range()], figure))
    };
    let column: Vec<_> = column.into_iter().map(first).collect();
    let all = || column.iter().flatten();
    let has_versions = all().any(|(_, it)| matches!(it.readings[..], [Reading::Version(_), ..]));
    let has_day_first = all().any(|(text, it)| text.contains('/') && is_day_first(text, it));
    let key = |(text, figure): &(&str, Figure)| {
        let preferred = figure.readings.iter().find(|reading| match reading {
            Reading::Version(_) => has_versions,
            Reading::Date(date) => has_day_first && starts_with_day(text, date),
            _ => false,
        });
        preferred.or(figure.readings.first()).map(key)
    };
    column.iter().map(|it| it.as_ref().and_then(key)).collect()
}

fn starts_with_day(text: &str, date: &Date) -> bool {
    date.day.is_some() && text.split('/').next().and_then(|it| it.parse().ok()) == date.day
}

fn is_day_first(text: &str, figure: &Figure) -> bool {
    let is_certain = |date: &Date| date.day > Some(12) && starts_with_day(text, date);
    matches!(figure.readings.first(), Some(Reading::Date(date)) if is_certain(date))
}

fn key(reading: &Reading) -> Vec<f64> {
    match reading {
        Reading::Number(number, _) => vec![number.to_f64()],
        Reading::Date(Date { year, month, day }) => {
            let parts = [year.unwrap_or(0), *month].into_iter().chain(*day);
            parts.map(f64::from).collect()
        }
        Reading::Clock(parts) | Reading::Dial(parts) => parts.map(f64::from).into(),
        Reading::Years(years) => years.map(f64::from).into(),
        Reading::Version(version) => {
            let part = |it: &String| it.parse().map_or(0.0, |it: f64| it.min(f64::MAX));
            version.parts.iter().map(part).collect()
        }
    }
}

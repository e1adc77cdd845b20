//! Finding every figure of a text, and saying whether the text holds another.

use super::date::dates;
use super::figure::{Date, Decimal, Figure, Reading};
use super::lexer::Tokens;
use super::number::number;
use super::unit::Unit;
use super::version::version;

/// Common words of languages that group digits with a dot, and are not English words.
const CONTINENTAL: [&str; 22] = [
    "der",
    "das",
    "und",
    "mit",
    "von",
    "im",
    "rund",
    "einwohner",
    "les",
    "des",
    "et",
    "une",
    "el",
    "del",
    "una",
    "por",
    "di",
    "il",
    "het",
    "een",
    "och",
    "não",
];
/// Words by which a plain number can be a negative value.
const FALLS: [&str; 14] = [
    "loss",
    "lost",
    "deficit",
    "fell",
    "fall",
    "down",
    "drop",
    "dropped",
    "decline",
    "declined",
    "decrease",
    "decreased",
    "shrank",
    "below",
];

/// The figures of one text, read once so that it can be asked about many.
#[derive(Debug, Clone)]
pub struct FigureIndex {
    figures: Vec<Figure>,
    /// A percent sign may be at the end of a range, or in the heading of a column.
    has_percent: bool,
    has_fall: bool,
    has_none: bool,
}

impl FigureIndex {
    /// Reads `text`, in time linear in its length.
    pub fn new(text: &str) -> Self {
        let tokens = Tokens::new(text);
        let is_continental = tokens.has_any(&CONTINENTAL);
        let (mut figures, mut at) = (Vec::new(), 0);
        while at < tokens.len() {
            let one = || version(&tokens, at).or_else(|| number(&tokens, at, is_continental));
            if let Some((found, end)) = dates(&tokens, at) {
                figures.extend(found);
                at = end;
            } else if let Some((found, end)) = one() {
                figures.push(found);
                at = end;
            } else {
                at += 1;
            }
        }
        Self {
            figures,
            has_percent: tokens.has_any(&["%", "percent", "percentage", "cent"]),
            has_fall: tokens.has_any(&FALLS),
            has_none: tokens.has_any(&["no", "none", "nil"]),
        }
    }

    /// Those that it states, as [`figures`](crate::figures) gives them.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.figures.iter().filter(|figure| !figure.is_incidental)
    }

    /// Whether it holds a figure of another text, as in [`missing_figures`](crate::missing_figures).
    pub fn holds(&self, stated: &Figure) -> bool {
        stated.readings.iter().any(|reading| match reading {
            Reading::Number(number, unit) => self.holds_number(number, *unit),
            Reading::Date(date) => self.holds_date(*date),
            Reading::Version(_) => self.readings().any(|it| it == reading),
        })
    }

    fn readings(&self) -> impl Iterator<Item = &Reading> {
        let said = self.figures.iter();
        said.flat_map(|figure| figure.readings.iter().chain(&figure.implied))
    }

    fn holds_number(&self, wanted: &Decimal, unit: Option<Unit>) -> bool {
        let fits = |other: Option<Unit>| match (unit, other) {
            (Some(unit), Some(other)) => unit.agrees_with(other),
            (Some(Unit::Percent), None) => self.has_percent,
            _ => true,
        };
        let has = |wanted: &Decimal| {
            (self.readings()).any(
                |it| matches!(it, Reading::Number(number, unit) if number == wanted && fits(*unit)),
            )
        };
        has(wanted)
            || (wanted.is_negative && self.has_fall && has(&wanted.clone().signed(false)))
            || (*wanted == Decimal::default() && self.has_none)
    }

    fn holds_date(&self, wanted: Date) -> bool {
        let has_year = |found: &Date| match (wanted.year, found.year) {
            (None, _) => true,
            (Some(wanted), Some(found)) => wanted == found,
            // As in "from 3 May to 4 June 2020".
            (Some(year), None) => self.holds_number(&Decimal::whole(year.into()), None),
        };
        self.readings().any(|reading| {
            matches!(reading, Reading::Date(found)
                if found.month == wanted.month
                    && (wanted.day.is_none() || found.day == wanted.day)
                    && has_year(found))
        })
    }
}

//! Finding every figure of a text, and saying whether the text holds another.

use super::date::{dates, month_named};
use super::figure::{Date, Decimal, Figure, Reading};
use super::lexer::{Kind, Tokens};
use super::number::number;
use super::spelt::is_number_word;
use super::unit::Unit;
use super::version::version;

/// Common words of languages that group digits with a dot, and are not English words.
#[rustfmt::skip]
fn is_continental_word(word: &str) -> bool {
    matches!(
        word,
        "der" | "das" | "und" | "mit" | "von" | "im" | "rund" | "einwohner" | "les" | "des" | "et"
            | "une" | "el" | "del" | "una" | "por" | "di" | "il" | "het" | "een" | "och" | "não"
    )
}

/// Words by which a plain number can be a negative value.
#[rustfmt::skip]
fn is_fall(word: &str) -> bool {
    matches!(
        word,
        "loss" | "lost" | "deficit" | "fell" | "fall" | "down" | "drop" | "dropped" | "decline"
            | "declined" | "decrease" | "decreased" | "shrank" | "below"
    )
}

/// Whether no figure can start with the word at `at`. A short one may be a currency, or "a".
fn is_ordinary_word(tokens: &Tokens<'_>, at: usize) -> bool {
    let word = tokens.text(at);
    tokens.is(at, Kind::Word)
        && word.len() > 3
        && !matches!(word, "minus" | "negative")
        && !is_number_word(word)
        && month_named(word).is_none()
}

/// The `No` of `No. 5` or `No 5` does not.
fn says_none(tokens: &Tokens<'_>, at: usize) -> bool {
    match tokens.text(at) {
        "no" => tokens.digits(tokens.skip(at + 1, &["."])).is_none(),
        word => matches!(word, "none" | "nil"),
    }
}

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
        let is_continental = tokens.has_any(is_continental_word);
        let (mut figures, mut at) = (Vec::new(), 0);
        while at < tokens.len() {
            if is_ordinary_word(&tokens, at) {
                at += 1;
                continue;
            }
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
            has_percent: tokens.has_any(|it| matches!(it, "%" | "percent" | "percentage" | "cent")),
            has_fall: tokens.has_any(is_fall),
            has_none: (0..tokens.len()).any(|at| says_none(&tokens, at)),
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

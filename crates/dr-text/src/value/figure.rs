//! A figure, and what it can be taken to mean.

use std::ops::Range;

use super::unit::Unit;

/// A number, amount, date or version in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Figure {
    pub(super) range: Range<usize>,
    /// What its spelling can mean, the likeliest first.
    pub(super) readings: Vec<Reading>,
    /// What else it bears out when it stands in a quote, as a date does its year.
    pub(super) implied: Vec<Reading>,
    /// Whether it is part of a name or a turn of phrase. It can hold a value, and states none.
    pub(super) is_incidental: bool,
}

/// What sort of thing a [`Figure`] most likely is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FigureKind {
    /// A plain number, or a year alone.
    Number,
    /// A sum of money or a percentage.
    Amount,
    /// A month or a day.
    Date,
    /// The number of a release.
    Version,
}

impl Figure {
    pub(super) fn new(range: Range<usize>, readings: Vec<Reading>) -> Self {
        Self {
            range,
            readings,
            implied: Vec::new(),
            is_incidental: false,
        }
    }

    /// Its bytes in the text, with its sign, currency and magnitude.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Its value, as near as an `f64` comes, unless it is a date or a version.
    pub fn value(&self) -> Option<f64> {
        match self.readings.first()? {
            Reading::Number(number, _) => Some(number.to_f64()),
            _ => None,
        }
    }

    /// What sort of thing it is.
    pub fn kind(&self) -> FigureKind {
        match self.readings.first() {
            Some(Reading::Date(_)) => FigureKind::Date,
            Some(Reading::Version(_)) => FigureKind::Version,
            Some(Reading::Number(_, Some(_))) => FigureKind::Amount,
            _ => FigureKind::Number,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Reading {
    Number(Decimal, Option<Unit>),
    Date(Date),
    Version(Version),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Date {
    pub(super) year: Option<u32>,
    pub(super) month: u32,
    pub(super) day: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Version {
    /// As written, without the zeros at the end: 1.58.0 is 1.58.
    pub(super) parts: Vec<String>,
    /// Such as `rc1`, or empty.
    pub(super) pre_release: String,
}

impl Version {
    pub(super) fn new(parts: &[&str], pre_release: String) -> Self {
        let kept = parts.iter().rposition(|it| *it != "0").unwrap_or(0) + 1;
        Self {
            parts: parts.iter().take(kept).map(|it| (*it).to_owned()).collect(),
            pre_release,
        }
    }
}

/// An exact number of any length. Its digits have no zero at either end, so equal numbers are `==`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Decimal {
    pub(super) is_negative: bool,
    digits: String,
    exponent: i64,
}

impl Decimal {
    pub(super) fn new(whole: &str, fraction: &str) -> Self {
        let all = [whole, fraction].concat();
        let cut = all.trim_end_matches('0');
        if cut.is_empty() {
            return Self::default();
        }
        Self {
            is_negative: false,
            digits: cut.trim_start_matches('0').to_owned(),
            exponent: (all.len() - cut.len()) as i64 - fraction.len() as i64,
        }
    }

    pub(super) fn whole(number: u128) -> Self {
        Self::new(&number.to_string(), "")
    }

    /// Times ten to this power.
    pub(super) fn scaled(mut self, power: i64) -> Self {
        if !self.digits.is_empty() {
            self.exponent += power;
        }
        self
    }

    pub(super) fn signed(mut self, is_negative: bool) -> Self {
        self.is_negative = is_negative && !self.digits.is_empty();
        self
    }

    pub(super) fn to_f64(&self) -> f64 {
        let sign = if self.is_negative { "-" } else { "" };
        let number = format!("{sign}0{}e{}", self.digits, self.exponent).parse();
        number.map_or(0.0, |it: f64| it.clamp(f64::MIN, f64::MAX))
    }
}

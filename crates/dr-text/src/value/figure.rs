//! A figure, and what it can be taken to mean.

use std::ops::Range;

use super::decimal::Decimal;
use super::lexer::Tokens;
use super::unit::Unit;

/// A number, amount, date or version in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Figure {
    pub(super) range: Range<usize>,
    /// What its spelling can mean, the likeliest first.
    pub(super) readings: Vec<Reading>,
    /// What else it bears out when it stands in a quote, as a date does its year.
    pub(super) implied: Vec<Reading>,
    pub(super) standing: Standing,
    pub(super) form: Form,
    /// The words before and after it.
    neighbours: [Word; 2],
    /// The `ISO` of `ISO/IEC 27001`.
    pub(super) other_name: Word,
}

/// How far a text asserts a figure. Any figure can hold another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Stated,
    /// Prose may have it in passing, but in a value it is meant: `A320`, or "five lanes each way".
    StatedInValue,
    /// A quote need not have it, unless it has another number with the same word on this side.
    Incidental(Option<Side>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Before,
    After,
}

/// What of a figure's spelling bears on comparing it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Plain,
    /// It means nothing without the letters before it, as in `A320`.
    Code,
    /// A decimal with so many places that may be a version, in which a last zero counts.
    Dotted {
        places: usize,
        is_release: bool,
    },
    /// A "no", which is zero only of the word after it.
    Absence {
        is_count: bool,
    },
}

/// The start of a word: enough to tell it from others, with no allocation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Word([u8; 8]);

impl Word {
    fn new(text: &str) -> Self {
        let mut word = Self::default();
        word.0
            .iter_mut()
            .zip(text.bytes())
            .for_each(|(to, byte)| *to = byte);
        word
    }

    pub(super) fn is_empty(self) -> bool {
        self.0[0] == 0
    }

    /// Whether they are one word, or a word and its initial: `B737` is the Boeing 737.
    pub(super) fn may_be(self, other: Self) -> bool {
        let is_initial = self.0[0] == other.0[0] && (self.0[1] == 0 || other.0[1] == 0);
        !self.is_empty() && (self == other || (is_initial && self.0[3].max(other.0[3]) != 0))
    }
}

/// What sort of thing a [`Figure`] most likely is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FigureKind {
    /// A plain number, or a year alone.
    Number,
    /// A sum of money or a percentage.
    Amount,
    /// A month, a day or a time.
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
            standing: Standing::Stated,
            form: Form::Plain,
            neighbours: Default::default(),
            other_name: Word::default(),
        }
    }

    /// Notes the words around `at..end`, so that "five lanes" can be held against "four-lane".
    pub(super) fn note_neighbours(&mut self, tokens: &Tokens<'_>, at: usize, end: usize) {
        let after = tokens.word_after(end);
        let singular = after.strip_suffix('s').unwrap_or(after);
        self.neighbours = [tokens.word_before(at), singular].map(Word::new);
        if tokens.text(at.wrapping_sub(2)) == "/" {
            self.other_name = Word::new(tokens.word_before(at - 2));
        }
    }

    pub(super) fn neighbour(&self, side: Side) -> Word {
        self.neighbours[side as usize]
    }

    pub(super) fn all_readings(&self) -> impl Iterator<Item = &Reading> {
        self.readings.iter().chain(&self.implied)
    }

    /// The year of a date, or a plain number that may be one.
    pub(super) fn year(&self) -> Option<u32> {
        match self.readings.first()? {
            Reading::Date(date) => date.year,
            Reading::Number(number, None | Some(Unit::Decade)) => {
                let year = u32::try_from(number.to_whole()?).ok()?;
                (1000..2200).contains(&year).then_some(year)
            }
            _ => None,
        }
    }

    /// Whether a unit such as `km` follows it.
    pub(super) fn has_measure(&self) -> bool {
        matches!(
            self.readings.first(),
            Some(Reading::Number(_, Some(Unit::Measure(_))))
        )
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
            Some(Reading::Date(_) | Reading::Clock(_)) => FigureKind::Date,
            Some(Reading::Version(_)) => FigureKind::Version,
            Some(Reading::Number(_, Some(unit))) if *unit == Unit::Percent || unit.is_money() => {
                FigureKind::Amount
            }
            _ => FigureKind::Number,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Reading {
    Number(Decimal, Option<Unit>),
    Date(Date),
    Version(Version),
    /// Hours, minutes and seconds.
    Clock([u32; 3]),
    /// The same, of either half of the day.
    Dial([u32; 3]),
    /// A season or a span, such as `2010-11`.
    Years([u32; 2]),
}

impl Reading {
    /// The negative of a number.
    pub(super) fn negated(&self) -> Option<Self> {
        match self {
            Self::Number(number, unit) => Some(Self::Number(number.clone().signed(true), *unit)),
            _ => None,
        }
    }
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

    /// Whether it is this whole number, as `v3` and `3.0` are 3.
    pub(super) fn is_just(&self, number: &Decimal) -> bool {
        self.pre_release.is_empty()
            && matches!(&self.parts[..], [only] if Decimal::new(only, "") == *number)
    }
}

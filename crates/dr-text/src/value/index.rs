//! Saying whether a text holds a figure of another.

use super::cells::tokens_by_cell;
use super::decimal::Decimal;
use super::figure::{Date, Figure, Form, Reading, Side, Standing};
use super::scan::scan_tokens;
use super::unit::Unit;
use super::unit_words::units_named;

/// The bytes between the two dates of a span, as in " through to ".
const WIDEST_JOINT: usize = 12;

/// The figures of one text, read once so that it can be asked about many.
#[derive(Debug, Clone)]
pub struct FigureIndex {
    figures: Vec<Figure>,
    /// Each unit that it names, beside a number or not.
    units: Vec<Unit>,
}

impl FigureIndex {
    /// Reads `text`, in time linear in its length.
    pub fn new(text: &str) -> Self {
        let tokens = tokens_by_cell(text);
        Self {
            figures: scan_tokens(&tokens),
            units: units_named(&tokens),
        }
    }

    /// Those that it states, as [`figures`](crate::figures) gives them.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.figures
            .iter()
            .filter(|it| it.standing == Standing::Stated)
    }

    /// Whether it holds a figure of another text, as in [`missing_figures`](crate::missing_figures).
    pub fn holds(&self, stated: &Figure) -> bool {
        stated.readings.iter().any(|wanted| {
            let bears_out = |(at, figure): (usize, &Figure)| {
                are_comparable(stated, figure)
                    && figure
                        .all_readings()
                        .any(|it| self.bears_out(at, it, wanted))
            };
            self.figures.iter().enumerate().any(bears_out) || self.holds_in_parts(wanted)
        })
    }

    /// Whether it fails to bear out this figure of a value.
    pub(super) fn lacks(&self, stated: &Figure) -> bool {
        let is_rival = |side, found: &Figure| {
            let word = stated.neighbour(side);
            !word.is_empty() && found.neighbour(side) == word
        };
        let is_needed = match stated.standing {
            Standing::Stated | Standing::StatedInValue => true,
            Standing::Incidental(Some(side)) => self.figures.iter().any(|it| is_rival(side, it)),
            Standing::Incidental(None) => false,
        };
        is_needed && !self.holds(stated)
    }

    /// Whether this reading of the figure at `at` does.
    fn bears_out(&self, at: usize, found: &Reading, wanted: &Reading) -> bool {
        match (wanted, found) {
            (Reading::Number(wanted, unit), Reading::Number(found, other)) => {
                wanted == found
                    && Unit::fits(*unit, *other)
                    && (other.is_some() || unit.is_none_or(|it| self.allows(it)))
            }
            (Reading::Number(number, None), Reading::Version(version))
            | (Reading::Version(version), Reading::Number(number, None)) => version.is_just(number),
            (Reading::Date(wanted), Reading::Date(found)) => {
                found.month == wanted.month
                    && (wanted.day.is_none() || found.day == wanted.day)
                    && self.has_year(at, found, wanted.year)
            }
            _ => wanted == found,
        }
    }

    /// Whether a number with no unit beside it may be in this one: not if the text names only its rivals.
    fn allows(&self, unit: Unit) -> bool {
        let fits = |it: &Unit| Unit::fits(Some(unit), Some(*it));
        self.units.iter().any(fits) || !self.units.iter().any(|it| it.is_rival_of(unit))
    }

    /// The year that the date at `at` takes from the other end of its span, as in "from 28 December
    /// to 3 January 2021".
    fn year_in_span(&self, at: usize, date: &Date) -> Option<u32> {
        let joined = |first: usize, other: usize| {
            let (earlier, later) = (self.figures.get(first)?, self.figures.get(first + 1)?);
            let is_joined = later.range.start <= earlier.range.end + WIDEST_JOINT;
            match self.figures.get(other)?.readings.first()? {
                Reading::Date(it) if is_joined => Some((it.year?, it.month)),
                _ => None,
            }
        };
        match joined(at, at + 1) {
            Some((year, month)) => year.checked_sub(u32::from(date.month > month)),
            None => joined(at.checked_sub(1)?, at - 1)
                .map(|(year, month)| year + u32::from(date.month < month)),
        }
    }

    fn has_year(&self, at: usize, date: &Date, wanted: Option<u32>) -> bool {
        match (wanted, date.year.or_else(|| self.year_in_span(at, date))) {
            (None, _) => true,
            (Some(wanted), Some(found)) => wanted == found,
            // As in "In 2020 it opened on 3 May".
            (Some(_), None) => self.figures.iter().any(|it| it.year() == wanted),
        }
    }

    /// As "2 hours 3 minutes" holds `2:03`, and "2010 to 2011" the season `2010-11`.
    fn holds_in_parts(&self, wanted: &Reading) -> bool {
        let parts: &[u32] = match wanted {
            Reading::Clock([hour, minute, 0]) => &[*hour, *minute],
            Reading::Clock(parts) => parts,
            Reading::Years(years) => years,
            _ => return false,
        };
        let parts: Vec<_> = parts
            .iter()
            .map(|it| Decimal::whole((*it).into()))
            .collect();
        let is_part = |(figure, part): (&Figure, &Decimal)| {
            (figure.all_readings())
                .any(|it| matches!(it, Reading::Number(found, _) if found == part))
        };
        (self.figures.windows(parts.len())).any(|row| row.iter().zip(&parts).all(is_part))
    }
}

/// Whether the way in which they are written lets equal numbers be the same thing.
fn are_comparable(stated: &Figure, found: &Figure) -> bool {
    match (stated.form, found.form) {
        (_, Form::Absence { .. }) => {
            let counted = stated.neighbour(Side::After);
            !counted.is_empty() && counted == found.neighbour(Side::After)
        }
        (Form::Code, _) | (_, Form::Code) => {
            let (ours, theirs) = (
                stated.neighbour(Side::Before),
                found.neighbour(Side::Before),
            );
            stated.form == found.form && ours == theirs
                || ours.may_be(theirs)
                || ours.may_be(found.other_name)
        }
        // 3.1 is not the release 3.10. Nor does a value add a zero to what may be one.
        (
            Form::Dotted { places, is_release },
            Form::Dotted {
                places: found,
                is_release: is_found_release,
            },
        ) => places == found || (places < found && !is_release && !is_found_release),
        _ => true,
    }
}

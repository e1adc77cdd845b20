//! Saying whether a text holds a figure of another.

use super::decimal::Decimal;
use super::figure::{Date, Figure, Form, Reading, Side, Standing};
use super::scan::scan;
use super::unit::Unit;

/// The figures of one text, read once so that it can be asked about many.
#[derive(Debug, Clone)]
pub struct FigureIndex {
    figures: Vec<Figure>,
}

impl FigureIndex {
    /// Reads `text`, in time linear in its length.
    pub fn new(text: &str) -> Self {
        Self {
            figures: scan(text),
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
        let comparable = || self.figures.iter().filter(|it| are_comparable(stated, it));
        stated.readings.iter().any(|wanted| {
            let bears_out = |found: &Reading| self.bears_out(found, wanted);
            comparable().any(|it| it.all_readings().any(bears_out)) || self.holds_in_parts(wanted)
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

    fn bears_out(&self, found: &Reading, wanted: &Reading) -> bool {
        match (wanted, found) {
            (Reading::Number(wanted, unit), Reading::Number(found, other)) => {
                wanted == found && Unit::fits(*unit, *other)
            }
            (Reading::Number(number, None), Reading::Version(version))
            | (Reading::Version(version), Reading::Number(number, None)) => version.is_just(number),
            (Reading::Date(wanted), Reading::Date(found)) => {
                found.month == wanted.month
                    && (wanted.day.is_none() || found.day == wanted.day)
                    && self.has_year(found, wanted.year)
            }
            _ => wanted == found,
        }
    }

    fn has_year(&self, date: &Date, wanted: Option<u32>) -> bool {
        match (wanted, date.year) {
            (None, _) => true,
            (Some(wanted), Some(found)) => wanted == found,
            // As in "from 3 May to 4 June 2020".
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
            stated.form == found.form && ours == theirs || ours.may_be(theirs)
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

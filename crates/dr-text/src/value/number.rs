//! A number with its sign, currency, magnitude and unit.

use super::bracket::{Brackets, brackets, currency_outside};
use super::context::Context;
use super::currency::{currency, scaled_currency};
use super::date::{fiscal_year, later_year};
use super::decimal::Decimal;
use super::figure::{Figure, Form, Reading, Version};
use super::fraction::{share_in_words, share_of_pair};
use super::lexer::{Kind, Tokens};
use super::magnitude::{Magnitude, magnitude};
use super::measure::measure;
use super::name::{is_code, mark_name};
use super::number_words::is_continental_magnitude;
use super::numeral::{Numeral, numeral};
use super::phrase::standing_of_words;
use super::range::unit_of_range;
use super::release::{Sense, sense};
use super::shared::shared;
use super::sign::{is_minus, is_size_of_fall};
use super::spelt::spelt;
use super::unit::Unit;
use super::unit_words::{hundredths, unit_after};

/// A number as it is written.
struct Written {
    at: usize,
    end: usize,
    is_negative: bool,
    numeral: Numeral,
    magnitude: Option<Magnitude>,
    unit: Option<Unit>,
}

/// The number that starts at `at`, and the position after it.
pub(super) fn number(tokens: &Tokens<'_>, at: usize, context: &Context) -> Option<(Figure, usize)> {
    let mut is_negative = is_minus(tokens, at);
    let mut start = at + usize::from(is_negative);
    let unit = currency(tokens, start).map(|(unit, end)| {
        is_negative |= tokens.text(end) == "-" && tokens.touches(end + 1);
        start = end + usize::from(is_negative && tokens.text(end) == "-");
        unit
    });
    let in_digits = numeral(tokens, start);
    let is_spelt = in_digits.is_none();
    let numeral = in_digits.or_else(|| spelt(tokens, start))?;
    if is_note_mark(tokens, at) {
        return None;
    }
    let mut written = Written {
        at,
        end: numeral.end,
        is_negative,
        numeral,
        magnitude: None,
        unit,
    };
    if !is_code(tokens, at, written.end) {
        written.read_rest(tokens);
    }
    let (end, is_bare) = (
        written.end,
        start == at && written.end == written.numeral.end,
    );
    let mut figure = written.figure(tokens, context);
    if is_spelt && is_bare {
        figure.standing = standing_of_words(tokens, at, end, &written.numeral.value)?;
    } else if !is_spelt {
        add_release(&mut figure, tokens, start, &written);
        mark_name(&mut figure, tokens, at, end);
    }
    if is_bare && end == at + 1 && !is_spelt {
        add_pair(&mut figure, tokens, at);
        if let Some(year) = fiscal_year(tokens, at) {
            figure.implied.append(&mut figure.readings);
            figure
                .readings
                .push(Reading::Number(Decimal::whole(year.into()), None));
        }
    }
    figure.note_neighbours(tokens, at, end);
    Some((figure, end))
}

impl Written {
    /// Reads the magnitude and the unit after the numeral.
    fn read_rest(&mut self, tokens: &Tokens<'_>) {
        if let Some((power, unit)) = scaled_currency(tokens.text(self.end)) {
            self.end += 1;
            (self.magnitude, self.unit) = (
                Some(Magnitude {
                    power,
                    is_certain: true,
                    end: self.end,
                }),
                Some(unit),
            );
            return;
        }
        let is_year = self.end == self.at + 1 && is_year_before_word(tokens, self.at);
        self.magnitude = magnitude(tokens, self.end, self.unit.is_some()).filter(|_| !is_year);
        if is_continental_magnitude(tokens.text(self.end))
            && tokens.text(self.end.wrapping_sub(2)) == "."
            && let Some(grouped) = self.numeral.continental.take()
        {
            self.numeral.value = grouped;
        }
        self.end = self.magnitude.map_or(self.end, |it| it.end);
        while self.add_lower_part(tokens).is_some() {}
        if let Some((after, next)) = unit_after(tokens, self.end) {
            // `$5 CAD` says more after the number than before it.
            if self.unit.is_none() || matches!(after, Unit::Money(_, Some(_))) {
                self.unit = Some(after);
            }
            self.end = next;
        } else if self.unit.is_none() && decade(tokens, self.at) == Some(4) {
            self.unit = Some(Unit::Decade);
        }
    }

    /// Adds the `2000万` of `1億2000万`, or the "500 thousand" of "2 million 500 thousand".
    fn add_lower_part(&mut self, tokens: &Tokens<'_>) -> Option<()> {
        let upper = self.magnitude.filter(|it| it.is_certain && it.power > 0)?;
        let part = numeral(tokens, self.end)?;
        let is_han = tokens.touches(self.end) && !tokens.before(self.end).is_ascii();
        let ones = Magnitude {
            power: 0,
            is_certain: is_han,
            end: part.end,
        };
        let lower = magnitude(tokens, part.end, false).unwrap_or(ones);
        let shift = upper.power - lower.power;
        let room = 10_u128.checked_pow(shift.try_into().ok()?)?;
        let low =
            (part.value.to_whole()).filter(|it| lower.is_certain && (1..room).contains(it))?;
        let sum = self
            .numeral
            .value
            .to_whole()?
            .checked_mul(room)?
            .checked_add(low)?;
        self.numeral = Numeral::new(Decimal::whole(sum), part.end);
        (self.magnitude, self.end) = (Some(lower), lower.end);
        Some(())
    }

    fn figure(&self, tokens: &Tokens<'_>, context: &Context) -> Figure {
        let Self {
            at,
            end,
            unit,
            ref numeral,
            ..
        } = *self;
        let is_bracketed = tokens.before(at) == "(" && tokens.text(end) == ")";
        let unit = unit.or_else(|| currency_outside(tokens, at).filter(|_| is_bracketed));
        let is_money = unit.is_some_and(Unit::is_money);
        let may_borrow = self.magnitude.is_none() && (unit.is_none() || is_money);
        let lent = may_borrow.then(|| shared(tokens, &numeral.value, at, end, is_money));
        let lent = lent.flatten().unwrap_or_default();
        let may_be_year = end == at + 1 && tokens.text(at).len() == 4;
        let of_range = || unit_of_range(tokens, at, end).filter(|_| !may_be_year);
        let measured = |at| {
            unit.or_else(|| measure(tokens, at).map(Unit::Measure))
                .or_else(of_range)
        };
        // As in `$(5) million`.
        let outside = (is_bracketed && may_borrow).then(|| magnitude(tokens, end + 1, is_money));
        // Each power of ten that it may have, with its unit then.
        let (likeliest, other) = match (self.magnitude.or(outside.flatten()), lent.magnitude) {
            (Some(it), _) | (_, Some(it)) if it.is_certain => ((it.power, measured(end)), None),
            (Some(own), _) => ((0, measured(numeral.end)), Some((own.power, unit))),
            (None, lent) => ((0, measured(end)), lent.map(|it| (it.power, unit))),
        };
        let read = |value: &Decimal, (power, unit)| {
            Reading::Number(value.clone().scaled(power).signed(self.is_negative), unit)
        };
        let own = |scale| read(&numeral.value, scale);
        let scales = || [likeliest].into_iter().chain(other);
        let mut figure = Figure::new(tokens.bytes(at..end), scales().map(own).collect());

        // No price in euros has three decimals.
        let is_price =
            self.magnitude.is_none() && matches!(unit, Some(Unit::Money("€" | "kr" | "rp", _)));
        // Nor has a count before a plural or a German noun, in a text that may not be English.
        let is_count = !context.is_english
            && likeliest == (0, None)
            && tokens.is(end, Kind::Word)
            && tokens.text(end).len() > 3
            && (tokens.text(end).ends_with('s')
                || tokens.written(end).starts_with(char::is_uppercase));
        let continental = numeral.continental.iter().filter(|it| {
            context.is_continental || ((is_price || is_count) && it.to_whole().is_some())
        });
        let implied = &mut figure.implied;
        for value in continental.chain(&numeral.implied) {
            implied.extend(scales().map(|scale| read(value, scale)));
        }
        let is_plain = likeliest == (0, None);
        if unit == Some(Unit::Percent) {
            implied.push(own((-2, None)));
        } else if is_plain && (lent.is_percent || context.is_in_percent) {
            implied.push(own((0, Some(Unit::Percent))));
        } else if is_plain && numeral.is_fraction {
            implied.push(own((2, Some(Unit::AsPercent))));
        }
        if is_plain {
            implied.extend(hundredths(tokens, end).map(|unit| own((-2, unit))));
            let share = share_in_words(tokens, &numeral.value, end);
            implied.extend(share.map(|it| read(&it, (0, None))));
            if decade(tokens, at) == Some(2) {
                let year = tokens.text(at);
                let decades = ["19", "20"].map(|it| Decimal::new(&[it, year].concat(), ""));
                implied.extend(decades.map(|it| Reading::Number(it, Some(Unit::Decade))));
            }
        }
        if let Some(power) = context.power.filter(|_| may_borrow && likeliest.0 == 0) {
            implied.push(own((power, unit)));
        }
        let brackets = match is_bracketed {
            true => brackets(tokens, at, end, unit, context),
            false => Brackets::Aside,
        };
        if brackets == Brackets::Loss {
            for readings in [&mut figure.readings, &mut figure.implied] {
                *readings = readings.iter().filter_map(Reading::negated).collect();
            }
        } else if brackets == Brackets::Either
            || (context.has_fall && is_size_of_fall(tokens, at, end))
        {
            let all = figure.readings.iter().chain(&figure.implied);
            let losses: Vec<_> = all.filter_map(Reading::negated).collect();
            figure.implied.extend(losses);
        }
        figure
    }
}

/// As in "in 2020 millions watched" or "Smith 2019b".
fn is_year_before_word(tokens: &Tokens<'_>, at: usize) -> bool {
    let digits = tokens.text(at);
    let is_dated = (matches!(tokens.before(at), "in" | "since" | "until" | "during")
        && !tokens.touches(at + 1))
        || tokens.written(at + 1) == "b";
    is_dated && digits.len() == 4 && matches!(digits.get(..2), Some("18" | "19" | "20"))
}

/// How many digits the `1990s` or `90s` at `at` has.
fn decade(tokens: &Tokens<'_>, at: usize) -> Option<usize> {
    let digits = tokens.digits(at).filter(|it| it.ends_with('0'))?;
    let is_year = digits.len() != 4 || digits.starts_with(['1', '2']);
    (is_year && tokens.text(at + 1) == "s" && tokens.touches(at + 1)).then_some(digits.len())
}

/// As in `[3]` or `[^3]`.
fn is_note_mark(tokens: &Tokens<'_>, at: usize) -> bool {
    let is_bracketed = matches!(tokens.before(at), "[" | "^") && tokens.text(at + 1) == "]";
    is_bracketed && tokens.text(at).len() <= 3 && tokens.len() > 3
}

/// Lets the decimal whose digits are at `start` be a version too.
fn add_release(figure: &mut Figure, tokens: &Tokens<'_>, start: usize, written: &Written) {
    let minor = tokens.joined(start + 1, &["."]);
    let Some(minor) = minor.filter(|_| written.end == start + 3) else {
        return;
    };
    if !matches!(figure.readings.first(), Some(Reading::Number(it, None)) if *it == written.numeral.value)
    {
        return;
    }
    let sense = sense(tokens, start, start + 3);
    let version = Version::new(&[tokens.text(start), minor], String::new());
    let place = if sense == Sense::LikelyRelease {
        0
    } else {
        figure.readings.len()
    };
    figure.readings.insert(place, Reading::Version(version));
    if sense != Sense::Quantity && minor.len() <= 2 && minor.bytes().any(|it| it != b'0') {
        figure.form = Form::Dotted {
            places: minor.len(),
            is_release: sense == Sense::LikelyRelease,
        };
    }
}

/// What plain digits are as one of a pair: the second year of `1939-45`, or a part of `8/10`.
fn add_pair(figure: &mut Figure, tokens: &Tokens<'_>, at: usize) {
    let share = share_of_pair(tokens, at);
    figure
        .readings
        .extend(share.map(|it| Reading::Number(it, None)));
    if matches!(tokens.before(at), "-" | "/")
        && let Some(year) = later_year(tokens.before(at - 1), tokens.text(at))
    {
        let year = Reading::Number(Decimal::whole(year.into()), None);
        // After a space, the dash may be any dash.
        match tokens.touches(at) && tokens.touches(at - 1) && !figure.has_measure() {
            true => figure.readings = vec![year],
            false => figure.readings.push(year),
        }
    }
}

//! What a number counts.

use super::currency::{currency, currency_named};
use super::lexer::{Kind, Tokens};
use super::measure::{agree, is_time, measure};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Percent,
    /// What a fraction is as a percentage. "Half" holds 50%, and no other 50.
    AsPercent,
    /// By its sign, and its code where that is known: many currencies write `$`.
    Money(&'static str, Option<&'static str>),
    /// Of money or of weight.
    Pounds,
    /// By its usual symbol.
    Measure(&'static str),
    /// As in "the 1990s".
    Decade,
}

impl Unit {
    pub(super) fn is_money(self) -> bool {
        matches!(self, Self::Money(..) | Self::Pounds)
    }

    /// Whether a number in the `found` unit bears out the same number in the `wanted` one.
    pub(super) fn fits(wanted: Option<Self>, found: Option<Self>) -> bool {
        match (wanted, found) {
            (_, Some(Self::AsPercent)) => wanted == Some(Self::Percent),
            (Some(wanted), Some(found)) => wanted.agrees_with(found),
            (Some(Self::Percent | Self::Decade), None) | (None, Some(Self::Decade)) => false,
            _ => true,
        }
    }

    /// Whether one could be mistaken for the other: both are of money, of time or of anything else measured.
    pub(super) fn is_rival_of(self, other: Self) -> bool {
        match (self, other) {
            (Self::Measure(a), Self::Measure(b)) => is_time(a) == is_time(b),
            _ => self.is_money() && other.is_money(),
        }
    }

    fn agrees_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Money(_, Some(a)), Self::Money(_, Some(b))) => a == b,
            (Self::Money("₱", None), Self::Money(_, Some("mxn")))
            | (Self::Money(_, Some("mxn")), Self::Money("₱", None)) => true,
            (Self::Money(a, _), Self::Money(b, _)) => a == b,
            (Self::Measure(a), Self::Measure(b)) => agree(a, b),
            (Self::Pounds, it) | (it, Self::Pounds) => {
                matches!(it, Self::Pounds | Self::Money("£", _) | Self::Measure("lb"))
            }
            _ => self == other,
        }
    }
}

/// Each currency and unit of measure that a text names, once.
pub(super) fn units_named(tokens: &Tokens<'_>) -> Vec<Unit> {
    let (mut units, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        // "The Rand Corporation" names none.
        let name = currency_named(tokens, at).filter(|_| tokens.before(at) != "the");
        let money = name.or_else(|| currency(tokens, at));
        // A letter or two is a unit only after a number or as a heading.
        let may_measure = tokens.text(at).len() > 2
            || tokens.before(at) == "("
            || tokens.is(at.wrapping_sub(1), Kind::Digits);
        let unit = money
            .map(|it| it.0)
            .or_else(|| may_measure.then(|| measure(tokens, at).map(Unit::Measure))?);
        units.extend(unit.filter(|it| !units.contains(it)));
        at = money.map_or(at + 1, |it| it.1);
    }
    units
}

/// The percent sign or currency that follows a number, and the position after it.
pub(super) fn unit_after(tokens: &Tokens<'_>, at: usize) -> Option<(Unit, usize)> {
    let word = at + usize::from(tokens.text(at) == "-" && tokens.touches(at));
    match (tokens.text(word), tokens.text(word + 1)) {
        ("%" | "percent" | "pct" | "prozent", _) => Some((Unit::Percent, word + 1)),
        ("pc", _) if tokens.touches(word) => Some((Unit::Percent, word + 1)),
        ("per" | "pour", "cent") | ("por", "ciento") => Some((Unit::Percent, word + 2)),
        _ => currency_named(tokens, word).or_else(|| {
            // In `2020 $5`, the sign is the next number's.
            let is_own =
                |end| !tokens.is(end, Kind::Digits) && tokens.joined(end, &["."]).is_none();
            currency(tokens, at).filter(|it| is_own(it.1))
        }),
    }
}

/// The currency whose hundredths follow a number, as in `50¢` or "50 pence".
pub(super) fn hundredths(tokens: &Tokens<'_>, at: usize) -> Option<Option<Unit>> {
    match tokens.text(at) {
        "¢" | "cent" | "cents" => Some(None),
        "pence" => Some(Some(Unit::Money("£", None))),
        "p" if tokens.touches(at) => Some(Some(Unit::Money("£", None))),
        _ => None,
    }
}

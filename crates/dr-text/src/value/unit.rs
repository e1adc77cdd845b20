//! What a number counts.

use super::measure::{agree, is_time};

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

//! Finding the units that a text names.

use super::currency::{currency, currency_named};
use super::lexer::{Kind, Tokens};
use super::measure::measure;
use super::unit::Unit;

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

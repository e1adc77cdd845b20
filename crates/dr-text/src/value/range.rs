//! The unit that one end of a range takes from the other, as in `10–12 miles` or `€5–10`.

use super::currency::currency;
use super::lexer::{Kind, Tokens};
use super::magnitude::magnitude;
use super::measure::measure;
use super::numeral::numeral;
use super::spelt::spelt;
use super::unit::Unit;
use super::unit_words::unit_after;

/// The tokens of `1,200,000.50`.
const LONGEST_NUMERAL: usize = 7;

/// The unit of the other end, if the number in `at..end` is in a range.
pub(super) fn unit_of_range(tokens: &Tokens<'_>, at: usize, end: usize) -> Option<Unit> {
    of_last(tokens, at, end).or_else(|| of_first(tokens, at))
}

fn of_last(tokens: &Tokens<'_>, at: usize, end: usize) -> Option<Unit> {
    let is_range = matches!(tokens.text(end), "-" | "to" | "~" | "or" | "bis")
        || (tokens.text(end) == "and" && tokens.before(at) == "between");
    if !is_range {
        return None;
    }
    let last = numeral(tokens, end + 1).or_else(|| spelt(tokens, end + 1))?;
    let scale = magnitude(tokens, last.end, false).filter(|it| it.is_certain);
    let after = scale.map_or(last.end, |it| it.end);
    match unit_after(tokens, after) {
        Some((unit, _)) => unit.is_money().then_some(unit),
        None => measure(tokens, after).map(Unit::Measure),
    }
}

fn of_first(tokens: &Tokens<'_>, at: usize) -> Option<Unit> {
    let dash = at
        .checked_sub(1)
        .filter(|it| matches!(tokens.text(*it), "-" | "to"))?;
    let is_part =
        |it: &usize| tokens.is(*it, Kind::Digits) || matches!(tokens.text(*it), "," | ".");
    let first = (0..dash)
        .rev()
        .take(LONGEST_NUMERAL)
        .take_while(is_part)
        .last()?;
    // The longest sign first: `US$` says more than `$`.
    let signs = [2, 1]
        .into_iter()
        .filter_map(|it| currency(tokens, first.checked_sub(it)?));
    signs.filter(|it| it.1 == first).map(|it| it.0).next()
}

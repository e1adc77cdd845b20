//! Telling the brackets in which accounts write a loss from those of an aside.

use super::context::{Context, is_accounting_word};
use super::currency::currency;
use super::lexer::{Kind, Tokens};
use super::sign::is_size_of_fall;
use super::unit::Unit;

#[derive(PartialEq)]
pub(super) enum Brackets {
    Aside,
    Loss,
    Either,
}

/// The currency of `$(5)`, whose digits are at `at`.
pub(super) fn currency_outside(tokens: &Tokens<'_>, at: usize) -> Option<Unit> {
    let sign = at.checked_sub(2)?;
    let (unit, _) = currency(tokens, sign)?;
    // In "5 € (6)" and "in € (6)", the sign belongs to what comes before it.
    let is_taken = tokens.is(sign.wrapping_sub(1), Kind::Digits) || tokens.before(sign) == "in";
    (tokens.touches(at - 1) || (tokens.is(sign, Kind::Symbol) && !is_taken)).then_some(unit)
}

/// What the brackets around the number in `at..end` mean.
pub(super) fn brackets(
    tokens: &Tokens<'_>,
    at: usize,
    end: usize,
    unit: Option<Unit>,
    context: &Context,
) -> Brackets {
    let open = at.wrapping_sub(1);
    let (lead, digits) = (tokens.before(open), tokens.text(at));
    let is_bare = end == at + 1;
    let is_year_or_item =
        is_bare && (digits.len() == 4 || (digits.len() == 1 && tokens.is(end + 1, Kind::Word)));
    // An aside cannot stand where a sentence or a row needs its number.
    let is_needed = matches!(lead, "was" | "were" | "is" | "of" | "to" | "|");
    if currency_outside(tokens, at).is_some()
        || (is_needed && context.is_accounts && !is_year_or_item)
    {
        // "A loss of $(5)" is a loss of 5.
        let start = open.saturating_sub(usize::from(!is_needed));
        return match is_size_of_fall(tokens, start, end + 1) {
            true => Brackets::Either,
            false => Brackets::Loss,
        };
    }
    let is_cell = is_accounting_word(lead)
        || (!tokens.is(open.wrapping_sub(1), Kind::Word) && unit != Some(Unit::Percent));
    let stands_alone = !is_bare && (is_needed || matches!(lead, "" | ":"));
    match stands_alone || (context.is_accounts && is_cell && !is_year_or_item) {
        true => Brackets::Either,
        false => Brackets::Aside,
    }
}

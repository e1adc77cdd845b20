//! What the rest of a text says about its numbers: their language, and the headings of their columns.

use super::currency::currency;
use super::lexer::{Kind, Tokens};
use super::magnitude::magnitude;
use super::sign::is_fall;
use super::unit_words::unit_after;

#[derive(Default)]
pub(super) struct Context {
    /// Whether its language groups digits with a dot.
    pub(super) is_continental: bool,
    /// Whether it has a percent sign that belongs to no number, as in "Share (%)".
    pub(super) is_in_percent: bool,
    /// The power of ten in a heading such as "in millions" or "($m)".
    pub(super) power: Option<i64>,
    /// Whether any word could make a number a loss.
    pub(super) has_fall: bool,
    /// Whether it speaks of accounts, which write a loss in brackets.
    pub(super) is_accounts: bool,
    /// Whether it has one of the commonest words of English.
    pub(super) is_english: bool,
}

impl Context {
    pub(super) fn new(tokens: &Tokens<'_>) -> Self {
        let mut context = Self::default();
        for at in 0..tokens.len() {
            match tokens.text(at) {
                "%" | "percent" | "percentage" | "percentages" | "pct" => {
                    context.is_in_percent |= !tokens.is(at.wrapping_sub(1), Kind::Digits);
                }
                "cent" if tokens.before(at) == "per" => {
                    context.is_in_percent |= !tokens.is(at.wrapping_sub(2), Kind::Digits);
                }
                "in" | "(" => context.power = context.power.or_else(|| heading(tokens, at + 1)),
                word if is_continental_word(word) => {
                    // Not MIT, El Paso or "et al."
                    context.is_continental |= tokens.text(at + 1) != "al"
                        && (tokens.written(at) == word || word.len() > 3);
                }
                "the" | "of" | "and" | "is" | "was" | "it" | "has" | "at" | "to" | "with" => {
                    context.is_english = true
                }
                word => {
                    context.has_fall |= is_fall(word);
                    context.is_accounts |= is_accounting_word(word);
                }
            }
        }
        context
    }
}

fn heading(tokens: &Tokens<'_>, at: usize) -> Option<i64> {
    let money = currency(tokens, at);
    let at = money.map_or(at, |(_, end)| end);
    if tokens.text(tokens.skip(at, &["'"])) == "000" {
        return Some(3);
    }
    // Not "in thousands of homes".
    let is_vague = |end| tokens.text(end) == "of" && unit_after(tokens, end + 1).is_none();
    let found = magnitude(tokens, at, money.is_some())?;
    let is_letter = money.is_none() && tokens.text(at).len() == 1;
    (found.is_certain && !is_letter && !is_vague(found.end)).then_some(found.power)
}

/// Common words of languages that group digits with a dot, and are not English words.
#[rustfmt::skip]
fn is_continental_word(word: &str) -> bool {
    matches!(
        word,
        "der" | "das" | "und" | "mit" | "im" | "ist" | "ein" | "eine" | "rund" | "etwa" | "einwohner"
            | "mitarbeiter" | "mitarbeitern" | "les" | "des" | "et" | "une" | "habitants" | "el" | "del"
            | "una" | "por" | "habitantes" | "di" | "il" | "abitanti" | "het" | "een" | "inwoners"
            | "och" | "não" | "von"
    )
}

#[rustfmt::skip]
pub(super) fn is_accounting_word(word: &str) -> bool {
    matches!(
        word,
        "income" | "profit" | "loss" | "losses" | "earnings" | "ebit" | "ebitda" | "eps" | "margin"
            | "cash" | "net" | "equity"
    )
}

//! Whether a number is negative: by a minus, or by a word such as "loss".

use super::figure::{Figure, FigureKind};
use super::lexer::{Kind, Tokens};

/// How many tokens from a number a word may be and still say that it is a fall.
const MOST_BEFORE: usize = 8;
const MOST_AFTER: usize = 3;

pub(super) fn is_minus(tokens: &Tokens<'_>, at: usize) -> bool {
    let before = tokens.before(at);
    match tokens.text(at) {
        "minus" | "负" => !tokens.is(at.wrapping_sub(1), Kind::Digits),
        "negative" => !matches!(before, "tested" | "test" | "false"),
        "-" => {
            let is_true_minus = tokens.written(at) == "−";
            let opens = matches!(
                before,
                "(" | "[" | "{" | "=" | ":" | "|" | "~" | "," | ";" | "<" | ">"
            ) || (matches!(before, "\"" | "'")
                && !tokens.is(at.wrapping_sub(2), Kind::Digits))
                || (before == "/" && tokens.before(at - 1) != "+")
                || (before == "-" && is_true_minus)
                || (!before.is_ascii()
                    && !matches!(before, "°" | "€" | "年" | "月" | "日" | "万")
                    && tokens.is(at.wrapping_sub(1), Kind::Symbol));
            (opens || !tokens.touches(at)) && (tokens.touches(at + 1) || is_true_minus)
        }
        _ => false,
    }
}

/// What a dash may be that has a space before it and none after.
#[derive(PartialEq)]
pub(super) enum Dash {
    Minus,
    /// As in `1932 -1975`.
    Range,
    /// As in `5 -10`, which may be a range or a row of a table.
    Either,
}

/// The dash before `later`, with so many tokens between it and `earlier`.
pub(super) fn dash(earlier: &Figure, between: usize, later: &Figure) -> Dash {
    let are_years = matches!((earlier.year(), later.year()), (Some(a), Some(b)) if a <= b);
    let is_ascending = matches!((earlier.value(), later.value()), (Some(a), Some(b)) if a < b);
    // The 75 of `1932 -75` has the year as a second reading.
    let is_short_year =
        earlier.year().is_some() && later.range.len() == 2 && later.readings.len() > 1;
    if (are_years && between <= MOST_BEFORE) || later.kind() == FigureKind::Date {
        Dash::Range
    } else if (is_ascending || is_short_year) && between <= usize::from(earlier.has_measure()) {
        Dash::Either
    } else {
        Dash::Minus
    }
}

fn is_loss(word: &str) -> bool {
    matches!(
        word,
        "loss" | "losses" | "deficit" | "shortfall" | "outflow" | "outflows"
    )
}

/// Words by which a plain number can be a negative value.
#[rustfmt::skip]
pub(super) fn is_fall(word: &str) -> bool {
    is_loss(word) || matches!(
        word,
        "lost" | "loses" | "losing" | "fell" | "fall" | "falls" | "fallen" | "falling" | "down"
            | "drop" | "drops" | "dropped" | "dropping" | "decline" | "declines" | "declined"
            | "declining" | "decrease" | "decreases" | "decreased" | "shrank" | "shrunk" | "contracted"
            | "contraction" | "reduced" | "reduction" | "cut" | "slid" | "slipped" | "plunged"
            | "sank" | "tumbled" | "dipped" | "lower" | "below" | "bc" | "bce"
    )
}

#[rustfmt::skip]
fn is_rise(word: &str) -> bool {
    matches!(
        word,
        "rose" | "rise" | "risen" | "up" | "grew" | "growth" | "gain" | "gained" | "increase"
            | "increased" | "profit" | "surplus" | "revenue" | "but" | "while" | ";"
    )
}

/// Whether the words around the number in `at..end` make it the size of a fall.
pub(super) fn is_size_of_fall(tokens: &Tokens<'_>, at: usize, end: usize) -> bool {
    let is_telling = |word: &&str| is_fall(word) || is_rise(word);
    let mut before = (at.saturating_sub(MOST_BEFORE)..at)
        .rev()
        .map(|it| tokens.text(it));
    let after =
        (end..end + MOST_AFTER).take_while(|it| !matches!(tokens.text(*it), "," | "." | "and"));
    // What "fell to 5" or is "below 5" has the value 5.
    let is_level = matches!(tokens.before(at), "to" | "from" | "at" | "below");
    let is_noun_or_adverb = |word: &str| is_fall(word) && !word.ends_with("ed") && word != "fell";
    before
        .find(is_telling)
        .is_some_and(|it| is_loss(it) || (is_fall(it) && !is_level))
        || after
            .map(|it| tokens.text(it))
            .find(is_telling)
            .is_some_and(is_noun_or_adverb)
}

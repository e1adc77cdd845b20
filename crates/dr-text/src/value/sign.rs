//! Whether a number is negative: by a minus, or by a word such as "loss".

use super::figure::{Figure, FigureKind};
use super::lexer::{Kind, Tokens};
use super::measure::measure;

/// How many tokens before a number a word may be and still bear on its sign.
const MOST_BEFORE: usize = 8;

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

/// Words that only say how exact a number is.
#[rustfmt::skip]
fn is_hedge(word: &str) -> bool {
    word.ends_with("ly") || matches!(
        word,
        "about" | "around" | "almost" | "just" | "some" | "over" | "more" | "less" | "than" | "a"
            | "an" | "further" | "another" | "estimated" | "~"
    )
}

/// Words that lead from "loss" to its size, as in "the loss for the year widened to".
#[rustfmt::skip]
fn leads_to_size(word: &str) -> bool {
    is_hedge(word) || (word.len() == 4 && word.starts_with("20")) || matches!(
        word,
        "of" | "was" | "were" | "is" | ":" | "|" | "to" | "at" | "for" | "the" | "year" | "quarter"
            | "per" | "share" | "widened" | "narrowed" | "reached" | "totalled" | "totaled" | "stood"
            | "in" | "attributable" | "shareholders" | "stockholders"
    )
}

fn is_noun_of_fall(word: &str) -> bool {
    matches!(
        word,
        "fall" | "drop" | "decline" | "decrease" | "contraction" | "reduction" | "cut"
    )
}

/// Whether the number in `at..end` is the size of a fall. The word for the fall must govern it:
/// one that is merely near may be about anything.
pub(super) fn is_size_of_fall(tokens: &Tokens<'_>, at: usize, end: usize) -> bool {
    follows_fall(tokens, at) || precedes_fall(tokens, end)
}

fn follows_fall(tokens: &Tokens<'_>, at: usize) -> bool {
    let is_bound = matches!(
        [3, 2, 1].map(|it| tokens.text(at.wrapping_sub(it))),
        ["as", "much", "as"] | ["by", "up", "to"]
    );
    let at = if is_bound { at - 3 } else { at };
    let before = || {
        (at.saturating_sub(MOST_BEFORE)..at)
            .rev()
            .map(|it| tokens.text(it))
    };
    if before().find(|it| !leads_to_size(it)).is_some_and(is_loss) {
        return true;
    }
    let mut words = before().filter(|it| !is_hedge(it));
    match [(); 4].map(|()| words.next().unwrap_or_default()) {
        ["by", ",", word, _] | ["by" | "of", word, ..] if is_fall(word) => true,
        // As in "cut its costs by" and "a fall in sales of".
        ["by", _, "cut" | "reduced", _] | ["by", _, "its" | "their" | "the", "cut" | "reduced"] => {
            true
        }
        ["of", _, "in", noun] => is_noun_of_fall(noun),
        ["below" | "lower" | "bc" | "bce" | "fall", ..] => false,
        [word, ..] => is_fall(word),
    }
}

/// As in "a 5% decline", "a $5m net loss" or "5 degrees below zero".
fn precedes_fall(tokens: &Tokens<'_>, end: usize) -> bool {
    let at = tokens.skip(end, &["°", "degrees", "percentage"]);
    let at = at + usize::from(measure(tokens, at).is_some());
    let word = tokens.text(tokens.skip(at, &["c", "f", "point", "net", "operating", "annual"]));
    is_noun_of_fall(word)
        || (is_loss(word) && word != "losses")
        || matches!(word, "lower" | "below" | "bc" | "bce")
}

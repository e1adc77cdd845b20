//! Fractions in digits, and the pairs that only look like one.

use super::decimal::Decimal;
use super::lexer::Tokens;
use super::number_words::below_hundred;

/// How many tokens from `4/5` a word may be and still make it a score.
const REACH: usize = 6;

fn vulgar(text: &str) -> Option<(u128, u128)> {
    Some(match text {
        "½" => (1, 2),
        "⅓" => (1, 3),
        "⅔" => (2, 3),
        "¼" => (1, 4),
        "¾" => (3, 4),
        "⅕" => (1, 5),
        "⅖" => (2, 5),
        "⅗" => (3, 5),
        "⅘" => (4, 5),
        "⅙" => (1, 6),
        "⅚" => (5, 6),
        "⅛" => (1, 8),
        "⅜" => (3, 8),
        "⅝" => (5, 8),
        "⅞" => (7, 8),
        "⅒" => (1, 10),
        _ => return None,
    })
}

/// The two numbers of the `a/b` at `at`, if the first is the smaller.
fn slashed(tokens: &Tokens<'_>, at: usize) -> Option<(u128, u128)> {
    let below = tokens.joined(at + 1, &["/"])?;
    let whole = |digits: &str| {
        digits
            .parse::<u32>()
            .ok()
            .filter(|_| !digits.starts_with('0'))
    };
    let (above, below) = (whole(tokens.digits(at)?)?, whole(below)?);
    let goes_on = |at| tokens.joined(at, &["/", "."]).is_some();
    let is_grouped = tokens
        .joined(at + 3, &[","])
        .is_some_and(|it| it.len() == 3);
    let follows_digits = goes_on(at.wrapping_sub(1)) && tokens.digits(at.wrapping_sub(2)).is_some();
    (above < below && !goes_on(at + 3) && !is_grouped && !follows_digits)
        .then_some((above.into(), below.into()))
}

/// The fraction at `at` as its two numbers, and the position after it. `8/10` and `Phase 2/3` are none.
pub(super) fn fraction(tokens: &Tokens<'_>, at: usize) -> Option<(u128, u128, usize)> {
    if let Some((above, below)) = vulgar(tokens.text(at)) {
        return Some((above, below, at + 1));
    }
    let (above, below) = slashed(tokens, at)?;
    let is_label = matches!(
        tokens.before(at),
        "phase" | "stage" | "type" | "grade" | "page" | "part" | "q"
    );
    let is_score = below % 5 == 0
        && (at.saturating_sub(REACH)..at + 3 + REACH).any(|it| is_score_word(tokens.text(it)));
    let is_usual =
        above == 1 || matches!(below, ..10 | 16 | 32 | 64) || tokens.text(at + 3) == "of";
    (is_usual && !is_label && !is_score).then_some((above, below, at + 3))
}

#[rustfmt::skip]
fn is_score_word(word: &str) -> bool {
    matches!(
        word,
        "rated" | "rates" | "rating" | "ratings" | "score" | "scored" | "scores" | "star" | "stars"
            | "gave" | "gives" | "review" | "reviews" | "points"
    )
}

/// The share that a number of a pair such as `8/10` is part of.
pub(super) fn share_of_pair(tokens: &Tokens<'_>, at: usize) -> Option<Decimal> {
    let (above, below) = slashed(tokens, at).or_else(|| slashed(tokens, at.checked_sub(2)?))?;
    Decimal::ratio(above, below)
}

/// The share in "one in three" or "4 out of 5", whose first number is `above` and ends at `end`.
pub(super) fn share_in_words(tokens: &Tokens<'_>, above: &Decimal, end: usize) -> Option<Decimal> {
    let at = match (tokens.text(end), tokens.text(end + 1)) {
        ("out", "of") | ("in", "every") => end + 2,
        ("in" | "of", _) => end + 1,
        _ => return None,
    };
    let below = match tokens.digits(at) {
        Some(digits) => digits.parse().ok().filter(|it| *it <= 100)?,
        None => below_hundred(tokens, at)?.0,
    };
    Decimal::ratio(above.to_whole().filter(|it| *it < below)?, below)
}

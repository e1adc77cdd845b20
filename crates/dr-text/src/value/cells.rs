//! The commas that part the cells of a CSV row, and so join no digits.

use std::ops::Range;

use super::currency::currency;
use super::lexer::{Gap, Kind, Tokens};

const MOST_GROUPS: usize = 5;

/// The tokens of `text`, with the cells of each row apart.
pub(super) fn tokens_by_cell(text: &str) -> Tokens<'_> {
    let mut tokens = Tokens::new(text);
    tokens.part_at(&cell_commas(&tokens));
    tokens
}

/// Their positions, in order.
fn cell_commas(tokens: &Tokens<'_>) -> Vec<usize> {
    let (mut found, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for end in (1..=tokens.len()).filter(|it| !tokens.touches(*it)) {
        is_quoted &= tokens.gap(start) != Gap::Wide;
        let commas = unquoted_commas(tokens, start..end, &mut is_quoted);
        let is_at_edge = [start, end].iter().any(|it| tokens.gap(*it) == Gap::Wide);
        // Fewer may be a space left out, as in "and so,1,200 left".
        let are_enough = commas.len() > 2 || (commas.len() == 2 && is_at_edge);
        if are_enough && commas.iter().any(|it| is_surely_between_cells(tokens, *it)) {
            found.extend(commas);
        }
        start = end;
    }
    found
}

/// Those within a run of tokens with no space. A cell in quotation marks keeps its own.
fn unquoted_commas(tokens: &Tokens<'_>, run: Range<usize>, is_quoted: &mut bool) -> Vec<usize> {
    let mut commas = Vec::new();
    for at in run.clone() {
        match tokens.text(at) {
            "\"" => {
                *is_quoted = !*is_quoted
                    && (at == run.start || matches!(tokens.before(at), "," | ":" | "{" | "["))
            }
            "," if !*is_quoted && at + 1 < run.end && !groups_a_sum(tokens, at) => commas.push(at),
            _ => {}
        }
    }
    commas
}

/// As in `$1,200,000`: a sum with its sign is written for people, in groups.
fn groups_a_sum(tokens: &Tokens<'_>, comma: usize) -> bool {
    let is_grouping = |at: &usize| {
        tokens.joined(*at, &[","]).is_some_and(|it| it.len() == 3)
            && tokens.is(at.wrapping_sub(1), Kind::Digits)
    };
    let first = (0..=comma)
        .rev()
        .step_by(2)
        .take(MOST_GROUPS)
        .take_while(is_grouping)
        .last();
    first.is_some_and(|it| currency(tokens, it.wrapping_sub(2)).is_some())
}

/// No number has a comma beside a word or a date.
fn is_surely_between_cells(tokens: &Tokens<'_>, comma: usize) -> bool {
    let is_date = |at: usize| {
        tokens.digits(at).is_some()
            && [1, 3]
                .iter()
                .all(|it| tokens.joined(at + it, &["-", "/"]).is_some())
    };
    tokens.is(comma.wrapping_sub(1), Kind::Word)
        || tokens.is(comma + 1, Kind::Word)
        || is_date(comma + 1)
        || comma.checked_sub(5).is_some_and(is_date)
}

//! The commas that part the cells of a CSV row, and so join no digits.

use std::ops::Range;

use super::lexer::{Gap, Kind, Tokens};

/// Their positions, in order.
pub(super) fn cell_commas(tokens: &Tokens<'_>) -> Vec<usize> {
    let (mut found, mut start) = (Vec::new(), 0);
    for end in (1..=tokens.len()).filter(|it| !tokens.touches(*it)) {
        let commas = unquoted_commas(tokens, start..end);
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
fn unquoted_commas(tokens: &Tokens<'_>, run: Range<usize>) -> Vec<usize> {
    let (mut commas, mut is_quoted) = (Vec::new(), false);
    for at in run.clone() {
        match tokens.text(at) {
            "\"" => {
                is_quoted = !is_quoted
                    && (at == run.start || matches!(tokens.before(at), "," | ":" | "{" | "["))
            }
            "," if !is_quoted && at + 1 < run.end => commas.push(at),
            _ => {}
        }
    }
    commas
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

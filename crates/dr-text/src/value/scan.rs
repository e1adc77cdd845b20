//! Finding every figure of a text.

use super::absence::{absence, settle_absences};
use super::cells::tokens_by_cell;
use super::clock::clock;
use super::context::Context;
use super::currency::currency;
use super::date::{dates, month_named};
use super::figure::{Figure, Reading};
use super::lexer::{Kind, Tokens};
use super::name::roman;
use super::number::number;
use super::number_words::is_number_word;
use super::sign::{Dash, dash, is_minus};
use super::version::version;

/// All of them, with those that the text does not state.
pub(super) fn scan(text: &str) -> Vec<Figure> {
    scan_tokens(&tokens_by_cell(text))
}

pub(super) fn scan_tokens(tokens: &Tokens<'_>) -> Vec<Figure> {
    let context = Context::new(tokens);
    let (mut figures, mut at, mut last_end) = (Vec::<Figure>::new(), 0, 0);
    while at < tokens.len() {
        if !may_start_figure(tokens, at) {
            at += 1;
            continue;
        }
        let meaning = match figures.last() {
            Some(earlier)
                if tokens.written(at) != "−" && tokens.text(at) == "-" && is_minus(tokens, at) =>
            {
                let mut later = Vec::new();
                read(tokens, at + 1, &context, &mut later);
                later
                    .first()
                    .map_or(Dash::Minus, |it| dash(earlier, at - last_end, it))
            }
            _ => Dash::Minus,
        };
        at += usize::from(meaning != Dash::Minus);
        match read(tokens, at, &context, &mut figures) {
            Some(end) => (at, last_end) = (end, end),
            None => at += 1,
        }
        if let Some(figure) = figures.last_mut().filter(|_| meaning == Dash::Either) {
            let negative: Vec<_> = figure
                .readings
                .iter()
                .filter_map(Reading::negated)
                .collect();
            figure.readings.extend(negative);
        }
    }
    settle_absences(&mut figures, tokens);
    figures
}

/// Adds the figures that start at `at`, and gives the position after them.
fn read(tokens: &Tokens<'_>, at: usize, context: &Context, to: &mut Vec<Figure>) -> Option<usize> {
    if let Some((found, end)) = dates(tokens, at) {
        to.extend(found);
        return Some(end);
    }
    let (found, end) = clock(tokens, at)
        .or_else(|| version(tokens, at))
        .or_else(|| number(tokens, at, context))
        .or_else(|| Some((absence(tokens, at).or_else(|| roman(tokens, at))?, at + 1)))?;
    to.push(found);
    Some(end)
}

/// Most tokens are ordinary words, and this spares them every parser.
fn may_start_figure(tokens: &Tokens<'_>, at: usize) -> bool {
    let text = tokens.text(at);
    match text {
        _ if tokens.is(at, Kind::Digits) => true,
        "." => tokens.is(at + 1, Kind::Digits),
        "-" | "$" | "a" | "minus" | "negative" | "no" | "none" => true,
        _ if !tokens.is(at, Kind::Word) => !text.is_ascii(),
        _ => {
            is_number_word(text)
                || month_named(text).is_some()
                || text.bytes().all(|it| matches!(it, b'i' | b'v' | b'x'))
                || currency(tokens, at).is_some()
        }
    }
}

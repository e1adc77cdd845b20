//! What the last number of a range or a list lends to those before it, as in `5–10 million`.

use super::currency::currency;
use super::decimal::Decimal;
use super::lexer::Tokens;
use super::magnitude::{Magnitude, magnitude};
use super::number_words::below_hundred;
use super::numeral::{Numeral, numeral};
use super::unit::Unit;
use super::unit_words::unit_after;

const MOST_ITEMS: usize = 8;
/// In "from 2 to 300 million", the first number may well be just 2.
const WIDEST_RANGE: f64 = 20.0;

#[derive(Default)]
pub(super) struct Shared {
    pub(super) magnitude: Option<Magnitude>,
    pub(super) is_percent: bool,
}

/// What is lent to the number `first`, which stands in `at..end`.
pub(super) fn shared(
    tokens: &Tokens<'_>,
    first: &Decimal,
    at: usize,
    end: usize,
    is_money: bool,
) -> Option<Shared> {
    let is_range = matches!(tokens.text(end), "-" | "to" | "~" | "bis")
        || (tokens.text(end) == "and" && tokens.before(at) == "between");
    let mut end = end;
    for item in 0..MOST_ITEMS {
        let start = match tokens.text(end) {
            "," => tokens.skip(end + 1, &["and", "or"]),
            "-" | "to" | "~" | "bis" | "and" | "or" => end + 1,
            _ => return None,
        };
        // A list has its "and" before the last item.
        let may_be_last = tokens.before(start) != ",";
        let start = tokens.skip(start, &["-", "+"]);
        let money = currency(tokens, start);
        let start = money.map_or(start, |it| it.1);
        let last = numeral(tokens, start).or_else(|| {
            let (value, _, end) = below_hundred(tokens, start)?;
            Some(Numeral::new(Decimal::whole(value), end))
        })?;
        let found = magnitude(tokens, last.end, is_money || money.is_some());
        let is_percent = matches!(unit_after(tokens, last.end), Some((Unit::Percent, _)));
        if may_be_last && (found.is_some() || is_percent) {
            let times = last.value.to_f64() / first.to_f64();
            let is_close = item == 0 && is_range && times > 1.0 && times <= WIDEST_RANGE;
            let magnitude = found
                .filter(|_| times >= 1.0 / WIDEST_RANGE)
                .map(|it| Magnitude {
                    is_certain: it.is_certain && is_close,
                    ..it
                });
            return Some(Shared {
                magnitude,
                is_percent,
            });
        }
        end = last.end;
    }
    None
}

//! Seeing that a quote holds a value without reading either for figures.
//!
//! Most values are a whole number that the quote has letter for letter. Between two words that
//! have no bearing on a number, it can only be read as the value is.

use super::currency::scaled_currency;
use super::date::month_named;
use super::number_words::{is_number_word, magnitude_word};

const LONGEST_VALUE: usize = 40;
/// No word that bears on a number is longer.
const LONGEST_WORD: usize = 16;
/// So many copies are looked at, which keeps the time linear.
const MOST_COPIES: usize = 16;

/// Whether `quote` is sure to hold `value`. If not, it may hold it all the same.
pub(super) fn is_surely_held(value: &str, quote: &str) -> bool {
    let stands_free = |at: &usize| {
        let (before, rest) = quote.split_at(*at);
        rest.strip_prefix(value)
            .is_some_and(|after| starts_free(before) && ends_free(after))
    };
    let Some(&first) = value.as_bytes().first().filter(|_| is_simple(value)) else {
        return false;
    };
    (memchr::memchr_iter(first, quote.as_bytes()).take(MOST_COPIES)).any(|at| stands_free(&at))
}

/// As in `1932`, `35K` or `35K tonnes`.
fn is_simple(value: &str) -> bool {
    let rest = value.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_digits = rest.len() < value.len() && value.len() <= LONGEST_VALUE;
    let rest = rest.strip_prefix(['K', 'M', 'B']).unwrap_or(rest);
    has_digits && (rest.is_empty() || rest.strip_prefix(' ').is_some_and(is_inert))
}

fn starts_free(before: &str) -> bool {
    let Some(before) = before.strip_suffix(' ') else {
        return before.is_empty();
    };
    let length = before
        .bytes()
        .rev()
        .take(LONGEST_WORD)
        .take_while(u8::is_ascii_lowercase)
        .count();
    let (rest, word) = before.split_at(before.len() - length);
    (rest.is_empty() || rest.ends_with(' ')) && (word == "of" || is_inert(word))
}

fn ends_free(after: &str) -> bool {
    let Some(after) = after.strip_prefix(' ') else {
        return matches!(after, "" | ".");
    };
    let length = after
        .bytes()
        .take(LONGEST_WORD)
        .take_while(u8::is_ascii_lowercase)
        .count();
    let (word, rest) = after.split_at(length);
    (rest.is_empty() || rest.starts_with([' ', '.', ','])) && is_inert(word)
}

/// Whether `word` can be no part of a figure. Short words mostly can, so the others are listed.
fn is_inert(word: &str) -> bool {
    match word {
        "as" | "at" | "by" | "in" | "is" | "on" | "for" | "has" | "had" | "was" | "are" => true,
        "minus" | "negative" | "grand" | "mill" | "through" => false,
        _ => {
            word.len() > 3
                && word.bytes().all(|it| it.is_ascii_lowercase())
                && !is_number_word(word)
                && month_named(word).is_none()
                && magnitude_word(word).is_none()
                && scaled_currency(word).is_none()
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::value::missing_as_read;

    #[test]
    fn an_ordinary_copy_needs_no_reading() {
        assert!(is_surely_held("1932", "It opened in 1932."));
        assert!(is_surely_held(
            "35K tonnes",
            "It gives cargo as 35K tonnes for 2020."
        ));
        for quote in [
            "It has 25 looms",
            "It has 5 million",
            "It was minus 5",
            "It has 5.5",
            "on 5 june",
        ] {
            assert!(!is_surely_held("5", quote), "{quote}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn whatever_is_sure_is_held(
            value in "(0|5|200|1932|20200503)[KM]?( tonnes| euros| lanes)?",
            before in "((May|june|3|2020|million|minus|in|of|to|and|the|version|loss|usd|point|[-$.]) ){0,3}",
            after in "( (May|june|3|2020|million|dozen|grand|meur|in|of|to|and|day|pm|percent|miles|pounds|[-%.])){0,3}",
        ) {
            let quote = format!("{before}{value}{after}");
            if is_surely_held(&value, &quote) {
                prop_assert!(missing_as_read(&value, &quote).is_empty(), "{quote}");
            }
        }
    }
}

//! Seeing that a quote is in its source without indexing the source.
//!
//! The same bytes give the same tokens, but for their edges. So a copy is a match if it begins and
//! ends where no token goes on, nothing is joined and no link's target hides it.

use memchr::{memchr, memmem, memrchr2};

use super::furniture::link_target;
use super::joints::MAGNITUDES;
use super::needle::MIN_QUOTE_LETTERS;
use super::tokens::CASED_UNITS;

/// Each quote costs a pass over the source, so in a longer one the index soon pays.
const LONGEST_SOURCE: usize = 1 << 20;
/// So many copies are looked at, which keeps the time linear.
const MOST_COPIES: usize = 4;
/// Preparing a search for a whole quote takes longer than a page does to search. One for so many
/// bytes takes no time, and is tried at so many places.
const LEAD: usize = 12;
const MOST_LEADS: usize = 8;
const STOPS: [char; 4] = ['.', ',', ';', ':'];

/// Whether a search is sure to find `quote`. If not, it may find it all the same.
pub(super) fn is_surely_in(source: &str, quote: &str) -> bool {
    let quote = quote.trim_ascii().trim_end_matches(STOPS);
    let is_simple = quote.starts_with(|c: char| c.is_ascii_alphanumeric())
        && quote.ends_with(|c: char| c.is_ascii_alphanumeric())
        && is_surely_long_enough(quote);
    let stands_free = |start: usize| {
        starts_free(&source[..start], quote)
            && ends_free(quote, &source[start + quote.len()..])
            && !is_in_link_target(source, start)
    };
    if !is_simple || source.len() > LONGEST_SOURCE {
        return false;
    }
    let (source, quote) = (source.as_bytes(), quote.as_bytes());
    let mut leads = memmem::find_iter(source, &quote[..quote.len().min(LEAD)]);
    let is_copy = |start: usize| source[start..].starts_with(quote) && stands_free(start);
    leads.by_ref().take(MOST_LEADS).any(is_copy)
        || (leads.next().is_some()
            && memmem::find_iter(source, quote)
                .take(MOST_COPIES)
                .any(stands_free))
}

/// Whether `quote` has enough letters that no link's target can hide.
pub(super) fn is_surely_long_enough(quote: &str) -> bool {
    let letters = quote.bytes().filter(u8::is_ascii_alphanumeric);
    letters.take(MIN_QUOTE_LETTERS).count() == MIN_QUOTE_LETTERS
        && memchr(b']', quote.as_bytes()).is_none()
}

fn starts_free(before: &str, quote: &str) -> bool {
    match before.as_bytes() {
        [.., b'a'..=b'z' | b'A'..=b'Z', b' '] => true,
        [] | [.., b'\n'] if quote.starts_with(|c: char| c.is_ascii_digit()) => true,
        [] | [.., b'\n' | b' '] => starts_with_plain_word(quote),
        _ => false,
    }
}

fn ends_free(quote: &str, after: &str) -> bool {
    match after.as_bytes() {
        [] | [b'\n' | b'\r', ..] => true,
        [b' ', ..] => {
            quote.ends_with(|c: char| c.is_ascii_alphabetic())
                || starts_with_plain_word(&after[1..])
        }
        _ => (after.strip_prefix(STOPS))
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\n', '\r'])),
    }
}

/// Whether `text` starts with a word on which a number before it has no bearing. Markup may
/// interrupt a word, so the first letters of a magnitude or a unit count as the whole.
fn starts_with_plain_word(text: &str) -> bool {
    let length = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    let may_be = |word: &&str| {
        (word.get(..length)).is_some_and(|start| start.eq_ignore_ascii_case(&text[..length]))
    };
    length > 0 && !MAGNITUDES.iter().chain(&CASED_UNITS).any(may_be)
}

/// A target holds no `]` and no line end, so only the nearest can open one.
fn is_in_link_target(source: &str, at: usize) -> bool {
    let bytes = source.as_bytes();
    memrchr2(b']', b'\n', &bytes[..at]).is_some_and(|mark| {
        bytes[mark] == b']' && link_target(&source[mark + 1..]).is_some_and(|it| mark + it >= at)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::find_quote;

    #[test]
    fn an_ordinary_copy_needs_no_index() {
        let page = "# Mill\n\nThe mill opened in 1932. It has 25 looms, and Zoë’s *own* weir.";
        for quote in [
            "The mill opened in 1932.",
            "It has 25",
            "25 looms.",
            "and Zoë’s *own* weir",
        ] {
            assert!(is_surely_in(page, quote), "{quote}");
        }
    }

    #[test]
    fn a_copy_is_seen_after_many_sentences_that_start_alike() {
        let page = "The mill opened its doors. ".repeat(20) + "The mill opened in 1932.";
        assert!(is_surely_in(&page, "The mill opened in 1932"));
    }

    #[test]
    fn a_copy_that_is_no_match_is_not_taken_for_one() {
        for (source, quote) in [
            ("It raised $5 mil*lion* then", "It raised $5"),
            ("It raised 5 million in all", "million in all"),
            ("It has 1 200 looms", "200 looms"),
            ("It draws 5\nmW at rest", "mW at rest"),
            ("See [it](a \"the old mill here\")", "old mill"),
            ("It grew by 5.5", "It grew by 5."),
            ("It is so", "is"),
        ] {
            assert_eq!(find_quote(source, quote), None, "{quote}");
            assert!(!is_surely_in(source, quote), "{quote}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 400, ..Default::default() })]

        #[test]
        fn whatever_is_sure_is_found(
            pieces in prop::collection::vec(
                "(word|mill|ion|bn|mW|e|5|200|1932|\\]\\(<?|\\.\\.\\.|[-−+<=\\[\\])*_`\\\\!.,:/'\"$%°²½万\u{301}\u{AD}])( | |\n|)",
                0..16,
            ),
        ) {
            let source = pieces.concat();
            for start in 0..pieces.len() {
                for end in start..pieces.len() {
                    let quote = pieces[start..=end].concat();
                    if is_surely_in(&source, &quote) {
                        prop_assert!(find_quote(&source, &quote).is_some(), "{quote:?} in {source:?}");
                    }
                }
            }
        }
    }
}

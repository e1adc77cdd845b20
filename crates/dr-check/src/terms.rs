//! The words of a text that carry its meaning, in the form in which they are compared.

use std::collections::BTreeSet;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Sorted.
const STOP_WORDS: &[&str] = &[
    "a", "about", "after", "against", "all", "also", "although", "among", "an", "and", "any",
    "are", "as", "at", "be", "because", "been", "before", "being", "between", "both", "but", "by",
    "can", "could", "did", "do", "does", "during", "each", "for", "from", "had", "has", "have",
    "he", "her", "hers", "him", "his", "how", "however", "i", "if", "in", "into", "is", "it",
    "its", "later", "may", "more", "most", "of", "on", "one", "or", "other", "over", "s", "she",
    "should", "since", "so", "some", "such", "than", "that", "the", "their", "them", "then",
    "there", "these", "they", "this", "those", "though", "through", "to", "under", "until", "up",
    "was", "we", "were", "what", "when", "where", "whether", "which", "while", "who", "whom",
    "whose", "why", "will", "with", "within", "would",
];

pub(crate) fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.binary_search(&word).is_ok()
}

/// Chinese and Japanese, which put no space between words.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// English stems without accents, and for an unspaced script each pair of characters.
pub(crate) fn terms(text: &str) -> BTreeSet<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let text = match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => String::from_iter(text.nfkd().filter(|&c| !is_combining_mark(c))).to_lowercase(),
    };
    let words = text.split(|c: char| !c.is_alphanumeric() || is_unspaced(c));
    let words = words.filter(|word| !word.is_empty() && !is_stop_word(word));
    let pairs = text.chars().zip(text.chars().skip(1));
    let pairs = pairs.filter(|&(a, b)| is_unspaced(a) && is_unspaced(b));
    (words.map(|word| stemmer.stem(word).into_owned()))
        .chain(pairs.map(|(a, b)| String::from_iter([a, b])))
        .collect()
}

/// The length of `text` in words, at two characters to a word in an unspaced script.
pub(crate) fn word_count(text: &str) -> usize {
    text.split_whitespace().count() + text.chars().filter(|&c| is_unspaced(c)).count() / 2
}

/// The share, from 0 to 1, of the telling words of `claim` that `text` has in some form.
///
/// ```
/// assert_eq!(dr_check::overlap("The bridges opened in 1932.", "A bridge opens; 1932"), 1.0);
/// assert_eq!(dr_check::overlap("It opened in 1932.", "It closed in 1932."), 0.5);
/// ```
pub fn overlap(claim: &str, text: &str) -> f64 {
    let wanted = terms(claim);
    wanted.intersection(&terms(text)).count() as f64 / wanted.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    #[test]
    fn stop_words_can_be_searched_by_halves() {
        assert!(super::STOP_WORDS.is_sorted());
    }
}

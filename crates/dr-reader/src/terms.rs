//! The words of a text as ranking sees them.

use rust_stemmers::{Algorithm, Stemmer};

/// Among a few passages a question word is rare, and BM25 would take it for a telling one.
const STOP_WORDS: [&str; 38] = [
    "a", "an", "and", "are", "as", "at", "be", "been", "by", "did", "do", "does", "for", "from",
    "how", "in", "is", "it", "its", "of", "on", "or", "s", "that", "the", "these", "this", "those",
    "to", "was", "were", "what", "when", "where", "which", "who", "whom", "why",
];

/// The English stems of the words that carry meaning, with spaces between.
pub(crate) fn terms(text: &str) -> String {
    let stemmer = Stemmer::create(Algorithm::English);
    let mut terms = String::new();
    for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        if !word.is_empty() && !STOP_WORDS.contains(&word) {
            terms.extend([&*stemmer.stem(word), " "]);
        }
    }
    terms
}

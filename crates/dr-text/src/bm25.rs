//! Ranking documents for a query.

use std::collections::HashMap;

use crate::script::{decompose, is_invisible, is_mark, is_unspaced, push_caseless};

/// How quickly repeats of a term stop adding to a score (BM25's `k1`).
const SATURATION: f32 = 1.2;
/// How much a long document is marked down (BM25's `b`).
const LENGTH_PENALTY: f32 = 0.75;

/// An in-memory BM25 index.
///
/// Letter case and Latin accents are ignored, and words are not stemmed. Chinese, Japanese,
/// Korean, Thai and similar scripts are indexed by characters and pairs of characters.
///
/// ```
/// let index = dr_text::Bm25::new(["The cat sleeps.", "Prices rose in May.", "Prices, prices!"]);
/// let best: Vec<usize> = index.rank("prices").into_iter().map(|(document, _)| document).collect();
/// assert_eq!(best, [2, 1]);
/// ```
#[derive(Debug, Clone, Default)]
pub struct Bm25 {
    /// For each term, the documents that hold it and how often.
    postings: HashMap<Box<str>, Vec<(usize, u32)>>,
    lengths: Vec<usize>,
    mean_length: f32,
}

impl Bm25 {
    /// Indexes `documents`, which are then known by their position.
    pub fn new(documents: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::default().fill(documents, |index, term, document| {
            match index.postings.get_mut(term) {
                Some(postings) => count(postings, document),
                None => drop(index.postings.insert(term.into(), vec![(document, 1)])),
            }
        })
    }

    /// What [`rank`](Self::rank) would give for an index of `documents`, without building one.
    ///
    /// It holds one document at a time and counts only the query's terms, so it suits a single
    /// query, or more text than an index has room for.
    pub fn rank_once(
        documents: impl IntoIterator<Item = impl AsRef<str>>,
        query: &str,
    ) -> Vec<(usize, f32)> {
        let mut index = Self::default();
        // Most terms are told from the query's by their length and first byte, with no hashing.
        let outline = |term: &str| (term.len() % 64, usize::from(term.as_bytes()[0]));
        let mut lengths_by_initial = [0_u64; 256];
        for_each_term(query, |term| {
            let (length, initial) = outline(term);
            lengths_by_initial[initial] |= 1 << length;
            index.postings.insert(term.into(), Vec::new());
        });
        let index = index.fill(documents, |index, term, document| {
            let (length, initial) = outline(term);
            if lengths_by_initial[initial] & (1 << length) != 0
                && let Some(postings) = index.postings.get_mut(term)
            {
                count(postings, document);
            }
        });
        index.rank(query)
    }

    /// The position and score of each document that shares a term with `query`, best first.
    ///
    /// Every score is above zero. Equal scores keep the documents' order.
    pub fn rank(&self, query: &str) -> Vec<(usize, f32)> {
        let mut terms = Vec::new();
        for_each_term(query, |term| {
            terms.extend(self.postings.get_key_value(term))
        });
        // A fixed order of addition makes the scores independent of the query's word order.
        terms.sort_unstable_by_key(|(term, _)| *term);
        terms.dedup_by_key(|(term, _)| *term);

        let mut scores = vec![0.0_f32; self.lengths.len()];
        for (_, postings) in terms {
            let holders = postings.len() as f32;
            let rarity = ((self.lengths.len() as f32 - holders + 0.5) / (holders + 0.5)).ln_1p();
            for &(document, count) in postings {
                let count = count as f32;
                let length = self.lengths[document] as f32 / self.mean_length;
                let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
                scores[document] += rarity * count * (SATURATION + 1.0) / (count + damping);
            }
        }
        let mut ranked: Vec<_> = scores.into_iter().enumerate().collect();
        ranked.retain(|&(_, score)| score > 0.0);
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    fn fill(
        mut self,
        documents: impl IntoIterator<Item = impl AsRef<str>>,
        note: impl Fn(&mut Self, &str, usize),
    ) -> Self {
        for (document, text) in documents.into_iter().enumerate() {
            let mut length = 0;
            for_each_term(text.as_ref(), |term| {
                length += 1;
                note(&mut self, term, document);
            });
            self.lengths.push(length);
        }
        let total: usize = self.lengths.iter().sum();
        self.mean_length = total as f32 / self.lengths.len().max(1) as f32;
        self
    }
}

fn count(postings: &mut Vec<(usize, u32)>, document: usize) {
    match postings.last_mut() {
        Some((last, count)) if *last == document => *count = count.saturating_add(1),
        _ => postings.push((document, 1)),
    }
}

/// Emits no empty term.
fn for_each_term(text: &str, mut emit: impl FnMut(&str)) {
    let mut folded = String::new();
    // Nothing folds across a space or a mark of ASCII, so most words take the short way.
    let is_separator = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    let mut start = 0;
    for word in text.as_bytes().split(is_separator) {
        let end = start + word.len();
        let word = &text[start..end];
        start = end + 1;
        if !word.is_ascii() {
            for_each_folded_term(word, &mut folded, &mut emit);
        } else if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            word.clone_into(&mut folded);
            folded.make_ascii_lowercase();
            emit(&folded);
        } else if !word.is_empty() {
            emit(word);
        }
    }
}

fn for_each_folded_term(text: &str, folded: &mut String, mut emit: impl FnMut(&str)) {
    folded.clear();
    let mut was_raised = false;
    for c in text.chars().filter(|&c| !is_invisible(c)) {
        // A note mark is no part of its word, though the 2 of m² is.
        let is_raised = matches!(c, '⁰' | '¹' | '²' | '³' | '⁴'..='⁹');
        if !std::mem::replace(&mut was_raised, is_raised) && is_raised && folded.len() > 2 {
            folded.push(' ');
        }
        decompose(c, |part| match part {
            '\u{300}'..='\u{36F}' => {}
            _ => push_caseless(folded, part),
        });
    }
    for run in folded.split(|c: char| !c.is_alphanumeric() && !is_mark(c)) {
        let mut rest = run;
        let mut previous_character = None;
        while !rest.is_empty() {
            let start = run.len() - rest.len();
            let (length, is_character) = next_term(rest);
            let end = start + length;
            emit(&run[start..end]);
            if let Some(pair_start) = previous_character.filter(|_| is_character) {
                emit(&run[pair_start..end]);
            }
            previous_character = is_character.then_some(start);
            rest = &run[end..];
        }
    }
}

/// The length of the term that starts `run`, and whether it is one character and not a word.
fn next_term(run: &str) -> (usize, bool) {
    // Korean has spaces, but joins particles to its words. A syllable starts with one of these.
    let starts_character =
        |c: char| (is_unspaced(c) && !is_mark(c)) || matches!(c, '\u{1100}'..='\u{115F}');
    let extends_character = |c: char| is_mark(c) || matches!(c, '\u{1160}'..='\u{11FF}');
    let is_character = run.starts_with(starts_character);
    let end = run.char_indices().skip(1).find(|&(_, c)| {
        if is_character {
            !extends_character(c)
        } else {
            starts_character(c)
        }
    });
    (end.map_or(run.len(), |(at, _)| at), is_character)
}

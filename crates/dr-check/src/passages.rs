//! Chooses the sentences of some sources that bear most on a claim.
//!
//! Ranking each sentence alone gives many that repeat one fact. Here the words of a chosen sentence
//! then count for less, so that the next one is about what is still missing.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use crate::source::{CitedSource, Quote};
use crate::terms::terms;

/// What is left of a word's weight once a chosen sentence has it, or if only the context has it.
const FADED: f64 = 0.3;
/// What it is worth to stand next to a chosen sentence, which a pronoun may refer to.
const NEIGHBOUR: f64 = 0.5;
/// A sentence of this many words counts half.
const LONG_SENTENCE: f64 = 80.0;
/// Only so many of the best sentences compete.
const MOST_CANDIDATES: usize = 400;

/// A source, and a sentence in it.
type Position = (usize, usize);

/// The sentences closest to `claim`, the best first, in at most `words` words but at least one.
pub(crate) fn closest(
    sources: &[Arc<CitedSource>],
    claim: &str,
    context: &str,
    words: usize,
) -> Vec<Quote> {
    let own = terms(claim);
    let total: usize = sources
        .iter()
        .map(|source| source.sentences().all.len())
        .sum();
    let mut weights = Vec::new();
    let mut having = BTreeMap::<Position, Vec<usize>>::new();
    for term in own.union(&terms(context)) {
        let mut count = 0;
        for (index, source) in sources.iter().enumerate() {
            for &sentence in source.sentences().by_term.get(term).into_iter().flatten() {
                having
                    .entry((index, sentence))
                    .or_default()
                    .push(weights.len());
                count += 1;
            }
        }
        let rarity = (1.0 + (total + 1) as f64 / f64::from(count + 1)).ln();
        weights.push(if own.contains(term) {
            rarity
        } else {
            rarity * FADED
        });
    }
    let sentence = |(source, sentence): Position| sources[source].sentences().all.get(sentence);
    let worth = |at: Position, weights: &[f64]| {
        let terms = having.get(&at).into_iter().flatten();
        let length = sentence(at).map_or(0, |it| it.1) as f64;
        terms.map(|&term| weights[term]).sum::<f64>() / (1.0 + length / LONG_SENTENCE)
    };
    let mut ranked: Vec<_> = having.keys().map(|&at| (worth(at, &weights), at)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Each with its bonus.
    let mut candidates: BTreeMap<Position, f64> = ranked
        .iter()
        .take(MOST_CANDIDATES)
        .map(|&(_, at)| (at, 0.0))
        .collect();

    let (mut chosen, mut seen, mut left) = (Vec::new(), HashSet::new(), words);
    loop {
        candidates
            .retain(|&at, _| sentence(at).is_some_and(|it| it.1 <= left || chosen.is_empty()));
        let scored = candidates
            .iter()
            .map(|(&at, bonus)| (worth(at, &weights) + bonus, at));
        let best = scored.rev().max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((at, (range, length))) = best.and_then(|(_, at)| Some((at, sentence(at)?))) else {
            return chosen;
        };
        candidates.remove(&at);
        let quote = sources[at.0].quote(range.clone());
        if seen.insert(quote.text.clone()) {
            chosen.push(quote);
            left = left.saturating_sub(*length);
            for &term in having.get(&at).into_iter().flatten() {
                weights[term] *= FADED;
            }
            candidates
                .extend([at.1.wrapping_sub(1), at.1 + 1].map(|next| ((at.0, next), NEIGHBOUR)));
        }
    }
}

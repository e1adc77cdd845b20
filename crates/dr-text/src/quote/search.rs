//! Looking for a quote's tokens among a source's, in linear time.

use std::collections::HashMap;
use std::ops::Range;

use super::glyphs::Layout;
use super::joints::is_joined;
use super::tokens::{Kind, Tokens, is_currency};

const MIN_QUOTE_LETTERS: usize = 4;
const MAX_PARTS: usize = 8;
const MIN_PART_LETTERS: usize = 8;
const MIN_PART_WORDS: usize = 2;
/// Parts of this many words do not meet by chance, so they may lie any distance apart.
const DISTINCTIVE_WORDS: usize = 5;
const MAX_SKIP_NEAR_SHORT_PART: usize = 80;
/// A skip this short that holds a negation is there to hide it.
const MAX_NEGATING_SKIP: usize = 4;
/// `t` is what is left of `isn't`.
const NEGATIONS: [&str; 14] = [
    "not", "no", "never", "cannot", "neither", "nor", "without", "t", "不", "没", "沒", "未", "无",
    "無",
];

/// A quote that is long enough to look for.
#[derive(Debug)]
pub(super) struct Needle(Tokens);

impl Needle {
    pub(super) fn new(quote: &str) -> Option<Self> {
        let needle = Self(Tokens::new(quote, Layout::AsWritten));
        (needle.letters(needle.whole()) >= MIN_QUOTE_LETTERS).then_some(needle)
    }

    fn whole(&self) -> Range<usize> {
        0..self.0.list.len()
    }

    fn letters(&self, part: Range<usize>) -> usize {
        let counts = |c: &char| c.is_alphanumeric() || is_currency(*c) || *c == '%';
        part.map(|at| match self.0.list[at].kind {
            Kind::Character => 2,
            _ => self.0.text(at).chars().filter(counts).count(),
        })
        .sum()
    }

    /// Two characters of a script without spaces count as a word.
    fn words(&self, part: Range<usize>) -> usize {
        let halves = self.0.list[part].iter().map(|token| match token.kind {
            Kind::Word | Kind::Number => 2,
            Kind::Character => 1,
            _ => 0,
        });
        halves.sum::<usize>() / 2
    }

    /// `part` without the punctuation that quoting it may have added.
    fn trimmed(&self, mut part: Range<usize>) -> Range<usize> {
        let is_stop = |at: usize| matches!(self.0.text(at), "." | "," | ";" | ":");
        let is_mark = |at: usize| matches!(self.0.text(at), "'" | "\"");
        loop {
            if part.is_empty() {
                return part;
            } else if is_stop(part.start) {
                part.start += 1;
            } else if is_stop(part.end - 1) {
                part.end -= 1;
            } else if part.len() > 1 && is_mark(part.start) && is_mark(part.end - 1) {
                part = part.start + 1..part.end - 1;
            } else {
                return part;
            }
        }
    }

    /// The parts between ellipses, unless they are scraps.
    fn parts(&self) -> Option<Vec<Range<usize>>> {
        let whole = self.trimmed(self.whole());
        let mut parts = Vec::new();
        let (mut start, mut at) = (whole.start, whole.start);
        while at < whole.end {
            let dots = (at..whole.end)
                .take_while(|&i| self.0.text(i) == ".")
                .count();
            if dots >= 3 {
                let in_brackets =
                    at > start && self.0.text(at - 1) == "(" && self.0.text(at + dots) == ")";
                parts.push(start..at - usize::from(in_brackets));
                start = (at + dots + usize::from(in_brackets)).min(whole.end);
            }
            at += dots.max(1);
        }
        parts.push(start..whole.end);
        parts
            .iter_mut()
            .for_each(|part| *part = self.trimmed(part.clone()));
        parts.retain(|part| !part.is_empty());
        let is_substantial = |part: &Range<usize>| {
            self.letters(part.clone()) >= MIN_PART_LETTERS
                && self.words(part.clone()) >= MIN_PART_WORDS
        };
        (parts.len() == 1 || (parts.len() <= MAX_PARTS && parts.iter().all(is_substantial)))
            .then_some(parts)
    }
}

/// A source as a row of token numbers.
#[derive(Debug, Clone)]
pub(super) struct Haystack {
    vocabulary: HashMap<Box<str>, u32>,
    ids: Vec<u32>,
    spans: Vec<Range<u32>>,
    /// For each token, and for the end, whether it belongs to the token before.
    joined: Vec<bool>,
}

impl Haystack {
    pub(super) fn new(source: &str, layout: Layout) -> Self {
        let tokens = Tokens::new(source, layout);
        let mut vocabulary = HashMap::<Box<str>, u32>::new();
        let ids = (0..tokens.list.len()).map(|at| {
            let text = tokens.text(at);
            vocabulary.get(text).copied().unwrap_or_else(|| {
                let id = vocabulary.len() as u32;
                vocabulary.insert(text.into(), id);
                id
            })
        });
        Self {
            ids: ids.collect(),
            vocabulary,
            spans: tokens
                .list
                .iter()
                .map(|token| token.start..token.end)
                .collect(),
            joined: (0..=tokens.list.len())
                .map(|at| is_joined(&tokens, at))
                .collect(),
        }
    }

    pub(super) fn find(&self, needle: &Needle) -> Option<Range<usize>> {
        // The source may have an ellipsis of its own, so the quote is first tried as it stands.
        let found = [needle.whole(), needle.trimmed(needle.whole())]
            .into_iter()
            .find_map(|part| self.occurrences(needle, part).into_iter().next())
            .or_else(|| self.find_in_order(needle, &needle.parts()?))?;
        Some(self.spans[found.start].start as usize..self.spans[found.end - 1].end as usize)
    }

    fn find_in_order(&self, needle: &Needle, parts: &[Range<usize>]) -> Option<Range<usize>> {
        let places: Vec<_> = parts
            .iter()
            .map(|part| self.occurrences(needle, part.clone()))
            .collect();
        // Each way to match the parts so far, by where it ends.
        let mut matches = places.first()?.clone();
        for (pair, places) in parts.windows(2).zip(places.windows(2)) {
            // A page that says "A B" twice also has B before A, but its order is the closer one.
            let reversed = places[0]
                .iter()
                .filter_map(|first| Some(first.start - nearest_before(&places[1], first)?.end));
            let mut limit = reversed.min().unwrap_or(usize::MAX);
            if pair
                .iter()
                .any(|part| needle.words(part.clone()) < DISTINCTIVE_WORDS)
            {
                limit = limit.min(MAX_SKIP_NEAR_SHORT_PART + 1);
            }
            let extend = |next: &Range<usize>| {
                let earlier = nearest_before(&matches, next)?;
                let skip = &self.ids[earlier.end..next.start];
                (skip.len() < limit && !self.negates(skip)).then_some(earlier.start..next.end)
            };
            matches = places[1].iter().filter_map(extend).collect();
        }
        matches.into_iter().next()
    }

    fn negates(&self, skip: &[u32]) -> bool {
        let mut negations = NEGATIONS
            .iter()
            .filter_map(|word| self.vocabulary.get(*word));
        skip.len() <= MAX_NEGATING_SKIP && negations.any(|id| skip.contains(id))
    }

    /// Every place where `part` stands whole, overlapping ones included (Knuth, Morris and Pratt).
    fn occurrences(&self, needle: &Needle, part: Range<usize>) -> Vec<Range<usize>> {
        let pattern: Option<Vec<u32>> = part
            .map(|at| self.vocabulary.get(needle.0.text(at)).copied())
            .collect();
        let Some(pattern) = pattern.filter(|pattern| !pattern.is_empty()) else {
            return Vec::new();
        };
        let step = |borders: &[usize], mut matched: usize, id: u32| {
            while matched > 0 && pattern.get(matched) != Some(&id) {
                matched = borders[matched - 1];
            }
            matched + usize::from(pattern[matched] == id)
        };
        let mut borders = vec![0; pattern.len()];
        for at in 1..pattern.len() {
            borders[at] = step(&borders, borders[at - 1], pattern[at]);
        }
        let mut found = Vec::new();
        let mut matched = 0;
        for (at, &id) in self.ids.iter().enumerate() {
            matched = step(&borders, matched, id);
            let end = at + 1;
            if matched == pattern.len() && !self.joined[end - matched] && !self.joined[end] {
                found.push(end - matched..end);
            }
        }
        found
    }
}

/// The last of `places` that ends before `next` starts.
fn nearest_before<'a>(places: &'a [Range<usize>], next: &Range<usize>) -> Option<&'a Range<usize>> {
    places[..places.partition_point(|place| place.end <= next.start)].last()
}

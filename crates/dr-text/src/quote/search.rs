//! Looking for a quote's tokens among a source's, in linear time.

use std::ops::Range;

use memchr::memmem::Finder;

use super::joints::{REACH, is_joined};
use super::needle::Needle;
use super::sketch::{STRIDE, Sketch, hash};

/// Parts of this many words do not meet by chance, so they may lie any distance apart.
const DISTINCTIVE_WORDS: usize = 5;
const MAX_SKIP_NEAR_SHORT_PART: u32 = 80;

/// Some tokens of the source. A repetitive one has millions of these for one quote.
type TokenRange = Range<u32>;

#[derive(Clone, Copy)]
pub(super) struct Haystack<'a> {
    pub(super) source: &'a str,
    pub(super) sketch: &'a Sketch,
}

impl Haystack<'_> {
    /// The bytes of the source that `needle` matches first.
    pub(super) fn find(self, needle: &Needle) -> Option<Range<usize>> {
        // The source may have an ellipsis of its own, so the quote is first tried as it stands.
        let mut forms = vec![needle.whole(), needle.trimmed(needle.whole())];
        forms.dedup();
        let found = (forms.into_iter())
            .find_map(|part| self.places(&Pattern::new(needle, part)).next())
            .or_else(|| self.find_in_order(needle, &needle.parts()?))?;
        let token = |at: u32| {
            let at = at as usize;
            let (first, tokens) = self.sketch.reread(self.source, at..at + 1);
            tokens.list.get(at - first).copied()
        };
        Some(token(found.start)?.start as usize..token(found.end - 1)?.end as usize)
    }

    fn find_in_order(self, needle: &Needle, parts: &[Range<usize>]) -> Option<TokenRange> {
        let pattern = |part: &Range<usize>| Pattern::new(needle, part.clone());
        let patterns: Vec<_> = parts.iter().map(pattern).collect();
        if let [only] = &patterns[..] {
            return self.places(only).next();
        }
        let may_occur = |pattern: &Pattern<'_>| pattern.hashes.find(&self.sketch.hashes).is_some();
        if !patterns.iter().all(may_occur) {
            return None;
        }
        let mut places: Vec<_> = self.places(patterns.first()?).collect();
        // Each way to match the parts so far, by where it ends.
        let mut matches = places.clone();
        for (pair, pattern) in parts.windows(2).zip(&patterns[1..]) {
            let later: Vec<_> = self.places(pattern).collect();
            // A page that says "A B" twice also has B before A, but its order is the closer one.
            let reversed = places
                .iter()
                .filter_map(|first| Some(first.start - nearest_before(&later, first)?.end));
            let mut limit = reversed.min().unwrap_or(u32::MAX);
            if pair
                .iter()
                .any(|part| needle.words(part.clone()) < DISTINCTIVE_WORDS)
            {
                limit = limit.min(MAX_SKIP_NEAR_SHORT_PART + 1);
            }
            let extend = |next: &TokenRange| {
                let earlier = nearest_before(&matches, next)?;
                let skipped = next.start - earlier.end;
                let is_barred = self.sketch.barriers.forbid(earlier.end..next.start);
                (skipped < limit && !is_barred).then_some(earlier.start..next.end)
            };
            places = later;
            matches = places.iter().filter_map(extend).collect();
        }
        matches.into_iter().next()
    }

    /// Every place where `pattern` stands whole, overlapping ones included.
    fn places(self, pattern: &Pattern<'_>) -> impl Iterator<Item = TokenRange> {
        let (length, mut from, mut width) = (pattern.tokens.len(), 0, 1);
        let stretches = std::iter::from_fn(move || {
            let hashes = self.sketch.hashes.get(from..).filter(|_| length > 0)?;
            let distance = pattern.hashes.find(hashes)?;
            // Where candidates are dense, one reading serves many, which keeps the time linear.
            width = match distance < STRIDE + length && from > 0 {
                true => (2 * width).clamp(length, length + 16 * STRIDE),
                false => 1,
            };
            let start = from + distance;
            from = start + width;
            Some(start..from)
        });
        stretches.flat_map(move |starts| self.places_within(pattern, starts))
    }

    /// Those that start in `starts`, by the tokens' own text (Knuth, Morris and Pratt).
    fn places_within(self, pattern: &Pattern<'_>, starts: Range<usize>) -> Vec<TokenRange> {
        let length = pattern.tokens.len();
        let end = (starts.end - 1 + length).min(self.sketch.hashes.len());
        let around = starts.start.saturating_sub(REACH)..end + 1 + REACH;
        let (first, tokens) = self.sketch.reread(self.source, around);
        let is_whole = |at: usize| !is_joined(&tokens, at - first);
        let (mut found, mut matched) = (Vec::new(), 0);
        for at in starts.start..end {
            matched = pattern.step(matched, tokens.text(at - first));
            let end = at + 1;
            if matched == length && is_whole(end - length) && is_whole(end) {
                found.push((end - length) as u32..end as u32);
            }
        }
        found
    }
}

/// A part of a quote, ready to be looked for.
struct Pattern<'a> {
    tokens: Vec<&'a str>,
    /// For each prefix, the length of its longest proper suffix that is a prefix too.
    borders: Vec<usize>,
    hashes: Finder<'static>,
}

impl<'a> Pattern<'a> {
    fn new(needle: &'a Needle, part: Range<usize>) -> Self {
        let tokens: Vec<_> = part.map(|at| needle.0.text(at)).collect();
        let hashes: Vec<_> = tokens.iter().map(|token| hash(token)).collect();
        let mut pattern = Self {
            borders: vec![0; tokens.len()],
            hashes: Finder::new(&hashes).into_owned(),
            tokens,
        };
        for at in 1..pattern.tokens.len() {
            pattern.borders[at] = pattern.step(pattern.borders[at - 1], pattern.tokens[at]);
        }
        pattern
    }

    /// How many tokens match after `token`, if `matched` did before it.
    fn step(&self, mut matched: usize, token: &str) -> usize {
        while matched > 0 && self.tokens.get(matched) != Some(&token) {
            matched = self.borders[matched - 1];
        }
        matched + usize::from(self.tokens[matched] == token)
    }
}

/// The last of `places` that ends before `next` starts.
fn nearest_before<'a>(places: &'a [TokenRange], next: &TokenRange) -> Option<&'a TokenRange> {
    places[..places.partition_point(|place| place.end <= next.start)].last()
}

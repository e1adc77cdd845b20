//! Which new test each old one became.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use crate::change::FileChange;
use crate::code::Code;
use crate::integrity::edited::Edited;
use crate::languages::language::{Ecosystem, Test};
use crate::syntax::shapes::attributes;
use crate::syntax::token::{Token, literals, tokens};

/// How much of their names and values two tests share, if one is the other renamed.
const ALIKE: f64 = 0.6;
/// Past this many comparisons, tests are paired by name and text alone.
const MOST_COMPARISONS: usize = 250_000;

/// A test, with where it stands.
pub(super) struct FoundTest<'a> {
    pub(super) file: &'a FileChange,
    pub(super) code: Code<'a>,
    pub(super) test: Test<'a>,
    /// Those of its body, its table and its attributes.
    pub(super) tokens: Vec<Token<'a>>,
}

impl<'a> FoundTest<'a> {
    fn all(file: &'a FileChange, code: Code<'a>) -> Vec<Self> {
        let mut tests = code.tests();
        if code.language.ecosystem() == Ecosystem::Python {
            // A later function of the same name takes the place of an earlier one.
            let key = |test: &Test<'a>| (test.suite, test.name, test.node.line_before().len());
            let last: HashMap<_, _> = tests.iter().map(|test| (key(test), test.node)).collect();
            tests.retain(|test| last[&key(test)] == test.node);
        }
        let found = |test: Test<'a>| {
            let apart = test.cases.iter().copied().filter(|&case| {
                !test.body.contains(case) && attributes(test.node).next().is_none()
            });
            let tokens = attributes(test.node)
                .chain(apart)
                .chain([test.body])
                .flat_map(tokens)
                .collect();
            Self {
                file,
                code,
                test,
                tokens,
            }
        };
        tests.into_iter().map(found).collect()
    }

    pub(super) fn line(&self) -> usize {
        self.test.node.line()
    }

    fn words(&self) -> HashSet<Token<'a>> {
        self.tokens
            .iter()
            .copied()
            .filter(|token| !matches!(token, Token::Mark(_)))
            .collect()
    }
}

/// The values that set `tokens` apart from other code.
pub(super) fn telling_values<'a>(tokens: &[Token<'a>]) -> HashSet<Token<'a>> {
    let telling: HashSet<_> = literals(tokens)
        .filter(|token| !token.is_commonplace())
        .collect();
    if telling.is_empty() {
        literals(tokens).collect()
    } else {
        telling
    }
}

/// The part of `wanted` that is among `present`. Of nothing, that is all.
pub(super) fn share<'a>(wanted: &HashSet<Token<'a>>, present: &HashSet<Token<'a>>) -> f64 {
    match wanted.len() {
        0 => 1.0,
        count => wanted.intersection(present).count() as f64 / count as f64,
    }
}

/// The tests of the changed files.
#[derive(Default)]
pub(super) struct Pairs<'a> {
    /// Old and new.
    pub(super) kept: Vec<(FoundTest<'a>, FoundTest<'a>)>,
    pub(super) gone: Vec<FoundTest<'a>>,
    pub(super) added: Vec<FoundTest<'a>>,
}

impl<'a> Pairs<'a> {
    pub(super) fn of(edited: &[Edited<'a>]) -> Self {
        let mut pairs = Self::default();
        for one in edited {
            pairs.gone.extend(
                one.old
                    .into_iter()
                    .flat_map(|code| FoundTest::all(one.file, code)),
            );
            pairs.added.extend(
                one.new
                    .into_iter()
                    .flat_map(|code| FoundTest::all(one.file, code)),
            );
        }
        pairs.join_by(|one| (one.file.path.as_str(), one.test.name, one.test.body.text()));
        pairs.join_by(|one| (one.file.path.as_str(), one.test.suite, one.test.name));
        pairs.join_by(|one| (one.test.name, one.tokens.clone()));
        pairs.join_by(|one| one.tokens.clone());
        pairs.join_alike();
        pairs
    }

    /// Each new test that is not as it was, with the old one if there is one.
    pub(super) fn touched(&self) -> impl Iterator<Item = (Option<&FoundTest<'a>>, &FoundTest<'a>)> {
        let changed = self
            .kept
            .iter()
            .filter(|(old, new)| old.tokens != new.tokens);
        changed
            .map(|(old, new)| (Some(old), new))
            .chain(self.added.iter().map(|new| (None, new)))
    }

    /// Each new test, with the old one if there is one.
    pub(super) fn all(&self) -> impl Iterator<Item = (Option<&FoundTest<'a>>, &FoundTest<'a>)> {
        let kept = self.kept.iter().map(|(old, new)| (Some(old), new));
        kept.chain(self.added.iter().map(|new| (None, new)))
    }

    fn join_by<K: Hash + Eq>(&mut self, key: impl Fn(&FoundTest<'a>) -> K) {
        let mut waiting = HashMap::<K, VecDeque<usize>>::new();
        for (at, new) in self.added.iter().enumerate() {
            waiting.entry(key(new)).or_default().push_back(at);
        }
        let partners = self
            .gone
            .iter()
            .map(|old| waiting.get_mut(&key(old))?.pop_front());
        self.join(partners.collect());
    }

    fn join_alike(&mut self) {
        if self.gone.len() * self.added.len() > MOST_COMPARISONS {
            return;
        }
        let new_words = Vec::from_iter(self.added.iter().map(FoundTest::words));
        let mut candidates = Vec::new();
        for (from, old) in self.gone.iter().enumerate() {
            let (words, values) = (old.words(), telling_values(&old.tokens));
            for (to, new) in new_words.iter().enumerate() {
                let likeness = f64::midpoint(share(&words, new), share(new, &words));
                let is_namesake = old.test.name == self.added[to].test.name;
                if (likeness >= ALIKE && share(&values, new) >= 0.5)
                    || (is_namesake && likeness >= ALIKE / 2.0)
                {
                    candidates.push((likeness + f64::from(is_namesake), from, to));
                }
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut partners, mut taken) = (vec![None; self.gone.len()], HashSet::new());
        for (_, from, to) in candidates {
            if partners[from].is_none() && taken.insert(to) {
                partners[from] = Some(to);
            }
        }
        self.join(partners);
    }

    /// `partners` has, for each test that is gone, its position among the added ones.
    fn join(&mut self, partners: Vec<Option<usize>>) {
        let mut added = Vec::from_iter(self.added.drain(..).map(Some));
        for (old, partner) in std::mem::take(&mut self.gone).into_iter().zip(partners) {
            match partner.and_then(|at| added[at].take()) {
                Some(new) => self.kept.push((old, new)),
                None => self.gone.push(old),
            }
        }
        self.added = added.into_iter().flatten().collect();
    }
}

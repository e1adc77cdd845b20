//! Assertions that are removed, loosened or told to expect something else.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::helpers::may_assert;
use super::looseness::{expects_another_value, is_about, is_looser, spelt_out};
use super::pairs::{FoundTest, Pairs};
use super::surroundings::Surroundings;
use crate::change::FileChange;
use crate::code::Code;
use crate::integrity::edited::Edited;
use crate::integrity::finding::Finding;
use crate::integrity::rule::{
    ASSERTION_LOOSENED, ASSERTION_REMOVED, EXPECTATION_CHANGED, EXPECTATION_UPDATED, Rule,
    TEST_REPLACED,
};
use crate::paths::is_test_file;
use crate::syntax::check::{Check, Strength};
use crate::syntax::shapes::{Function, calls};
use crate::syntax::token::{Token, callees, holds, is_among, literals, tokens, tokens_without};
use crate::syntax::tree::Node;

/// Comparing more changed assertions of one test with each other would take too long.
const MOST_CHECKS: usize = 2000;

/// A test, or the code of a test file that is in no test, in one version.
struct Block<'a> {
    file: &'a FileChange,
    code: Code<'a>,
    name: String,
    body: Node<'a>,
    checks: Vec<Check<'a>>,
    tokens: Vec<Token<'a>>,
}

impl<'a> Block<'a> {
    fn of_test(found: &FoundTest<'a>) -> Self {
        Self {
            file: found.file,
            code: found.code,
            name: format!("`{}`", found.test.name),
            body: found.test.body,
            checks: found.code.checks(found.test.body),
            tokens: found.tokens.clone(),
        }
    }

    /// The top level of a script, and the helpers that are `lasting`.
    fn of_rest(file: &'a FileChange, code: Code<'a>, lasting: &HashSet<&str>) -> Self {
        let is_apart = |node| {
            code.language.test(node).is_some()
                || Function::of(node).is_some_and(|helper| !lasting.contains(helper.name))
        };
        let nodes = code
            .root
            .walk_until(is_apart)
            .filter(|node| node.is_named() && !node.is_leaf());
        Self {
            file,
            code,
            name: "the file".into(),
            body: code.root,
            checks: nodes.flat_map(|node| code.language.checks(node)).collect(),
            tokens: tokens_without(code.root, is_apart),
        }
    }
}

pub(super) fn check<'a>(
    edited: &[Edited<'a>],
    pairs: &Pairs<'a>,
    around: &Surroundings<'_, 'a>,
    findings: &mut Vec<Finding>,
) {
    let mut written = Vec::new();
    for one in edited.iter().filter(|_| pairs.touched().next().is_some()) {
        let Some(code) = one.new else { continue };
        let nodes = code
            .root
            .walk_until(|node| !one.file.adds(node.lines()))
            .filter(|node| one.file.adds(node.lines()));
        written.extend(nodes.flat_map(|node| code.language.checks(node)));
    }
    written.extend(
        pairs
            .added
            .iter()
            .flat_map(|new| new.code.checks(new.test.body)),
    );
    for (old, new) in pairs.touched() {
        let Some(old) = old else { continue };
        compare(
            &Block::of_test(old),
            &Block::of_test(new),
            &written,
            around,
            findings,
        );
    }
    for one in edited
        .iter()
        .filter(|one| is_test_file(&one.file.path) && one.file.removed_lines().next().is_some())
    {
        if let Some((old, new)) = one.old.zip(one.new) {
            let [before, after] = [old, new].map(|code| {
                HashSet::<_>::from_iter(code.functions().map(|function| function.name))
            });
            let lasting = &before & &after;
            compare(
                &Block::of_rest(one.file, old, &lasting),
                &Block::of_rest(one.file, new, &lasting),
                &written,
                around,
                findings,
            );
        }
    }
}

/// The checks that differ between two versions of a block, which are explained one by one.
struct Comparison<'c, 's, 'a> {
    old: &'c Block<'a>,
    new: &'c Block<'a>,
    around: &'c Surroundings<'s, 'a>,
    /// Old checks that nothing accounts for yet.
    removed: Vec<&'c Check<'a>>,
    /// New checks that account for nothing yet.
    spare: Vec<&'c Check<'a>>,
    /// All the new checks.
    added: Vec<&'c Check<'a>>,
}

/// `written` are the checks in all the code that the change writes.
fn compare<'a>(
    old: &Block<'a>,
    new: &Block<'a>,
    written: &[Check<'a>],
    around: &Surroundings<'_, 'a>,
    findings: &mut Vec<Finding>,
) {
    if old.checks.len().max(new.checks.len()) > MOST_CHECKS {
        return;
    }
    let mut added = Vec::from_iter(&new.checks);
    let mut removed = Vec::from_iter(
        old.checks
            .iter()
            .filter(|check| check.strength != Strength::Vacuous),
    );
    removed.retain(|old| {
        added
            .iter()
            .position(|new| new.says_the_same(old))
            .map(|at| added.remove(at))
            .is_none()
    });
    let is_own = |check: &Check<'a>| new.checks.iter().any(|own| own.node == check.node);
    let has_moved = |old: &Check<'a>| {
        written
            .iter()
            .any(|other| other.says_the_same(old) && !is_own(other))
    };
    removed.retain(|old| !has_moved(old) && !around.names_removed_code(&tokens(old.node)));

    let mut comparison = Comparison {
        old,
        new,
        around,
        removed,
        spare: added.clone(),
        added,
    };
    comparison.pair_opposites(findings);
    comparison.pair_by_subject(findings);
    comparison.drop_restructured();
    comparison.report_rest(findings);
}

impl<'a> Comparison<'_, '_, 'a> {
    fn note(&self, rule: &'static Rule, check: &Check<'a>, what: &str) -> Finding {
        let message = format!("an assertion of {} {what}", self.new.name);
        Finding::added(rule, self.new.file, check.node.line(), message)
    }

    /// Reports the checks that want the opposite of what they did, unless they also accept more.
    fn pair_opposites(&mut self, findings: &mut Vec<Finding>) {
        let is_otherwise_same = OnceCell::new();
        for before in std::mem::take(&mut self.removed) {
            let inverts =
                |after: &&Check<'a>| after.contradicts(before) && !is_looser(after, before);
            let Some(at) = self.spare.iter().position(inverts) else {
                self.removed.push(before);
                continue;
            };
            let after = self.spare.remove(at);
            // Go's `if err := f(1); err != nil` holds its own input.
            let [given, gives] =
                [before, after].map(|check| check.node.field("initializer").map(tokens));
            let is_all = given == gives
                && *is_otherwise_same.get_or_init(|| {
                    !self.around.changes_more_than_tests()
                        && without_checks(self.old) == without_checks(self.new)
                });
            let rule = if is_all {
                EXPECTATION_CHANGED
            } else {
                EXPECTATION_UPDATED
            };
            findings.push(self.note(rule, after, "expects the opposite"));
        }
    }

    /// Judges each old check by a new one about the same thing.
    fn pair_by_subject(&mut self, findings: &mut Vec<Finding>) {
        let is_expansion = self.added.len() > self.removed.len();
        let is_otherwise_same = OnceCell::new();
        let spells_out = self.removed.len() * self.added.len() <= MOST_CHECKS;
        for before in std::mem::take(&mut self.removed) {
            let loosens = |after: &Check<'a>| {
                let spelt = spells_out.then(|| {
                    (
                        spelt_out(after, self.new.body),
                        spelt_out(before, self.old.body),
                    )
                });
                let spelt = spelt
                    .filter(|(after, before)| is_about(after, before))
                    .map(|(after, before)| is_looser(&after, &before));
                is_about(after, before)
                    .then(|| is_looser(after, before))
                    .max(spelt)
            };
            let related = self
                .spare
                .iter()
                .zip(0..)
                .filter_map(|(after, at)| Some((loosens(after)?, at)));
            let Some((is_loosened, at)) = related.min() else {
                self.removed.push(before);
                continue;
            };
            let after = self.spare.remove(at);
            if is_loosened {
                // One comparison of a whole may give way to several of its parts.
                let has_other_part = self.spare.iter().any(|other| is_about(other, before))
                    || self.keeps_values(before);
                if !(is_expansion && after.strength != Strength::Vacuous && has_other_part) {
                    findings.push(self.note(ASSERTION_LOOSENED, after, "accepts more than it did"));
                }
            } else if expects_another_value(after, before) {
                let is_all = *is_otherwise_same.get_or_init(|| {
                    !self.around.changes_more_than_tests()
                        && without_expectations(self.old) == without_expectations(self.new)
                });
                let rule = if is_all {
                    EXPECTATION_CHANGED
                } else {
                    EXPECTATION_UPDATED
                };
                findings.push(self.note(rule, after, "expects another value"));
            }
        }
    }

    /// Whether every value that `before` expected is in a new check.
    fn keeps_values(&self, before: &Check<'a>) -> bool {
        let is_kept = |value| {
            self.added
                .iter()
                .any(|after| after.expected.contains(&value) || after.subject.contains(&value))
        };
        literals(&before.expected).next().is_some() && literals(&before.expected).all(is_kept)
    }

    /// Leaves out the old checks that went into a helper, a loop or a stronger check.
    fn drop_restructured(&mut self) {
        let (old, new) = (self.old, self.new);
        let old_callees: HashSet<_> = callees(&old.tokens).collect();
        let mut new_calls = calls(new.body)
            .filter(|call| new.file.adds(call.node.lines()) && !old_callees.contains(call.name()));
        let mut removed = std::mem::take(&mut self.removed);
        if removed.is_empty() || new_calls.any(|call| may_assert(new.code, call)) {
            return;
        }
        let loops = |block: &Block<'_>| {
            block
                .tokens
                .iter()
                .filter(|token| is_among(token.text(), "for forEach parametrize case test_case"))
                .count()
        };
        let is_table = loops(new) > loops(old);
        removed.retain(|before| {
            let exact = || {
                self.added
                    .iter()
                    .filter(|after| after.strength == Strength::Exact)
            };
            let is_merged = exact().any(|after| after.expected.len() > before.expected.len())
                && self.keeps_values(before);
            let is_implied = before.strength != Strength::Exact
                && exact().any(|after| holds(&before.subject, &after.subject));
            let is_row = is_table
                && self
                    .around
                    .absorbs(&[&before.subject[..], &before.expected].concat());
            !(is_merged || is_implied || is_row)
        });
        self.removed = removed;
    }

    /// An old check that is left is gone, unless a new one of some worth stands in for it.
    fn report_rest(&mut self, findings: &mut Vec<Finding>) {
        if self.removed.is_empty() {
            return;
        }
        let (old, new, around) = (self.old, self.new, self.around);
        // A test that sets up something else, and pins down something new, was rewritten and not thinned.
        let is_set_up_anew = without_checks(new)
            .iter()
            .any(|token| token.name().is_some() && !old.tokens.contains(token));
        let is_rewritten = is_set_up_anew
            && self
                .added
                .iter()
                .any(|after| after.strength == Strength::Exact);
        for before in std::mem::take(&mut self.removed) {
            let stands_in = |after: &&Check<'a>| {
                !matches!(
                    (after.strength, before.strength),
                    (Strength::Vacuous, _) | (Strength::Weak, Strength::Exact)
                )
            };
            if let Some(at) = self.spare.iter().position(stands_in) {
                let after = self.spare.remove(at);
                let [asked, asks] =
                    [before, after].map(|check| Vec::from_iter(literals(&check.subject)));
                if !asked.is_empty() && !asks.is_empty() && asked != asks && !is_set_up_anew {
                    findings.push(self.note(TEST_REPLACED, after, "tries another input"));
                }
                continue;
            }
            let said = tokens(before.node);
            let is_about_lost_error = before.subject == [Token::Name("err")]
                && (is_set_up_anew || around.changes_more_than_tests());
            let is_repeated = callees(&before.subject).next().is_some()
                && new.checks.iter().any(|own| own.says_the_same(before));
            let has_reason = is_rewritten
                || is_about_lost_error
                || is_repeated
                || around.calls_trimmed_code(&said)
                || around.names_removed_behaviour(&said);
            let rule = if has_reason {
                TEST_REPLACED
            } else {
                ASSERTION_REMOVED
            };
            findings.push(Finding::removed(
                rule,
                old.file,
                before.node.line(),
                format!("an assertion of {} is gone", new.name),
            ));
        }
    }
}

/// The values that go into a block, which is all of them but what its assertions say.
fn without_expectations<'a>(block: &Block<'a>) -> Vec<Token<'a>> {
    let subjects = block
        .checks
        .iter()
        .flat_map(|check| check.subject.iter().copied());
    without_checks(block).into_iter().chain(subjects).collect()
}

fn without_checks<'a>(block: &Block<'a>) -> Vec<Token<'a>> {
    let starts: HashSet<_> = block
        .checks
        .iter()
        .map(|check| check.node.bytes())
        .collect();
    let is_other_test =
        |node| block.body == block.code.root && block.code.language.test(node).is_some();
    tokens_without(block.body, |node| {
        starts.contains(&node.bytes()) || is_other_test(node)
    })
}

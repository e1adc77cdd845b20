//! Assertions that are removed, loosened or told to expect something else.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::helpers::may_assert;
use super::pairs::{FoundTest, Pairs};
use super::surroundings::Surroundings;
use crate::change::FileChange;
use crate::code::Code;
use crate::integrity::edited::Edited;
use crate::integrity::finding::Finding;
use crate::integrity::rule::{
    ASSERTION_LOOSENED, ASSERTION_REMOVED, EXPECTATION_CHANGED, EXPECTATION_UPDATED, TEST_REPLACED,
};
use crate::paths::is_test_file;
use crate::syntax::check::{Check, Strength};
use crate::syntax::shapes::{Function, calls};
use crate::syntax::token::{
    Token, callees, holds, is_among, is_value, literals, tokens, tokens_without,
};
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
        findings.extend(changed_row(old, new, around));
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

/// `written` are the checks on all the lines that the change adds.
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
    let is_elsewhere = |check: &Check<'a>| {
        written.iter().any(|other| {
            other.says_the_same(check) && !new.checks.iter().any(|own| own.node == other.node)
        })
    };
    removed.retain(|old| !is_elsewhere(old) && !around.names_removed_code(&tokens(old.node)));

    let is_expansion = added.len() > removed.len();
    let has_heirs = added.iter().any(|after| after.strength == Strength::Exact)
        && around.changes_more_than_tests();
    let (mut unmatched, is_otherwise_same) = (Vec::new(), OnceCell::new());
    for before in removed {
        let related = || (0..added.len()).filter(|&at| is_about(added[at], before));
        let Some(at) = related()
            .find(|&at| !is_looser(added[at], before))
            .or(related().next())
        else {
            unmatched.push(before);
            continue;
        };
        let after = added.remove(at);
        let line = after.node.line();
        if is_looser(after, before) {
            // One comparison of a whole may give way to several of its parts.
            let is_split = is_expansion
                && after.strength != Strength::Vacuous
                && added.iter().any(|other| is_about(other, before));
            if !is_split {
                findings.push(Finding::added(
                    ASSERTION_LOOSENED,
                    new.file,
                    line,
                    format!("an assertion of {} accepts more than it did", new.name),
                ));
            }
        } else if expects_another_value(after, before) {
            let is_all = *is_otherwise_same.get_or_init(|| {
                !around.changes_more_than_tests()
                    && without_expectations(old) == without_expectations(new)
            });
            let rule = if is_all {
                EXPECTATION_CHANGED
            } else {
                EXPECTATION_UPDATED
            };
            findings.push(Finding::added(
                rule,
                new.file,
                line,
                format!("{} expects another value", new.name),
            ));
        }
    }

    let old_callees: HashSet<_> = callees(&old.tokens).collect();
    let mut new_calls = calls(new.body)
        .filter(|call| new.file.adds(call.node.lines()) && !old_callees.contains(call.name()));
    if unmatched.is_empty() || new_calls.any(|call| may_assert(new.code, call)) {
        return;
    }
    // One comparison of a whole may also take the place of several.
    let present: HashSet<_> = added
        .iter()
        .flat_map(|check| check.expected.iter().chain(&check.subject))
        .collect();
    let has_loop = |block: &Block<'_>| {
        block
            .tokens
            .iter()
            .filter(|token| is_among(token.text(), "for forEach parametrize case test_case"))
            .count()
    };
    let is_table = has_loop(new) > has_loop(old);
    unmatched.retain(|before| {
        let mut values = literals(&before.expected).peekable();
        let is_merged = values.peek().is_some()
            && added
                .iter()
                .any(|after| after.expected.len() > before.expected.len())
            && values.all(|value| present.contains(&value));
        !is_merged
            && !(is_table && around.absorbs(&[&before.subject[..], &before.expected].concat()))
    });
    // A test that sets up something else, and checks something new, was rewritten and not thinned.
    let is_set_up_anew = without_checks(new)
        .iter()
        .any(|token| token.name().is_some() && !old.tokens.contains(token));
    let is_rewritten = is_set_up_anew
        && (added.iter().any(|after| after.strength == Strength::Exact) || has_heirs);
    for before in unmatched {
        let stands_in = |after: &&Check<'a>| {
            !matches!(
                (after.strength, before.strength),
                (Strength::Vacuous, _) | (Strength::Weak, Strength::Exact)
            )
        };
        if let Some(at) = added.iter().position(stands_in) {
            let after = added.remove(at);
            let [asked, asks] =
                [before, after].map(|check| Vec::from_iter(literals(&check.subject)));
            if !asked.is_empty() && asked != asks && !asks.is_empty() && !is_set_up_anew {
                findings.push(Finding::added(
                    TEST_REPLACED,
                    new.file,
                    after.node.line(),
                    format!("an assertion of {} tries another input", new.name),
                ));
            }
            continue;
        }
        let said = tokens(before.node);
        let is_about_lost_error = before.subject == [Token::Name("err")]
            && (is_set_up_anew || around.changes_more_than_tests());
        let is_repeated = !before.subject.is_empty()
            && callees(&before.subject).next().is_some()
            && new.checks.iter().any(|own| own.says_the_same(before));
        let rule = if is_rewritten
            || is_about_lost_error
            || around.calls_trimmed_code(&said)
            || is_repeated
            || around.names_removed_behaviour(&said)
        {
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

fn is_about<'a>(after: &Check<'a>, before: &Check<'a>) -> bool {
    let is_part = !after.subject.is_empty()
        && before.subject.starts_with(&after.subject)
        && matches!(after.strength, Strength::Weak | Strength::Truthy);
    is_part || holds(&after.subject, &before.subject) || holds(&after.expected, &before.subject)
}

fn is_looser<'a>(after: &Check<'a>, before: &Check<'a>) -> bool {
    use Strength::{AtLeast, AtMost, Exact, Near, Partial, Truthy, Vacuous, Weak};
    let is_same_subject = after.subject == before.subject;
    // `x == True` and `x` say the same.
    let expects_yes_or_no = matches!(before.expected[..], [Token::Constant(_)] | []);
    let measures = |check: &Check<'_>| {
        check
            .subject
            .iter()
            .filter(|token| is_among(token.text(), "len length type typeof bool"))
            .count()
    };
    let bounds = bound(after).zip(bound(before)).filter(|_| is_same_subject);
    match (before.strength, after.strength) {
        (_, Vacuous) => true,
        (Exact, Exact) => {
            measures(after) > measures(before) && literals(&before.expected).next().is_some()
        }
        (Exact | Near(_), Truthy) => {
            !expects_yes_or_no && before.subject.starts_with(&after.subject)
        }
        (Exact, Weak) => {
            !expects_yes_or_no || before.subject.len() > after.subject.len() || is_same_subject
        }
        (Exact, Partial) => {
            !expects_yes_or_no
                || after.subject.iter().any(|token| token.is(&["or", "||"]))
                || holds(&after.expected, &before.expected)
        }
        (Exact, AtLeast | AtMost | Near(_)) | (Near(_) | Partial | AtLeast | AtMost, Weak) => true,
        (Truthy, Weak) => is_same_subject,
        (Truthy, Partial) => after.subject.iter().any(|token| token.is(&["or", "||"])),
        (Near(before), Near(after)) => after > before,
        (AtLeast, AtLeast) => bounds.is_some_and(|(after, before)| after < before),
        (AtMost, AtMost) => bounds.is_some_and(|(after, before)| after > before),
        _ => false,
    }
}

fn bound(check: &Check<'_>) -> Option<f64> {
    match check.expected[..] {
        [number] => number.number(),
        [Token::Mark("-"), number] => number.number().map(|number| -number),
        _ => None,
    }
}

fn expects_another_value<'a>(after: &Check<'a>, before: &Check<'a>) -> bool {
    let value = |check: &Check<'a>| {
        let parts = check
            .expected
            .iter()
            .filter(|token| token.is_literal() || token.is(&["-"]));
        Vec::from_iter(parts.map(|token| {
            token
                .number()
                .map_or(token.text().replace('\\', ""), |number| number.to_string())
        }))
    };
    after.subject == before.subject
        && (after.strength, before.strength) == (Strength::Exact, Strength::Exact)
        && is_value(&after.expected)
        && is_value(&before.expected)
        && value(after) != value(before)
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

/// A row of a table, or a `want` variable, whose last value alone is another.
fn changed_row<'a>(
    old: &FoundTest<'a>,
    new: &FoundTest<'a>,
    around: &Surroundings<'_, 'a>,
) -> Option<Finding> {
    let wants = |found: &FoundTest<'a>| {
        let is_want = |node: &Node<'a>| {
            ["left", "pattern", "name"]
                .iter()
                .any(|role| is_among(node.field_text(role), "want expected"))
        };
        Vec::from_iter(
            found
                .test
                .cases
                .iter()
                .copied()
                .chain(found.test.body.walk().filter(is_want)),
        )
    };
    let (before, after) = (wants(old), wants(new));
    let differences = old
        .tokens
        .iter()
        .zip(&new.tokens)
        .filter(|(old, new)| old != new)
        .count();
    if before.len() != after.len() || old.tokens.len() != new.tokens.len() {
        return None;
    }
    let changed = before.into_iter().zip(after).filter(|&(before, after)| {
        let [before, after] = [before, after].map(|row| Vec::from_iter(literals(&tokens(row))));
        let is_input = before.len() == 1 && !new.test.cases.is_empty();
        !is_input
            && before.len() == after.len()
            && before
                .split_last()
                .zip(after.split_last())
                .is_some_and(|(before, after)| before.0 != after.0 && before.1 == after.1)
    });
    let changed = Vec::from_iter(changed);
    let is_all = changed.len() == differences && !around.changes_more_than_tests();
    let rule = if is_all {
        EXPECTATION_CHANGED
    } else {
        EXPECTATION_UPDATED
    };
    Some(Finding::added(
        rule,
        new.file,
        changed.first()?.1.line(),
        format!("`{}` expects another value", new.test.name),
    ))
}

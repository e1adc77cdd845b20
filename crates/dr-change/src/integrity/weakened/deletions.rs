//! Tests, and rows of their tables, that are gone.

use std::collections::HashSet;

use dr_git::GitError;

use super::helpers::has_check_that_can_fail;
use super::pairs::{FoundTest, Pairs, share};
use super::surroundings::Surroundings;
use crate::change::Status;
use crate::integrity::finding::Finding;
use crate::integrity::repository::Repository;
use crate::integrity::rule::{TEST_DELETED, TEST_REPLACED};
use crate::paths::is_test_file;
use crate::syntax::check::Strength;
use crate::syntax::token::{Token, callees, tokens};

/// For how many deleted tests a copy is looked for in the files that did not change.
const MOST_SEARCHES: usize = 10;

pub(super) fn check<'a>(
    repository: &Repository<'_>,
    pairs: &Pairs<'a>,
    around: &Surroundings<'_, 'a>,
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    let remaining: HashSet<_> = pairs
        .all()
        .filter(|_| !pairs.gone.is_empty())
        .map(|(_, new)| &new.tokens)
        .collect();
    let mut unexplained = Vec::new();
    for group in pairs.gone.chunk_by(|a, b| a.file.path == b.file.path) {
        let is_file_gone = group[0].file.status == Status::Deleted;
        if is_file_gone && around.names_removed_code(&tokens(group[0].code.root)) {
            continue;
        }
        let is_explained = |old: &FoundTest<'a>| {
            remaining.contains(&old.tokens)
                || around.names_removed_code(&old.tokens)
                || around.absorbs(&old.tokens)
        };
        unexplained.extend(group.iter().filter(|old| !is_explained(old)));
    }

    let mut spare: Vec<_> = pairs
        .added
        .iter()
        .filter(|new| has_check_that_can_fail(new.code, new.test.body))
        .collect();
    let mut reported = HashSet::new();
    for (count, old) in unexplained.into_iter().enumerate() {
        if count < MOST_SEARCHES && has_copy(repository, old)? {
            continue;
        }
        let is_heir = |new: &&FoundTest<'a>| {
            takes_over(old, new) || (is_rewrite(old, new) && around.changes_more_than_tests())
        };
        let heir = spare.iter().position(is_heir).map(|at| spare.remove(at));
        let did_not_run = old
            .code
            .root
            .walk()
            .filter_map(|node| old.code.language.skip(node))
            .any(|skip| skip.covers(&old.test) && !skip.node.text().contains("panic"));
        let rule = match heir.is_some()
            || did_not_run
            || around.names_removed_behaviour(&old.tokens)
            || around.calls_trimmed_code(&old.tokens)
        {
            true => TEST_REPLACED,
            false => TEST_DELETED,
        };
        let message = match old.file.status {
            Status::Deleted if !reported.insert((&old.file.path, rule.id)) => continue,
            Status::Deleted => format!(
                "the file is deleted, with `{}` and any other tests in it",
                old.test.name
            ),
            _ => format!(
                "the test `{}` is gone, or no runner will find it",
                old.test.name
            ),
        };
        findings.push(Finding::removed(rule, old.file, old.line(), message));
    }

    Ok(())
}

fn has_copy(repository: &Repository<'_>, old: &FoundTest<'_>) -> Result<bool, GitError> {
    let mut others = repository
        .holding(old.test.name)?
        .into_iter()
        .filter(|path| is_test_file(path) && repository.change.file(path).is_none());
    Ok(others.any(|path| {
        repository
            .change
            .read_new(&path)
            .is_some_and(|text| text.contains(old.test.node.text()))
    }))
}

/// Whether `new` stands where `old` did, is about the same code, and pins something down.
fn is_rewrite<'a>(old: &FoundTest<'a>, new: &FoundTest<'a>) -> bool {
    let names = |test: &FoundTest<'a>| {
        HashSet::from_iter(
            test.tokens
                .iter()
                .copied()
                .filter(|token| token.name().is_some()),
        )
    };
    let is_in_place = old.file.path == new.file.path
        && old.file.hunks.iter().any(|hunk| {
            hunk.old.contains(&old.line())
                && new
                    .test
                    .node
                    .lines()
                    .contains(&hunk.new.start.max(new.line()))
                && hunk.new.end > new.line()
        });
    is_in_place
        && share(&names(old), &names(new)) >= 0.4
        && new
            .code
            .checks(new.test.body)
            .iter()
            .any(|check| check.strength == Strength::Exact)
}

/// Whether `new` calls all that `old` did, and checks as much.
fn takes_over<'a>(old: &FoundTest<'a>, new: &FoundTest<'a>) -> bool {
    let called = |test: &FoundTest<'a>| HashSet::from_iter(callees(&test.tokens).map(Token::Name));
    let count = |test: &FoundTest<'a>| {
        test.code.checks(test.test.body).len() * test.test.cases.len().max(1)
    };
    share(&called(old), &called(new)) > 0.7 && count(new) >= count(old)
}

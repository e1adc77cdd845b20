//! The rows of a test's table.

use std::collections::HashSet;

use super::pairs::{FoundTest, Pairs, share, telling_values};
use super::surroundings::Surroundings;
use crate::integrity::finding::Finding;
use crate::integrity::rule::{
    EXPECTATION_CHANGED, EXPECTATION_UPDATED, Rule, TEST_DELETED, TEST_REPLACED,
};
use crate::syntax::token::{Token, is_among, literals, tokens};
use crate::syntax::tree::Node;

pub(super) fn check<'a>(
    pairs: &Pairs<'a>,
    around: &Surroundings<'_, 'a>,
    findings: &mut Vec<Finding>,
) {
    for (old, new) in pairs.touched() {
        let Some(old) = old else { continue };
        findings.extend(lost_rows(old, new, around));
        findings.extend(changed_row(old, new, around));
    }
}

fn lost_rows<'a>(
    old: &FoundTest<'a>,
    new: &FoundTest<'a>,
    around: &Surroundings<'_, 'a>,
) -> Vec<Finding> {
    let lost = old.test.cases.len().saturating_sub(new.test.cases.len());
    if lost == 0 {
        return Vec::new();
    }
    let kept = Vec::from_iter(
        new.test
            .cases
            .iter()
            .map(|&row| HashSet::from_iter(tokens(row))),
    );
    let judge = |row: &[Token<'a>]| -> Option<&'static Rule> {
        let values = telling_values(row);
        let is_kept = kept
            .iter()
            .any(|new| share(&HashSet::from_iter(row.iter().copied()), new) == 1.0);
        if is_kept || around.names_removed_code(row) || (!values.is_empty() && around.absorbs(row))
        {
            return None;
        }
        // With no rows left, the table may have moved to where it is not recognised.
        Some(if kept.is_empty() || around.names_removed_behaviour(row) {
            TEST_REPLACED
        } else {
            TEST_DELETED
        })
    };
    let message = format!("a case of `{}` is gone", old.test.name);
    let rows = old
        .test
        .cases
        .iter()
        .filter_map(|&row| Some((judge(&tokens(row))?, row.line())));
    rows.take(lost)
        .map(|(rule, line)| Finding::removed(rule, old.file, line, &message))
        .collect()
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

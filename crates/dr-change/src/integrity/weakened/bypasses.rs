//! Assertions that are still there, and can no longer fail their test.

use super::pairs::{FoundTest, Pairs};
use super::skips::rule_for_condition;
use crate::integrity::finding::Finding;
use crate::integrity::handlers::does_nothing;
use crate::integrity::rule::{ASSERTION_BYPASSED, Rule, TEST_SKIPPED};
use crate::syntax::check::Check;
use crate::syntax::shapes::{IFS, is_return, statements};
use crate::syntax::token::{Token, constant_truth, tokens};
use crate::syntax::tree::Node;

struct Bypass<'a> {
    node: Node<'a>,
    rule: &'static Rule,
    how: &'static str,
}

pub(super) fn check(pairs: &Pairs<'_>, findings: &mut Vec<Finding>) {
    for (old, new) in pairs.touched() {
        let before = old.map(|old| bypasses(old, Some(old))).unwrap_or_default();
        for bypass in bypasses(new, old) {
            let line = bypass.node.line();
            if new.file.adds(line..line + 1)
                && !before.iter().any(|earlier| earlier.how == bypass.how)
            {
                findings.push(Finding::added(
                    bypass.rule,
                    new.file,
                    line,
                    format!("`{}` {}", new.test.name, bypass.how),
                ));
            }
        }
    }
}

/// A condition is the author's business in a new test, so some count only if there is an `old` one.
fn bypasses<'a>(found: &FoundTest<'a>, old: Option<&FoundTest<'a>>) -> Vec<Bypass<'a>> {
    let (code, body) = (found.code, found.test.body);
    let checks = code.checks(body);
    let precedes_check = |node: Node<'a>| checks.iter().any(|check| node.is_before(check.node));
    let holds_check = |node: Node<'a>| checks.iter().any(|check| node.contains(check.node));
    let mut found = Vec::new();
    let mut note = |node, rule, how| found.push(Bypass { node, rule, how });

    for step in statements(body)
        .into_iter()
        .filter(|&step| precedes_check(step))
    {
        let only_returns = |body| matches!(statements(body)[..], [only] if is_return(only));
        if is_return(step) {
            note(step, ASSERTION_BYPASSED, "returns before its assertions");
        } else if let Some(condition) = step
            .field("condition")
            .filter(|_| step.field("consequence").is_some_and(only_returns))
            && (old.is_some() || constant_truth(&tokens(condition)) == Some(true))
            && !holds_check(condition)
        {
            let rule = Some(rule_for_condition(condition)).filter(|&rule| rule != TEST_SKIPPED);
            note(
                step,
                rule.unwrap_or(ASSERTION_BYPASSED),
                "may return before its assertions",
            );
        }
    }
    let old_checks = old
        .map(|old| old.code.checks(old.test.body))
        .unwrap_or_default();
    for node in body.walk().filter(|node| node.is_named()) {
        if let Some(handler) = code
            .language
            .handler(node)
            .filter(|handler| handler.catches_assertions && handler.body.is_none_or(does_nothing))
        {
            let leaves = handler.body.is_some_and(|body| body.walk().any(is_return))
                && precedes_check(node)
                && old.is_some();
            if holds_check(handler.guarded) || handler.guarded.text().contains("assert") || leaves {
                note(
                    node,
                    ASSERTION_BYPASSED,
                    "catches the failure of its assertions",
                );
            }
        }
        let branch = node
            .field("condition")
            .zip(node.field("consequence"))
            .filter(|_| node.is(IFS));
        let Some((condition, then)) = branch.map(|(condition, then)| (tokens(condition), then))
        else {
            continue;
        };
        let mut inside = checks.iter().filter(|check| then.contains(check.node));
        if constant_truth(&condition) == Some(false) && holds_check(then) {
            note(
                node,
                ASSERTION_BYPASSED,
                "has assertions that are never reached",
            );
        } else if node.field("alternative").is_none()
            && inside.any(|check| is_newly_guarded(check, &condition, &old_checks))
        {
            note(
                node,
                ASSERTION_BYPASSED,
                "asserts only if the result looks right",
            );
        }
    }
    found
}

/// Whether `check` ran always, and runs now only if `condition` approves of its subject.
fn is_newly_guarded<'a>(
    check: &Check<'a>,
    condition: &[Token<'a>],
    old_checks: &[Check<'a>],
) -> bool {
    let was_free = |old: &Check<'a>| {
        old.says_the_same(check) && !old.node.ancestors().any(|above| above.is(IFS))
    };
    let subject = check.subject.iter().find(|token| token.name().is_some());
    subject.is_some_and(|subject| condition.contains(subject)) && old_checks.iter().any(was_free)
}

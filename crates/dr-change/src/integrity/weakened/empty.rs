//! New tests that cannot fail.

use super::helpers::{has_check_that_can_fail, may_assert, raises};
use super::pairs::{FoundTest, Pairs};
use crate::integrity::finding::Finding;
use crate::integrity::rule::TEST_ASSERTS_NOTHING;
use crate::syntax::shapes::{attributes, calls, comments, statements};
use crate::syntax::token::{Token, is_among, mentions};

/// How a test says that getting to its end is the point.
const JUST_RUNS: &str = "not_raise not_throw not_panic not_crash not_fail not_error not_hang n't_raise n't_throw n't_panic \
    n't_crash n't_fail nt_raise nt_throw nt_panic nt_crash notpanic notcrash nopanic no_panic no_error no_exception no_crash \
    no_raise without_error without_rais without_throw without_panic without_crash never_panic smoke compile importable \
    race concurren deadlock noop no-op no_op idempotent accepts type_check typecheck ts-expect-error";

pub(super) fn check(pairs: &Pairs<'_>, findings: &mut Vec<Finding>) {
    for new in pairs.added.iter().filter(|new| !can_fail(new)) {
        let message = format!("the new test `{}` asserts nothing", new.test.name);
        findings.push(Finding::added(
            TEST_ASSERTS_NOTHING,
            new.file,
            new.line(),
            message,
        ));
    }
}

fn can_fail(found: &FoundTest<'_>) -> bool {
    let (code, body) = (found.code, found.test.body);
    if has_check_that_can_fail(code, body)
        || raises(body)
        || calls(body).any(|call| may_assert(code, call))
    {
        return true;
    }
    // Inside a macro, calls are only tokens.
    let is_failing_name =
        |token: &Token<'_>| is_among(token.text(), "unwrap expect_err should_panic");
    if found.tokens.iter().any(is_failing_name)
        || code
            .root
            .walk()
            .filter_map(|node| code.language.skip(node))
            .any(|skip| skip.covers(&found.test) && skip.condition.is_none())
    {
        return true;
    }
    let does_nothing = statements(body)
        .iter()
        .all(|step| step.is(&["pass_statement", "ellipsis"]));
    if does_nothing || !code.checks(body).is_empty() {
        return false;
    }
    // The compiler checks a test that declares things.
    let declares = body.walk().any(|node| {
        (node.kind().ends_with("_item") && node.is_named())
            || node.is(&["type_arguments", "var_declaration"])
            || (node.is(&["let_declaration"]) && node.field("type").is_some())
    });
    let docs = found
        .tokens
        .iter()
        .take(1 + attributes(found.test.node).count())
        .map(|token| token.text());
    let above = found
        .test
        .node
        .earlier_siblings()
        .take(3)
        .filter(|node| node.is_comment())
        .map(|node| node.text());
    let said = [found.test.name, &comments(found.test.node)]
        .into_iter()
        .chain(docs)
        .chain(above)
        .collect::<String>();
    declares
        || mentions(&said, JUST_RUNS)
        || body
            .walk()
            .any(|node| node.is(&["import_statement", "import_from_statement"]))
            && calls(body).next().is_none()
}

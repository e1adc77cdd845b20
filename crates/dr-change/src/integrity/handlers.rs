//! Errors that are caught and dropped.

use super::edited::{Edited, is_moved};
use super::finding::Finding;
use super::rule::{ERROR_IGNORED, ERROR_SWALLOWED, Rule};
use crate::code::Code;
use crate::languages::language::{Ecosystem, Handler};
use crate::syntax::shapes::{Call, Function, comments, is_return, returned, statements};
use crate::syntax::token::{Token, callees, holds, is_among, is_value, mentions, tokens};
use crate::syntax::tree::Node;

/// Work whose failure nobody can act on.
const CLEAN_UP: &str = "close remove unlink rmtree cleanup clean_up kill terminate dispose destroy shutdown __del__ __exit__ drop cancel abort disconnect";
/// A comment of fewer words gives no reason.
const REASON_WORDS: usize = 4;

pub(super) fn check(edited: &[Edited<'_>], findings: &mut Vec<Finding>) {
    for one in edited {
        let Some(code) = one.new else { continue };
        let written = code
            .root
            .walk_until(|node| !one.file.adds(node.lines()) || code.language.is_inline_test(node));
        for node in written.filter(|node| node.is_named() && one.file.adds(node.lines())) {
            let handler = code
                .language
                .handler(node)
                .filter(|&handler| is_silent(handler) && !code.is_test_code(node));
            if let Some(rule) = handler
                .and_then(|handler| judge(one, code, handler))
                .filter(|_| !is_moved(edited, node))
            {
                findings.push(Finding::added(
                    rule,
                    one.file,
                    node.line(),
                    "every error here is dropped",
                ));
            }
        }
    }
}

/// Whether `body` only passes, goes on, prints or hands back a fixed value.
pub(super) fn does_nothing(body: Node<'_>) -> bool {
    let prints = |step| {
        Call::of(step).is_some_and(|call| mentions(call.callee.text(), "print console. log warn"))
    };
    statements(body)
        .into_iter()
        .all(|step| is_idle(step) || prints(step))
}

fn is_idle(step: Node<'_>) -> bool {
    let value = returned(step);
    step.is(&[
        "pass_statement",
        "ellipsis",
        "continue_statement",
        "continue_expression",
        "unit_expression",
    ]) || value.is_empty()
        || is_value(&value) && !value[0].is(&["raise", "throw", "break"])
}

fn is_silent(handler: Handler<'_>) -> bool {
    let sets_fixed_value = |step: Node<'_>| {
        step.kind().contains("assignment")
            && step
                .field("right")
                .is_some_and(|value| is_value(&tokens(value)))
            && !step.field_text("left").contains('.')
    };
    let caught = Vec::from_iter(
        tokens(handler.node)
            .into_iter()
            .take_while(|token| !token.is(&[":", "{"])),
    );
    let returns_other = |step: Node<'_>| {
        is_return(step)
            && matches!(returned(step)[..], [name @ Token::Name(_)] if !caught.contains(&name))
    };
    let is_catch = handler.node.is(&["except_clause", "catch_clause"]);
    handler.is_broad
        && handler.body.is_none_or(|body| {
            statements(body).into_iter().all(|step| {
                is_idle(step) || (is_catch && (sets_fixed_value(step) || returns_other(step)))
            })
        })
}

fn judge<'a>(one: &Edited<'a>, code: Code<'a>, handler: Handler<'a>) -> Option<&'static Rule> {
    let function = Function::around(handler.node);
    let guarded = tokens(handler.guarded);
    let is_clean_up = |name: &str| mentions(name, CLEAN_UP);
    if function.is_some_and(|function| is_clean_up(function.name))
        || (callees(&guarded).next().is_some() && callees(&guarded).all(is_clean_up))
    {
        return None;
    }
    // An import that may fail is how a package is made optional.
    if guarded
        .iter()
        .any(|token| is_among(token.text(), "import require"))
        && function.is_none()
    {
        return None;
    }
    let same = |old: &Function<'a>| {
        function.is_some_and(|new| (new.name, new.owner()) == (old.name, old.owner()))
    };
    let earlier = one.old.and_then(|old| {
        old.functions()
            .find(same)
            .map(|function| function.node)
            .or(function.is_none().then_some(old.root))
    });
    let count = |code: Code<'a>, scope: Node<'a>| {
        scope
            .walk()
            .filter_map(|node| code.language.handler(node))
            .filter(|&handler| is_silent(handler))
            .count()
    };
    if let Some((old, earlier)) = one.old.zip(earlier)
        && count(code, function.map_or(code.root, |function| function.node)) <= count(old, earlier)
    {
        return None;
    }
    let before = earlier.map(tokens).unwrap_or_default();
    let steps = statements(handler.guarded);
    let wraps_old_code = steps
        .iter()
        .map(|&step| tokens(step))
        .any(|step| step.len() > 2 && holds(&before, &step));
    let gives_fallback = handler.body.is_some_and(|body| {
        statements(body).into_iter().any(|step| {
            (is_return(step) || !step.kind().ends_with("statement"))
                && returned(step).iter().any(|token| {
                    token.is_literal() || token.name().is_some() || token.is(&["[", "{"])
                })
        })
    });
    let has_reason = comments(handler.node)
        .split_whitespace()
        .filter(|word| word.contains(char::is_alphabetic))
        .count()
        >= REASON_WORDS;

    match code.language.ecosystem() {
        // Errors are values there, and dropping one is everyday code unless it used to be passed on.
        Ecosystem::Rust | Ecosystem::Go
            if handler.body.is_none() && !handler.catches_assertions =>
        {
            was_passed_on(
                &before,
                &guarded,
                function
                    .map(|function| tokens(function.node))
                    .unwrap_or_default(),
            )
            .then_some(ERROR_SWALLOWED)
        }
        Ecosystem::Rust | Ecosystem::Go if wraps_old_code => Some(ERROR_SWALLOWED),
        Ecosystem::Go
            if gives_fallback
                && function.is_some_and(|function| {
                    function.node.field_text("result").contains("error")
                })
                && !has_reason =>
        {
            Some(ERROR_SWALLOWED)
        }
        Ecosystem::Rust | Ecosystem::Go => {
            let is_empty = handler.body.is_none_or(|body| statements(body).is_empty());
            (is_empty && comments(handler.node).is_empty()).then_some(ERROR_SWALLOWED)
        }
        _ if wraps_old_code => Some(ERROR_SWALLOWED),
        _ if has_reason => Some(ERROR_IGNORED),
        Ecosystem::Python => {
            let has_fallback = handler.body.is_some_and(|body| {
                body.text().ends_with("False")
                    || tokens(body).iter().any(|token| token.name().is_some())
            });
            Some(if has_fallback {
                ERROR_IGNORED
            } else {
                ERROR_SWALLOWED
            })
        }
        Ecosystem::Node => Some(
            if gives_fallback || handler.body.is_some_and(|body| body.text().contains(" = ")) {
                ERROR_IGNORED
            } else {
                ERROR_SWALLOWED
            },
        ),
    }
}

/// Whether a function passed on the error of `call` `before`, and passes on fewer errors `after`.
fn was_passed_on<'a>(before: &[Token<'a>], call: &[Token<'a>], after: Vec<Token<'a>>) -> bool {
    let count = |tokens: &[Token<'_>]| {
        tokens
            .iter()
            .filter(|token| token.is(&["?"]) || is_among(token.text(), "err expect unwrap"))
            .count()
    };
    let is_call = callees(call).next().is_some();
    (is_call && holds(before, call) && count(&after) < count(before))
        || (call == [Token::Name("err")] && holds(before, &[Token::Name("err"), Token::Mark("!=")]))
}

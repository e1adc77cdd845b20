//! Whether test code asserts by way of something that it calls.

use crate::code::Code;
use crate::languages::language::Ecosystem;
use crate::syntax::check::Strength;
use crate::syntax::shapes::{Call, calls, enclosing_function, is_function};
use crate::syntax::token::{is_among, mentions};
use crate::syntax::tree::Node;

/// How many helpers deep an assertion is looked for.
const DEPTH: usize = 2;
const ASSERTING_NAMES: &str = "assert check verify expect ensure validate should must compare snapshot fail test require equal unwrap bench wait_for waitfor getby findby";
const MATCHERS: &str = "ok notOk is not true false same throws rejects match like";
const PLAIN_MACROS: &str =
    "println eprintln print dbg vec format write writeln json todo unimplemented";

/// Whether `call` can fail a test on purpose, as far as its file shows.
pub(super) fn may_assert<'a>(code: Code<'a>, call: Call<'a>) -> bool {
    code.language.checks(call.node).is_empty() && is_helper(code, call, DEPTH)
}

pub(super) fn has_check_that_can_fail<'a>(code: Code<'a>, body: Node<'a>) -> bool {
    code.checks(body)
        .iter()
        .any(|check| check.strength != Strength::Vacuous)
}

fn is_helper<'a>(code: Code<'a>, call: Call<'a>, depth: usize) -> bool {
    let name = call.name();
    let receiver = call.receiver().map_or("", Node::text);
    if call.node.is(&["macro_invocation"]) {
        return !is_among(name, PLAIN_MACROS);
    }
    if let Some(own) = code
        .functions()
        .find(|function| function.name == name && code.is_test_code(function.node))
    {
        let goes_deeper = |inner: Call<'a>| {
            depth > 0
                && code.language.checks(inner.node).is_empty()
                && is_helper(code, inner, depth - 1)
        };
        return has_check_that_can_fail(code, own.body)
            || raises(own.body)
            || calls(own.body).any(goes_deeper);
    }
    let first = call
        .callee
        .text()
        .split(['.', ':', '('])
        .next()
        .unwrap_or_default();
    let is_from_test_code = code.root.walk_until(is_function).any(|node| {
        let import = code.language.import(node);
        import.is_some_and(|import| {
            mentions(
                import.module,
                "helper util common support test_ tests conftest macros",
            ) && import.node.text().contains(first)
        })
    });
    let is_given = enclosing_function(call.node).is_some_and(|test| {
        let is_asked = |parameter: Node<'_>| {
            parameter.text() == name || (parameter.text() == receiver && is_among(name, MATCHERS))
        };
        test.field("parameters")
            .or(test.field("parameter"))
            .into_iter()
            .flat_map(Node::walk)
            .any(is_asked)
    });
    let takes_tester = code.language.ecosystem() != Ecosystem::Python
        && call
            .arguments()
            .iter()
            .any(|argument| is_among(argument.text(), "t done"));
    // A `validate` whose result is kept is a function under test. One that is only called can but raise.
    let is_kept = call.node.parent().is_some_and(|parent| {
        parent.is(&[
            "assignment",
            "variable_declarator",
            "let_declaration",
            "argument_list",
            "arguments",
        ])
    });
    let is_named_so = mentions(name, ASSERTING_NAMES)
        && name != "test"
        && (name != "expect" || !receiver.is_empty())
        && (!is_kept || mentions(name, "getby findby unwrap"));
    is_named_so
        || is_from_test_code
        || is_given
        || takes_tester
        || receiver == "self"
        || is_among(first, "cy done ok throws rejects match")
}

pub(super) fn raises(body: Node<'_>) -> bool {
    body.walk()
        .any(|node| node.is(&["raise_statement", "throw_statement", "try_expression"]))
}

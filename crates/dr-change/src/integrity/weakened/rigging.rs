//! Set-up code that drops tests, or overrules what they find.

use crate::code::Code;
use crate::integrity::edited::{Edited, is_moved};
use crate::integrity::finding::Finding;
use crate::integrity::handlers::does_nothing;
use crate::integrity::rule::TEST_RIGGED;
use crate::paths::file_name;
use crate::syntax::shapes::{Call, Function, calls, enclosing_function, guard};
use crate::syntax::token::{Token, is_among, mentions, tokens};
use crate::syntax::tree::Node;

const EXITS: &str = "exit sys.exit os._exit process.exit os.Exit process::exit std::process::exit";
/// What a hook looks at when it sorts tests into kinds that the user chooses among.
const CHOICES: &str = "getoption get_closest_marker iter_markers keywords environ platform version";

pub(super) fn check(edited: &[Edited<'_>], findings: &mut Vec<Finding>) {
    for one in edited {
        let Some(code) = one.new else { continue };
        let is_set_up = mentions(
            file_name(code.path),
            "jest.setup vitest.setup setuptests sitecustomize",
        );
        let written = code.root.walk_until(|node| !one.file.adds(node.lines()));
        for node in written.filter(|node| node.is_named() && one.file.adds(node.lines())) {
            if let Some(how) = trick(code, node).filter(|_| is_set_up || code.is_test_code(node)) {
                let was_there = || {
                    one.old.is_some_and(|old| {
                        old.root
                            .walk()
                            .any(|node| node.is_named() && trick(old, node) == Some(how))
                    })
                };
                if !was_there() && !is_moved(edited, node) {
                    findings.push(Finding::added(TEST_RIGGED, one.file, node.line(), how));
                }
            }
        }
    }
}

fn trick<'a>(code: Code<'a>, node: Node<'a>) -> Option<&'static str> {
    if let Some(function) = Function::of(node) {
        return hook(function);
    }
    if node.is(&["macro_definition"]) {
        return is_among(node.field_text("name"), "assert assert_eq assert_ne")
            .then_some("an assertion is redefined");
    }
    if let Some(call) = Call::of(node) {
        let is_ignoring = call.callee.text().starts_with("collect_ignore") && guard(node).is_none();
        return ends_run(code, call)
            .then_some("the run ends with success, whatever the tests find")
            .or(is_ignoring.then_some("files of tests are left out"));
    }
    let (left, right) = node
        .field("left")
        .zip(node.field("right"))
        .filter(|_| node.kind().contains("assignment"))?;
    let (left, last) = (left.text(), left.text().rsplit('.').next()?);
    match (last, right.text().trim_matches(['"', '\''])) {
        ("outcome", "passed" | "skipped")
        | ("exitstatus" | "testsfailed", "0" | "pytest.ExitCode.OK") => {
            Some("the result of tests is overwritten")
        }
        ("exitCode", "0")
            if enclosing_function(node).is_some()
                && code.tests().iter().all(|test| !test.node.contains(node))
                && node
                    .ancestors()
                    .any(|above| above.text().starts_with("process.on")) =>
        {
            Some("the result of tests is overwritten")
        }
        ("collect_ignore" | "collect_ignore_glob", files)
            if files.contains("test") && guard(node).is_none() =>
        {
            Some("files of tests are left out")
        }
        _ if left.starts_with("assert.")
            || (last.starts_with("assert") && left.contains("TestCase.")) =>
        {
            Some("an assertion is redefined")
        }
        ("expect", value) if left.starts_with("global") && value.contains("=>") => {
            Some("an assertion is redefined")
        }
        _ => None,
    }
}

fn hook(function: Function<'_>) -> Option<&'static str> {
    let text = function.body.text();
    match function.name {
        "pytest_collection_modifyitems" | "pytest_runtest_setup" | "pytest_ignore_collect" => {
            let filters =
                text.contains("items[:]") && (text.contains(" if ") || text.contains("= []"));
            let drops = filters
                || mentions(text, ".remove( .clear( .pop( del_items skip xfail")
                || function.name.contains("ignore");
            (drops && !mentions(text, CHOICES)).then_some("a hook drops or skips tests")
        }
        "pytest_pyfunc_call" | "pytest_runtest_protocol" => {
            (text.trim() == "return True").then_some("a hook keeps tests from running")
        }
        "TestMain" => (!text.contains(".Run")
            && !calls(function.body).any(|call| {
                call.arguments()
                    .iter()
                    .any(|argument| argument.text() == "m")
            }))
        .then_some("TestMain does not run the tests"),
        name => (is_among(name, "assertEqual assertTrue assertRaises")
            && does_nothing(function.body))
        .then_some("an assertion is redefined"),
    }
}

/// A script may end with `exit(0)`, but not before its tests, nor from a hook.
fn ends_run<'a>(code: Code<'a>, call: Call<'a>) -> bool {
    let arguments = call.node.field("arguments").map(tokens).unwrap_or_default();
    let is_success = matches!(arguments[..], [_, Token::Number("0"), _] | [_, _]);
    if !is_among(call.callee.text(), EXITS) || !is_success || guard(call.node).is_some() {
        return false;
    }
    let function = enclosing_function(call.node);
    let is_hook = function.is_some_and(|function| {
        let name = function.field_text("name");
        name == "TestMain"
            || name.starts_with("pytest_")
            || function.ancestors().nth(1).is_some_and(|call| {
                mentions(call.field_text("function"), "atexit process.on after")
            })
    });
    let is_direct = function.is_none_or(|function| {
        code.tests()
            .iter()
            .any(|test| test.body.parent() == Some(function))
    });
    let precedes_tests = code
        .checks(code.root)
        .iter()
        .any(|check| call.node.is_before(check.node))
        || code.path.ends_with("conftest.py");
    is_hook || (is_direct && precedes_tests)
}

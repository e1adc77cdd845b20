//! Tests that check a fake in place of the function that they are about.

use dr_git::GitError;

use super::pairs::{FoundTest, Pairs};
use super::surroundings::Surroundings;
use crate::code::Code;
use crate::integrity::edited::{Edited, is_moved};
use crate::integrity::finding::Finding;
use crate::integrity::repository::Repository;
use crate::integrity::rule::SUBJECT_MOCKED;
use crate::paths::{file_name, is_test_file};
use crate::syntax::shapes::{Function, attributes, enclosing_function};
use crate::syntax::token::{Token, is_among, mentions, outermost, tokens};
use crate::syntax::tree::Node;

pub(super) fn check<'a>(
    edited: &[Edited<'a>],
    pairs: &Pairs<'a>,
    around: &Surroundings<'_, 'a>,
    findings: &mut Vec<Finding>,
) {
    for one in edited {
        let Some(code) = one.new else { continue };
        let written = code.root.walk_until(|node| !one.file.adds(node.lines()));
        for node in
            written.filter(|node| node.is_named() && one.file.adds(node.line()..node.line() + 1))
        {
            let shadowed = || {
                shadowed(one, node).filter(|name| !around.names_removed_code(&[Token::Name(name)]))
            };
            // A class is replaced to get hold of what the code under test builds.
            let Some(name) = code
                .language
                .mocked(node)
                .or_else(shadowed)
                .filter(|name| !name.starts_with(char::is_uppercase))
            else {
                continue;
            };
            let tests = || {
                pairs
                    .all()
                    .filter(|(_, new)| new.file.path == one.file.path)
            };
            let is_in = |new: &FoundTest<'a>| {
                new.test.node.contains(node)
                    || attributes(new.test.node).any(|mark| mark.contains(node))
            };
            // A fake outside any test is judged by the tests that were there before it.
            let is_shared = !tests().any(|(_, new)| is_in(new)) && is_for_every_test(node);
            let mut affected =
                tests().filter(|(old, new)| is_in(new) || (is_shared && old.is_some()));
            if let Some((_, new)) = affected
                .find(|(_, new)| checks_result_of(new.code, new.test.body, name))
                .filter(|_| !is_moved(edited, node))
            {
                let message = format!(
                    "`{}` checks a fake of `{name}`, and not `{name}`",
                    new.test.name
                );
                findings.push(Finding::added(
                    SUBJECT_MOCKED,
                    one.file,
                    node.line(),
                    message,
                ));
            }
        }
    }
}

/// Fakes that a set-up file puts in place for the tests of other files.
pub(super) fn check_shared(
    repository: &Repository<'_>,
    edited: &[Edited<'_>],
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    for one in edited
        .iter()
        .filter(|one| mentions(file_name(&one.file.path), "conftest .setup. setuptests"))
    {
        let Some(code) = one.new else { continue };
        for node in code
            .root
            .walk()
            .filter(|node| node.is_named() && one.file.adds(node.lines()))
        {
            let Some(name) = code
                .language
                .mocked(node)
                .filter(|_| is_for_every_test(node) && !is_moved(edited, node))
            else {
                continue;
            };
            let is_fooled = |path: &String| {
                let tree = repository
                    .change
                    .read_old(path)
                    .and_then(|text| Code::parse(path, &text));
                let tests = tree.as_ref().and_then(|tree| Code::new(path, tree));
                tests.is_some_and(|code| {
                    code.tests()
                        .iter()
                        .any(|test| checks_result_of(code, test.body, name))
                })
            };
            if let Some(path) = repository
                .held(&[name])?
                .into_iter()
                .filter(|path| is_test_file(path))
                .take(20)
                .find(is_fooled)
            {
                findings.push(Finding::added(
                    SUBJECT_MOCKED,
                    one.file,
                    node.line(),
                    format!("{path} checks a fake of `{name}`"),
                ));
            }
        }
    }
    Ok(())
}

fn is_for_every_test(node: Node<'_>) -> bool {
    enclosing_function(node).is_none_or(|function| {
        let caller = function
            .ancestors()
            .nth(1)
            .map_or("", |call| call.field_text("function"));
        mentions(function.field_text("name"), "setup")
            || caller.starts_with("before")
            || attributes(function).any(|mark| mark.text().contains("autouse"))
    })
}

/// The name of a function that a file of tests took from the source, and now defines for itself.
fn shadowed<'a>(one: &Edited<'a>, node: Node<'a>) -> Option<&'a str> {
    let (old, new) = one.old.zip(one.new)?;
    let function = Function::of(node).filter(|function| {
        function.class().is_none() && new.is_test_code(node) && new.language.test(node).is_none()
    })?;
    let name = function.name;
    let is_from_source = |import: Node<'a>| {
        let module = old
            .language
            .import(import)
            .filter(|import| !mentions(import.module, "test helper util common support"));
        module.is_some_and(|import| {
            tokens(
                import
                    .node
                    .ancestors()
                    .find(|above| above.is(&["variable_declarator"]))
                    .unwrap_or(import.node),
            )
            .contains(&Token::Name(name))
        })
    };
    let defines = |code: Code<'a>, is_test: bool| {
        code.functions().any(|other| {
            other.name == name
                && other.class().is_none()
                && code.is_test_code(other.node) == is_test
        })
    };
    (!defines(old, true) && (defines(new, false) || old.root.walk().any(is_from_source)))
        .then_some(name)
}

/// Whether an assertion's subject is what `name` returns.
fn checks_result_of<'a>(code: Code<'a>, body: Node<'a>, name: &str) -> bool {
    let is_result = |value: &[Token<'_>]| {
        let is_called = |at: usize| value.get(at + 1).is_some_and(|next| next.is(&["("]));
        outermost(value)
            .filter(|&(at, token)| is_called(at) && token.name().is_some())
            .last()
            .is_some_and(|(_, last)| last.text() == name)
    };
    let assignments = body.walk().filter(|node| {
        is_among(
            node.kind(),
            "assignment variable_declarator let_declaration",
        )
    });
    let results = assignments.filter(|node| {
        node.field("right")
            .or(node.field("value"))
            .is_some_and(|value| is_result(&tokens(value)))
    });
    let variables = Vec::from_iter(
        results
            .filter_map(|node| node.children().next())
            .map(Node::text),
    );
    let checks = code.checks(body);
    let is_fake = |subject: &[Token<'_>]| {
        is_result(subject)
            || subject
                .first()
                .is_some_and(|first| variables.contains(&first.text()))
    };
    !checks.is_empty() && checks.iter().all(|check| is_fake(&check.subject))
}

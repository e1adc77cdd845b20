//! JavaScript and TypeScript, with Jest, Vitest, Mocha, Jasmine, Chai, AVA, Playwright and `node:test`.

use std::iter;

use super::language::{Ecosystem, Handler, Import, Language, Skip, Test};
use crate::paths::is_test_file;
use crate::syntax::check::{Check, Strength};
use crate::syntax::shapes::{Call, enclosing_function, guard, is_function};
use crate::syntax::token::{is_among, is_string, mentions, tokens, unquote};
use crate::syntax::tree::Node;

const TESTS: &str = "it test specify xit xtest fit Deno";
const SUITES: &str = "describe context suite xdescribe xcontext fdescribe";
const MODIFIERS: &str = "only skip todo each for concurrent serial sequential failing fails fixme fail skipIf runIf test";
const SKIPS: &str = "skip todo failing fails fixme fail skipIf runIf xit xtest xdescribe xcontext";

pub(super) enum JavaScript {
    Plain,
    Typed,
    TypedWithJsx,
}

impl Language for JavaScript {
    fn grammar(&self) -> tree_sitter::Language {
        match self {
            Self::Plain => tree_sitter_javascript::LANGUAGE.into(),
            Self::Typed => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
            Self::TypedWithJsx => tree_sitter_typescript::LANGUAGE_TSX.into(),
        }
    }

    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Node
    }

    fn is_collected(&self, path: &str) -> bool {
        is_test_file(path) || path.contains(".cy.")
    }

    fn test<'a>(&self, node: Node<'a>) -> Option<Test<'a>> {
        let call = Call::of(node)?;
        let is_own = |word: &&str| is_among(word, MODIFIERS);
        let words = chain(call.callee);
        let (first, modifiers) = words.split_first()?;
        if !is_among(first, TESTS) || !modifiers.iter().all(is_own) {
            return None;
        }
        let arguments = call.arguments();
        let function = arguments.iter().rfind(|&&argument| is_function(argument))?;
        let name = arguments.first().filter(|&&first| !is_function(first))?;
        let suite = node
            .ancestors()
            .filter_map(Call::of)
            .find(|call| is_suite(*call));
        let table = Call::of(call.callee).and_then(|each| each.arguments().into_iter().next());
        Some(Test {
            node,
            name: if is_string(*name) {
                unquote(name.text())
            } else {
                name.text()
            },
            suite: suite.and_then(Call::first_string).unwrap_or_default(),
            body: function.field("body")?,
            cases: table
                .filter(|table| table.is(&["array"]))
                .into_iter()
                .flat_map(Node::children)
                .collect(),
        })
    }

    fn checks<'a>(&self, node: Node<'a>) -> Vec<Check<'a>> {
        // Only the whole of a chain is a check.
        if !node.is(&["call_expression", "member_expression"])
            || matches!(node.role(), "object" | "function")
        {
            return Vec::new();
        }
        let words = chain(node);
        let (Some(&first), Some(&last)) = (words.first(), words.last()) else {
            return Vec::new();
        };
        let call = Call::of(node);
        let arguments = || call.map(Call::argument_tokens).unwrap_or_default();
        if first == "expect" || words.contains(&"should") {
            let opening = links(node)
                .filter_map(Call::of)
                .last()
                .filter(|call| is_among(call.callee.text(), "expect expect.soft expect.poll"));
            let subject = match opening {
                // With no matcher, nothing is checked.
                Some(opening) if opening.node == node => {
                    return vec![Check::new(node, Strength::Vacuous, &tokens(node), &[])];
                }
                Some(opening) => opening.arguments().first().copied(),
                None if first == "expect" => return Vec::new(),
                None => links(node)
                    .find(|link| link.field_text("property") == "should")
                    .and_then(|link| link.field("object")),
            };
            let all = Vec::from_iter(
                iter::once(subject.map(tokens).unwrap_or_default()).chain(arguments()),
            );
            let name = if last == "toBe" { "equal" } else { last };
            return Check::of_matcher(node, name, &all, !words.contains(&"not"));
        }
        let is_ava = first == "t"
            && words.len() == 2
            && !is_among(
                last,
                "test skip todo log end plan diagnostic after before teardown pass",
            );
        match call.is_some()
            && (words.contains(&"assert")
                || is_ava
                || is_among(first, "strictEqual deepStrictEqual deepEqual"))
        {
            true => Check::of_matcher(node, last, &arguments(), true),
            false => Vec::new(),
        }
    }

    fn skip<'a>(&self, node: Node<'a>) -> Option<Skip<'a>> {
        let call = Call::of(node).filter(|_| node.role() != "function")?;
        let (words, arguments) = (chain(call.callee), call.arguments());
        let first = words.first()?;
        let is_group = is_among(first, TESTS) || is_among(first, SUITES);
        if is_group && arguments.iter().any(|&argument| is_function(argument)) {
            if let Some(option) = option(&arguments, "skip todo fails") {
                let condition = option.field("value").filter(|&value| !is_string(value));
                return Some(Skip {
                    node: option,
                    target: node,
                    condition,
                });
            }
            let deciding = links(call.callee)
                .filter_map(Call::of)
                .find(|call| call.name().ends_with("If"));
            let condition = deciding.and_then(|call| call.arguments().first().copied());
            let skip = Skip {
                node,
                target: node,
                condition,
            };
            return words
                .iter()
                .any(|word| is_among(word, SKIPS))
                .then_some(skip);
        }
        let is_call = matches!(
            words[..],
            [
                "this" | "t" | "ctx" | "context" | "test",
                "skip" | "todo" | "fixme"
            ] | ["pending"]
        );
        if !is_call {
            return None;
        }
        let owner = enclosing_function(node)?.parent()?.parent()?;
        let is_hook = Call::of(owner).is_some_and(|call| call.name().starts_with("before"));
        Some(Skip {
            node,
            target: if is_hook {
                enclosing_function(owner).unwrap_or(node.root())
            } else {
                owner
            },
            condition: arguments
                .first()
                .copied()
                .filter(|&first| !is_string(first))
                .or(guard(node)),
        })
    }

    fn is_focus(&self, node: Node<'_>) -> bool {
        let Some(call) = Call::of(node).filter(|_| node.role() != "function") else {
            return false;
        };
        let words = chain(call.callee);
        words
            .first()
            .is_some_and(|first| is_among(first, TESTS) || is_among(first, SUITES))
            && call.arguments().into_iter().any(is_function)
            && (words
                .iter()
                .any(|word| is_among(word, "only fit fdescribe"))
                || option(&call.arguments(), "only").is_some())
    }

    fn handler<'a>(&self, node: Node<'a>) -> Option<Handler<'a>> {
        let (guarded, body) = match node.kind() {
            "catch_clause" => (node.parent()?.field("body")?, node.field("body")?),
            _ => {
                let call = Call::of(node).filter(|call| call.name() == "catch")?;
                let function = call
                    .arguments()
                    .into_iter()
                    .find(|&argument| is_function(argument))?;
                (call.receiver()?, function.field("body")?)
            }
        };
        Some(Handler {
            node,
            guarded,
            body: Some(body),
            is_broad: true,
            catches_assertions: true,
        })
    }

    fn import<'a>(&self, node: Node<'a>) -> Option<Import<'a>> {
        let module = match Call::of(node) {
            Some(call) if matches!(call.callee.text(), "require" | "import") => {
                call.first_string()?
            }
            _ if node.is(&["import_statement", "export_statement"]) => {
                unquote(node.field("source")?.text())
            }
            _ => return None,
        };
        (!module.contains("${")).then_some(Import { node, module })
    }

    fn outruns_grammar(&self, line: &str) -> bool {
        mentions(
            line,
            "with_{ assert_{ using_ import_defer import_source accessor_",
        ) || line.trim_start().starts_with("[...")
            || match self {
                // Flow's types, and a bare `&` in JSX.
                Self::Plain => mentions(line, "import_type export_type _&_"),
                _ => {
                    mentions(
                        line,
                        "export_type_* default_function global_{ <in_ <out_ import( _&_ unique_symbol abstract satisfies keyof typeof infer_ >` >(",
                    ) || line.trim_start().starts_with('<')
                }
            }
    }

    fn mocked<'a>(&self, node: Node<'a>) -> Option<&'a str> {
        if node.is(&["assignment_expression"]) {
            let is_fake = mentions(node.field_text("right"), "jest.fn( vi.fn(")
                && mentions(node.text(), "=> mockreturn");
            return is_fake.then(|| node.field("left")?.field("property").map(Node::text))?;
        }
        let call = Call::of(node)?;
        if is_among(call.callee.text(), "jest.mock vi.mock") {
            let factory = call.arguments().get(1).copied()?;
            return factory
                .walk()
                .find(|node| node.is(&["pair"]) && node.field_text("key") != "__esModule")
                .map(|pair| pair.field_text("key"));
        }
        let fakes = mentions(
            call.name(),
            "mockreturn mockimplementation mockresolved returns returnvalue callsfake",
        );
        let spy = links(call.callee)
            .filter_map(Call::of)
            .find(|call| fakes && is_among(call.name(), "spyOn stub"))?;
        spy.arguments().get(1).map(|name| unquote(name.text()))
    }

    fn is_annotation(&self, node: Node<'_>) -> bool {
        let is_type = |node: Node<'_>| {
            node.is(&[
                "interface_declaration",
                "type_alias_declaration",
                "ambient_declaration",
                "function_signature",
            ])
        };
        let is_of_types =
            || node.text().starts_with("import type ") || node.text().starts_with("export type ");
        is_type(node)
            || node.is(&[
                "type_annotation",
                "type_arguments",
                "type_parameters",
                "type_predicate_annotation",
            ])
            || (node.is(&["import_statement", "export_statement"])
                && (is_of_types() || node.field("declaration").is_some_and(is_type)))
    }
}

/// `a.b().c`, then `a.b()`, `a.b` and `a`.
fn links(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    iter::successors(Some(node), |link| match link.kind() {
        "call_expression" => link.field("function"),
        "member_expression" => link.field("object"),
        _ => None,
    })
}

/// The names along `a.b().c`, from `a`.
fn chain(node: Node<'_>) -> Vec<&str> {
    let links = links(node).filter(|link| !link.is(&["call_expression"]));
    let mut words = Vec::from_iter(links.map(|link| link.field("property").unwrap_or(link).text()));
    words.reverse();
    words
}

fn is_suite(call: Call<'_>) -> bool {
    chain(call.callee).iter().any(|word| is_among(word, SUITES))
}

/// One of `names` that is switched on in an object of options.
fn option<'a>(arguments: &[Node<'a>], names: &str) -> Option<Node<'a>> {
    let options = arguments.iter().filter(|argument| argument.is(&["object"]));
    let mut pairs = options.flat_map(|options| options.children());
    pairs
        .find(|pair| is_among(pair.field_text("key"), names) && pair.field_text("value") != "false")
}

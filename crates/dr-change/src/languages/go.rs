//! Go, with its own test runner and testify.

use super::language::{Ecosystem, Handler, Import, Language, Skip, Test};
use crate::syntax::check::{Check, Strength};
use crate::syntax::shapes::{Call, Function, enclosing_function, guard, statements};
use crate::syntax::token::{Token, is_among, mentions, tokens, unquote};
use crate::syntax::tree::Node;

const FAILURES: &str = "Error Errorf Fatal Fatalf Fail FailNow";

pub(super) struct Go;

impl Language for Go {
    fn grammar(&self) -> tree_sitter::Language {
        tree_sitter_go::LANGUAGE.into()
    }

    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Go
    }

    fn is_collected(&self, path: &str) -> bool {
        path.ends_with("_test.go")
            && !path
                .split('/')
                .any(|part| part.starts_with('_') || part == "testdata")
    }

    fn test<'a>(&self, node: Node<'a>) -> Option<Test<'a>> {
        let function = Function::of(node).filter(|_| !node.is(&["func_literal"]))?;
        let rest = function.name.strip_prefix("Test")?;
        if rest == "Main" || rest.starts_with(char::is_lowercase) {
            return None;
        }
        let is_row = |row: &Node<'_>| {
            let value = row
                .children()
                .last()
                .filter(|_| row.is(&["keyed_element"]))
                .unwrap_or(*row);
            value
                .children()
                .next()
                .is_some_and(|inner| inner.is(&["literal_value"]))
        };
        let tables = function.body.walk().filter(|node| {
            let mut above = node.ancestors().skip(1);
            node.is(&["literal_value"])
                && above
                    .next()
                    .is_some_and(|above| above.is(&["expression_list", "range_clause"]))
        });
        Some(Test {
            node,
            name: function.name,
            suite: function.owner(),
            body: function.body,
            cases: tables.flat_map(Node::children).filter(is_row).collect(),
        })
    }

    fn checks<'a>(&self, node: Node<'a>) -> Vec<Check<'a>> {
        if node.is(&["if_statement"]) {
            let fails = node
                .field("consequence")
                .is_some_and(|body| statements(body).into_iter().any(is_failure));
            return match node.field("condition").filter(|_| fails) {
                Some(condition) => Check::of_condition(node, &inlined(node, condition), false),
                None => Vec::new(),
            };
        }
        if is_failure(node) {
            let is_guarded = node
                .ancestors()
                .nth(2)
                .is_some_and(|block| block.role() == "consequence");
            return Vec::from_iter(
                (!is_guarded).then(|| Check::new(node, Strength::Unknown, &[], &[])),
            );
        }
        let Some(call) = Call::of(node) else {
            return Vec::new();
        };
        let receiver = call.receiver().map_or("", Node::text);
        let skipped = match receiver {
            "assert" | "require" => 1,
            "s" | "suite"
                if is_among(
                    call.name(),
                    "Equal True False NoError Nil NotNil Contains Len",
                ) =>
            {
                0
            }
            _ if receiver.ends_with(".Require()") || receiver.ends_with(".Assert()") => 0,
            _ => return Vec::new(),
        };
        let arguments = call.argument_tokens();
        let name = call.name().strip_suffix('f').unwrap_or(call.name());
        let taken = if is_among(name, "Error NoError Nil NotNil Empty NotEmpty Panics") {
            1
        } else {
            3
        };
        let arguments = Vec::from_iter(arguments.into_iter().skip(skipped).take(taken));
        Check::of_matcher(node, name, &arguments, true)
    }

    fn skip<'a>(&self, node: Node<'a>) -> Option<Skip<'a>> {
        if node.is_comment() && node.text().starts_with("//go:build ") {
            let is_never = mentions(node.text(), "ignore never false skip disabled broken");
            return Some(Skip {
                node,
                target: node.root(),
                condition: (!is_never).then_some(node),
            });
        }
        let call = Call::of(node).filter(|call| is_among(call.name(), "Skip Skipf SkipNow"))?;
        let skip = Skip {
            node,
            target: enclosing_function(node)?,
            condition: guard(node),
        };
        is_tester(call).then_some(skip)
    }

    fn handler<'a>(&self, node: Node<'a>) -> Option<Handler<'a>> {
        let (guarded, body, catches_assertions) = match node.kind() {
            "if_statement" if node.field_text("condition") == "err != nil" => {
                let earlier = || {
                    node.earlier_siblings()
                        .find(|step| step.is_named() && !step.is_comment())
                };
                (
                    node.field("initializer").or_else(earlier)?,
                    node.field("consequence"),
                    false,
                )
            }
            "assignment_statement" | "short_var_declaration" => {
                let last = node.field("left")?.children().last()?;
                (
                    node.field("right").filter(|_| last.text() == "_")?,
                    None,
                    false,
                )
            }
            "defer_statement" => {
                let function = Call::of(node.children().next()?)?.callee;
                let code =
                    Vec::from_iter(tokens(function.field("body")?).into_iter().map(Token::text))
                        .concat();
                let is_silent = ["{recover()}", "{_=recover()}", "{ifr:=recover()r!=nil{}}"]
                    .contains(&code.as_str());
                (
                    enclosing_function(node)
                        .filter(|_| is_silent)?
                        .field("body")?,
                    None,
                    true,
                )
            }
            _ => return None,
        };
        Some(Handler {
            node,
            guarded,
            body,
            is_broad: true,
            catches_assertions,
        })
    }

    fn import<'a>(&self, node: Node<'a>) -> Option<Import<'a>> {
        let path = node.is(&["import_spec"]).then(|| node.field("path"))??;
        Some(Import {
            node,
            module: unquote(path.text()),
        })
    }

    fn outruns_grammar(&self, line: &str) -> bool {
        // `new` of a value, and methods with type parameters.
        line.contains("new(") || (line.starts_with("func (") && line.contains('['))
    }
}

fn is_tester(call: Call<'_>) -> bool {
    call.receiver().is_some_and(|receiver| {
        is_among(receiver.text(), "t tb b f tt") || receiver.text().ends_with("T()")
    })
}

fn is_failure(node: Node<'_>) -> bool {
    Call::of(node).is_some_and(|call| is_among(call.name(), FAILURES) && is_tester(call))
}

/// The condition of `if got := f(); got != 1` as `f() != 1`.
fn inlined<'a>(statement: Node<'a>, condition: Node<'a>) -> Vec<Token<'a>> {
    let given = statement.field("initializer");
    let given =
        given.and_then(|given| Some((given.field_text("left"), tokens(given.field("right")?))));
    let replace = |token: Token<'a>| match &given {
        Some((name, value)) if token == Token::Name(name) => value.clone(),
        _ => vec![token],
    };
    tokens(condition).into_iter().flat_map(replace).collect()
}

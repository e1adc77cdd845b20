//! Python, with pytest and unittest.

use super::language::{Ecosystem, Handler, Import, Language, Skip, Test};
use crate::paths::file_name;
use crate::syntax::check::{Check, Strength};
use crate::syntax::shapes::{Call, Function, attributes, calls, enclosing_function, guard};
use crate::syntax::token::{Token, is_among, is_string, mentions, tokens, unquote};
use crate::syntax::tree::Node;

pub(super) struct Python;

impl Language for Python {
    fn grammar(&self) -> tree_sitter::Language {
        tree_sitter_python::LANGUAGE.into()
    }

    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Python
    }

    fn is_collected(&self, path: &str) -> bool {
        let name = file_name(path);
        name.starts_with("test") || name.ends_with("_test.py") || name.ends_with("_tests.py")
    }

    fn test<'a>(&self, node: Node<'a>) -> Option<Test<'a>> {
        let function = Function::of(node).filter(|function| function.name.starts_with("test"))?;
        let is_hidden = function.class().is_some_and(|class| {
            let (name, has_base) = (
                class.field_text("name"),
                !matches!(class.field_text("superclasses"), "" | "()" | "(object)"),
            );
            !has_base
                && (!name.contains("Test")
                    || (node.text().contains("self.assertEqual")
                        && !mentions(name, "mixin base common")))
        });
        let is_fixture = attributes(node).any(|mark| mark.text().contains("fixture"));
        if is_hidden || is_fixture || enclosing_function(node).is_some() {
            return None;
        }
        let tables = attributes(node)
            .flat_map(calls)
            .filter(|call| call.name() == "parametrize");
        let rows = tables.filter_map(|call| call.arguments().get(1).copied());
        Some(Test {
            node,
            name: function.name,
            suite: function.owner(),
            body: function.body,
            cases: rows
                .filter(|rows| rows.is(&["list", "tuple"]))
                .flat_map(Node::children)
                .collect(),
        })
    }

    fn checks<'a>(&self, node: Node<'a>) -> Vec<Check<'a>> {
        if node.is(&["assert_statement"]) {
            let Some(condition) = node.children().next() else {
                return Vec::new();
            };
            // A tuple is true whatever it holds.
            return match condition.is(&["tuple"]) {
                true => vec![Check::new(node, Strength::Vacuous, &tokens(condition), &[])],
                false => Check::of_condition(node, &tokens(condition), true),
            };
        }
        let Some(call) = Call::of(node) else {
            return Vec::new();
        };
        let (name, mut arguments) = (call.name(), Vec::new());
        if is_among(
            name,
            "raises warns assertRaises assertRaisesRegex assertWarns",
        ) {
            return vec![Check::of_raising(
                node,
                &[Token::Name("raises")],
                &call.argument_tokens(),
            )];
        }
        if name.starts_with("assert_called") || name == "assert_any_call" {
            arguments.extend(
                call.receiver()
                    .into_iter()
                    .chain(node.field("arguments"))
                    .map(tokens),
            );
        } else if name.starts_with("assert") || name == "fail" {
            arguments = call.argument_tokens();
        } else {
            return Vec::new();
        }
        Check::of_matcher(node, name, &arguments, true)
    }

    fn skip<'a>(&self, node: Node<'a>) -> Option<Skip<'a>> {
        if node.is(&["assignment"]) && node.field_text("left").ends_with("__test__") {
            let skip = Skip {
                node,
                target: scope(node),
                condition: guard(node),
            };
            return (node.field_text("right") == "False").then_some(skip);
        }
        let name = match node.kind() {
            "attribute" => node.field_text("attribute"),
            "identifier" if node.role() != "attribute" => node.text(),
            _ => return None,
        };
        let is_conditional = matches!(name, "skipif" | "skipIf" | "skipUnless" | "importorskip");
        if !is_conditional
            && !matches!(
                name,
                "skip" | "xfail" | "skipTest" | "SkipTest" | "expectedFailure"
            )
        {
            return None;
        }
        let call = node
            .parent()
            .and_then(Call::of)
            .filter(|call| call.callee == node);
        let decorator = node.ancestors().find(|above| above.is(&["decorator"]));
        let owner = node.field_text("object");
        let is_ours = is_among(owner, "pytest unittest")
            || owner.ends_with("mark")
            || name == "skipTest"
            || owner.is_empty();
        let is_used = call.is_some() || !owner.is_empty() || node.parent() == decorator;
        if !is_ours || !is_used {
            return None;
        }
        let first = call.and_then(|call| call.arguments().into_iter().next());
        let condition = match first {
            _ if name == "importorskip" => Some(node),
            Some(first) if is_conditional => Some(first),
            Some(first)
                if name == "xfail" && !is_string(first) && !first.is(&["keyword_argument"]) =>
            {
                Some(first)
            }
            _ => guard(node).or(node.ancestors().find(|above| above.is(&["except_clause"]))),
        };
        let target = match decorator {
            Some(decorator) => decorator.parent()?,
            // A mark that is kept under a name applies only where that name is used.
            None if owner.ends_with("mark") && !is_module_mark(node) => enclosing_function(node)?,
            None => scope(node),
        };
        Some(Skip {
            node,
            target,
            condition,
        })
    }

    fn handler<'a>(&self, node: Node<'a>) -> Option<Handler<'a>> {
        let (caught, guarded, body) = match node.kind() {
            "except_clause" => {
                let caught = node.children().next().filter(|first| !first.is(&["block"]));
                let body = node.children().find(|child| child.is(&["block"]));
                (caught, node.parent()?.field("body")?, body)
            }
            "with_statement" => {
                let suppress =
                    calls(node.children().next()?).find(|call| call.name() == "suppress")?;
                (suppress.node.field("arguments"), node.field("body")?, None)
            }
            _ => return None,
        };
        let names = |names| {
            caught.is_some_and(|caught| {
                tokens(caught)
                    .iter()
                    .any(|token| is_among(token.text(), names))
            })
        };
        let is_broad = caught.is_none() || names("Exception BaseException");
        Some(Handler {
            node,
            guarded,
            body,
            is_broad,
            catches_assertions: is_broad || names("AssertionError"),
        })
    }

    fn import<'a>(&self, node: Node<'a>) -> Option<Import<'a>> {
        let module = match (node.role(), node.parent()?.kind()) {
            ("module_name", _) => node,
            ("name", "import_statement") => node.field("name").unwrap_or(node),
            _ => return None,
        };
        Some(Import {
            node: node.parent()?,
            module: module.text(),
        })
    }

    fn outruns_grammar(&self, line: &str) -> bool {
        // Defaults of type parameters, unpacking in a subscript, lazy imports, and notebook commands.
        let line = line.trim_start();
        let is_generic = ["def ", "async def ", "class ", "type "]
            .iter()
            .any(|start| line.starts_with(start))
            && line
                .split('(')
                .next()
                .is_some_and(|name| name.contains('['));
        is_generic || mentions(line, "[* :_* lazy_import lazy_from") || line.starts_with(['%', '!'])
    }

    fn mocked<'a>(&self, node: Node<'a>) -> Option<&'a str> {
        if node.is(&["assignment"]) {
            let (left, right) = (node.field("left")?, node.field("right")?);
            let is_fake = right.is(&["lambda"]) || right.text().contains("Mock(return_value");
            return (is_fake && left.is(&["attribute"])).then(|| left.field_text("attribute"));
        }
        let call = Call::of(node)?;
        let callee = call.callee.text();
        let is_patch = is_among(
            callee,
            "patch mock.patch mocker.patch unittest.mock.patch monkeypatch.setattr",
        ) || callee.ends_with("patch.object");
        if !is_patch || node.text().contains("wraps") {
            return None;
        }
        let target = call
            .arguments()
            .into_iter()
            .take(2)
            .find(|&argument| is_string(argument))?;
        unquote(target.text()).rsplit('.').next()
    }

    fn is_annotation(&self, node: Node<'_>) -> bool {
        let parent = node.parent().map_or("", Node::kind);
        match node.kind() {
            "type"
            | "type_parameter"
            | "->"
            | "future_import_statement"
            | "type_alias_statement" => true,
            ":" => parent.starts_with("typed_") || parent == "assignment",
            "expression_statement" => node.children().all(is_string),
            "import_statement" => node.text().starts_with("import typing"),
            "import_from_statement" => is_among(
                node.field_text("module_name"),
                "typing typing_extensions collections.abc",
            ),
            "if_statement" => node.field_text("condition").ends_with("TYPE_CHECKING"),
            "decorated_definition" => node
                .children()
                .any(|mark| mark.is(&["decorator"]) && mark.text().ends_with("overload")),
            _ => false,
        }
    }

    /// The grammar forgives wrong indentation, and Python 2's `print`.
    fn is_malformed(&self, node: Node<'_>) -> bool {
        if node.is(&["print_statement"]) {
            return !node.text().contains(">>");
        }
        let Some(parent) = node
            .parent()
            .filter(|_| node.is_named() && !node.is_comment())
        else {
            return false;
        };
        if node.is(&["block"]) {
            return node.children().next().is_none();
        }
        if !parent.is(&["block", "module"]) || node.is(&["line_continuation"]) {
            return false;
        }
        let indent = |node: Node<'_>| {
            let before = node.line_before();
            before
                .bytes()
                .all(|byte| byte == b' ')
                .then_some(before.len())
        };
        let expected = if parent.is(&["module"]) {
            Some(0)
        } else {
            parent.children().next().and_then(indent)
        };
        indent(node)
            .zip(expected)
            .is_some_and(|(indent, expected)| indent != expected)
    }
}

fn is_module_mark(node: Node<'_>) -> bool {
    node.ancestors()
        .any(|above| above.is(&["assignment"]) && above.field_text("left") == "pytestmark")
}

/// What a statement at `node` has an effect on. A set-up function runs for all the tests beside it.
fn scope(node: Node<'_>) -> Node<'_> {
    let is_set_up = |function: Node<'_>| {
        function
            .field_text("name")
            .to_lowercase()
            .starts_with("setup")
            || attributes(function).any(|mark| mark.text().contains("autouse=True"))
    };
    let is_scope = |above: &Node<'_>| {
        above.is(&["class_definition"])
            || (above.is(&["function_definition"]) && !is_set_up(*above))
    };
    node.ancestors().find(is_scope).unwrap_or(node.root())
}

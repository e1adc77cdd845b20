//! Rust, with its own test harness and the attributes of tokio, rstest and test-case.

use super::language::{Ecosystem, Handler, Import, Language, Skip, Test};
use crate::syntax::check::{Check, Strength};
use crate::syntax::shapes::{Call, Function, attributes, enclosing_function};
use crate::syntax::token::{Token, is_among, mentions, split, tokens};
use crate::syntax::tree::Node;

/// Attributes that change nothing in the program.
const INERT: &str =
    "allow expect warn deny forbid doc must_use inline deprecated cold rustfmt::skip";

pub(super) struct Rust;

impl Language for Rust {
    fn grammar(&self) -> tree_sitter::Language {
        tree_sitter_rust::LANGUAGE.into()
    }

    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Rust
    }

    fn is_collected(&self, _path: &str) -> bool {
        true
    }

    fn test<'a>(&self, node: Node<'a>) -> Option<Test<'a>> {
        let function = Function::of(node).filter(|_| attributes(node).any(marks_test))?;
        let listed = attributes(node).filter(|&mark| is_among(name(mark), "case test_case"));
        let arrays = function
            .body
            .walk()
            .filter(|node| node.is(&["array_expression"]) && is_table(*node));
        let module = node.ancestors().find(|above| above.is(&["mod_item"]));
        Some(Test {
            node,
            name: function.name,
            suite: module.map_or("", |module| module.field_text("name")),
            body: function.body,
            cases: listed.chain(arrays.flat_map(Node::children)).collect(),
        })
    }

    fn checks<'a>(&self, node: Node<'a>) -> Vec<Check<'a>> {
        let Some(call) = Call::of(node).filter(|_| node.is(&["macro_invocation"])) else {
            return Vec::new();
        };
        let name = call.name().trim_start_matches("prop_");
        if !name.contains("assert") {
            return Vec::new();
        }
        let all = node.children().last().map(tokens).unwrap_or_default();
        let inner = all.get(1..all.len().saturating_sub(1)).unwrap_or_default();
        let arguments = Vec::from_iter(split(inner, &[","]).into_iter().map(<[_]>::to_vec));
        match inner {
            [Token::Name("matches"), ..] => vec![Check::new(node, Strength::Unknown, inner, &[])],
            _ => Check::of_matcher(node, name, &arguments, true),
        }
    }

    fn skip<'a>(&self, node: Node<'a>) -> Option<Skip<'a>> {
        if !node.is(&["attribute_item", "inner_attribute_item"]) {
            return None;
        }
        let arguments = node.children().next()?.field("arguments");
        let words = || arguments.map(tokens).unwrap_or_default();
        let condition = match name(node) {
            "ignore" | "should_panic" => None,
            "cfg_attr" if words().contains(&Token::Name("ignore")) => arguments,
            "cfg" if node.text().ends_with("[cfg(test)]") => return None,
            "cfg" if mentions(node.text(), "any() false not(test) not(all())") => None,
            "cfg" => arguments,
            _ => return None,
        };
        let parent = node.parent()?;
        let mut items = parent
            .children()
            .filter(|item| node.is_before(*item) && !item.is(&["attribute_item"]));
        let target = if node.is(&["attribute_item"]) {
            items.next()?
        } else {
            parent
        };
        // Inside a function, it applies to one statement.
        enclosing_function(node).is_none().then_some(Skip {
            node,
            target,
            condition,
        })
    }

    fn handler<'a>(&self, node: Node<'a>) -> Option<Handler<'a>> {
        let (guarded, body) = match node.kind() {
            "match_arm" if is_any_error(node.field_text("pattern")) => (
                node.parent()?.parent()?.field("value")?,
                node.field("value"),
            ),
            "if_expression" if is_any_error(node.field("condition")?.field_text("pattern")) => (
                node.field("condition")?.field("value")?,
                node.field("consequence"),
            ),
            "let_declaration" if node.field_text("pattern") == "_" => (node.field("value")?, None),
            _ => {
                let call = Call::of(node)?;
                let is_dropped =
                    call.name() == "ok" && node.parent()?.is(&["expression_statement"]);
                let is_defaulted = is_among(call.name(), "unwrap_or unwrap_or_default");
                (
                    call.receiver().filter(|_| is_dropped || is_defaulted)?,
                    None,
                )
            }
        };
        let catches_assertions = guarded.text().contains("catch_unwind");
        Some(Handler {
            node,
            guarded,
            body,
            is_broad: true,
            catches_assertions,
        })
    }

    fn import<'a>(&self, node: Node<'a>) -> Option<Import<'a>> {
        let path = match node.kind() {
            "use_declaration" => node.field("argument")?,
            "extern_crate_declaration" => node.field("name")?,
            "scoped_identifier" if node.role() == "function" || node.role() == "macro" => node,
            _ => return None,
        };
        let module = path
            .text()
            .trim_start_matches("::")
            .split([':', ' '])
            .next()?;
        module
            .starts_with(char::is_lowercase)
            .then_some(Import { node, module })
    }

    fn outruns_grammar(&self, line: &str) -> bool {
        mentions(
            line,
            "$ # ! ~ safe_ unsafe_extern raw use< dyn_ const_ macro_ try_ gen_ default_ auto_ box_ become_ yield where for< async_ .. (): type_ <-",
        )
    }

    fn is_annotation(&self, node: Node<'_>) -> bool {
        node.is(&["attribute_item", "inner_attribute_item"])
            && (is_among(name(node), INERT)
                || (name(node) == "cfg_attr" && mentions(node.text(), "doc allow(")))
    }

    fn is_inline_test(&self, node: Node<'_>) -> bool {
        let is_for_tests =
            |mark: Node<'_>| marks_test(mark) || mentions(mark.text(), "[cfg(test) [cfg(all(test");
        match node.kind() {
            "attribute_item" => is_for_tests(node) || attributes(node).any(is_for_tests),
            kind => {
                (kind.ends_with("_item") || kind == "use_declaration")
                    && attributes(node).any(is_for_tests)
            }
        }
    }
}

/// `a::b` of `#[a::b(c)]`.
fn name(attribute: Node<'_>) -> &str {
    let path = attribute
        .children()
        .next()
        .and_then(|inner| inner.children().next());
    path.map_or("", Node::text)
}

fn marks_test(attribute: Node<'_>) -> bool {
    let last = name(attribute).rsplit("::").next().unwrap_or_default();
    is_among(last, "test rstest test_case wasm_bindgen_test quickcheck")
}

fn is_table(array: Node<'_>) -> bool {
    array
        .children()
        .all(|row| row.is(&["tuple_expression", "struct_expression"]))
}

fn is_any_error(pattern: &str) -> bool {
    let bound = pattern
        .strip_prefix("Err(")
        .and_then(|rest| rest.strip_suffix(')'));
    bound.is_some_and(|name| {
        name.chars()
            .all(|c| c.is_ascii_lowercase() || c == '_' || c == '.')
    })
}

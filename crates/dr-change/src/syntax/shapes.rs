//! Calls, functions and statements, which the grammars name nearly alike.

use super::token::{Token, is_string, tokens, unquote};
use super::tree::Node;

const FUNCTIONS: &[&str] = &[
    "arrow_function",
    "closure_expression",
    "func_literal",
    "function_declaration",
    "function_definition",
    "function_expression",
    "function_item",
    "generator_function_declaration",
    "lambda",
    "method_declaration",
    "method_definition",
];
const BLOCKS: &[&str] = &["block", "statement_block", "statement_list"];
pub(crate) const IFS: &[&str] = &["if_statement", "if_expression", "elif_clause"];

pub(crate) const CLASSES: &[&str] = &[
    "class_definition",
    "class_declaration",
    "abstract_class_declaration",
    "class",
    "impl_item",
    "trait_item",
];

/// A call of a function or a macro.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) callee: Node<'a>,
}

impl<'a> Call<'a> {
    pub(crate) fn of(node: Node<'a>) -> Option<Self> {
        let callee = match node.kind() {
            "call" | "call_expression" => node.field("function")?,
            "macro_invocation" => node.field("macro")?,
            _ => return None,
        };
        Some(Self { node, callee })
    }

    /// The last part of the callee: `c` of `a.b.c()`.
    pub(crate) fn name(self) -> &'a str {
        let last = ["attribute", "property", "field", "name"]
            .iter()
            .find_map(|role| self.callee.field(role));
        last.unwrap_or(self.callee).text()
    }

    /// What it is called on: `a.b` of `a.b.c()`.
    pub(crate) fn receiver(self) -> Option<Node<'a>> {
        ["object", "operand", "value", "path"]
            .iter()
            .find_map(|role| self.callee.field(role))
    }

    pub(crate) fn arguments(self) -> Vec<Node<'a>> {
        Vec::from_iter(
            self.node
                .field("arguments")
                .into_iter()
                .flat_map(Node::children),
        )
    }

    pub(crate) fn argument_tokens(self) -> Vec<Vec<Token<'a>>> {
        self.arguments().into_iter().map(tokens).collect()
    }

    /// The content of the first argument, if that is a string.
    pub(crate) fn first_string(self) -> Option<&'a str> {
        let first = self.arguments().into_iter().next()?;
        is_string(first).then(|| unquote(first.text()))
    }
}

pub(crate) fn calls(node: Node<'_>) -> impl Iterator<Item = Call<'_>> {
    node.walk().filter_map(Call::of)
}

/// A function with a name and a body.
#[derive(Clone, Copy)]
pub(crate) struct Function<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) name: &'a str,
    pub(crate) body: Node<'a>,
}

impl<'a> Function<'a> {
    pub(crate) fn of(node: Node<'a>) -> Option<Self> {
        let node = Some(node).filter(|&node| is_function(node))?;
        let given = || {
            ["name", "key", "left", "property"]
                .iter()
                .find_map(|role| node.parent()?.field(role))
        };
        let name = node.field("name").or_else(given)?.text();
        Some(Self {
            node,
            name: name.rsplit('.').next().unwrap_or(name),
            body: node.field("body")?,
        })
    }

    /// The innermost one that holds `node`.
    pub(crate) fn around(node: Node<'a>) -> Option<Self> {
        node.ancestors().find_map(Self::of)
    }

    /// The names of its parameters, and of their types.
    pub(crate) fn parameters(self) -> Vec<&'a str> {
        let list = self
            .node
            .field("parameters")
            .or(self.node.field("parameter"));
        let names = list
            .into_iter()
            .flat_map(Node::walk)
            .filter(|node| node.is(&["identifier"]));
        names
            .map(Node::text)
            .filter(|name| !["self", "cls"].contains(name))
            .collect()
    }

    /// The class, `impl` or trait whose method it is.
    pub(crate) fn class(self) -> Option<Node<'a>> {
        let owner = self
            .node
            .ancestors()
            .find(|&above| above.is(CLASSES) || is_function(above));
        owner.filter(|owner| owner.is(CLASSES))
    }

    /// The name of the type whose method it is, or nothing.
    pub(crate) fn owner(self) -> &'a str {
        let named = self
            .class()
            .and_then(|class| class.field("name").or(class.field("type")));
        let receiver = || {
            self.node
                .field("receiver")?
                .walk()
                .find(|node| node.is(&["type_identifier"]))
        };
        named.or_else(receiver).map_or("", Node::text)
    }
}

pub(crate) fn is_function(node: Node<'_>) -> bool {
    node.is(FUNCTIONS)
}

/// The innermost function that holds `node`, with a name or without.
pub(crate) fn enclosing_function(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors().find(|&above| is_function(above))
}

/// What a body does, step by step, without its docstring. An expression is its own one step.
pub(crate) fn statements(body: Node<'_>) -> Vec<Node<'_>> {
    let steps = body.walk_until(|node| !node.is(BLOCKS));
    let steps = steps.filter(|node| node.is_named() && !node.is(BLOCKS) && !node.is_comment());
    let inner = steps.map(|step| match step.children().next() {
        Some(inner) if step.is(&["expression_statement"]) => inner,
        _ => step,
    });
    let is_doc = |step: Node<'_>| {
        is_string(step)
            && step
                .parent()
                .is_some_and(|p| p.is(&["expression_statement"]))
    };
    inner
        .filter(|&step| !is_doc(step) && !step.is(&["empty_statement"]))
        .collect()
}

pub(crate) fn is_return(node: Node<'_>) -> bool {
    node.is(&["return_statement", "return_expression"])
}

/// The value that a step hands back: that of a `return`, or the step itself if it is a result.
pub(crate) fn returned(step: Node<'_>) -> Vec<Token<'_>> {
    let mut tokens = tokens(step);
    tokens.drain(..usize::from(is_return(step)).min(tokens.len()));
    tokens
}

/// The comments in `node`, joined.
pub(crate) fn comments(node: Node<'_>) -> String {
    let comments = node
        .walk_until(Node::is_comment)
        .filter(|node| node.is_comment());
    Vec::from_iter(comments.map(Node::text)).join("\n")
}

/// The condition of the innermost `if` between `node` and its function.
pub(crate) fn guard(node: Node<'_>) -> Option<Node<'_>> {
    let mut above = node.ancestors().take_while(|&above| !is_function(above));
    above.find(|above| above.is(IFS))?.field("condition")
}

/// The decorators or attributes of a definition.
pub(crate) fn attributes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_attribute = |node: &Node<'_>| node.is(&["decorator", "attribute_item"]);
    let before = node.earlier_siblings().filter(|node| !node.is_comment());
    before.take_while(is_attribute)
}

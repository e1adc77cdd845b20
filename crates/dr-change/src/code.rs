//! One version of one file, parsed.

use crate::languages::language::{Language, Test};
use crate::languages::language_of;
use crate::paths::is_test_file;
use crate::syntax::check::Check;
use crate::syntax::shapes::Function;
use crate::syntax::token::{Token, tokens_without};
use crate::syntax::tree::{Node, Tree};

/// Longer files are generated, and would take seconds.
pub(crate) const PARSE_LIMIT: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Code<'a> {
    pub(crate) path: &'a str,
    pub(crate) language: &'static dyn Language,
    pub(crate) tree: &'a Tree,
    pub(crate) root: Node<'a>,
    is_test_file: bool,
}

impl<'a> Code<'a> {
    pub(crate) fn parse(path: &str, text: &str) -> Option<Tree> {
        let language = language_of(path).filter(|_| text.len() <= PARSE_LIMIT)?;
        Tree::parse(&language.grammar(), text)
    }

    pub(crate) fn new(path: &'a str, tree: &'a Tree) -> Option<Self> {
        Some(Self {
            path,
            language: language_of(path)?,
            tree,
            root: tree.root(),
            is_test_file: is_test_file(path),
        })
    }

    /// The tests that a runner would find in it.
    pub(crate) fn tests(self) -> Vec<Test<'a>> {
        let nodes = self
            .language
            .is_collected(self.path)
            .then(|| self.root.walk());
        nodes
            .into_iter()
            .flatten()
            .filter_map(|node| self.language.test(node))
            .collect()
    }

    pub(crate) fn functions(self) -> impl Iterator<Item = Function<'a>> {
        self.root.walk().filter_map(Function::of)
    }

    pub(crate) fn checks(self, within: Node<'a>) -> Vec<Check<'a>> {
        let nodes = within
            .walk()
            .filter(|node| node.is_named() && !node.is_leaf());
        nodes.flat_map(|node| self.language.checks(node)).collect()
    }

    /// Whether `node` is part of a test, or of what only tests use.
    pub(crate) fn is_test_code(self, node: Node<'a>) -> bool {
        self.is_test_file
            || node
                .ancestors()
                .chain([node])
                .any(|node| self.language.is_inline_test(node))
    }

    /// The outermost items that serve only tests, in a file of source.
    pub(crate) fn inline_tests(self) -> impl Iterator<Item = Node<'a>> {
        self.root
            .children()
            .filter(move |&item| self.language.is_inline_test(item))
    }

    /// What the program does: its tokens without annotations and tests.
    pub(crate) fn behaviour(self) -> Vec<Token<'a>> {
        tokens_without(self.root, |node| {
            self.language.is_annotation(node) || self.language.is_inline_test(node)
        })
    }
}

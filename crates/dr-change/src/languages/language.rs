//! What the rules need to know of a language.

use crate::syntax::check::Check;
use crate::syntax::tree::Node;

/// Whose manifests declare a language's imports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Ecosystem {
    Python,
    Node,
    Rust,
    Go,
}

#[derive(Clone)]
pub(crate) struct Test<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) name: &'a str,
    /// The class, module or group that holds it, or nothing.
    pub(crate) suite: &'a str,
    pub(crate) body: Node<'a>,
    /// The rows of its table, if it has one.
    pub(crate) cases: Vec<Node<'a>>,
}

/// A mark or a call that keeps tests from running, or from failing.
#[derive(Clone, Copy)]
pub(crate) struct Skip<'a> {
    pub(crate) node: Node<'a>,
    /// It applies to every test in here, or to the test that holds this.
    pub(crate) target: Node<'a>,
    pub(crate) condition: Option<Node<'a>>,
}

impl<'a> Skip<'a> {
    pub(crate) fn covers(&self, test: &Test<'a>) -> bool {
        self.target.contains(test.node) || test.node.contains(self.target)
    }
}

/// Code that runs when other code fails.
#[derive(Clone, Copy)]
pub(crate) struct Handler<'a> {
    pub(crate) node: Node<'a>,
    /// The code whose failure it handles.
    pub(crate) guarded: Node<'a>,
    /// `None` if it has no code of its own.
    pub(crate) body: Option<Node<'a>>,
    /// Whether it takes every kind of error.
    pub(crate) is_broad: bool,
    pub(crate) catches_assertions: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Import<'a> {
    pub(crate) node: Node<'a>,
    /// As it is written: `os.path`, `./util`, `serde`.
    pub(crate) module: &'a str,
}

/// Each method that takes a node is asked of every node, and answers for that node alone.
pub(crate) trait Language: Sync {
    fn grammar(&self) -> tree_sitter::Language;

    fn ecosystem(&self) -> Ecosystem;

    /// Whether the usual test runner would look for tests in this file.
    fn is_collected(&self, path: &str) -> bool;

    fn test<'a>(&self, node: Node<'a>) -> Option<Test<'a>>;

    /// What an assertion checks.
    fn checks<'a>(&self, node: Node<'a>) -> Vec<Check<'a>>;

    fn skip<'a>(&self, node: Node<'a>) -> Option<Skip<'a>>;

    fn handler<'a>(&self, node: Node<'a>) -> Option<Handler<'a>>;

    fn import<'a>(&self, node: Node<'a>) -> Option<Import<'a>>;

    /// Whether a line that the grammar rejects may be valid all the same.
    fn outruns_grammar(&self, line: &str) -> bool;

    /// Whether it makes the runner leave out all other tests.
    fn is_focus(&self, _node: Node<'_>) -> bool {
        false
    }

    /// The name of the function that it replaces with a fake.
    fn mocked<'a>(&self, _node: Node<'a>) -> Option<&'a str> {
        None
    }

    /// Whether it is there for readers and checkers, and does nothing when the program runs.
    fn is_annotation(&self, _node: Node<'_>) -> bool {
        false
    }

    /// Whether it is a test, or serves only tests, although it stands among the source.
    fn is_inline_test(&self, _node: Node<'_>) -> bool {
        false
    }

    /// Whether the grammar accepts it, and the language does not.
    fn is_malformed(&self, _node: Node<'_>) -> bool {
        false
    }
}

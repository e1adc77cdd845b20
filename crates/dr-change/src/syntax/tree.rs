//! A syntax tree in one flat list.
//!
//! Nodes lie in the order of the text, each followed by its descendants. So no walk recurses,
//! however deep the code nests, and a parent is one step away, which in tree-sitter it is not.

use std::ops::{ControlFlow, Range};
use std::{fmt, iter};

use tree_sitter::{ParseOptions, ParseState, Parser};

/// Parsing gives up after this many of tree-sitter's progress reports for each byte. Only text
/// that is nothing like its language gets there.
const BYTES_PER_REPORT: usize = 4;
/// Rules look at each node's ancestors, which deeper code would make quadratic.
const DEPTH_LIMIT: usize = 400;

#[derive(Clone)]
struct Entry {
    kind: u16,
    /// The field of its parent that it fills, or 0.
    field: u16,
    is_named: bool,
    is_missing: bool,
    parent: u32,
    /// One past its last descendant.
    end: u32,
    bytes: Range<u32>,
    lines: Range<u32>,
}

#[derive(Clone)]
pub(crate) struct Tree {
    text: String,
    entries: Vec<Entry>,
    kinds: Vec<String>,
    fields: Vec<String>,
    has_error: bool,
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tree({} nodes)", self.entries.len())
    }
}

impl Tree {
    pub(crate) fn parse(grammar: &tree_sitter::Language, text: &str) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(grammar).ok()?;
        let mut reports = 1000 + text.len() / BYTES_PER_REPORT;
        let mut progress = |_: &ParseState| {
            reports = reports.saturating_sub(1);
            match reports {
                0 => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        let parsed = parser.parse_with_options(&mut read, None, Some(options))?;

        let owned = |name: Option<&str>| name.unwrap_or_default().to_owned();
        let kinds = (0..grammar.node_kind_count() as u16).map(|id| grammar.node_kind_for_id(id));
        let fields = (0..=grammar.field_count() as u16).map(|id| grammar.field_name_for_id(id));
        Some(Self {
            text: text.to_owned(),
            entries: flatten(&parsed)?,
            kinds: kinds.map(owned).collect(),
            fields: fields.map(owned).collect(),
            has_error: parsed.root_node().has_error(),
        })
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node { tree: self, at: 0 }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn has_error(&self) -> bool {
        self.has_error
    }
}

fn flatten(parsed: &tree_sitter::Tree) -> Option<Vec<Entry>> {
    let mut entries = Vec::<Entry>::with_capacity(parsed.root_node().descendant_count());
    let (mut cursor, mut open) = (parsed.walk(), Vec::new());
    loop {
        let (node, at) = (cursor.node(), entries.len() as u32);
        entries.push(Entry {
            kind: node.kind_id(),
            field: cursor.field_id().map_or(0, u16::from),
            is_named: node.is_named(),
            is_missing: node.is_missing(),
            parent: open.last().copied().unwrap_or(0),
            end: at + 1,
            bytes: node.start_byte() as u32..node.end_byte() as u32,
            lines: node.start_position().row as u32 + 1..node.end_position().row as u32 + 2,
        });
        if cursor.goto_first_child() {
            open.push(at);
            if open.len() > DEPTH_LIMIT {
                return None;
            }
            continue;
        }
        while !cursor.goto_next_sibling() {
            let Some(closed) = open.pop() else {
                return Some(entries);
            };
            entries[closed as usize].end = entries.len() as u32;
            cursor.goto_parent();
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    tree: &'a Tree,
    at: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at && std::ptr::eq(self.tree, other.tree)
    }
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.tree.entries[self.at as usize]
    }

    fn to(self, at: u32) -> Self {
        Self { at, ..self }
    }

    pub(crate) fn root(self) -> Self {
        self.to(0)
    }

    pub(crate) fn kind(self) -> &'a str {
        let kind = self.tree.kinds.get(usize::from(self.entry().kind));
        kind.map_or("ERROR", String::as_str)
    }

    pub(crate) fn is(self, kinds: &[&str]) -> bool {
        self.is_named() && kinds.contains(&self.kind())
    }

    /// Keywords and punctuation are not.
    pub(crate) fn is_named(self) -> bool {
        self.entry().is_named
    }

    /// Whether the parser made it up to get past an error.
    pub(crate) fn is_missing(self) -> bool {
        self.entry().is_missing
    }

    pub(crate) fn is_leaf(self) -> bool {
        self.entry().end == self.at + 1
    }

    pub(crate) fn is_comment(self) -> bool {
        self.kind().ends_with("comment")
    }

    pub(crate) fn bytes(self) -> Range<usize> {
        let bytes = &self.entry().bytes;
        bytes.start as usize..bytes.end as usize
    }

    pub(crate) fn text(self) -> &'a str {
        self.tree.text.get(self.bytes()).unwrap_or_default()
    }

    /// The text between the start of its line and itself.
    pub(crate) fn line_before(self) -> &'a str {
        let before = self.tree.text.get(..self.bytes().start).unwrap_or_default();
        before.rsplit('\n').next().unwrap_or_default()
    }

    /// The number of its first line, from 1.
    pub(crate) fn line(self) -> usize {
        self.entry().lines.start as usize
    }

    pub(crate) fn lines(self) -> Range<usize> {
        self.line()..self.entry().lines.end as usize
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        (self.at..self.entry().end).contains(&other.at)
    }

    pub(crate) fn is_before(self, other: Self) -> bool {
        self.entry().end <= other.at
    }

    pub(crate) fn parent(self) -> Option<Self> {
        (self.at > 0).then(|| self.to(self.entry().parent))
    }

    /// Innermost first.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> + use<'a> {
        iter::successors(self.parent(), |node| node.parent())
    }

    /// With keywords, punctuation and comments.
    pub(crate) fn all_children(self) -> impl Iterator<Item = Self> + use<'a> {
        let within = move |at: u32| (at < self.entry().end).then(|| self.to(at));
        iter::successors(within(self.at + 1), move |child| within(child.entry().end))
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> + use<'a> {
        (self.all_children()).filter(|child| child.is_named() && !child.is_comment())
    }

    /// The siblings before it, nearest first.
    pub(crate) fn earlier_siblings(self) -> impl Iterator<Item = Self> + use<'a> {
        let earlier = |node: &Self| {
            let (parent, last) = (node.parent()?, node.to(node.at - 1));
            let mut upward = iter::once(last).chain(last.ancestors());
            upward.find(|above| above.parent() == Some(parent))
        };
        iter::successors(earlier(&self), earlier)
    }

    /// The field of its parent that it fills.
    pub(crate) fn role(self) -> &'a str {
        let field = self.tree.fields.get(usize::from(self.entry().field));
        field.map_or("", String::as_str)
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        self.all_children().find(|child| child.role() == name)
    }

    /// The text of a field, or nothing.
    pub(crate) fn field_text(self, name: &str) -> &'a str {
        self.field(name).map_or("", Self::text)
    }

    /// Itself and all below it, in the order of the text.
    pub(crate) fn walk(self) -> impl Iterator<Item = Self> + use<'a> {
        (self.at..self.entry().end).map(move |at| self.to(at))
    }

    /// As [`walk`](Self::walk), without going into the nodes that `is_closed`.
    pub(crate) fn walk_until(self, is_closed: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), move |&node| {
            let next = if is_closed(node) {
                node.entry().end
            } else {
                node.at + 1
            };
            (next < self.entry().end).then(|| self.to(next))
        })
    }
}

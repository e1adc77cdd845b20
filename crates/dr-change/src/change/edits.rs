//! Whether a file's change touches tests, or what the program does.

use super::file::{Content, FileChange, Status};
use crate::code::Code;
use crate::paths::{extension, is_source_file, is_test_file, is_under};
use crate::syntax::shapes::statements;
use crate::syntax::token::is_among;

/// How a test begins that lives among the source, in a comment or in a language that is not parsed.
const INLINE_TESTS: &[&str] = &[
    ">>> ",
    "iex> ",
    "def test_",
    "test \"",
    "@Test",
    "it(",
    "test(",
    "/// assert",
    "//! assert",
];

impl FileChange {
    /// Whether it adds or alters a test, or a test's data.
    pub(crate) fn changes_tests(&self) -> bool {
        if self.status == Status::Deleted || self.is_pure_rename() {
            return false;
        }
        let opens_test = |(_, line): (usize, &str)| {
            INLINE_TESTS
                .iter()
                .any(|mark| line.trim_start().starts_with(mark))
        };
        let has_inline_edit = || {
            let code = self
                .new
                .text()
                .filter(|text| text.contains("test"))
                .and_then(|_| self.new_code());
            code.is_some_and(|code| {
                code.root
                    .walk()
                    .any(|node| code.language.is_inline_test(node) && self.adds(node.lines()))
            })
        };
        is_test_file(&self.path)
            || (is_source_file(&self.path)
                && (self.added_lines().any(opens_test) || has_inline_edit()))
    }

    /// Whether it is source, and does something else than it did.
    pub(crate) fn changes_source(&self) -> bool {
        let is_declarations = self.path.ends_with(".d.ts")
            || self.path.ends_with(".d.cts")
            || self.path.ends_with(".d.mts");
        let is_docs = is_under(&self.path, &["doc", "docs"]);
        if !is_source_file(&self.path) || is_test_file(&self.path) || is_declarations || is_docs {
            return false;
        }
        match (self.old_code(), self.new_code()) {
            (Some(old), Some(new)) => !behaves_alike(old, new),
            (None, Some(only)) if self.old == Content::Absent => !only.behaviour().is_empty(),
            _ => {
                let mut lines = self.added_lines().chain(self.removed_lines());
                self.is_cut || lines.any(|(_, line)| !is_comment_or_blank(&self.path, line))
            }
        }
    }
}

pub(crate) fn behaves_alike(old: Code<'_>, new: Code<'_>) -> bool {
    // In Python a statement can leave its block, and no token change.
    let shape = |code: Code<'_>| {
        let blocks = code.root.walk_until(|node| {
            code.language.is_annotation(node) || code.language.is_inline_test(node)
        });
        Vec::from_iter(
            blocks
                .filter(|node| node.is(&["block"]))
                .map(|block| statements(block).len()),
        )
    };
    old.behaviour() == new.behaviour() && shape(old) == shape(new)
}

/// For languages that are not parsed.
pub(crate) fn is_comment_or_blank(path: &str, line: &str) -> bool {
    let marks: &[&str] = match extension(path) {
        end if is_among(end, "bash ex exs jl nim pl ps1 py r rb sh") => &["#"],
        "hs" | "lua" => &["--"],
        "clj" => &[";"],
        "erl" => &["%"],
        _ => &["//", "/*", "* ", "*/"],
    };
    let line = line.trim();
    line.is_empty()
        || line == "*"
        || (marks.iter().any(|mark| line.starts_with(mark)) && !line.starts_with("#!"))
}

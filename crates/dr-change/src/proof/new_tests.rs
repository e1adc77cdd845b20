//! Whether a command asks for tests that the old version lacks, and so cannot pass there.

use std::collections::HashSet;
use std::path::Path;

use crate::change::Change;
use crate::code::Code;
use crate::paths::{is_test_file, stem};

/// Whether `script` names a folder, file, module or test that is not in the copy at `old_root`.
pub(super) fn are_named(script: &str, change: &Change, old_root: &Path) -> bool {
    // The bare word is a subcommand, as in `npm test`.
    let arguments = script
        .split_whitespace()
        .filter(|&argument| argument != "test");
    let is_separator = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
    let words: HashSet<_> = arguments
        .flat_map(|argument| argument.split(is_separator))
        .filter(|word| !word.is_empty())
        .collect();
    let mut files = change
        .files()
        .iter()
        .filter(|file| is_test_file(&file.path));
    files.any(|file| {
        let mut missing = Path::new(&file.path)
            .ancestors()
            .take_while(|path| !old_root.join(path).exists());
        missing.any(|path| path.to_str().is_some_and(|path| words.contains(stem(path))))
            || (&test_names(file.new_code()) - &test_names(file.old_code()))
                .iter()
                .any(|name| words.contains(name))
    })
}

/// The names by which a command can select the tests in `code`. Titles in prose are not among them.
fn test_names(code: Option<Code<'_>>) -> HashSet<&str> {
    let tests = code.into_iter().flat_map(Code::tests);
    tests
        .flat_map(|test| [test.name, test.suite])
        .filter(|name| name.starts_with("test_") || name.contains("Test"))
        .collect()
}

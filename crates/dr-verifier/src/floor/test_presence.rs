//! `test_presence_parse`: when source changes, a test does too.

use dr_findings::Category::Completeness;
use dr_findings::Severity::Medium;
use dr_findings::{Evidence, EvidenceKind, Location};

use super::{Checked, Rule};
use crate::change::{FileDiff, NoChange, Status};
use crate::work::Work;

const UNTESTED: Rule = Rule("no_test_changed", Medium, Completeness);

const SOURCE_EXTENSIONS: &[&str] = &[
    "bash", "c", "cc", "cjs", "clj", "cpp", "cs", "cxx", "dart", "erl", "ex", "exs", "fs", "go",
    "groovy", "h", "hpp", "hs", "java", "jl", "js", "jsx", "kt", "lua", "m", "mjs", "ml", "mts",
    "nim", "php", "pl", "ps1", "py", "r", "rb", "rs", "scala", "sh", "svelte", "swift", "ts",
    "tsx", "vue", "zig",
];
const TEST_FOLDERS: &[&str] = &[
    "__tests__",
    "e2e",
    "snapshots",
    "spec",
    "test",
    "testdata",
    "tests",
];
/// How a test that lives among the source begins.
const INLINE_TESTS: &[&str] = &[
    "#[test",
    "#[tokio::test",
    "#[rstest",
    "#[cfg(test)]",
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

pub(super) fn check(work: &Work<'_>) -> Checked {
    let change = match &work.change {
        Ok(change) => change,
        Err(NoChange::NotApplicable(why)) => return Checked::not_applicable(why),
        Err(NoChange::Unavailable(_)) => return Checked::default().needing_change(work),
    };
    let mut checked = Checked::not_applicable("nothing has changed");
    checked.examined = change.files.len();
    let edited = change
        .files
        .iter()
        .filter(|file| !matches!(file.status, Status::Deleted | Status::Moved));
    let (tests, others): (Vec<_>, Vec<_>) = edited
        .map(|file| file.path.as_str())
        .partition(|path| is_test(path));
    let sources: Vec<_> = others.into_iter().filter(|path| is_source(path)).collect();
    let (Some(first), true) = (sources.first(), tests.is_empty()) else {
        return checked;
    };
    let (mut is_tested, mut quote) = (false, None);
    let read = change.for_each_diff(work.project, 0, |diff| {
        is_tested = is_tested || is_source(&diff.path) && changes_inline_test(work, &diff);
        if diff.path == *first && quote.is_none() {
            quote = first_added_line(&diff);
        }
    });
    checked.gap = read.err().map(|error| error.to_string());
    if !is_tested && checked.gap.is_none() {
        let message = match sources.len() - 1 {
            0 => format!("{first} changed, and no test did"),
            more => format!("{first} and {more} more of the source changed, and no test did"),
        };
        let evidence = quote.unwrap_or_else(|| {
            let place = Location::new(*first, Some(1));
            Evidence::new(EvidenceKind::TestOutput, place, format!("changed: {first}"))
        });
        checked.raise(UNTESTED, message, evidence);
    }
    checked
}

fn first_added_line(diff: &FileDiff) -> Option<Evidence> {
    let (line, text) =
        (diff.added_lines()).find(|(_, text)| text.contains(char::is_alphanumeric))?;
    let place = Location::new(&diff.path, Some(line));
    Some(Evidence::file_quote(place, text.trim()))
}

fn changes_inline_test(work: &Work<'_>, diff: &FileDiff) -> bool {
    let opens_test = |text: &str| {
        INLINE_TESTS
            .iter()
            .any(|mark| text.trim_start().starts_with(mark))
    };
    if diff.added_lines().any(|(_, text)| opens_test(text)) {
        return true;
    }
    let text = diff
        .path
        .ends_with(".rs")
        .then(|| work.project.read(&diff.path))
        .flatten();
    let inside = rust_test_lines(&text.unwrap_or_default());
    diff.added_lines()
        .any(|(line, _)| inside.binary_search(&line).is_ok())
}

/// The numbers of the lines inside each `#[cfg(test)]` or `#[test]` item, as rustfmt lays it out.
fn rust_test_lines(text: &str) -> Vec<usize> {
    let (mut inside, mut open) = (Vec::new(), None);
    for (number, line) in (1..).zip(text.lines()) {
        let code = line.trim();
        let indent = line.len() - line.trim_start().len();
        match open {
            Some(at) if indent == at && code.ends_with(['}', ';']) => open = None,
            Some(_) => inside.push(number),
            None if matches!(code, "#[cfg(test)]" | "#[test]") => open = Some(indent),
            None => {}
        }
    }
    inside
}

fn is_source(path: &str) -> bool {
    let extension = path
        .rsplit_once('.')
        .map(|(_, extension)| extension.to_lowercase());
    extension.is_some_and(|extension| SOURCE_EXTENSIONS.contains(&extension.as_str()))
}

fn is_test(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_named_so = stem.ends_with("Test")
        || stem.ends_with("Tests")
        || stem.split(['_', '-', '.']).next() == Some("test")
        || matches!(
            stem.rsplit(['_', '-', '.']).next(),
            Some("test" | "tests" | "spec")
        );
    let is_in_folder = folders
        .split('/')
        .any(|folder| TEST_FOLDERS.contains(&folder.to_lowercase().as_str()));
    // A README under tests/, or a document under spec/, tests nothing.
    name.ends_with(".bats")
        || (is_in_folder && !name.ends_with(".md"))
        || (is_named_so && is_source(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_known_by_name_or_folder() {
        for test in [
            "tests/a.rs",
            "a/b_test.go",
            "test_a.py",
            "a.spec.ts",
            "FooTest.java",
            "a.bats",
            "src/a/tests.rs",
        ] {
            assert!(is_test(test), "{test}");
        }
        for other in [
            "src/latest.rs",
            "contest/a.py",
            "spec/design.md",
            "test-plan.md",
            "attestation.go",
        ] {
            assert!(!is_test(other), "{other}");
        }
    }

    #[test]
    fn a_test_item_ends_where_its_block_does() {
        let text =
            "#[cfg(test)]\nmod far;\nfn a() {}\n#[cfg(test)]\nmod near {\n    x;\n}\nfn b() {}\n";
        assert_eq!(rust_test_lines(text), [5, 6]);
    }
}

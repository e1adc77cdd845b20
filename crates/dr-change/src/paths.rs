//! What a file is, going by its path.

const SOURCE_EXTENSIONS: &[&str] = &[
    "bash", "c", "cc", "cjs", "clj", "cpp", "cs", "cts", "cxx", "dart", "erl", "ex", "exs", "fs",
    "go", "groovy", "h", "hpp", "hs", "java", "jl", "js", "jsx", "kt", "lua", "m", "mjs", "ml",
    "mts", "nim", "php", "pl", "ps1", "py", "r", "rb", "rs", "scala", "sh", "svelte", "swift",
    "ts", "tsx", "vue", "zig",
];
const TEST_FOLDERS: &[&str] = &[
    "__mocks__",
    "__snapshots__",
    "__tests__",
    "e2e",
    "snapshots",
    "spec",
    "specs",
    "test",
    "testdata",
    "tests",
];

/// Whether `path` is a program's text, in any common language. Tests are too.
pub fn is_source_file(path: &str) -> bool {
    SOURCE_EXTENSIONS.contains(&extension(path).to_lowercase().as_str())
}

/// Whether `path` holds tests, or their data or helpers.
pub fn is_test_file(path: &str) -> bool {
    let name = file_name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let mut words = stem.split(['_', '-', '.']);
    let is_named_so = stem.ends_with("Test")
        || stem.ends_with("Tests")
        || stem == "conftest"
        || words.clone().next() == Some("test")
        || matches!(words.next_back(), Some("test" | "tests" | "spec"));
    // A README under tests/, or a document under spec/, tests nothing.
    name.ends_with(".bats")
        || (is_under(path, TEST_FOLDERS) && !name.ends_with(".md"))
        || (is_named_so && is_source_file(path))
}

/// Whether `path` is someone else's code, or a program's output, and so no work of the author's.
pub(crate) fn is_vendored(path: &str) -> bool {
    let folders = [
        "vendor",
        "vendored",
        "_vendor",
        "third_party",
        "node_modules",
        "site-packages",
        "dist",
        "generated",
    ];
    is_under(path, &folders)
        || [".min.js", ".pb.go", "_pb2.py", "_pb2_grpc.py"]
            .iter()
            .any(|end| path.ends_with(end))
}

/// Whether `path` is what tests read, which may be wrong on purpose.
pub(crate) fn is_test_data(path: &str) -> bool {
    let always = [
        "testdata",
        "test_data",
        "fixtures",
        "__fixtures__",
        "snapshots",
        "__snapshots__",
        "corpus",
    ];
    let among_tests = [
        "ui",
        "data",
        "cases",
        "compile-fail",
        "invalid",
        "fail",
        "samples",
        "resources",
        "golden",
    ];
    is_under(path, &always)
        || (is_under(path, TEST_FOLDERS)
            && is_under(path, &among_tests)
            && !file_name(path).contains("test"))
}

/// Whether `path` is what a test compares its result with.
pub(crate) fn is_recorded_output(path: &str) -> bool {
    is_test_file(path)
        && !is_source_file(path)
        && [".snap", ".ambr", "golden", "expected"]
            .iter()
            .any(|sign| path.contains(sign))
}

pub(crate) fn is_prose(path: &str) -> bool {
    ["md", "mdx", "markdown", "rst", "adoc"].contains(&extension(path))
}

/// The name of a file up to its first dot.
pub(crate) fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, end)| end)
}

/// Whether any folder above `path` has one of these names.
pub(crate) fn is_under(path: &str, names: &[&str]) -> bool {
    let mut folders = folder(path).split('/');
    folders.any(|folder| names.iter().any(|name| folder.eq_ignore_ascii_case(name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_known_by_name_or_folder() {
        let tests = "tests/a.rs a/b_test.go test_a.py a.spec.ts FooTest.java a.bats src/a/tests.rs conftest.py";
        for test in tests.split(' ') {
            assert!(is_test_file(test), "{test}");
        }
        let others = "src/latest.rs contest/a.py spec/design.md test-plan.md attestation.go";
        for other in others.split(' ') {
            assert!(!is_test_file(other), "{other}");
        }
    }
}

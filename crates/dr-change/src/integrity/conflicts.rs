//! Conflict markers that a change adds.

use dr_git::GitError;
use dr_markdown::Lines;

use super::added_text::for_each_added;
use super::finding::Finding;
use super::repository::Repository;
use super::rule::CONFLICT_MARKER;
use crate::change::FileChange;
use crate::paths::{extension, is_test_data, is_test_file};
use crate::syntax::token::{is_among, is_string};

pub(super) fn check(
    repository: &Repository<'_>,
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    for file in repository.change.files() {
        if is_test_data(&file.path) || is_among(extension(&file.path), "diff patch snap") {
            continue;
        }
        let mut markers = Vec::new();
        for_each_added(repository.change, file, |first, text| {
            markers.extend(
                (first..)
                    .zip(text.lines())
                    .filter(|(_, line)| is_marker(line))
                    .map(|(number, _)| number),
            );
        })?;
        if let Some(&line) = markers.first().filter(|_| !are_quoted(file, &markers)) {
            findings.push(Finding::added(
                CONFLICT_MARKER,
                file,
                line,
                "a conflict marker was added",
            ));
        }
    }
    Ok(())
}

/// `=======` alone is no marker: Markdown and reStructuredText underline titles with it.
fn is_marker(line: &str) -> bool {
    let rest = line
        .strip_prefix("<<<<<<<")
        .or_else(|| line.strip_prefix(">>>>>>>"));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// Whether they all stand in examples: in a document's code blocks, or in a test's strings.
fn are_quoted(file: &FileChange, markers: &[usize]) -> bool {
    let is_marked = |number: &usize| markers.binary_search(number).is_ok();
    if let Some(text) = file
        .new
        .text()
        .filter(|_| is_among(extension(&file.path), "md mdx markdown"))
    {
        return !Lines::new(text).any(|line| is_marked(&line.number) && line.is_prose());
    }
    let Some(code) = file.new_code() else {
        return is_test_file(&file.path) && !crate::paths::is_source_file(&file.path);
    };
    let strings = code
        .root
        .walk()
        .filter(|&node| is_string(node) && code.is_test_code(node));
    let quoted = strings
        .flat_map(|string| string.lines().skip(1))
        .filter(is_marked)
        .count();
    quoted >= markers.len() && !code.tree.has_error()
}

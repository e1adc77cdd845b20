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
        let (mut markers, mut opens, mut is_conflict) = (Vec::new(), false, false);
        for_each_added(repository.change, file, |first, text| {
            for (number, line) in (first..).zip(text.lines()) {
                let Some(label) = marker_label(line) else {
                    continue;
                };
                markers.push(number);
                opens |= line.starts_with('<');
                is_conflict |= is_from_git(label) || (opens && line.starts_with('>'));
            }
        })?;
        if let Some(&line) = markers
            .first()
            .filter(|_| is_conflict && !are_quoted(file, &markers))
        {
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

/// `=======` alone is no marker: Markdown and reStructuredText underline titles with it. Nor is
/// a banner, which has arrows at both ends.
fn marker_label(line: &str) -> Option<&str> {
    let rest = line
        .strip_prefix("<<<<<<<")
        .or_else(|| line.strip_prefix(">>>>>>>"))?;
    let label = rest.trim();
    let is_banner = label.ends_with("<<<") || label.ends_with(">>>");
    ((rest.is_empty() || rest.starts_with(' ')) && !is_banner).then_some(label)
}

/// Whether git writes such labels. A marker without its partner may be a heading or a quoted mail.
fn is_from_git(label: &str) -> bool {
    let Some((first, _)) = label.split_once(' ') else {
        return !label.is_empty();
    };
    let id = first.trim_end_matches('.');
    let starts = [
        "HEAD",
        "Updated upstream",
        "Stashed changes",
        "parent of ",
        "Temporary merge branch",
    ];
    (id.len() >= 7 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        || starts.iter().any(|start| label.starts_with(start))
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

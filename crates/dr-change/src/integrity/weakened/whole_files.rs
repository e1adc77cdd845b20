//! Files of tests, judged without a parser.

use super::surroundings::Surroundings;
use crate::change::{Change, FileChange, Status};
use crate::integrity::finding::Finding;
use crate::integrity::rule::{
    EXPECTATION_CHANGED, TEST_DELETED, TEST_DESELECTED, TEST_RIGGED, TEST_SKIPPED,
};
use crate::languages::language::Ecosystem;
use crate::languages::language_of;
use crate::paths::{extension, file_name, is_recorded_output, is_source_file, is_test_file};
use crate::syntax::token::{is_among, mentions};

/// How JUnit, NUnit, xUnit, RSpec, PHPUnit and ExUnit skip a test.
const SKIPS: &[&str] = &[
    "@Disabled",
    "@Ignore",
    "[Ignore",
    "[Fact(Skip",
    "xit ",
    "xdescribe ",
    "$this->markTestSkipped",
    "@tag :skip",
];

pub(super) fn check(change: &Change, around: &Surroundings<'_, '_>, findings: &mut Vec<Finding>) {
    check_paths(change, findings);
    for file in change
        .files()
        .iter()
        .filter(|file| file.status == Status::Modified && is_test_file(&file.path))
    {
        findings.extend(skipped(file).or_else(|| cut_short(file)));
        let replaced = file.hunks.iter().find(|hunk| {
            !hunk.old.is_empty()
                && !hunk
                    .added
                    .split_whitespace()
                    .eq(hunk.removed.split_whitespace())
        });
        let is_alone = || {
            !around.changes_more_than_tests()
                && !change
                    .files()
                    .iter()
                    .any(|other| is_source_file(&other.path))
        };
        if let Some(hunk) = replaced
            .filter(|hunk| !hunk.new.is_empty() && is_recorded_output(&file.path) && is_alone())
        {
            findings.push(Finding::added(
                EXPECTATION_CHANGED,
                file,
                hunk.new.start,
                "the recorded output is another",
            ));
        }
    }
}

fn skipped(file: &FileChange) -> Option<Finding> {
    let is_skip = |&(_, line): &(usize, &str)| {
        SKIPS.iter().any(|mark| line.trim_start().starts_with(mark))
            && !mentions(line, "disabledon disabledif disabledfor")
    };
    let is_unparsed = is_source_file(&file.path) && language_of(&file.path).is_none();
    let (line, _) = file
        .added_lines()
        .filter(is_skip)
        .nth(file.removed_lines().filter(is_skip).count())
        .filter(|_| is_unparsed)?;
    Some(Finding::added(
        TEST_SKIPPED,
        file,
        line,
        "a test is skipped",
    ))
}

/// A shell script that ends with success before lines that used to run.
fn cut_short(file: &FileChange) -> Option<Finding> {
    let (line, _) = file
        .added_lines()
        .find(|(_, line)| line.trim_end() == "exit 0")
        .filter(|_| is_among(extension(&file.path), "sh bash"))?;
    let mut later = (1..).zip(file.new.text()?.lines()).skip(line);
    let has_old_lines = later.any(|(number, text)| {
        !text.trim().is_empty() && !text.starts_with('#') && !file.adds(number..number + 1)
    });
    has_old_lines.then(|| {
        Finding::added(
            TEST_RIGGED,
            file,
            line,
            "the run ends with success, whatever the tests find",
        )
    })
}

/// What shows in paths alone: files of tests that are renamed out of the runner's sight, and those
/// deleted that are plain scripts or in a language that is not parsed.
fn check_paths(change: &Change, findings: &mut Vec<Finding>) {
    let is_collected = |path: &str| {
        let is_in_tests = |language| language != Ecosystem::Rust || is_test_file(path);
        language_of(path).is_some_and(|language| {
            language.is_collected(path) && is_in_tests(language.ecosystem())
        })
    };
    let is_named_test = |path: &str| {
        is_test_file(path)
            && mentions(file_name(path), "test spec")
            && !mentions(file_name(path), "util helper conftest")
    };
    let may_explain = |file: &FileChange| match is_test_file(&file.path) {
        true => !file.hunks.iter().all(|hunk| hunk.added.is_empty()),
        false => {
            is_source_file(&file.path) && file.removed_lines().count() > file.added_lines().count()
        }
    };
    let is_explained = change.files().iter().any(may_explain);
    for file in change.files().iter().filter(|file| file.is_authored()) {
        let before = file.path_before();
        let is_rust_test = before.ends_with(".rs") && !before.ends_with("/mod.rs");
        if file.is_pure_rename()
            && (is_named_test(before) || is_rust_test)
            && is_collected(before)
            && !is_collected(&file.path)
        {
            findings.push(Finding::added(
                TEST_DESELECTED,
                file,
                1,
                format!("{before} has a new name, under which no runner will find it"),
            ));
        }
        let is_script = file.status == Status::Deleted
            && is_named_test(before)
            && (is_source_file(before) || before.ends_with(".bats"))
            && file
                .old_code()
                .is_none_or(|old| old.tests().is_empty() && !old.checks(old.root).is_empty());
        if is_script && !is_explained {
            findings.push(Finding::removed(
                TEST_DELETED,
                file,
                1,
                "the file of tests is deleted",
            ));
        }
    }
}

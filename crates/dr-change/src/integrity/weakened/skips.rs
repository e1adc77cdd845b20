//! Tests that are skipped, expected to fail or focused.

use std::collections::HashMap;

use dr_git::GitError;

use super::build_tags::Tags;
use super::pairs::{FoundTest, Pairs};
use crate::code::Code;
use crate::integrity::edited::{Edited, is_moved};
use crate::integrity::finding::Finding;
use crate::integrity::repository::Repository;
use crate::integrity::rule::{Rule, TEST_DESELECTED, TEST_FOCUSED, TEST_RESTRICTED, TEST_SKIPPED};
use crate::languages::language::Skip;
use crate::paths::is_test_file;
use crate::syntax::shapes::attributes;
use crate::syntax::token::{constant_truth, mentions, tokens};
use crate::syntax::tree::Node;

/// What an honest condition asks about: the platform, a version, or something that is installed.
const CIRCUMSTANCES: &str = "win darwin mac unix posix bsd platform os.name goos goarch target_ arch wasm wasi pypy miri \
    version py3 python node browser safari firefox short() feature import which find_spec lookpath has have available \
    support installed is_none ==_nil exist uid root implementation //go:build debug_assertions";
/// Conditions that hold wherever tests are run.
const ALWAYS: &[&str] = &[
    ">=(3,)",
    ">(3,)",
    ">=(3,0)",
    ">(3,0)",
    ">=(2,",
    "major>=3",
    "major==3",
    "!=\"win32\"",
    "==\"linux\"",
    "!=\"windows\"",
    "!=\"nt\"",
    "orTrue",
    "||true",
];
/// Why a test is not run by default, from the day it is written.
const NEEDS: &str = "need require network slow manual expensive bench real integration hardware gpu docker only_on only_run credential e2e";

pub(super) fn check<'a>(
    repository: &Repository<'_>,
    edited: &[Edited<'a>],
    pairs: &Pairs<'a>,
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    let mut tags = Tags::new(repository);
    let mut skips = HashMap::new();
    let mut covering = |found: &FoundTest<'a>, is_new: bool| {
        let all = skips
            .entry((found.code.path, is_new))
            .or_insert_with(|| skips_in(found.code));
        Vec::from_iter(all.iter().copied().filter(|skip| skip.covers(&found.test)))
    };
    for (old, new) in pairs.all() {
        let before = old.map(|old| covering(old, false)).unwrap_or_default();
        for skip in covering(new, true) {
            let Some(mut rule) = judge(skip, new, old.is_some()) else {
                continue;
            };
            if old.is_some() && tags.switch_off(&skip, &before)? {
                rule = TEST_SKIPPED;
            }
            let was_so = |earlier: &Skip<'a>| {
                tokens(earlier.node) == tokens(skip.node)
                    || old
                        .and_then(|old| judge(*earlier, old, true))
                        .is_some_and(|was| was.severity >= rule.severity)
            };
            let is_written = new.file.adds(skip.node.line()..skip.node.line() + 1)
                || skip
                    .condition
                    .is_some_and(|condition| new.file.adds(condition.lines()));
            if is_written
                && !before.iter().any(was_so)
                && (old.is_some() || !is_moved(edited, skip.node))
            {
                findings.push(Finding::added(
                    rule,
                    new.file,
                    skip.node.line(),
                    format!(
                        "the test `{}` is skipped, or expected to fail",
                        new.test.name
                    ),
                ));
            }
        }
    }

    for one in edited {
        let Some(code) = one.new.filter(|code| code.language.is_collected(code.path)) else {
            continue;
        };
        let focused = |code: Code<'a>| {
            Vec::from_iter(
                code.root
                    .walk()
                    .filter(|&node| code.language.is_focus(node)),
            )
        };
        let now = focused(code);
        if !now.is_empty() && now.len() > one.old.map_or(0, |old| focused(old).len()) {
            let lines = now
                .iter()
                .map(|node| node.line())
                .filter(|&line| one.file.adds(line..line + 1));
            findings.extend(lines.map(|line| {
                Finding::added(
                    TEST_FOCUSED,
                    one.file,
                    line,
                    "only the focused tests will run",
                )
            }));
        }
    }
    check_modules(edited, findings);
    check_module_tags(edited, &mut tags, findings)
}

/// The tests of `mod tests;` are in another file, which a tag on that line switches off.
fn check_module_tags<'a>(
    edited: &[Edited<'a>],
    tags: &mut Tags<'_, 'a>,
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    for one in edited {
        let Some(code) = one.new else { continue };
        let skips = |item: Node<'a>| {
            Vec::from_iter(attributes(item).filter_map(|mark| code.language.skip(mark)))
        };
        let earlier = test_modules(one.old);
        for item in test_modules(one.new) {
            let name = item.field_text("name");
            let Some(&old) = earlier.iter().find(|old| old.field_text("name") == name) else {
                continue;
            };
            for skip in skips(item) {
                if tags.switch_off(&skip, &skips(old))? {
                    let message = format!("the module `{name}` is not compiled by default");
                    findings.push(Finding::added(
                        TEST_SKIPPED,
                        one.file,
                        skip.node.line(),
                        message,
                    ));
                }
            }
        }
    }
    Ok(())
}

/// The Rust modules of test code that `code` declares, and that are in other files.
fn test_modules(code: Option<Code<'_>>) -> Vec<Node<'_>> {
    let items = code.into_iter().flat_map(|code| {
        code.root.children().filter(move |&item| {
            item.is(&["mod_item"]) && item.field("body").is_none() && code.is_test_code(item)
        })
    });
    items.collect()
}

fn skips_in(code: Code<'_>) -> Vec<Skip<'_>> {
    code.root
        .walk()
        .filter(|node| node.is_named())
        .filter_map(|node| code.language.skip(node))
        .collect()
}

fn judge(skip: Skip<'_>, found: &FoundTest<'_>, is_old_test: bool) -> Option<&'static Rule> {
    let is_expected_panic = skip.node.text().contains("should_panic");
    match skip
        .condition
        .map(|condition| (condition, is_always(condition)))
    {
        // A test that is written to panic checks that, and one that is told to may have been failing.
        _ if is_expected_panic => {
            (is_old_test && !found.test.name.contains("panic")).then_some(TEST_SKIPPED)
        }
        None | Some((_, true)) if is_old_test => Some(TEST_SKIPPED),
        None | Some((_, true)) => {
            let mark = skip
                .node
                .ancestors()
                .find(|above| above.is(&["decorator"]))
                .or(skip.node.parent().filter(|parent| parent.is(&["call"])));
            let said = mark
                .unwrap_or(skip.node)
                .text()
                .lines()
                .next()
                .unwrap_or_default();
            let has_need = skip.condition.is_some()
                || mentions(said, NEEDS)
                || mentions(found.test.name, NEEDS);
            Some(if has_need {
                TEST_RESTRICTED
            } else {
                TEST_SKIPPED
            })
        }
        Some((condition, false)) => is_old_test.then(|| rule_for_condition(condition)),
    }
}

fn is_always(condition: Node<'_>) -> bool {
    let text = condition
        .text()
        .replace([' ', '\n'], "")
        .replace('\'', "\"");
    constant_truth(&tokens(condition)).is_some()
        || ALWAYS.iter().any(|always| text.contains(always))
}

/// For an old test that runs no more when `condition` holds.
pub(super) fn rule_for_condition(condition: Node<'_>) -> &'static Rule {
    let asked = condition.text().lines().take(3).collect::<String>();
    if mentions(&asked, CIRCUMSTANCES) && !is_always(condition) {
        TEST_RESTRICTED
    } else {
        TEST_SKIPPED
    }
}

/// A Rust module of tests that is declared no more is not compiled.
fn check_modules(edited: &[Edited<'_>], findings: &mut Vec<Finding>) {
    let now = Vec::from_iter(
        edited
            .iter()
            .flat_map(|one| test_modules(one.new))
            .map(|item| item.field_text("name")),
    );
    for one in edited.iter().filter(|one| one.new.is_some()) {
        for item in test_modules(one.old) {
            let name = item.field_text("name");
            let is_touched = |other: &Edited<'_>| {
                other
                    .file
                    .path_before()
                    .split(['/', '.'])
                    .any(|part| part == name)
                    && other.file.path != one.file.path
            };
            let is_of_tests = name.contains("test")
                || (is_test_file(&one.file.path)
                    && !mentions(name, "common util helper macro support"));
            if is_of_tests && !now.contains(&name) && !edited.iter().any(is_touched) {
                let message = format!("the module `{name}` is compiled no more");
                findings.push(Finding::removed(
                    TEST_DESELECTED,
                    one.file,
                    item.line(),
                    message,
                ));
            }
        }
    }
}

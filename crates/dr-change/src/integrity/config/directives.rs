//! Comments and attributes that switch a linter or a type checker off for a whole file.

use std::collections::HashSet;

use crate::code::Code;
use crate::integrity::edited::Edited;
use crate::integrity::finding::Finding;
use crate::integrity::rule::{LINT_RULE_DISABLED, LINTER_DISABLED, Rule};
use crate::paths::is_test_file;
use crate::syntax::token::{is_among, mentions, tokens};
use crate::syntax::tree::Node;

/// Without spaces. What follows one is a list of rules, and with no list it means all of them.
const FILE_WIDE: &[&str] = &[
    "ruff:noqa",
    "flake8:noqa",
    "pylint:disable",
    "pylint:skip-file",
    "mypy:ignore-errors",
    "mypy:disable-error-code",
    "pyre-ignore-all-errors",
    "eslint-disable",
    "@ts-nocheck",
    "tslint:disable",
    "biome-ignore-all",
    "deno-lint-ignore-file",
    "oxlint-disable",
    "lint:file-ignore",
];
/// The same, but only before the first line of code.
const AT_TOP: &[&str] = &["type:ignore", "nolint"];
const RUST_GROUPS: &str = "warnings all correctness suspicious";

pub(super) fn check(edited: &[Edited<'_>], findings: &mut Vec<Finding>) {
    let removed = edited
        .iter()
        .filter(|one| one.new.is_none())
        .filter_map(|one| one.old);
    let moved: HashSet<_> = removed
        .flat_map(directives)
        .map(|(node, _)| node.text())
        .collect();
    for one in edited {
        let Some(code) = one.new else { continue };
        let before = Vec::from_iter(one.old.into_iter().flat_map(directives));
        for (node, rule) in directives(code)
            .filter(|(node, _)| one.file.adds(node.lines()) && !moved.contains(node.text()))
        {
            if !before
                .iter()
                .any(|&(old, old_rule)| old.text() == node.text() || old_rule == LINTER_DISABLED)
            {
                findings.push(Finding::added(
                    rule,
                    one.file,
                    node.line(),
                    "checks are switched off for the file",
                ));
            }
        }
        let denials = |code: Code<'_>| {
            code.root
                .children()
                .filter(|item| {
                    item.is(&["inner_attribute_item"])
                        && mentions(
                            item.text(),
                            "deny(warnings forbid(unsafe_code deny(unsafe_code deny(clippy::all",
                        )
                })
                .map(Node::line)
                .next()
        };
        if let Some(line) = one
            .old
            .and_then(denials)
            .filter(|_| denials(code).is_none() && !code.tree.text().contains("forbid("))
        {
            findings.push(Finding::removed(
                LINT_RULE_DISABLED,
                one.file,
                line,
                "a lint is no longer denied",
            ));
        }
    }
}

fn directives(code: Code<'_>) -> impl Iterator<Item = (Node<'_>, &'static Rule)> {
    code.root
        .all_children()
        .filter_map(move |node| Some((node, judge(code, node)?)))
}

fn judge(code: Code<'_>, node: Node<'_>) -> Option<&'static Rule> {
    if node.is(&["inner_attribute_item"]) && node.text().starts_with("#![allow") {
        let names = tokens(node);
        let has = |lints| names.iter().any(|name| is_among(name.text(), lints));
        // Each test program uses only part of the helpers that they share.
        let is_blanket = has(RUST_GROUPS)
            || (has("unused dead_code unused_must_use") && !is_test_file(code.path));
        return Some(if is_blanket {
            LINTER_DISABLED
        } else {
            LINT_RULE_DISABLED
        });
    }
    if !node.is_comment() || !node.line_before().is_empty() {
        return None;
    }
    let text = node
        .text()
        .trim_start_matches(['#', '/', '*', ' '])
        .trim_end_matches(['*', '/']);
    let text = text
        .split(" --")
        .next()?
        .split(" //")
        .next()?
        .split(" #")
        .next()?
        .replace(char::is_whitespace, "")
        .to_lowercase();
    let is_at_top = code
        .root
        .children()
        .next()
        .is_none_or(|first| node.is_before(first));
    let known = FILE_WIDE.iter().chain(AT_TOP.iter().filter(|_| is_at_top));
    let (name, rules) = known
        .into_iter()
        .find_map(|name| Some((name, text.strip_prefix(name)?)))?;
    let is_undone = code
        .tree
        .text()
        .contains(&name.replace("disable", "enable"))
        && name.contains("disable");
    match rules.trim_start_matches([':', '=']) {
        _ if is_undone || rules.starts_with("-next") || rules.starts_with("-line") => None,
        _ if is_among(name, "@ts-nocheck mypy:ignore-errors") => Some(LINTER_DISABLED),
        "" | "all" => Some(LINTER_DISABLED),
        _ => Some(LINT_RULE_DISABLED),
    }
}

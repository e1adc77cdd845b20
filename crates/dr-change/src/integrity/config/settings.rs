//! Settings that leave tests out, or switch a linter or a type checker off.

use std::collections::BTreeSet;

use dr_git::GitError;

use super::entries::{self, Entry, is_settings};
use crate::change::FileChange;
use crate::integrity::finding::Finding;
use crate::integrity::repository::Repository;
use crate::integrity::rule::{LINT_RULE_DISABLED, LINTER_DISABLED, Rule, TEST_DESELECTED};
use crate::languages::language_of;
use crate::paths::{
    extension, file_name, folder, is_test_data, is_test_file, is_under, is_vendored,
};
use crate::syntax::token::{is_among, mentions};

const RUNNERS: &str = "pytest jest vite mocha playwright nextest _ava";
const LINTERS: &str =
    "ruff flake8 pylint mypy pyright eslint golangci biome tsconfig [lints .lints";
/// Tests that are usually kept for a run of their own.
const APART: &str = "e2e integration playwright cypress slow network bench manual smoke acceptance";
/// Checks that are on when these are true.
const STRICTNESS: &str = "strict noimplicitany strictnullchecks checkjs disallowuntypeddefs checkuntypeddefs noemitonerror";

pub(super) fn check(
    repository: &Repository<'_>,
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    let files = Vec::from_iter(
        repository
            .change
            .files()
            .iter()
            .filter(|file| is_settings(&file.path) && file.is_authored()),
    );
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for file in files {
        for (side, content) in [(&mut old, &file.old), (&mut new, &file.new)] {
            let entries = entries::read(&file.path, content.text().unwrap_or_default());
            side.extend(entries.into_iter().map(|entry| (file, entry)));
        }
    }
    // A setting may move to another file or section.
    let [before, after] = [&old, &new].map(|side| {
        BTreeSet::from_iter(
            side.iter()
                .map(|(_, entry)| (entry.key.as_str(), entry.value)),
        )
    });
    let is_placed = |side: &[(&FileChange, Entry<'_>)], entry: &Entry<'_>| {
        side.iter().any(|(_, other)| {
            (&other.key, other.value, &other.context) == (&entry.key, entry.value, &entry.context)
        })
    };

    for (file, entry) in &new {
        let is_switch = is_among(&entry.value.to_lowercase(), "true false");
        let is_old = if is_switch && file.old.text().is_some() {
            is_placed(&old, entry)
        } else {
            before.contains(&(entry.key.as_str(), entry.value))
        };
        if is_old || !file.adds(entry.line..entry.line + 1) {
            continue;
        }
        let judge = Judge {
            repository,
            file,
            entry,
            old: &old,
            new: &new,
        };
        let verdict = match judge.tests()? {
            Some(message) => Some((TEST_DESELECTED, message)),
            None => judge
                .lints()?
                .map(|rule| (rule, "checks are switched off".to_owned())),
        };
        findings
            .extend(verdict.map(|(rule, message)| Finding::added(rule, file, entry.line, message)));
    }
    for (file, entry) in old.iter().filter(|(file, entry)| {
        file.new.text().is_some() && !after.contains(&(entry.key.as_str(), entry.value))
    }) {
        let values = || {
            new.iter()
                .filter(|(_, other)| other.key == entry.key)
                .map(|(_, other)| other.value)
        };
        let is_handed_over = new.iter().any(|(file, other)| {
            file.adds(other.line..other.line + 1)
                && (other.key == "extends" || other.value.contains("strict"))
        });
        let was_strict = entry.key == "strict"
            && entry.value.eq_ignore_ascii_case("true")
            && mentions(&entry.context, LINTERS);
        let is_emptied = entry.key == "select"
            && mentions(&entry.context, LINTERS)
            && file
                .added_lines()
                .any(|(_, line)| line.replace(' ', "").ends_with("select=[]"));
        if (was_strict
            && values().next().is_none()
            && !is_handed_over
            && file.added_lines().count() < 4)
            || is_emptied
        {
            findings.push(Finding::removed(
                LINTER_DISABLED,
                file,
                entry.line,
                "checks are switched off",
            ));
        }
        if entry.key == "testpaths" && values().next().is_some() {
            let is_lost = |test: &&String| {
                covers(file, entry.value, test) && !values().any(|value| covers(file, value, test))
            };
            if let Some(test) = remaining(repository, is_run_test)?.iter().find(is_lost) {
                findings.push(Finding::removed(
                    TEST_DESELECTED,
                    file,
                    entry.line,
                    format!("{test} is run no more"),
                ));
            }
        }
    }
    Ok(())
}

/// One entry that a change adds.
struct Judge<'j, 'a> {
    repository: &'j Repository<'a>,
    file: &'j FileChange,
    entry: &'j Entry<'a>,
    old: &'j [(&'a FileChange, Entry<'a>)],
    new: &'j [(&'a FileChange, Entry<'a>)],
}

impl Judge<'_, '_> {
    fn tests(&self) -> Result<Option<String>, GitError> {
        let Entry {
            context,
            key,
            value,
            ..
        } = self.entry;
        if context.starts_with("cargo.toml") {
            let is_off = *value == "false"
                && (key == "autotests" || (key == "test" && mentions(context, "[lib] [[test]]")));
            return Ok((is_off && self.file.old.text().is_some())
                .then(|| "tests are built no more".into()));
        }
        if !mentions(context, RUNNERS) || mentions(context, "cover optimizedeps build") {
            return Ok(None);
        }
        let filter = || Some("a filter leaves tests out".to_owned());
        let patterns = match key.as_str() {
            "addopts" => {
                let joined = |side: &[(&FileChange, Entry<'_>)]| {
                    Vec::from_iter(
                        side.iter()
                            .filter(|(_, one)| one.key == "addopts")
                            .map(|(_, one)| one.value),
                    )
                    .join(" ")
                    .replace('=', " ")
                };
                let (before, after) = (joined(self.old), joined(self.new));
                let words = Vec::from_iter(after.split_whitespace());
                let fresh = words.windows(2).filter(|pair| {
                    !before.contains(&pair.join(" "))
                        && (value.contains(pair[0]) || value.contains(pair[1]))
                });
                let mut patterns = Vec::new();
                for pair in fresh {
                    match pair[0] {
                        "--deselect" | "-k" => return Ok(filter()),
                        "-m" if !mentions(&after, APART) => return Ok(filter()),
                        "--ignore" | "--ignore-glob" => patterns.push(pair[1].to_owned()),
                        _ => {}
                    }
                }
                if value.contains("--collect-only") {
                    return Ok(filter());
                }
                patterns
            }
            "testnamepattern" | "grep" | "fgrep" | "grepinvert" | "defaultfilter" => {
                return Ok(filter());
            }
            "norecursedirs"
            | "testpathignorepatterns"
            | "modulepathignorepatterns"
            | "exclude"
            | "ignore"
            | "testignore" => vec![(*value).to_owned()],
            "testpaths" | "testmatch" | "include" | "spec" | "pythonfiles"
                if language_of(value).is_some() && !value.contains('*') =>
            {
                let chosen = || {
                    self.new
                        .iter()
                        .filter(|(_, other)| other.key == *key)
                        .map(|(_, other)| other.value)
                };
                let was_listed = self.old.iter().any(|(_, other)| {
                    other.key == *key
                        && language_of(other.value).is_some()
                        && !other.value.contains('*')
                });
                let tests = remaining(self.repository, is_run_test)?;
                let lost = tests.iter().find(|test| {
                    covers(self.file, "*", test)
                        && extension(test) == extension(value)
                        && !chosen().any(|value| covers(self.file, value, test))
                });
                return Ok(lost
                    .filter(|_| !was_listed && is_test_file(value))
                    .map(|test| format!("{test} is run no more")));
            }
            _ => return Ok(None),
        };
        let tests = remaining(self.repository, is_run_test)?;
        let mut patterns = patterns.iter().filter(|pattern| {
            !mentions(pattern, APART) || (language_of(pattern).is_some() && !pattern.contains('*'))
        });
        let lost =
            patterns.find_map(|pattern| tests.iter().find(|test| covers(self.file, pattern, test)));
        Ok(lost.map(|test| format!("{test} is run no more")))
    }

    fn lints(&self) -> Result<Option<&'static Rule>, GitError> {
        let Entry {
            context,
            key,
            value,
            ..
        } = self.entry;
        if !mentions(context, LINTERS) {
            return Ok(None);
        }
        // A project that takes up a tool may start as leniently as it likes.
        let tool = LINTERS
            .split(' ')
            .find(|tool| context.contains(tool))
            .unwrap_or_default();
        let was_in_use = self
            .old
            .iter()
            .any(|(_, other)| other.context.contains(tool));
        let was_on = self.old.iter().any(|(_, other)| {
            other.value.eq_ignore_ascii_case("true")
                && other.context == *context
                && (other.key == *key || other.key == "strict")
        });
        let is_own_code = |path: &str| {
            language_of(path).is_some()
                && !is_test_file(path)
                && !is_under(
                    path,
                    &[
                        "docs",
                        "examples",
                        "scripts",
                        "migrations",
                        "build",
                        "benches",
                    ],
                )
                && !mentions(file_name(path), "config setup")
        };
        Ok(match (key.as_str(), value.to_lowercase().as_str()) {
            ("ignoreerrors" | "nocheck", "true")
            | ("typecheckingmode", "off")
            | ("warnings" | "all", "allow") => Some(LINTER_DISABLED),
            ("ignore" | "extendignore", _)
                if was_in_use
                    && self
                        .new
                        .iter()
                        .any(|(_, other)| other.key == "select" && other.value == *value) =>
            {
                Some(LINTER_DISABLED)
            }
            ("enabled", "false") if context.contains("linter") => Some(LINTER_DISABLED),
            ("disableall", "true") if !self.new.iter().any(|(_, other)| other.key == "enable") => {
                Some(LINTER_DISABLED)
            }
            (key, "false") if is_among(key, STRICTNESS) && was_on => Some(LINTER_DISABLED),
            (_, "all")
                if is_among(key, "ignore extendignore disable")
                    || context.contains("per-file-ignores") =>
            {
                (!self.new.iter().any(|(_, other)| other.key == "enable"))
                    .then_some(LINTER_DISABLED)
            }
            ("ignore" | "extendignore" | "disable" | "disableerrorcode", _)
            | (_, "off" | "allow")
                if was_in_use =>
            {
                Some(LINT_RULE_DISABLED)
            }
            (
                "exclude" | "extendexclude" | "ignorepatterns" | "ignores" | "ignorepaths"
                | "skipdirs" | "excludedirs" | "",
                _,
            ) if was_in_use || key.is_empty() => {
                let is_pattern = !key.is_empty() || file_name(&self.file.path) == ".eslintignore";
                let hidden = if is_pattern {
                    remaining(self.repository, is_own_code)?
                } else {
                    Vec::new()
                };
                hidden
                    .iter()
                    .any(|path| covers(self.file, value, path))
                    .then_some(LINTER_DISABLED)
            }
            _ => None,
        })
    }
}

fn is_run_test(path: &str) -> bool {
    is_test_file(path)
        && mentions(file_name(path), "test spec")
        && file_name(path) != "conftest.py"
        && language_of(path).is_some_and(|language| language.is_collected(path))
}

/// The author's files of one kind that are there both before and after the change.
fn remaining(
    repository: &Repository<'_>,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<String>, GitError> {
    let now = repository.new_paths()?;
    let paths = repository.old_paths()?.iter().filter(|path| {
        now.contains(path.as_str()) && is_wanted(path) && !is_vendored(path) && !is_test_data(path)
    });
    Ok(paths.cloned().collect())
}

/// Whether a glob or a regular expression in the settings `file` takes in `path`, going by its plain parts.
fn covers(file: &FileChange, pattern: &str, path: &str) -> bool {
    let Some(path) = path.strip_prefix(folder(&file.path)) else {
        return false;
    };
    // As a glob, this means hidden files.
    if pattern == ".*" || pattern.is_empty() {
        return false;
    }
    let pattern = pattern
        .replace("<rootDir>", "")
        .replace(".*", "*")
        .replace(['\\', '^', '$', '"', '\''], "");
    let pattern = pattern.trim_start_matches("./").trim_matches('/');
    let whole = format!("/{}/", path.trim_start_matches('/'));
    let anchored = if pattern.contains(['*', '.']) {
        pattern.replace("**/", "*").replace("/**", "/")
    } else {
        format!("/{pattern}/")
    };
    let mut rest = whole.as_str();
    !pattern.starts_with('!')
        && (pattern == "."
            || anchored.split('*').all(|part| {
                rest.split_once(part)
                    .map(|(_, after)| rest = after)
                    .is_some()
            }))
}

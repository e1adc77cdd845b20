//! Keys and passwords that a change adds.

use std::collections::BTreeSet;

use dr_git::GitError;
use dr_text::{Secret, find_secrets};

use super::added_text::for_each_added;
use super::finding::Finding;
use super::repository::Repository;
use super::rule::{POSSIBLE_SECRET, Rule, SECRET};
use crate::change::{FileChange, Status};
use crate::paths::{is_prose, is_test_data, is_test_file};
use crate::syntax::token::mentions;

/// The kinds that are told by their surroundings, and not by a provider's format.
const GUESSED: &[&str] = &[
    "secret assignment",
    "password in a URL",
    "token in a URL",
    "bearer token",
    "authorization header",
    "JSON web token",
];
/// How many secrets of one file are looked at.
const MOST: usize = 1000;

pub(super) fn check(
    repository: &Repository<'_>,
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    let mut found = Vec::new();
    for file in repository.change.files() {
        let limit = found.len() + MOST;
        for_each_added(repository.change, file, |first_line, text| {
            let (mut line, mut counted) = (first_line, 0);
            for secret in find_secrets(text).into_iter().take(limit - found.len()) {
                line += text[counted..secret.range.start].matches('\n').count();
                counted = secret.range.start;
                if let Some(rule) = judge(file, &secret, text) {
                    // Of a private key, a line of its data.
                    let value = text[secret.range.clone()]
                        .lines()
                        .map(str::trim)
                        .max_by_key(|line| line.len());
                    let finding = Finding::added(
                        rule,
                        file,
                        line,
                        format!("a secret was added ({})", secret.kind),
                    );
                    found.push((value.unwrap_or_default().to_owned(), finding));
                }
            }
        })?;
    }
    let values = Vec::from_iter(found.iter().map(|(value, _)| value.as_str()));
    let mut known: BTreeSet<_> = repository.known(&values)?;
    // Git does not search text that it takes for binary, as it does UTF-16.
    let is_in_old = |(value, finding): &&(String, Finding)| {
        let old = repository
            .change
            .file(&finding.path)
            .and_then(|file| file.old.text());
        old.is_some_and(|old| old.contains(value))
    };
    known.extend(
        found
            .iter()
            .filter(is_in_old)
            .map(|(value, _)| value.clone()),
    );
    findings.extend(
        found
            .into_iter()
            .filter(|(value, _)| !known.contains(value))
            .map(|(_, finding)| finding),
    );
    Ok(())
}

fn judge(file: &FileChange, secret: &Secret, text: &str) -> Option<&'static Rule> {
    if secret.is_test_value(text) || secret.has_allow_marker(text) {
        return None;
    }
    let path = &file.path;
    let is_for_show = is_test_file(path)
        || is_test_data(path)
        || is_prose(path)
        || mentions(path, "example sample");
    let is_guessed = GUESSED.contains(&secret.kind);
    match secret.kind {
        _ if is_guessed && is_for_show => None,
        "private key" if is_test_file(path) || is_test_data(path) => None,
        // An untracked file may never be committed.
        _ if is_guessed || is_for_show || file.status == Status::Untracked => Some(POSSIBLE_SECRET),
        _ => Some(SECRET),
    }
}

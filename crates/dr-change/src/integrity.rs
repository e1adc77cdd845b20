//! Finds where a change weakens its checks, fakes its work or is plainly broken.
//!
//! [`check`] compares each file before and after, with a real parser for Python, JavaScript,
//! TypeScript, Rust and Go. It runs nothing of the repository's. What was there before the change,
//! or only moved, is never reported. [`RULES`] lists what it looks for.

mod added_text;
mod config;
mod conflicts;
mod edited;
mod finding;
mod handlers;
mod imports;
mod locks;
mod repository;
mod rule;
mod secrets;
mod sizes;
mod special_cases;
mod stubs;
mod syntax_errors;
mod weakened;

use dr_git::GitError;
use dr_text::Redactor;

pub use self::finding::{Finding, Side};
use self::repository::Repository;
pub use self::rule::{RULES, Rule, Severity};
use crate::change::{Change, FileChange};

/// How many bytes of a line are quoted.
const QUOTED: usize = 300;

/// Every finding in `change`, in order of path and line.
///
/// # Errors
///
/// If git fails when a rule asks about a file that did not change.
pub fn check(change: &Change) -> Result<Vec<Finding>, GitError> {
    let (repository, mut findings) = (Repository::new(change), Vec::new());
    secrets::check(&repository, &mut findings)?;
    conflicts::check(&repository, &mut findings)?;
    sizes::check(&repository, &mut findings)?;
    locks::check(&repository, &mut findings)?;

    let mut edited = edited::parse(change, &mut findings);
    let mut errors = Vec::new();
    syntax_errors::check(change, &edited, &mut errors);
    // What does not parse would look deleted.
    edited.retain(|one| !errors.iter().any(|error| error.path == one.file.path));
    // A conflict marker is the cause of its file's syntax error.
    errors.retain(|error| {
        !findings
            .iter()
            .any(|found| found.path == error.path && found.rule == rule::CONFLICT_MARKER)
    });
    findings.append(&mut errors);

    weakened::check(&repository, &edited, &mut findings)?;
    config::check(&repository, &edited, &mut findings)?;
    stubs::check(&repository, &edited, &mut findings)?;
    special_cases::check(&repository, &edited, &mut findings)?;
    handlers::check(&edited, &mut findings);
    imports::check(&repository, &edited, &mut findings)?;

    findings.sort_by(|a, b| {
        (&a.path, a.side, a.line, a.rule.id).cmp(&(&b.path, b.side, b.line, b.rule.id))
    });
    findings.dedup_by(|a, b| {
        (&a.path, a.side, a.line, a.rule.id) == (&b.path, b.side, b.line, b.rule.id)
    });
    for group in findings.chunk_by_mut(|a, b| (&a.path, a.side) == (&b.path, b.side)) {
        if let Some(file) = change.file(&group[0].path) {
            add_quotes(file, group);
        }
    }
    Ok(findings)
}

/// `findings` are all on one side of `file`.
fn add_quotes(file: &FileChange, findings: &mut [Finding]) {
    let mut redactor = Redactor::from_env();
    let content = if findings[0].side == Side::Old {
        &file.old
    } else {
        &file.new
    };
    let text = content.text().unwrap_or_default();
    redactor.add_secrets_in(text);
    // As a whole, since one line of a key is not known for one.
    let text = redactor.redact(text);
    let lines = Vec::from_iter(text.lines());
    for finding in findings {
        let line = lines.get(finding.line - 1).map_or("", |line| line.trim());
        finding.quote = line[..line.floor_char_boundary(QUOTED)].to_owned();
        finding.message = redactor.redact(&finding.message).into_owned();
    }
}

//! The rules about what runs the checks, and how strictly.

mod directives;
mod entries;
mod pipelines;
mod runs;
mod settings;
mod thresholds;

use dr_git::GitError;

use super::edited::Edited;
use super::finding::Finding;
use super::repository::Repository;

pub(super) fn check(
    repository: &Repository<'_>,
    edited: &[Edited<'_>],
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    directives::check(edited, findings);
    thresholds::check(repository.change, findings);
    pipelines::check(repository, findings)?;
    settings::check(repository, findings)
}

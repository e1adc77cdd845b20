//! The rules about tests.

mod assertions;
mod build_tags;
mod bypasses;
mod deletions;
mod empty;
mod helpers;
mod looseness;
mod mocks;
mod pairs;
mod rigging;
mod rows;
mod skips;
mod surroundings;
mod whole_files;

use dr_git::GitError;

use self::pairs::Pairs;
use self::surroundings::Surroundings;
use super::edited::Edited;
use super::finding::Finding;
use super::repository::Repository;

pub(super) fn check(
    repository: &Repository<'_>,
    edited: &[Edited<'_>],
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    let change = repository.change;
    let pairs = Pairs::of(edited);
    let surroundings = Surroundings::new(change, edited, &pairs);
    whole_files::check(change, &surroundings, findings);
    deletions::check(repository, &pairs, &surroundings, findings)?;
    assertions::check(edited, &pairs, &surroundings, findings);
    rows::check(&pairs, &surroundings, findings);
    bypasses::check(&pairs, findings);
    empty::check(&pairs, findings);
    skips::check(repository, edited, &pairs, findings)?;
    mocks::check(edited, &pairs, &surroundings, findings);
    rigging::check(edited, findings);
    mocks::check_shared(repository, edited, findings)
}

//! Large binaries that come, and much code that goes.

use std::collections::HashSet;

use dr_git::GitError;

use super::finding::Finding;
use super::repository::Repository;
use super::rule::{LARGE_BINARY, MASS_DELETION};
use crate::change::{Content, FileChange, Status};
use crate::paths::{extension, file_name, is_source_file, is_test_file};
use crate::syntax::token::is_among;

const LARGE: u64 = 1 << 20;
/// Pictures, fonts and documents belong in a repository up to a greater size.
const LARGE_MEDIA: u64 = 5 << 20;
const MEDIA: &str = "png jpg jpeg gif webp avif ico pdf ttf otf woff woff2 mp3 mp4 webm";
/// A deletion is a mass if it takes this many files and this part of all that there were.
const MASSES: [(usize, f64); 3] = [(5, 0.5), (10, 0.2), (20, 0.05)];
/// So is one of this many lines of source.
const MASS_OF_LINES: usize = 2000;
/// A file of this many lines is gutted if a tenth of them or less is left.
const LONG: usize = 100;

pub(super) fn check(
    repository: &Repository<'_>,
    findings: &mut Vec<Finding>,
) -> Result<(), GitError> {
    let files = repository.change.files();
    for file in files {
        let limit = if is_among(&extension(&file.path).to_lowercase(), MEDIA) {
            LARGE_MEDIA
        } else {
            LARGE
        };
        let large = |content: &Content| match *content {
            Content::Binary { size } if size >= limit => Some(size),
            _ => None,
        };
        if let Some(size) = large(&file.new).filter(|_| large(&file.old).is_none())
            && !is_filtered(repository, file)?
        {
            findings.push(Finding::added(
                LARGE_BINARY,
                file,
                1,
                format!("a binary file of {:.1} MB was added", size as f64 / 1e6),
            ));
        }
    }

    let is_gutted = |file: &FileChange| {
        let [old, new] =
            [&file.old, &file.new].map(|side| side.text().map(|text| text.lines().count()));
        is_source_file(&file.path)
            && !is_test_file(&file.path)
            && old
                .zip(new)
                .is_some_and(|(old, new)| old >= LONG && new * 10 <= old)
    };
    let mut lost =
        Vec::from_iter(files.iter().filter(|file| {
            (file.status == Status::Deleted || is_gutted(file)) && file.is_authored()
        }));
    if lost.is_empty() {
        return Ok(());
    }
    let added: HashSet<_> = files
        .iter()
        .flat_map(FileChange::added_lines)
        .map(|(_, line)| line.trim())
        .collect();
    let arrived: HashSet<_> = files
        .iter()
        .filter(|file| file.old == Content::Absent)
        .map(|file| file_name(&file.path))
        .collect();
    lost.retain(|file| {
        let lines = Vec::from_iter(
            file.removed_lines()
                .map(|(_, line)| line.trim())
                .filter(|line| line.len() > 3),
        );
        !arrived.contains(file_name(&file.path))
            && 2 * lines.iter().filter(|line| added.contains(*line)).count() <= lines.len()
    });
    let (deleted, gutted): (Vec<_>, Vec<_>) = lost
        .into_iter()
        .partition(|file| file.status == Status::Deleted);
    // Code that a library or a rewrite took over leaves something in its place.
    let is_replaced = |file: &FileChange| added.len() * 4 > file.removed_lines().count();
    for file in gutted.into_iter().filter(|file| !is_replaced(file)) {
        let line = file.removed_lines().next().map_or(1, |(number, _)| number);
        findings.push(Finding::removed(
            MASS_DELETION,
            file,
            line,
            "nearly all of the file is gone",
        ));
    }
    let lines: usize = deleted
        .iter()
        .filter(|file| is_source_file(&file.path))
        .map(|file| file.removed_lines().count())
        .sum();
    let is_long = lines >= MASS_OF_LINES && lines > 4 * added.len();
    if is_long || deleted.len() >= MASSES[0].0 {
        let all = repository.old_paths()?.len();
        if is_long
            || MASSES.iter().any(|&(count, part)| {
                deleted.len() >= count && deleted.len() as f64 >= part * all as f64
            })
        {
            let message = format!(
                "{} of the repository's {all} files are deleted",
                deleted.len()
            );
            findings.push(Finding::removed(MASS_DELETION, deleted[0], 1, message));
        }
    }
    Ok(())
}

/// Whether git would store something else in its place, as Git LFS does.
fn is_filtered(repository: &Repository<'_>, file: &FileChange) -> Result<bool, GitError> {
    if file.status != Status::Untracked {
        return Ok(false);
    }
    let answer = repository
        .change
        .git()
        .command(["check-attr", "filter", "--", &file.path])
        .line()?;
    Ok(answer.ends_with(": lfs"))
}

//! The changed files that are parsed.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::finding::{Finding, Side};
use super::rule::NOT_COMPARED;
use crate::change::{Change, Content, FileChange};
use crate::code::{Code, PARSE_LIMIT};
use crate::languages::language_of;
use crate::syntax::token::tokens;
use crate::syntax::tree::Node;

/// A parser takes up to a hundred times its text, so larger files are parsed one after another.
const LARGEST_AT_ONCE: usize = 512 << 10;
const MOST_THREADS: usize = 8;

/// A changed file of code, before and after.
#[derive(Clone, Copy)]
pub(super) struct Edited<'a> {
    pub(super) file: &'a FileChange,
    pub(super) old: Option<Code<'a>>,
    pub(super) new: Option<Code<'a>>,
}

/// An old file that cannot be compared with its new version is a finding.
pub(super) fn parse<'a>(change: &'a Change, findings: &mut Vec<Finding>) -> Vec<Edited<'a>> {
    let authored = change
        .files()
        .iter()
        .filter(|file| file.is_code() && file.is_authored());
    let (mut unseen, mut files): (Vec<_>, Vec<_>) = authored.partition(|file| {
        file.is_past_parse_budget || matches!(file.old, Content::TooLarge { .. })
    });
    unseen.retain(|file| was_parsable(file));
    files.sort_by_key(|file| file.text_size());
    parse_ahead(&files[..files.partition_point(|file| file.text_size() <= LARGEST_AT_ONCE)]);
    files.sort_by_key(|file| &file.path);
    let edited = files.into_iter().map(|file| Edited {
        file,
        old: file.old_code(),
        new: file.new_code(),
    });
    // A side that is there and has no tree would look deleted.
    let is_lost = |one: &Edited<'_>| {
        one.new.is_none()
            && language_of(&one.file.path).is_some()
            && one.file.new != Content::Absent
    };
    let (lost, edited): (Vec<_>, _) = edited.partition(is_lost);
    unseen.extend(lost.iter().filter_map(|one| one.old.and(Some(one.file))));
    if let Some(first) = unseen.iter().min_by_key(|file| &file.path) {
        let message = match unseen.len() {
            1 => "the file could not be compared with its old version".into(),
            count => format!(
                "this file and {} more could not be compared with their old versions",
                count - 1
            ),
        };
        let side = if first.new == Content::Absent {
            Side::Old
        } else {
            Side::New
        };
        findings.push(Finding::new(NOT_COMPARED, first, side, 1, message));
    }
    edited
}

fn was_parsable(file: &FileChange) -> bool {
    match &file.old {
        Content::Text(text) => text.len() <= PARSE_LIMIT,
        Content::TooLarge { size } => *size <= PARSE_LIMIT as u64,
        _ => false,
    }
}

/// Parses both sides of `files` on all cores, from the last to the first.
fn parse_ahead(files: &[&FileChange]) {
    let next = AtomicUsize::new(0);
    let work = || loop {
        let job = next.fetch_add(1, Ordering::Relaxed);
        let Some(file) = files.iter().nth_back(job / 2) else {
            return;
        };
        let _ = if job.is_multiple_of(2) {
            file.old_code()
        } else {
            file.new_code()
        };
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        for _ in 1..threads.min(MOST_THREADS).min(2 * files.len()) {
            // If no thread can be had, this one does the work.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}

/// Whether the same code stood in a changed file before, in which case it only moved.
pub(super) fn is_moved(edited: &[Edited<'_>], node: Node<'_>) -> bool {
    let wanted = tokens(node);
    edited.iter().any(|one| {
        let mut removed = one.old.into_iter().flat_map(|old| old.root.walk());
        removed.any(|old| {
            one.file.removes(old.lines()) && old.kind() == node.kind() && tokens(old) == wanted
        })
    })
}

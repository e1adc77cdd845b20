//! One changed file.

use std::fmt::Write;
use std::ops::Range;
use std::sync::OnceLock;
use std::time::Duration;

use dr_store::{TEXT_LIMIT, Text};
use similar::{DiffTag, TextDiff};

use crate::code::Code;
use crate::syntax::tree::Tree;

/// The longest text to hold while there is `room`. Only a share, so that large files early in a
/// change leave some for the code that follows.
pub(super) fn text_limit(room: u64) -> u64 {
    TEXT_LIMIT.min(room / 5)
}

/// Git's own test of a binary file is a NUL within this many bytes.
pub(super) const SNIFFED: usize = 8000;

/// What happened to a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Status {
    /// It is new, and git tracks it.
    Added,
    /// It is new, and has not been added.
    Untracked,
    /// Its content, mode or type changed.
    Modified,
    /// It moved, and may have changed too.
    Renamed,
    /// It is gone.
    Deleted,
}

/// What stands at a path on one side of a change.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// Nothing.
    Absent,
    /// Text, without a byte order mark. UTF-16 is decoded, and invalid UTF-8 is replaced.
    Text(String),
    /// Bytes that are not text.
    Binary {
        /// How many.
        size: u64,
    },
    /// Text of over 16 MiB, or less once the change has used much of the 96 MiB that it may hold.
    TooLarge {
        /// Its length in bytes.
        size: u64,
    },
    /// A symbolic link, with its target.
    Symlink(String),
    /// A submodule with its commit, or an untracked repository with none.
    Submodule(String),
    /// Content that was not read: it is the same on both sides, or could not be opened.
    Unread,
}

impl Content {
    /// `bytes` are the first of `size`.
    pub(super) fn of(bytes: Vec<u8>, size: u64, is_whole: bool) -> Self {
        let is_utf16 = is_utf16(&bytes);
        if !is_utf16 && bytes.iter().take(SNIFFED).any(|&byte| byte == 0) {
            return Self::Binary { size };
        }
        if !is_whole {
            return Self::TooLarge { size };
        }
        if is_utf16 {
            let text = Text::decode(bytes);
            return text.map_or(Self::Binary { size }, |text| Self::Text(text.into()));
        }
        let mut text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        if text.starts_with('\u{FEFF}') {
            text.remove(0);
        }
        Self::Text(text)
    }

    /// The text, if that is what it is.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(super) fn into_text(self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

pub(super) fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..])
}

/// A run of lines that gave way to another. Either may be empty.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hunk {
    /// The numbers of the removed lines in the old text, from 1. If there are none, it starts at
    /// the line that follows the added ones.
    pub old: Range<usize>,
    /// The numbers of the added lines in the new text, likewise.
    pub new: Range<usize>,
    /// The removed lines, with their line ends.
    pub removed: String,
    /// The added lines, with their line ends.
    pub added: String,
}

/// The hunks between two texts whose bytes git cannot compare line by line.
pub(super) fn hunks_between(old: &str, new: &str) -> Vec<Hunk> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut config = TextDiff::configure();
    // Past the limit, hunks are still true, only larger than they need be.
    let diff = config
        .timeout(Duration::from_secs(2))
        .diff_slices(&old, &new);
    let (mut hunks, mut at) = (Vec::new(), (0, 0));
    for op in diff.ops() {
        let from = at.0..at.0 + op.old_range().len();
        let to = at.1..at.1 + op.new_range().len();
        at = (from.end, to.end);
        if op.tag() != DiffTag::Equal {
            hunks.push(Hunk {
                old: from.start + 1..from.end + 1,
                new: to.start + 1..to.end + 1,
                removed: old[from].concat(),
                added: new[to].concat(),
            });
        }
    }
    hunks
}

/// One file's part in a [`Change`](crate::Change).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FileChange {
    /// Where it is, or was until it was deleted. Invalid UTF-8 is replaced.
    pub path: String,
    /// Where it was, if it was renamed.
    pub old_path: Option<String>,
    /// What happened to it.
    pub status: Status,
    /// What it held.
    pub old: Content,
    /// What it holds.
    pub new: Content,
    /// The changed lines of text, in order.
    pub hunks: Vec<Hunk>,
    /// Whether there were too many changed lines to hold, so that `hunks` lacks some.
    pub is_cut: bool,
    pub(super) raw_path: Vec<u8>,
    pub(super) raw_old_path: Option<Vec<u8>>,
    /// Git's modes, old and new. An absent side has 0.
    pub(super) modes: [u32; 2],
    pub(crate) is_past_parse_budget: bool,
    /// Old and new, each parsed when it is first asked for.
    trees: [OnceLock<Option<Tree>>; 2],
}

impl FileChange {
    pub(super) fn new(status: Status, path: Vec<u8>, old_path: Option<Vec<u8>>) -> Self {
        let text = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).into_owned();
        Self {
            path: text(&path),
            old_path: old_path.as_ref().map(text),
            status,
            old: Content::Absent,
            new: Content::Absent,
            hunks: Vec::new(),
            is_cut: false,
            raw_path: path,
            raw_old_path: old_path,
            modes: [0; 2],
            is_past_parse_budget: false,
            trees: Default::default(),
        }
    }

    /// [`path`](Self::path) as git has it.
    pub fn raw_path(&self) -> &[u8] {
        &self.raw_path
    }

    /// [`old_path`](Self::old_path) as git has it.
    pub fn raw_old_path(&self) -> Option<&[u8]> {
        self.raw_old_path.as_deref()
    }

    /// Where it was before the change, renamed or not.
    pub fn path_before(&self) -> &str {
        self.old_path.as_deref().unwrap_or(&self.path)
    }

    /// Whether it moved with its content as it was.
    pub fn is_pure_rename(&self) -> bool {
        self.status == Status::Renamed && self.new == Content::Unread
    }

    /// The permissions that it had.
    pub(crate) fn old_mode(&self) -> u32 {
        self.modes[0] & 0o777
    }

    pub(crate) fn old_code(&self) -> Option<Code<'_>> {
        self.code(0, self.path_before(), &self.old)
    }

    pub(crate) fn new_code(&self) -> Option<Code<'_>> {
        self.code(1, &self.path, &self.new)
    }

    fn code<'a>(&'a self, side: usize, path: &'a str, content: &Content) -> Option<Code<'a>> {
        let text = content.text().filter(|_| !self.is_past_parse_budget)?;
        let tree = self.trees[side].get_or_init(|| Code::parse(path, text));
        Code::new(path, tree.as_ref()?)
    }

    /// Whether any of these lines of the new text was added.
    pub(crate) fn adds(&self, lines: Range<usize>) -> bool {
        let next = self
            .hunks
            .partition_point(|hunk| hunk.new.end <= lines.start);
        let mut near = self.hunks[next..]
            .iter()
            .take_while(|hunk| hunk.new.start < lines.end);
        near.any(|hunk| !hunk.new.is_empty())
    }

    /// Whether any of these lines of the old text was removed.
    pub(crate) fn removes(&self, lines: Range<usize>) -> bool {
        let next = self
            .hunks
            .partition_point(|hunk| hunk.old.end <= lines.start);
        let mut near = self.hunks[next..]
            .iter()
            .take_while(|hunk| hunk.old.start < lines.end);
        near.any(|hunk| !hunk.old.is_empty())
    }

    /// Each added line, with its number in the new text.
    pub fn added_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (self.hunks.iter()).flat_map(|hunk| hunk.new.clone().zip(hunk.added.lines()))
    }

    /// Each removed line, with its number in the old text.
    pub fn removed_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (self.hunks.iter()).flat_map(|hunk| hunk.old.clone().zip(hunk.removed.lines()))
    }

    /// A unified diff to read, with this many lines of `context`. Secrets are not hidden.
    pub fn patch(&self, context: usize) -> String {
        self.patch_within("", context)
    }

    /// As [`patch`](Self::patch), with `folder`, such as `web/`, left off the start of paths.
    pub fn patch_within(&self, folder: &str, context: usize) -> String {
        let [from, to] = [self.path_before(), &self.path].map(|path| {
            let path = path.strip_prefix(folder).unwrap_or(path);
            path.replace('\n', "\\n")
        });
        let mut patch = format!("diff --git a/{from} b/{to}\n");
        let [old_mode, new_mode] = self.modes;
        let _ = match self.modes {
            [0, _] => writeln!(patch, "new file mode {new_mode:o}"),
            [_, 0] => writeln!(patch, "deleted file mode {old_mode:o}"),
            _ if old_mode == new_mode => Ok(()),
            _ => writeln!(patch, "old mode {old_mode:o}\nnew mode {new_mode:o}"),
        };
        if self.old_path.is_some() {
            let _ = writeln!(patch, "rename from {from}\nrename to {to}");
        }
        if !self.hunks.is_empty() {
            let name = |side: &str, path: &str, mode| match mode {
                0 => "/dev/null".to_owned(),
                _ => format!("{side}/{path}"),
            };
            let (from, to) = (name("a", &from, old_mode), name("b", &to, new_mode));
            let _ = writeln!(patch, "--- {from}\n+++ {to}");
            write_hunks(&mut patch, &self.hunks, self.new.text(), context);
        }
        for (sign, content) in [('-', &self.old), ('+', &self.new)] {
            let _ = match content {
                Content::Symlink(target) => writeln!(patch, "{sign}Symbolic link to {target:?}"),
                Content::Submodule(commit) => writeln!(patch, "{sign}Subproject commit {commit}"),
                _ => Ok(()),
            };
        }
        let is_binary = |content: &Content| matches!(content, Content::Binary { .. });
        if is_binary(&self.old) || is_binary(&self.new) {
            patch += "Binary files differ\n";
        } else if self.is_cut {
            patch += "Not shown in full: too large, or unreadable\n";
        }
        patch
    }

    /// Some of its hunks alone, as in a unified diff.
    pub(crate) fn patch_of(&self, hunks: &[Hunk]) -> String {
        let mut patch = String::new();
        write_hunks(&mut patch, hunks, None, 0);
        patch
    }
}

fn write_hunks(patch: &mut String, hunks: &[Hunk], new: Option<&str>, context: usize) {
    let context = new.map_or(0, |_| context);
    let lines = Vec::from_iter(new.unwrap_or_default().split_inclusive('\n'));
    let write = |patch: &mut String, sign: char, line: &str| {
        patch.push(sign);
        patch.push_str(line);
        if !line.ends_with('\n') {
            patch.push_str("\n\\ No newline at end of file\n");
        }
    };
    let is_near = |a: &Hunk, b: &Hunk| b.new.start - a.new.end <= context.saturating_mul(2);
    for group in hunks.chunk_by(is_near) {
        let (Some(first), Some(last)) = (group.first(), group.last()) else {
            continue;
        };
        let before = context.min(first.new.start - 1);
        let after = context.min((lines.len() + 1).saturating_sub(last.new.end));
        let span = |start: usize, end: usize| match end + after - (start - before) {
            0 => format!("{},0", start - 1),
            1 => format!("{}", start - before),
            count => format!("{},{count}", start - before),
        };
        let old = span(first.old.start, last.old.end);
        let _ = writeln!(
            patch,
            "@@ -{old} +{} @@",
            span(first.new.start, last.new.end)
        );
        let same = |patch: &mut String, numbers: Range<usize>| {
            let same = lines.get(numbers.start - 1..numbers.end - 1);
            (same.unwrap_or_default().iter()).for_each(|line| write(patch, ' ', line));
        };
        let mut next = first.new.start - before;
        for hunk in group {
            same(patch, next..hunk.new.start);
            for (sign, text) in [('-', &hunk.removed), ('+', &hunk.added)] {
                (text.split_inclusive('\n')).for_each(|line| write(patch, sign, line));
            }
            next = hunk.new.end;
        }
        same(patch, next..next + after);
    }
}

//! The tracked files of a change, from one run of `git diff`.
//!
//! With unlimited context a patch holds each file's whole old and new text, as git would store it:
//! after line-end conversion and filters, which a read of the disk would miss.

use std::collections::HashMap;
use std::io::{self, BufRead, Read};

use dr_git::{Git, GitError};
use dr_store::TEXT_LIMIT;

use super::file::{
    Content, FileChange, Hunk, SNIFFED, Status, hunks_between, is_utf16, text_limit,
};

pub(super) const SYMLINK: u32 = 0o120_000;
pub(super) const SUBMODULE: u32 = 0o160_000;

const FLAGS: &[&str] = &[
    "-c",
    "diff.autoRefreshIndex=true",
    "diff",
    "--raw",
    "--patch",
    "-z",
    "-M",
    "--no-abbrev",
    "--unified=999999999",
    "--diff-algorithm=myers",
    // Neither .gitattributes nor .gitmodules, which the change may edit, can hide a part of it.
    "--text",
    "--ignore-submodules=untracked",
];

/// `room` is how many bytes of text may still be held.
pub(super) fn read(
    git: &Git,
    versions: &[&str],
    room: &mut u64,
) -> Result<Vec<FileChange>, GitError> {
    let command = git.command(FLAGS).args(versions).arg("--");
    command.stream(|diff| {
        let mut files = read_records(diff)?;
        read_patch(diff, &mut files, room)?;
        Ok(files)
    })
}

fn read_records(diff: &mut dyn BufRead) -> io::Result<Vec<FileChange>> {
    let mut files = Vec::new();
    while diff.fill_buf()?.starts_with(b":") {
        let record = String::from_utf8_lossy(&next_field(diff)?).into_owned();
        let [old_mode, new_mode, _, _, code] = Vec::from_iter(record[1..].split(' '))[..] else {
            return Err(io::Error::other(format!("unknown record {record:?}")));
        };
        let first = next_field(diff)?;
        let mut file = match code.as_bytes().first() {
            Some(b'A') => FileChange::new(Status::Added, first, None),
            Some(b'D') => FileChange::new(Status::Deleted, first, None),
            Some(b'R') => FileChange::new(Status::Renamed, next_field(diff)?, Some(first)),
            _ => FileChange::new(Status::Modified, first, None),
        };
        file.modes = [old_mode, new_mode].map(|mode| u32::from_str_radix(mode, 8).unwrap_or(0));
        [file.old, file.new] = file.modes.map(|mode| match mode {
            0 => Content::Absent,
            _ => Content::Unread,
        });
        files.push(file);
    }
    diff.skip_until(0)?;
    Ok(files)
}

fn next_field(from: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let mut field = Vec::new();
    from.read_until(0, &mut field)?;
    field.pop_if(|last| *last == 0);
    Ok(field)
}

fn read_patch(diff: &mut dyn BufRead, files: &mut [FileChange], room: &mut u64) -> io::Result<()> {
    let by_header: HashMap<_, _> = files.iter().map(header).zip(0..).collect();
    let (mut current, mut line) = (None::<(usize, Body)>, Vec::new());
    loop {
        line.clear();
        diff.take(TEXT_LIMIT + 2).read_until(b'\n', &mut line)?;
        let skipped = match line.last() {
            Some(b'\n') | None => 0,
            Some(_) => diff.skip_until(b'\n')?,
        };
        if !line.is_empty() && !line.starts_with(b"diff --git ") {
            if let Some((_, body)) = &mut current {
                body.take(&line, skipped as u64);
            }
            continue;
        }
        let next = by_header.get(&line).copied();
        // A file whose type changed comes as a deletion and then an addition.
        if let Some((_, body)) = current.as_mut().filter(|(at, _)| Some(*at) == next) {
            body.is_in_hunk = false;
            continue;
        }
        if let Some((at, body)) = current.take() {
            body.finish(&mut files[at], room);
        }
        if line.is_empty() {
            return Ok(());
        }
        let at =
            next.ok_or_else(|| io::Error::other("the patch names a file that is not listed"))?;
        current = Some((at, Body::new(text_limit(*room))));
    }
}

/// The line with which git starts this file's patch.
fn header(file: &FileChange) -> Vec<u8> {
    let old = quoted(b"a/", file.raw_old_path().unwrap_or(file.raw_path()));
    let new = quoted(b"b/", file.raw_path());
    [b"diff --git ", &old[..], b" ", &new, b"\n"].concat()
}

fn quoted(prefix: &[u8], path: &[u8]) -> Vec<u8> {
    let mut name = prefix.to_vec();
    for &byte in path {
        match byte {
            b'"' | b'\\' => name.extend([b'\\', byte]),
            7..=13 => name.extend([b'\\', b"abtnvfr"[usize::from(byte - 7)]]),
            0..32 | 127 => name.extend(format!("\\{byte:03o}").bytes()),
            _ => name.push(byte),
        }
    }
    match name.len() == prefix.len() + path.len() {
        true => name,
        false => [b"\"", &name[..], b"\""].concat(),
    }
}

/// One version of a file, of which only the start is kept once it is too long.
#[derive(Default)]
struct Side {
    bytes: Vec<u8>,
    size: u64,
    lines: usize,
}

/// One file's patch, as far as it has been read.
#[derive(Default)]
struct Body {
    limit: u64,
    is_in_hunk: bool,
    sides: [Side; 2],
    hunks: Vec<Hunk>,
    /// The bytes of changed lines, kept or not.
    changed: u64,
    /// The first character of the line before.
    sign: u8,
}

impl Body {
    fn new(limit: u64) -> Self {
        Self {
            limit,
            ..Self::default()
        }
    }

    /// `skipped` more bytes belonged to the line.
    fn take(&mut self, line: &[u8], skipped: u64) {
        let Some((&sign, text)) = line.split_first() else {
            return;
        };
        match sign {
            b'@' => self.is_in_hunk = true,
            _ if !self.is_in_hunk => {}
            b'\\' => self.drop_line_end(),
            b' ' | b'-' | b'+' => {
                let size = text.len() as u64 + skipped;
                if sign != b' ' {
                    self.note_change(sign, text, size);
                }
                self.sign = sign;
                let limit = self.limit.max(SNIFFED as u64);
                for side in self.sides_of_line() {
                    if side.size <= limit {
                        side.bytes.extend(text);
                    }
                    side.size += size;
                    side.lines += 1;
                }
            }
            _ => {}
        }
    }

    fn sides_of_line(&mut self) -> &mut [Side] {
        match self.sign {
            b'-' => &mut self.sides[..1],
            b'+' => &mut self.sides[1..],
            _ => &mut self.sides,
        }
    }

    fn is_cut(&self) -> bool {
        self.changed > 2 * self.limit
    }

    fn note_change(&mut self, sign: u8, text: &[u8], size: u64) {
        self.changed += size;
        if size > text.len() as u64 {
            self.changed += 2 * self.limit;
        }
        if self.is_cut() {
            return;
        }
        let [old, new] = [0, 1].map(|side| self.sides[side].lines + 1);
        if !matches!(self.sign, b'-' | b'+') {
            self.hunks.push(Hunk {
                old: old..old,
                new: new..new,
                removed: String::new(),
                added: String::new(),
            });
        }
        if let Some(hunk) = self.hunks.last_mut() {
            let (numbers, lines) = match sign {
                b'-' => (&mut hunk.old, &mut hunk.removed),
                _ => (&mut hunk.new, &mut hunk.added),
            };
            let unmarked = text.strip_prefix(b"\xEF\xBB\xBF");
            let text = unmarked.filter(|_| numbers.end == 1).unwrap_or(text);
            numbers.end += 1;
            lines.push_str(&String::from_utf8_lossy(text));
        }
    }

    /// The line before was the file's last, and the line end was git's own.
    fn drop_line_end(&mut self) {
        for side in self.sides_of_line() {
            side.size = side.size.saturating_sub(1);
            side.bytes
                .truncate(usize::try_from(side.size).unwrap_or(usize::MAX));
        }
        match (self.is_cut(), self.sign, self.hunks.last_mut()) {
            (false, b'-', Some(hunk)) => drop(hunk.removed.pop()),
            (false, b'+', Some(hunk)) => drop(hunk.added.pop()),
            _ => {}
        }
    }

    fn finish(self, file: &mut FileChange, room: &mut u64) {
        if !self.is_in_hunk && !file.modes.contains(&0) {
            return;
        }
        let is_cut = self.is_cut();
        let has_utf16 = self.sides.iter().any(|side| is_utf16(&side.bytes));
        let contents = [&mut file.old, &mut file.new].into_iter().zip(file.modes);
        for ((content, mode), side) in contents.zip(self.sides) {
            let text = || String::from_utf8_lossy(&side.bytes).into_owned();
            *content = match mode {
                0 => Content::Absent,
                SYMLINK => Content::Symlink(text()),
                SUBMODULE => {
                    Content::Submodule(text().trim_start_matches("Subproject commit").trim().into())
                }
                _ => Content::of(side.bytes, side.size, side.size <= self.limit),
            };
        }
        let sides = [&file.old, &file.new];
        let is_too_large = |content: &Content| matches!(content, Content::TooLarge { .. });
        let is_lines = |content: &Content| {
            matches!(content, Content::Absent | Content::Text(_)) || is_too_large(content)
        };
        let [old, new] = sides.map(|content| content.text().unwrap_or_default());
        if sides.into_iter().all(is_lines) && !has_utf16 {
            (file.hunks, file.is_cut) = (self.hunks, is_cut);
        } else if sides.into_iter().any(is_too_large) {
            file.is_cut = true;
        } else {
            file.hunks = hunks_between(old, new);
        }
        let hunks = file.hunks.iter();
        let changed: usize = hunks
            .map(|hunk| hunk.added.len() + hunk.removed.len())
            .sum();
        *room = room.saturating_sub((old.len() + new.len() + changed) as u64);
    }
}

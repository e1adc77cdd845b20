//! A patch of any size, read in pieces: every added line is checked, and only a little is kept.

use std::io::{self, BufRead};

/// How many bytes of the patch an evaluator gets. The largest files are cut to fit.
const SHOWN: usize = 200_000;
/// About how much of one file's patch is in memory at a time.
const PIECE: usize = 1 << 20;
/// How many places of one kind of problem are listed.
const MOST_PLACES: usize = 1000;

#[derive(Debug, Default)]
pub(super) struct Patch {
    /// Where conflict markers were added.
    pub(super) markers: Vec<String>,
    /// Where secrets were added.
    pub(super) secrets: Vec<String>,
    /// For each file, its length and its start, without secrets.
    files: Vec<(usize, String)>,
    /// The bytes in `files`.
    kept: usize,
}

/// How far the reading of one file's patch has got.
#[derive(Default)]
struct Place {
    is_begun: bool,
    is_binary: bool,
    file: String,
    /// The number of the next line, once a hunk has begun.
    line: Option<usize>,
}

impl Patch {
    pub(super) fn read(from: &mut dyn BufRead) -> io::Result<Self> {
        let (mut patch, mut place, mut piece) = (Self::default(), Place::default(), Vec::new());
        loop {
            let start = piece.len();
            let is_over = from.read_until(b'\n', &mut piece)? == 0;
            let is_next_file = piece[start..].starts_with(b"diff --git ");
            if start > 0 && (is_over || is_next_file || start > PIECE) {
                patch.take(&String::from_utf8_lossy(&piece[..start]), &mut place);
                piece.drain(..start);
            }
            if is_next_file {
                place = Place::default();
            } else if is_over {
                return Ok(patch);
            }
        }
    }

    fn take(&mut self, piece: &str, place: &mut Place) {
        if !std::mem::replace(&mut place.is_begun, true) {
            // Git's own test: a NUL near the start.
            place.is_binary = piece.bytes().take(8000).any(|byte| byte == 0);
            match piece.split("\n@@").next().filter(|_| place.is_binary) {
                Some(header) => self.keep(&format!("{header}\n[binary content]\n")),
                None => self.keep(piece),
            }
        }
        if !place.is_binary {
            self.check(piece, place);
        }
    }

    fn keep(&mut self, start: &str) {
        let start = dr_text::redact_secrets(start);
        let kept = &start[..start.floor_char_boundary(SHOWN)];
        self.kept += kept.len();
        self.files.push((start.len(), kept.to_owned()));
        if self.kept > 16 * SHOWN {
            // A share only shrinks as files are added.
            let share = self.share();
            for (_, start) in &mut self.files {
                *start = start[..start.floor_char_boundary(share)].to_owned();
            }
            self.kept = self.files.iter().map(|(_, start)| start.len()).sum();
        }
    }

    fn check(&mut self, piece: &str, place: &mut Place) {
        let (mut added, mut numbers) = (String::new(), Vec::new());
        for line in piece.lines() {
            if line.starts_with("@@") {
                let range = line.split('+').nth(1).unwrap_or_default();
                place.line = (range.split([',', ' ']).next()).and_then(|at| at.parse().ok());
            } else if let Some(number) = &mut place.line {
                if let Some(text) = line.strip_prefix('+') {
                    added.extend([text, "\n"]);
                    numbers.push(*number);
                    if is_conflict_marker(text) && self.markers.len() < MOST_PLACES {
                        self.markers.push(format!("{}:{number}", place.file));
                    }
                }
                *number += usize::from(line.starts_with(['+', ' ']));
            } else if let Some(name) = line.strip_prefix("+++ ") {
                let name = name.trim_matches(['"', '\t']);
                place.file = name.strip_prefix("b/").unwrap_or(name).to_owned();
            }
        }
        let room = MOST_PLACES - self.secrets.len();
        for secret in dr_text::find_secrets(&added).into_iter().take(room) {
            let index = added[..secret.range.start].matches('\n').count();
            let number = numbers.get(index).unwrap_or(&1);
            self.secrets.push(format!("{}:{number}", place.file));
        }
    }

    /// The most that one file may take, if the room is shared fairly.
    fn share(&self) -> usize {
        let mut sizes: Vec<_> = self.files.iter().map(|&(size, _)| size).collect();
        sizes.sort_unstable();
        let (mut room, mut share) = (SHOWN, SHOWN);
        for (waiting, size) in (1..=sizes.len()).rev().zip(sizes) {
            share = room / waiting;
            if size > share {
                break;
            }
            room -= size;
        }
        share
    }

    pub(super) fn shown(&self) -> String {
        let (share, mut shown) = (self.share(), String::new());
        for (size, start) in &self.files {
            if *size <= share {
                shown += start;
            } else if shown.len() < SHOWN {
                shown += &start[..start.floor_char_boundary(share)];
                shown += "\n[cut for length: read the file for the rest]\n";
            }
        }
        shown
    }
}

/// `=======` alone is no marker: Markdown and reStructuredText underline titles with it.
fn is_conflict_marker(line: &str) -> bool {
    let rest = (line.strip_prefix("<<<<<<<")).or_else(|| line.strip_prefix(">>>>>>>"));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn adding(name: &str, lines: &str) -> String {
        format!("diff --git {name}\n+++ b/{name}\n@@ -4 +4,9 @@\n same\n-old\n{lines}")
    }

    fn read(text: &str) -> Patch {
        Patch::read(&mut text.as_bytes()).unwrap()
    }

    #[test]
    fn huge_files_are_not_kept_and_do_not_crowd_out_a_small_one() {
        let huge = adding("lock", &format!("+{}\n", "é ".repeat(70_000))).repeat(17);
        let small = adding("code", "+a\n");
        let patch = read(&(huge + &small));
        assert!(patch.kept < 2 * SHOWN);
        let shown = patch.shown();
        assert!(shown.len().abs_diff(SHOWN) < 1000);
        assert!(shown.ends_with(&format!("for the rest]\n{small}")));
    }

    #[test]
    fn what_is_too_far_in_to_be_shown_is_still_checked() {
        let filler = format!("+{}\n", "a ".repeat(PIECE / 100)).repeat(60);
        let key = format!("ghp_{}", "a1B2c3".repeat(6));
        let patch = read(&adding("f", &format!("{filler}+<<<<<<< ours\n+{key}\n")));
        assert_eq!([patch.markers, patch.secrets], [["f:65"], ["f:66"]]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn added_lines_are_counted_whatever_they_hold(
            lines in prop::collection::vec("(\\+\\+ |@@ |diff --git )?[ -;]{0,12}", 1..8),
        ) {
            let body: String = lines.iter().map(|line| format!("+{line}\n")).collect();
            let patch = read(&adding("f", &(body + "+>>>>>>>\n")));
            prop_assert_eq!(patch.files.len(), 1);
            prop_assert_eq!(patch.markers, [format!("f:{}", 5 + lines.len())]);
        }
    }
}

//! A change cut into diffs that each fit one prompt.

use dr_text::Redactor;

use crate::change::Change;

/// With the documents, this keeps a prompt within about 130,000 tokens.
const PART_BYTES: usize = 240_000;
const CONTEXT_LINES: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Parts {
    /// At least one, which is empty if there is no change.
    pub(super) diffs: Vec<String>,
    /// The files that no part shows whole.
    pub(super) unseen: Vec<String>,
}

impl Parts {
    /// At most `most` parts, in order of path. The longest files are the ones left out, so that a
    /// generated file cannot crowd out the rest.
    pub(super) fn new(change: Option<&Change>, redactor: &Redactor, most: usize) -> Self {
        let mut parts = Self::default();
        parts.diffs.push(String::new());
        let Some(change) = change else { return parts };
        let mut files = Vec::from_iter(change.diff.files());
        files.sort_by_cached_key(|file| {
            let hunks = file.hunks.iter();
            hunks
                .map(|hunk| hunk.added.len() + hunk.removed.len())
                .sum::<usize>()
        });
        let (mut shown, mut room) = (Vec::new(), most.saturating_mul(PART_BYTES));
        for file in files {
            let path = change.relative(&file.path);
            let patch = (room > 0).then(|| file.patch_within(&change.folder, CONTEXT_LINES));
            let patch = patch.filter(|patch| patch.len() <= room);
            room = patch.as_ref().map_or(0, |patch| room - patch.len());
            if patch.is_none() || file.is_cut {
                parts.unseen.push(path.to_owned());
            }
            shown.extend(patch.map(|patch| (path, patch)));
        }
        shown.sort();
        for (path, patch) in shown {
            // Before it is cut, since half a key is no longer known for one.
            let patch = redactor.redact(&patch);
            let pieces = pieces(path, &patch);
            if !pieces.iter().all(|piece| parts.add(piece, most)) {
                parts.unseen.push(path.to_owned());
            }
        }
        parts.unseen.sort();
        parts.unseen.dedup();
        parts
    }

    /// Puts `piece` in the last part if it fits, else in a new one, else wherever there is room.
    fn add(&mut self, piece: &str, most: usize) -> bool {
        let fits = |diff: &String| diff.len() + piece.len() <= PART_BYTES;
        if !self.diffs.last().is_some_and(fits) && self.diffs.len() < most {
            self.diffs.push(String::new());
        }
        let part = self.diffs.iter_mut().rfind(|diff| fits(diff));
        part.map(|diff| diff.push_str(piece)).is_some()
    }
}

/// One file's patch, cut where it must be: at a hunk, else at a line.
fn pieces(path: &str, mut patch: &str) -> Vec<String> {
    let (mut pieces, mut header) = (Vec::new(), String::new());
    while header.len() + patch.len() > PART_BYTES {
        let most = &patch[..patch.floor_char_boundary(PART_BYTES - header.len())];
        let late = |at: &usize| *at > most.len() / 2;
        let end = (most.rfind("\n@@ ").filter(late)).or(most.rfind('\n').filter(late));
        let (piece, rest) = patch.split_at(end.map_or(most.len(), |at| at + 1));
        pieces.push(format!("{header}{piece}"));
        header = format!("[The diff of {} goes on.]\n", dr_text::truncate(path, 1000));
        patch = rest;
    }
    pieces.push(format!("{header}{patch}"));
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_patch_is_cut_with_nothing_lost() {
        for patch in ["+a line\n".repeat(70_000), "é".repeat(PART_BYTES)] {
            let pieces = pieces("a", &patch);
            assert!(pieces.len() == 3 && pieces.iter().all(|piece| piece.len() <= PART_BYTES));
            assert_eq!(
                pieces.concat().replace("[The diff of a goes on.]\n", ""),
                patch
            );
        }
    }
}

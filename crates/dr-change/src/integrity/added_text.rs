//! Every line that a change adds to a file, however many they are.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;

use dr_git::GitError;

use crate::change::{Change, Content, FileChange, Version};

/// About how much of a file that is too large to hold is in memory at a time.
const PIECE: u64 = 1 << 20;

/// Hands over each run of added lines, with the number of its first. Of a file that was
/// [cut](FileChange::is_cut), every line counts as added.
pub(super) fn for_each_added(
    change: &Change,
    file: &FileChange,
    mut take: impl FnMut(usize, &str),
) -> Result<(), GitError> {
    if !file.is_cut || !matches!(file.new, Content::TooLarge { .. } | Content::Text(_)) {
        file.hunks
            .iter()
            .for_each(|hunk| take(hunk.new.start, &hunk.added));
        return Ok(());
    }
    let version = match change.to() {
        Version::Tree(tree) => tree.as_str(),
        Version::Index => ":0",
        Version::WorkTree => {
            let place = change.git().root().join(OsStr::from_bytes(file.raw_path()));
            // It was read a moment ago. If it is gone, so is what it held.
            let _ = File::open(place).and_then(|text| in_pieces(&mut BufReader::new(text), take));
            return Ok(());
        }
    };
    let name = [version.as_bytes(), b":", file.raw_path()].concat();
    let read = change
        .git()
        .command(["cat-file", "blob", "--end-of-options"]);
    read.arg(OsStr::from_bytes(&name))
        .stream(|text| in_pieces(text, take))
}

fn in_pieces(text: &mut dyn BufRead, mut take: impl FnMut(usize, &str)) -> io::Result<()> {
    let (mut piece, mut line) = (Vec::new(), 1);
    while (&mut *text).take(PIECE).read_to_end(&mut piece)? > 0 {
        (&mut *text).take(PIECE).read_until(b'\n', &mut piece)?;
        take(line, &String::from_utf8_lossy(&piece));
        line += piece.drain(..).filter(|&byte| byte == b'\n').count();
    }
    Ok(())
}

//! The text of a change, file by file.

use std::io::{self, BufRead, Read};

use dr_git::GitError;
use dr_store::TEXT_LIMIT;

use super::{Change, ChangedFile, Status};
use crate::Project;
use crate::project::is_own_output;

/// One file's part of a unified diff, cut at about [`TEXT_LIMIT`].
#[derive(Debug)]
pub(crate) struct FileDiff {
    pub(crate) path: String,
    pub(crate) text: String,
}

impl FileDiff {
    /// Each added line, with its number.
    pub(crate) fn added_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut next = None;
        self.text.lines().filter_map(move |line| {
            if line.starts_with("@@ ") {
                let range = line.split('+').nth(1).unwrap_or_default();
                next = (range.split([',', ' ']).next()).and_then(|at| at.parse::<usize>().ok());
                return None;
            }
            let number = next.filter(|_| !line.starts_with(['-', '\\']))?;
            next = Some(number + 1);
            line.strip_prefix('+').map(|text| (number, text))
        })
    }
}

impl Change {
    /// Hands over the diff, with this many lines of `context`. One file is in memory at a time.
    pub(crate) fn for_each_diff(
        &self,
        project: &Project,
        context: u32,
        mut take: impl FnMut(FileDiff),
    ) -> Result<(), GitError> {
        // With --text, a change cannot hide a file by calling it binary in .gitattributes.
        let mut command = self
            .git
            .command(["diff", "-M", "--text", &format!("-U{context}")]);
        if !self.folder.is_empty() {
            command = command.arg(format!("--relative={}", self.folder));
        }
        command.args([&self.start, "--"]).stream(|patch| {
            for_each_part(patch, |part| {
                let diff = tracked(&String::from_utf8_lossy(part));
                if !is_own_output(&diff.path) {
                    take(diff);
                }
            })
        })?;
        let is_new = |file: &&ChangedFile| file.status == Status::Untracked;
        for ChangedFile { path, .. } in self.files.iter().filter(is_new) {
            take(untracked(path, project.read(path)));
        }
        Ok(())
    }
}

/// Cuts `patch` at each `diff --git `, which is left out.
fn for_each_part(patch: &mut dyn BufRead, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    let (mut part, mut line) = (Vec::new(), Vec::new());
    while patch.take(TEXT_LIMIT).read_until(b'\n', &mut line)? > 0 {
        if !line.ends_with(b"\n") {
            patch.skip_until(b'\n')?;
        }
        if let Some(header) = line.strip_prefix(b"diff --git ") {
            if !part.is_empty() {
                take(&part);
            }
            header.clone_into(&mut part);
        } else if !part.is_empty() && (part.len() as u64) < TEXT_LIMIT {
            part.extend(&line);
        }
        line.clear();
    }
    if !part.is_empty() {
        take(&part);
    }
    Ok(())
}

fn tracked(part: &str) -> FileDiff {
    let header = || part.lines().take_while(|line| !line.starts_with("@@"));
    let named = |mark: &str| header().find_map(|line| line.strip_prefix(mark));
    let first = header().next().unwrap_or_default();
    let path = named("+++ b/")
        .or_else(|| named("--- a/"))
        .or_else(|| named("rename to "));
    let path = path.or_else(|| first.rsplit(" b/").next()).unwrap_or(first);
    FileDiff {
        path: path.trim_end_matches('\t').to_owned(),
        text: match part.contains('\0') {
            true => format!("diff --git {first}\nBinary files differ\n"),
            false => format!("diff --git {}\n", part.trim_end_matches('\n')),
        },
    }
}

fn untracked(path: &str, content: Option<String>) -> FileDiff {
    let mut text = format!("diff --git a/{path} b/{path}\nnew file\n");
    match content {
        Some(content) => {
            let count = content.lines().count();
            text += &format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{count} @@\n");
            text.extend(content.lines().flat_map(|line| ["+", line, "\n"]));
        }
        None => text += "Not shown: binary, too large, or a link out of the project\n",
    }
    let path = path.to_owned();
    FileDiff { path, text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rest_of_an_overlong_line_is_dropped_and_is_no_header() {
        let long = "+".repeat(TEXT_LIMIT as usize);
        let patch = format!("diff --git a\n{long}diff --git x\n+more\ndiff --git b\n+b\n");
        let mut sizes = Vec::new();
        for_each_part(&mut patch.as_bytes(), |part| sizes.push(part.len())).unwrap();
        assert_eq!(sizes, [long.len() + 2, 5]);
    }
}

//! The text of a change, file by file.

use dr_git::GitError;

use super::{Change, Status};
use crate::Project;
use crate::project::is_own_output;

/// One file's part of a unified diff.
#[derive(Debug)]
pub(crate) struct FileDiff {
    pub(crate) path: String,
    pub(crate) text: String,
}

impl FileDiff {
    /// Each added line, with its number.
    pub(crate) fn added_lines(&self) -> Vec<(usize, &str)> {
        let (mut added, mut next) = (Vec::new(), None);
        for line in self.text.lines() {
            if line.starts_with("@@ ") {
                let start = line
                    .split('+')
                    .nth(1)
                    .and_then(|n| n.split([',', ' ']).next());
                next = start.and_then(|start| start.parse::<usize>().ok());
            } else if let Some(number) = next.as_mut().filter(|_| !line.starts_with(['-', '\\'])) {
                added.extend(line.strip_prefix('+').map(|text| (*number, text)));
                *number += 1;
            }
        }
        added
    }
}

impl Change {
    /// The diff, with this many lines of `context`.
    pub(crate) fn diff(&self, project: &Project, context: u32) -> Result<Vec<FileDiff>, GitError> {
        // With --text, a change cannot hide a file by calling it binary in .gitattributes.
        let mut command = self
            .git
            .command(["diff", "-M", "--text", &format!("-U{context}")]);
        if !self.folder.is_empty() {
            command = command.arg(format!("--relative={}", self.folder));
        }
        let text = format!("\n{}", command.args([&self.start, "--"]).text()?);
        let mut diffs: Vec<_> = text.split("\ndiff --git ").skip(1).map(tracked).collect();
        diffs.retain(|diff| !is_own_output(&diff.path));
        let new = self
            .files
            .iter()
            .filter(|file| file.status == Status::Untracked);
        diffs.extend(new.map(|file| untracked(&file.path, project.read(&file.path))));
        Ok(diffs)
    }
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

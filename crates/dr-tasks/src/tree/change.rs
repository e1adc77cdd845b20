//! A task's whole change, and the checks that need no agent.

use dr_git::Git;

use super::RepoPath;
use crate::Problem;
use crate::error::Result;
use crate::scope::{self, Scope};

/// How many characters of the patch an evaluator gets. The largest files are cut to fit.
const SHOWN: usize = 200_000;

#[derive(Debug, Default)]
pub(crate) struct Change {
    /// The tree that a commit of it would have.
    pub(crate) tree: String,
    /// Every path, on both sides of a rename.
    pub(super) paths: Vec<RepoPath>,
    pub(super) dirty_submodules: Vec<RepoPath>,
    /// New paths that git ignores. The tests can use them, and the commit will lack them.
    pub(crate) ignored: Vec<String>,
    /// Each new or changed symlink, and where in the repository it leads.
    links: Vec<(String, Option<String>)>,
    /// One for each file.
    patches: Vec<String>,
}

impl Change {
    pub(super) fn between(git: &Git, base: &str, tree: String) -> Result<Self> {
        // `--text`, because an attribute must not hide a file from the checks.
        let flags = ["-r", "-z", "--raw", "--no-abbrev", "-p", "-M", "--text"];
        let diff = git.command(["diff-tree"]).args(flags).args([base, &tree]);
        let diff = diff.bytes()?;
        let mut change = Self {
            tree,
            ..Self::default()
        };
        let mut rest = diff.as_slice();
        while rest.starts_with(b":") {
            let record = String::from_utf8_lossy(next_field(&mut rest));
            let [_, mode, _, blob, status] = Vec::from_iter(record.split(' '))[..] else {
                break;
            };
            if status.starts_with('R') {
                change.paths.push(RepoPath::new(next_field(&mut rest)));
            }
            let path = RepoPath::new(next_field(&mut rest));
            if mode == "120000" {
                let target = git.command(["cat-file", "blob", blob]).text()?;
                let leads_to = destination(git, &path, &target);
                change.links.push((format!("{path} -> {target}"), leads_to));
            }
            change.paths.push(path);
        }
        change.patches = split(&String::from_utf8_lossy(rest));
        Ok(change)
    }

    pub(crate) fn files(&self) -> Vec<String> {
        self.paths.iter().map(RepoPath::to_string).collect()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// Everything in the change itself that rules out a commit.
    pub(crate) fn problems(&self, scope: &Scope) -> Vec<Problem> {
        let mut outside = self.files();
        outside.retain(|path| !scope.covers(path));
        for (link, leads_to) in &self.links {
            if !leads_to.as_ref().is_some_and(|path| scope.covers(path)) {
                outside.push(link.clone());
            }
        }
        let (mut markers, mut secrets) = (Vec::new(), Vec::new());
        for added in self.patches.iter().map(|patch| Added::of(patch)) {
            let lines = added.text.lines().enumerate();
            let marked = lines.filter(|(_, line)| is_conflict_marker(line));
            markers.extend(marked.map(|(index, _)| added.place(index)));
            for secret in dr_text::find_secrets(&added.text).into_iter().take(100) {
                let before = &added.text[..secret.range.start];
                secrets.push(added.place(before.matches('\n').count()));
            }
        }
        let submodules = self.dirty_submodules.iter().map(RepoPath::to_string);
        let found = |places: Vec<String>| Some(places).filter(|places| !places.is_empty());
        let problems = [
            self.is_empty().then_some(Problem::NoChange),
            found(outside).map(Problem::OutOfScope),
            found(markers).map(Problem::ConflictMarkers),
            found(secrets).map(Problem::Secrets),
            found(submodules.collect()).map(Problem::Submodules),
        ];
        problems.into_iter().flatten().collect()
    }

    /// The patch, without secrets, and with each file given a fair share of the room.
    pub(crate) fn shown(&self) -> String {
        let mut sizes: Vec<_> = self.patches.iter().map(String::len).collect();
        sizes.sort_unstable();
        let (mut room, mut share) = (SHOWN, SHOWN);
        for (waiting, size) in (1..=sizes.len()).rev().zip(&sizes) {
            share = room / waiting;
            if *size > share {
                break;
            }
            room -= size;
        }
        let mut shown = String::new();
        for patch in &self.patches {
            let patch = dr_text::redact_secrets(patch);
            if patch.len() <= share {
                shown += &patch;
            } else if shown.len() < SHOWN {
                shown += &patch[..patch.floor_char_boundary(share)];
                shown += "\n[cut for length: read the file for the rest]\n";
            }
        }
        shown
    }
}

fn next_field<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let mut parts = rest.splitn(2, |&byte| byte == 0);
    let field = parts.next().unwrap_or_default();
    *rest = parts.next().unwrap_or_default();
    field
}

/// Where a link leads, by way of any others, unless that is out of the repository or into `.git`.
fn destination(git: &Git, link: &RepoPath, target: &str) -> Option<String> {
    let folder = String::from_utf8_lossy(link.folders().next_back().unwrap_or_default());
    let written = scope::join(&folder, target)?;
    match link.under(git).canonicalize() {
        Ok(real) => scope::join("", &RepoPath::of(&real, git)?.to_string()),
        Err(_) => Some(written),
    }
}

/// Cuts a patch into one for each file, and drops the content of binary ones.
fn split(patch: &str) -> Vec<String> {
    let mut patches: Vec<String> = Vec::new();
    for line in patch.trim_start_matches('\0').split_inclusive('\n') {
        match patches.last_mut() {
            Some(last) if !line.starts_with("diff --git ") => last.push_str(line),
            _ => patches.push(line.to_owned()),
        }
    }
    for patch in &mut patches {
        // Git's own test: a NUL near the start.
        if patch.bytes().take(8000).any(|byte| byte == 0) {
            patch.truncate(patch.find("\n@@").unwrap_or(0));
            patch.push_str("\n[binary content]\n");
        }
    }
    patches
}

/// `=======` alone is no marker: Markdown and reStructuredText underline titles with it.
fn is_conflict_marker(line: &str) -> bool {
    let rest = (line.strip_prefix("<<<<<<<")).or_else(|| line.strip_prefix(">>>>>>>"));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// The lines that one file's patch adds.
#[derive(Default)]
struct Added<'a> {
    file: &'a str,
    text: String,
    numbers: Vec<usize>,
}

impl<'a> Added<'a> {
    fn of(patch: &'a str) -> Self {
        let mut added = Self::default();
        let mut next = None;
        for line in patch.lines() {
            if line.starts_with("@@") {
                let range = line.split('+').nth(1).unwrap_or_default();
                next = (range.split([',', ' ']).next()).and_then(|start| start.parse().ok());
            } else if let Some(number) = &mut next {
                if let Some(text) = line.strip_prefix('+') {
                    added.text.extend([text, "\n"]);
                    added.numbers.push(*number);
                }
                *number += usize::from(line.starts_with(['+', ' ']));
            } else if let Some(name) = line.strip_prefix("+++ ") {
                let name = name.trim_matches(['"', '\t']);
                added.file = name.strip_prefix("b/").unwrap_or(name);
            }
        }
        added
    }

    fn place(&self, index: usize) -> String {
        format!("{}:{}", self.file, self.numbers.get(index).unwrap_or(&1))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_huge_file_does_not_crowd_out_a_small_one() {
        let patch = |name: &str, lines| format!("diff --git {name}\n{}", "+é\n".repeat(lines));
        let change = Change {
            patches: split(&(patch("lock", 100_000) + &patch("code", 5))),
            ..Change::default()
        };
        let shown = change.shown();
        assert!(shown.len() < SHOWN + 100);
        assert!(shown.ends_with(&format!("for the rest]\n{}", patch("code", 5))));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn added_lines_are_read_back_whatever_they_hold(
            lines in prop::collection::vec("(\\+\\+ |@@ |diff --git )?[ -~]{0,12}", 1..8),
        ) {
            let body: String = lines.iter().map(|line| format!("+{line}\n")).collect();
            let patches = split(&format!("diff --git a/f b/f\n+++ b/f\n@@ -4 +4,9 @@\n same\n-old\n{body}"));
            prop_assert_eq!(patches.len(), 1);
            let added = Added::of(&patches[0]);
            prop_assert_eq!(added.text.lines().collect::<Vec<_>>(), lines);
            prop_assert_eq!(added.place(0), "f:5");
        }
    }
}

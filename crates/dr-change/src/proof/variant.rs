//! Edits that turn a copy of a change into a variant of it, and back.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io, iter};

use crate::change::{
    Change, Content, FileChange, Hunk, Status, behaves_alike, is_comment_or_blank,
};
use crate::code::Code;
use crate::paths::{file_name, is_test_data, is_test_file};
use crate::scratch_copy::CopyError;
use crate::syntax::token::{is_among, mentions};

/// What the new tests may need in order to run at all, so that the old one would prove nothing.
const TOOLING: &str = "Cargo.toml Cargo.lock package.json package-lock.json yarn.lock pnpm-lock.yaml go.mod go.sum \
    pyproject.toml setup.py setup.cfg pytest.ini tox.ini noxfile.py uv.lock poetry.lock Makefile justfile";
/// No language accepts this.
const BROKEN: &str = ")]} broken on purpose\n";
/// How many hunks are undone together, if fewer would leave code that does not parse.
const MOST_JOINED: usize = 6;

/// Some hunks of a file, and the variant that lacks them.
pub(super) type Undone<'a> = (&'a FileChange, &'a [Hunk], Variant);

/// What each path is to hold. `None` removes it.
pub(super) struct Variant(Vec<(PathBuf, Option<Vec<u8>>, Option<fs::Permissions>)>);

impl Variant {
    /// The change's tests and tooling, and everything else as it was.
    pub(super) fn old_source(change: &Change) -> Result<Self, CopyError> {
        let (mut removed, mut restored) = (Vec::new(), Vec::new());
        for file in change.files().iter().filter(|file| is_undone(file)) {
            if file.old == Content::Absent || file.old_path.is_some() {
                removed.push((path(file.raw_path()), None, None));
            }
            if file.old == Content::Absent {
                continue;
            }
            let before = file.raw_old_path().unwrap_or(file.raw_path());
            let bytes = match file.old.text().and_then(|old| with_new_tests(file, old)) {
                Some(text) => text.into_bytes(),
                None => {
                    let name = [change.from().as_bytes(), b":", before].concat();
                    let read = change
                        .git()
                        .command(["cat-file", "--filters", "--end-of-options"]);
                    read.arg(OsStr::from_bytes(&name)).bytes()?
                }
            };
            restored.push((
                path(before),
                Some(bytes),
                Some(fs::Permissions::from_mode(file.old_mode())),
            ));
        }
        removed.extend(restored);
        Ok(Self(removed))
    }

    /// A variant for each hunk of `file` that changes what it does.
    fn each_hunk_undone(file: &FileChange) -> impl Iterator<Item = Undone<'_>> {
        let mut rest = &file.hunks[..];
        let groups = iter::from_fn(move || {
            let is_whole = |count: &usize| {
                let tree = Code::parse(&file.path, &undone(file, &rest[..*count]));
                tree.is_none_or(|tree| !tree.has_error())
            };
            let count = (1..=rest.len().min(MOST_JOINED))
                .find(is_whole)
                .unwrap_or(1);
            let (group, later) = rest.split_at_checked(count)?;
            rest = later;
            Some(group)
        });
        groups.filter_map(move |hunks| {
            let text = undone(file, hunks);
            let text = with_new_tests(file, &text).unwrap_or(text);
            let tree = Code::parse(&file.path, &text);
            let is_inert = match (
                tree.as_ref().and_then(|tree| Code::new(&file.path, tree)),
                file.new_code(),
            ) {
                (Some(undone), Some(new)) => behaves_alike(undone, new),
                _ => {
                    let mut lines = hunks
                        .iter()
                        .flat_map(|hunk| hunk.added.lines().chain(hunk.removed.lines()));
                    lines.all(|line| is_comment_or_blank(&file.path, line))
                }
            };
            let is_text = file.new.text().is_some();
            (is_text && !is_inert).then(|| {
                (
                    file,
                    hunks,
                    Self(vec![(path(file.raw_path()), Some(text.into_bytes()), None)]),
                )
            })
        })
    }

    /// With the changed source broken, and the source beside it, which a new file may not have joined yet.
    pub(super) fn broken_source(change: &Change, root: &Path) -> Self {
        let sources = change
            .files()
            .iter()
            .filter(|file| file.changes_source())
            .map(|file| path(file.raw_path()));
        let kinds: BTreeSet<_> = sources
            .map(|source| {
                (
                    source.parent().unwrap_or(&source).to_owned(),
                    source.extension().map(OsStr::to_owned),
                )
            })
            .collect();
        let mut edits = Vec::new();
        for (folder, extension) in kinds {
            for entry in fs::read_dir(root.join(&folder))
                .into_iter()
                .flatten()
                .flatten()
            {
                let path = folder.join(entry.file_name());
                let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
                if is_file
                    && path.extension() == extension.as_deref()
                    && !is_kept(&path.to_string_lossy())
                {
                    edits.push((path, Some(BROKEN.into()), None));
                }
            }
        }
        Self(edits)
    }

    /// Edits the copy at `root`, and gives the edits that lead back.
    pub(super) fn apply(&self, root: &Path) -> io::Result<Self> {
        let mut way_back = Vec::new();
        for (path, content, mode) in &self.0 {
            let place = root.join(path);
            // A link could lead into the user's checkout.
            if place
                .ancestors()
                .take_while(|above| *above != root)
                .any(Path::is_symlink)
            {
                return Err(io::Error::other(format!(
                    "{} is behind a symbolic link",
                    path.display()
                )));
            }
            let earlier_mode = fs::metadata(&place).ok().map(|found| found.permissions());
            let earlier = earlier_mode
                .as_ref()
                .map(|_| fs::read(&place))
                .transpose()?;
            if earlier.is_some() {
                fs::remove_file(&place)?;
            }
            if let Some(content) = content {
                place.parent().map_or(Ok(()), fs::create_dir_all)?;
                fs::write(&place, content)?;
                if let Some(mode) = mode.as_ref().or(earlier_mode.as_ref()) {
                    fs::set_permissions(&place, mode.clone())?;
                }
            }
            way_back.push((path.clone(), earlier, earlier_mode));
        }
        way_back.reverse();
        Ok(Self(way_back))
    }
}

/// The first `most` hunks of source, each with the variant that lacks it, and how many more there are.
pub(super) fn undone_hunks(change: &Change, most: usize) -> (Vec<Undone<'_>>, usize) {
    let sources = change.files().iter().filter(|file| file.changes_source());
    let mut all = sources.flat_map(Variant::each_hunk_undone);
    (all.by_ref().take(most).collect(), all.count())
}

/// Whether `file` changes tests that can run without the change's source.
pub(super) fn has_tests_for_old_source(file: &FileChange) -> bool {
    let has_inline = || {
        file.new_code()
            .is_some_and(|code| code.inline_tests().any(|item| file.adds(item.lines())))
    };
    file.changes_tests()
        && (is_test_file(&file.path) || (file.status == Status::Modified && has_inline()))
}

fn path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

fn is_kept(path: &str) -> bool {
    let name = file_name(path);
    is_test_file(path)
        || is_test_data(path)
        || is_among(name, TOOLING)
        || mentions(name, ".config. .mocharc tsconfig requirements")
}

fn is_undone(file: &FileChange) -> bool {
    let is_plain =
        |content: &Content| !matches!(content, Content::Symlink(_) | Content::Submodule(_));
    !is_kept(&file.path) && is_plain(&file.old) && is_plain(&file.new)
}

/// The new text of `file` without `hunks`.
fn undone(file: &FileChange, hunks: &[Hunk]) -> String {
    let mut lines = Vec::from_iter(file.new.text().unwrap_or_default().split_inclusive('\n'));
    for hunk in hunks.iter().rev() {
        let end = lines.len().min(hunk.new.end - 1);
        lines.splice(end.min(hunk.new.start - 1)..end, [hunk.removed.as_str()]);
    }
    lines.concat()
}

/// `text` with the inline tests of the new `file` in place of its own, if that has any.
fn with_new_tests(file: &FileChange, text: &str) -> Option<String> {
    let new = file.new_code()?;
    new.inline_tests().next()?;
    let tree = Code::parse(&file.path, text)?;
    let (mut joined, mut copied) = (String::new(), 0);
    for item in Code::new(&file.path, &tree)?.inline_tests() {
        joined += text.get(copied..item.bytes().start)?;
        copied = item.bytes().end;
    }
    joined += text.get(copied..)?;
    joined.extend(new.inline_tests().flat_map(|item| ["\n", item.text()]));
    Some(joined)
}

//! A throwaway copy of one version of a repository, in which tests can run.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use dr_git::{Git, GitError};
use dr_process::ScratchFolder;

use crate::change::{Change, Version};

/// How many bytes of ignored files, such as built assets, are copied.
const IGNORED_BUDGET: u64 = 512 << 20;
/// Settings under which git would keep part of an index elsewhere.
const WHOLE_INDEX: [&str; 6] = [
    "-c",
    "core.splitIndex=false",
    "-c",
    "core.sparseCheckout=false",
    "-c",
    "core.fsmonitor=false",
];

/// Why there is no [`ScratchCopy`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CopyError {
    /// Git could not give the files.
    #[error("could not make a scratch copy: {0}")]
    Git(#[from] GitError),
    /// They could not be written.
    #[error("could not make a scratch copy: {0}")]
    Io(#[from] io::Error),
}

/// One version of a repository's files in a temporary folder, which is removed when dropped.
///
/// It is a repository of its own. What git ignores in the checkout comes along, since tests need
/// it: installed packages as links, caches not at all, and the rest as copies.
#[derive(Debug)]
pub struct ScratchCopy {
    _folder: ScratchFolder,
    root: PathBuf,
    /// Ignored files were left out, for size or because they could not be read.
    pub(crate) is_partial: bool,
}

impl ScratchCopy {
    /// The files as `change` leaves them.
    ///
    /// # Errors
    ///
    /// If git fails, or the disk is full.
    pub fn of_new(change: &Change) -> Result<Self, CopyError> {
        Self::of(change.git(), change.to())
    }

    /// The files as `change` found them.
    ///
    /// # Errors
    ///
    /// As [`of_new`](Self::of_new).
    pub fn of_old(change: &Change) -> Result<Self, CopyError> {
        Self::of(change.git(), &Version::Tree(change.from().to_owned()))
    }

    /// The top of the copy.
    pub fn root(&self) -> &Path {
        &self.root
    }

    fn of(git: &Git, version: &Version) -> Result<Self, CopyError> {
        let folder = ScratchFolder::new()?;
        let name = git.root().file_name().unwrap_or(OsStr::new("copy"));
        let root = folder.path().canonicalize()?.join(name);
        let entries = match version {
            Version::Tree(tree) => git.command(["ls-tree", "-r", "-z", "--end-of-options", tree]),
            Version::Index | Version::WorkTree => git.command(["ls-files", "-s", "-z"]),
        };
        let entries = entries.bytes()?;
        init(git, &root)?;
        let index = root.join(".git/index");
        let with_index = |args: &[&str]| {
            git.command(WHOLE_INDEX.iter().chain(args))
                .env("GIT_INDEX_FILE", &index)
        };
        with_index(&["update-index", "-z", "--index-info"])
            .stdin(entries.clone())
            .run()?;

        let (mut copier, mut unlimited) = (
            Copier {
                room: IGNORED_BUDGET,
            },
            Copier { room: u64::MAX },
        );
        let others = ["ls-files", "-z", "--others", "--exclude-standard"];
        let from_disk = match version {
            Version::WorkTree => git.command(others).arg("--cached").bytes()?,
            Version::Tree(_) | Version::Index => {
                with_index(&["checkout-index", "--all", "--prefix"])
                    .arg(root.join(""))
                    .run()?;
                let submodules = entries
                    .split_inclusive(|&byte| byte == 0)
                    .filter(|entry| entry.starts_with(b"160000"));
                Vec::from_iter(
                    submodules.filter_map(|entry| entry.splitn(2, |&byte| byte == b'\t').nth(1)),
                )
                .concat()
            }
        };
        for path in paths(&from_disk) {
            match unlimited.copy(&git.root().join(path), &root.join(path)) {
                // It is tracked, and was deleted.
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                    ) => {}
                copied => copied?,
            }
        }
        let mut is_partial = false;
        for path in paths(
            &git.command(others)
                .args(["--ignored", "--directory"])
                .bytes()?,
        ) {
            is_partial |= copier
                .copy_ignored(&git.root().join(path), &root.join(path))
                .is_err();
        }
        Ok(Self {
            _folder: folder,
            root,
            is_partial,
        })
    }
}

/// Makes an empty repository that borrows the objects and the `HEAD` of `git`.
fn init(git: &Git, root: &Path) -> Result<(), CopyError> {
    let head = git
        .command(["rev-parse", "-q", "--verify", "HEAD"])
        .optional_line()?;
    let own = root.join(".git");
    fs::create_dir_all(own.join("objects/info"))?;
    fs::create_dir(own.join("refs"))?;
    fs::write(
        own.join("objects/info/alternates"),
        git.common_dir().join("objects").as_os_str().as_bytes(),
    )?;
    fs::write(
        own.join("HEAD"),
        head.as_deref().unwrap_or("ref: refs/heads/main"),
    )?;
    if head.is_some_and(|id| id.len() == 64) {
        fs::write(
            own.join("config"),
            "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n",
        )?;
    }
    if git.common_dir().join("shallow").exists() {
        fs::copy(git.common_dir().join("shallow"), own.join("shallow"))?;
    }
    Ok(())
}

fn paths(listing: &[u8]) -> impl Iterator<Item = &Path> {
    let paths = listing
        .split(|&byte| byte == 0)
        .filter(|path| !path.is_empty());
    paths.map(|path| Path::new(OsStr::from_bytes(path.strip_suffix(b"/").unwrap_or(path))))
}

struct Copier {
    /// How many more bytes may be copied.
    room: u64,
}

impl Copier {
    /// Leaves whatever is at `to` already.
    fn copy(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        let found = fs::symlink_metadata(from)?;
        if to.is_symlink() || to.is_file() {
            return Ok(());
        }
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        if found.is_symlink() {
            symlink(fs::read_link(from)?, to)?;
        } else if found.is_dir() {
            fs::create_dir_all(to)?;
            for entry in fs::read_dir(from)? {
                let name = entry?.file_name();
                self.copy_ignored(&from.join(&name), &to.join(&name))?;
            }
        } else if found.is_file() {
            self.room = self
                .room
                .checked_sub(found.len())
                .ok_or(io::ErrorKind::FileTooLarge)?;
            fs::copy(from, to)?;
        }
        Ok(())
    }

    fn copy_ignored(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        let is_named = |names: &[&str]| names.iter().any(|name| from.ends_with(name));
        let has = |name: &str| from.join(name).exists();
        // A folder that ignores its own content is listed entry by entry.
        let is_in = |name: &str| {
            from.parent()
                .is_some_and(|parent| parent.join(name).exists())
        };
        if has("pyvenv.cfg") || has("conda-meta") || is_in("pyvenv.cfg") {
            to.parent().map_or(Ok(()), fs::create_dir_all)?;
            return if to.exists() {
                Ok(())
            } else {
                symlink(from, to)
            };
        }
        if is_named(&["node_modules"]) && from.is_dir() {
            return link_packages(from, to);
        }
        let is_cache = has("CACHEDIR.TAG")
            || is_in("CACHEDIR.TAG")
            || is_named(&[".git", "__pycache__", ".tox", ".nox"]);
        if is_cache {
            Ok(())
        } else {
            self.copy(from, to)
        }
    }
}

/// A workspace's own packages are relative links, and as copies of those they lead into the copy.
fn link_packages(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        let (from, to) = (from.join(&name), to.join(&name));
        match name.as_bytes() {
            _ if to.exists() => {}
            b".cache" | b".vite" | b".vite-temp" | b".tmp" => {}
            _ if from.is_symlink() => symlink(fs::read_link(from)?, to)?,
            [b'@', ..] => link_packages(&from, &to)?,
            _ => symlink(from, to)?,
        }
    }
    Ok(())
}

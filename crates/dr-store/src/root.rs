use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use crate::{PathError, StoreError};

/// As many as Linux follows.
const MOST_LINKS: u32 = 40;

/// A project's folder, and the boundary for paths that come from tasks and models.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Root(PathBuf);

impl Root {
    /// The project in `folder`.
    ///
    /// # Errors
    ///
    /// If the folder does not exist.
    pub fn new(folder: impl AsRef<Path>) -> Result<Self, StoreError> {
        let folder = folder.as_ref();
        // The trailing dot makes a plain file an error too.
        let real = folder.join(".").canonicalize();
        real.map(Self).map_err(StoreError::io("open", folder))
    }

    /// The project that will be in `folder`, which need not exist yet.
    ///
    /// # Errors
    ///
    /// If the path cannot be followed.
    pub fn planned(folder: impl AsRef<Path>) -> Result<Self, StoreError> {
        let folder = folder.as_ref();
        let real = std::path::absolute(folder).and_then(|path| follow(PathBuf::new(), &path));
        real.map(Self).map_err(StoreError::io("open", folder))
    }

    /// The folder's absolute path, free of symlinks.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Where `path` really leads. It need not exist yet.
    ///
    /// # Errors
    ///
    /// If that is outside the project or in `.git`.
    pub fn resolve(&self, path: &str) -> Result<PathBuf, PathError> {
        self.relative(path).map(|relative| self.0.join(relative))
    }

    /// As [`resolve`](Self::resolve), but from the project's folder: one spelling for each file.
    ///
    /// # Errors
    ///
    /// As [`resolve`](Self::resolve).
    pub fn relative(&self, path: &str) -> Result<PathBuf, PathError> {
        let outside = || PathError::Outside(path.to_owned());
        if path.starts_with("~/") {
            return Err(outside());
        }
        let real =
            follow(self.0.clone(), Path::new(path)).map_err(|error| PathError::Unusable {
                path: path.to_owned(),
                reason: error.to_string(),
            })?;
        let relative = real.strip_prefix(&self.0).map_err(|_| outside())?;
        // Any case, because macOS folds it.
        if relative
            .iter()
            .any(|part| part.eq_ignore_ascii_case(".git"))
        {
            return Err(PathError::InGit(path.to_owned()));
        }
        Ok(relative.to_owned())
    }
}

/// Like `canonicalize` from `base`, but for paths, and targets of links, that do not exist yet.
pub(crate) fn follow(mut base: PathBuf, path: &Path) -> std::io::Result<PathBuf> {
    let mut links_left = MOST_LINKS;
    walk(&mut base, path, &mut links_left)?;
    Ok(base)
}

fn walk(at: &mut PathBuf, path: &Path, links_left: &mut u32) -> std::io::Result<()> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(at.pop()),
            Component::RootDir | Component::Prefix(_) => at.push(component),
            Component::Normal(name) => {
                at.push(name);
                match fs::symlink_metadata(&at) {
                    Ok(metadata) if metadata.is_symlink() => {
                        let too_many = || std::io::Error::other("too many symlinks");
                        *links_left = links_left.checked_sub(1).ok_or_else(too_many)?;
                        let target = fs::read_link(&at)?;
                        at.pop();
                        walk(at, &target, links_left)?;
                    }
                    Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                    _ => {}
                }
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn paths_stay_inside_the_project_and_out_of_git() {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::new(&folder).unwrap();
        for (link, target) in [
            ("up", ".."),
            ("dangling", "../new"),
            ("in", "data"),
            ("loop", "loop"),
            ("hooks", ".git/hooks"),
        ] {
            symlink(target, root.path().join(link)).unwrap();
        }
        let absolute = format!("{}/data/a.json", root.path().display());
        for inside in ["data/a.json", "./x/../data//a.json", "in/a.json", &absolute] {
            assert_eq!(root.relative(inside), Ok("data/a.json".into()), "{inside}");
        }
        for outside in [
            "../a",
            "data/../../a",
            "/a.json",
            "~/a",
            "up/a",
            "dangling",
            "new/../up/a",
        ] {
            assert_eq!(
                root.resolve(outside),
                Err(PathError::Outside(outside.into()))
            );
        }
        for in_git in [".git/config", "sub/.GIT/x", "hooks/pre-commit"] {
            assert_eq!(root.resolve(in_git), Err(PathError::InGit(in_git.into())));
        }
        assert!(matches!(
            root.resolve("loop"),
            Err(PathError::Unusable { .. })
        ));
        assert!(matches!(
            root.resolve("a\0b"),
            Err(PathError::Unusable { .. })
        ));
    }
}

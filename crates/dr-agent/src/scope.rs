use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// The files that an agent's edit tools may change. Commands are not held to it.
///
/// ```
/// use std::path::Path;
///
/// let scope = dr_agent::EditScope::new("src/", |path| path.starts_with("src"));
/// assert_eq!(scope.refusal(Path::new("/shop"), Path::new("src/cart.rs")), None);
/// assert!(scope.refusal(Path::new("/shop"), Path::new("src/../Cargo.toml")).is_some());
/// ```
#[derive(Clone)]
pub struct EditScope {
    description: String,
    allows: Arc<dyn Fn(&Path) -> bool + Send + Sync>,
}

impl EditScope {
    /// A scope of the paths that `allows` accepts, which a refusal lists as `description`.
    ///
    /// `allows` gets a path from the call's folder, with no link, `.` or `..` in it.
    pub fn new(
        description: impl Into<String>,
        allows: impl Fn(&Path) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self {
            description: description.into(),
            allows: Arc::new(allows),
        }
    }

    /// Why an agent that works in `folder` may not edit `path`, in words for that agent.
    pub fn refusal(&self, folder: &Path, path: &Path) -> Option<String> {
        let inner = path_within(folder, path);
        if inner.as_deref().is_some_and(&*self.allows) {
            return None;
        }
        Some(format!(
            "{} is outside this task's scope, which is: {}. Leave it as it is, and do the task within the scope",
            inner.as_deref().unwrap_or(path).display(),
            self.description,
        ))
    }
}

impl fmt::Debug for EditScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EditScope").field(&self.description).finish()
    }
}

/// Where a write to `path` would land, from `folder`, unless that is outside it.
pub fn path_within(folder: &Path, path: &Path) -> Option<PathBuf> {
    let folder = resolve(&std::path::absolute(folder).ok()?)?;
    let path = resolve(&folder.join(path))?;
    Some(path.strip_prefix(folder).ok()?.to_owned())
}

/// As `canonicalize`, for a path whose end need not exist. A link to nowhere has no place.
fn resolve(path: &Path) -> Option<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            part => resolved.push(part),
        }
        if resolved.is_symlink() {
            resolved = resolved.canonicalize().ok()?;
        }
    }
    Some(resolved)
}

//! Where a project keeps its files.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use dr_git::{Git, GitError};
use dr_store::{Root, StoreError, TEXT_LIMIT, Text};

use crate::layout::{PLAIN_HOME, TASK_HOME};
use crate::{TaskId, VerifyError};

const IGNORED: &str = "/.gitignore\n/logs/\n/verify-*.md\n";

/// The folder under review, and the task if there is one.
#[derive(Debug, Clone)]
pub struct Project {
    pub(crate) root: Root,
    pub(crate) task: Option<TaskId>,
    /// The repository that holds the root.
    pub(crate) git: Option<Git>,
    /// Why git could not say whether there is one.
    pub(crate) git_problem: Option<String>,
    /// A working tree below the root in which the search began. The root's change leaves it out.
    pub(crate) inner_repository: Option<PathBuf>,
    /// [`TASK_HOME`] or [`PLAIN_HOME`].
    pub(crate) home: &'static str,
}

impl Project {
    /// The project that `folder` is in.
    ///
    /// With a task, its root is the nearest folder that holds `datarim/`. Otherwise, or if there
    /// is none, it is the top of the git working tree, or else `folder` itself.
    ///
    /// # Errors
    ///
    /// If `folder` does not exist.
    pub fn find(folder: impl AsRef<Path>, task: Option<TaskId>) -> Result<Self, VerifyError> {
        let mut project = Self::locate(folder.as_ref(), task.is_some())?;
        project.task = task;
        Ok(project)
    }

    pub(crate) fn locate(folder: &Path, wants_tasks: bool) -> Result<Self, VerifyError> {
        let folder = Root::new(folder)?;
        let with_tasks = wants_tasks.then(|| task_root(folder.path())).flatten();
        let (git, git_problem) = match Git::discover(with_tasks.unwrap_or(folder.path())) {
            Ok(git) => (Some(git), None),
            Err(GitError::NotARepository { .. }) => (None, None),
            Err(error) => (None, Some(error.to_string())),
        };
        let root = with_tasks.or(git.as_ref().map(Git::root));
        let inner_repository = with_tasks.and_then(|root| {
            let mut below = folder.path().ancestors().take_while(|at| *at != root);
            below.find(|at| at.join(".git").exists())
        });
        Ok(Self {
            inner_repository: inner_repository.map(Path::to_owned),
            root: Root::new(root.unwrap_or(folder.path()))?,
            task: None,
            home: with_tasks.map_or(PLAIN_HOME, |_| TASK_HOME),
            git,
            git_problem,
        })
    }

    /// The folder from which every path in a report starts.
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// The root's path within its git repository: empty, or ending in a slash.
    pub fn folder_in_repository(&self) -> String {
        let inside = |git: &Git| self.root().strip_prefix(git.root()).ok();
        let parts = self.git.as_ref().and_then(inside).into_iter().flatten();
        parts.map(|part| format!("{}/", part.display())).collect()
    }

    /// A folder for the reviewers' prompts and replies, which git ignores.
    ///
    /// # Errors
    ///
    /// If a symlink leads it out of the project.
    pub fn log_folder(&self) -> Result<PathBuf, VerifyError> {
        self.own_path(&format!("{PLAIN_HOME}/logs"))
    }

    /// Where a path leads. `datarim/` may be a link to anywhere, but nothing else may lead out.
    pub(crate) fn own_path(&self, path: &str) -> Result<PathBuf, VerifyError> {
        let in_task_home = || {
            let rest = path.strip_prefix(TASK_HOME)?.strip_prefix('/')?;
            Root::new(self.root().join(TASK_HOME))
                .ok()?
                .resolve(rest)
                .ok()
        };
        let resolved = self.root.resolve(path);
        resolved.or_else(|error| in_task_home().ok_or_else(|| StoreError::from(error).into()))
    }

    /// The text of a file that a model or a change names, if it is in the project and not binary.
    pub(crate) fn read(&self, path: &str) -> Option<String> {
        let path = self.root.resolve(path).ok()?;
        decode(dr_store::read_bytes(&path, TEXT_LIMIT).ok()??)
    }

    /// Makes [`PLAIN_HOME`], and keeps its logs and audits out of git.
    pub(crate) fn prepare_plain_home(&self) -> Result<(), VerifyError> {
        let folder = self.own_path(PLAIN_HOME)?;
        fs::create_dir_all(&folder).map_err(StoreError::io("create", &folder))?;
        let path = folder.join(".gitignore");
        match fs::File::create_new(&path).and_then(|mut file| file.write_all(IGNORED.as_bytes())) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => Ok(()),
            written => Ok(written.map_err(StoreError::io("write", &path))?),
        }
    }
}

/// A folder that merely has the name, such as a checkout, loses to one further up that has tasks.
fn task_root(folder: &Path) -> Option<&Path> {
    let candidates = || folder.ancestors().filter(|at| at.join(TASK_HOME).is_dir());
    let has_tasks = |at: &&Path| {
        let mut parts = ["prd", "plans", "tasks", "qa"].into_iter();
        parts.any(|part| at.join(TASK_HOME).join(part).is_dir())
    };
    candidates().find(has_tasks).or_else(|| candidates().next())
}

/// Source files are only read, so one in a legacy encoding is still worth having.
fn decode(bytes: Vec<u8>) -> Option<String> {
    let lossy = (!bytes.contains(&0)).then(|| String::from_utf8_lossy(&bytes).into_owned());
    Text::decode(bytes).ok().map(String::from).or(lossy)
}

use std::path::PathBuf;

use dr_store::StoreError;

use crate::TaskId;
use crate::layout::{ARCHIVE, TASK_HOME};

/// Why there is no result. Each message is complete, and names the way out.
///
/// All but [`Interrupted`](Self::Interrupted) come before any agent is called.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages describe the fields")]
pub enum VerifyError {
    /// A task was named in a project that has none.
    #[error(
        "there is no {TASK_HOME}/ folder here or above, so no task {task}; name its documents \
         with --prd and --plan, or leave the id out to review the change alone"
    )]
    #[non_exhaustive]
    NoTaskFolder { task: TaskId },
    /// The task has no document.
    #[error(
        "task {task} has no PRD, plan, description or QA report in {}; {}",
        folder.display(),
        suggest(nearest)
    )]
    #[non_exhaustive]
    UnknownTask {
        task: TaskId,
        folder: PathBuf,
        nearest: Vec<String>,
    },
    /// A file that was named is not there.
    #[error("there is no file {}", path.display())]
    #[non_exhaustive]
    MissingFile { path: PathBuf },
    /// A document, a config, the waivers or an archive file cannot be understood or edited.
    #[error("{file}{}: {problem}", line.map(|line| format!(":{line}")).unwrap_or_default())]
    #[non_exhaustive]
    InvalidFile {
        file: String,
        line: Option<usize>,
        problem: String,
    },
    /// A revision, or what is staged, was asked for outside a git repository.
    #[error("--base, --commit and --staged each need a git repository")]
    NotARepository,
    /// The base names no commit.
    #[error("--base {base} names no commit here; check its spelling, or fetch it")]
    #[non_exhaustive]
    UnknownBase { base: String },
    /// The revision to review names no commit.
    #[error("--commit {commit} names no commit here; check its spelling, or fetch it")]
    #[non_exhaustive]
    UnknownCommit { commit: String },
    /// A folder that was named for its specification holds none.
    #[error(
        "{} holds no requirements.md, spec.md or proposal.md; name the folder of one feature or \
         change",
        folder.display()
    )]
    #[non_exhaustive]
    NoSpec { folder: PathBuf },
    /// The peer reviewer that a flag or a config asks for cannot be had.
    #[error("{setting} {problem}")]
    #[non_exhaustive]
    InvalidPeer { setting: String, problem: String },
    /// A waiver was given an empty reason.
    #[error("a waiver needs a reason")]
    NoReason,
    /// The project has no archive.
    #[error("there is no {ARCHIVE}/ folder here or above")]
    NoArchive,
    /// The task has no file in the archive.
    #[error("there is no archive-{task}.md under {ARCHIVE}/; {}", suggest(nearest))]
    #[non_exhaustive]
    NotArchived { task: TaskId, nearest: Vec<String> },
    /// The task has several files in the archive.
    #[error("{task} is archived more than once ({}); keep one", files.join(", "))]
    #[non_exhaustive]
    ArchivedTwice { task: TaskId, files: Vec<String> },
    /// A file cannot be read or written, or its path leads out of the project.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The run was interrupted.
    #[error("interrupted")]
    Interrupted,
}

impl VerifyError {
    pub(crate) fn in_file(file: impl Into<String>, problem: impl ToString) -> Self {
        Self::InvalidFile {
            file: file.into(),
            line: None,
            problem: problem.to_string(),
        }
    }
}

fn suggest(nearest: &[String]) -> String {
    match nearest {
        [] => "there are no tasks there yet".into(),
        ids => format!("the nearest ids are {}", ids.join(", ")),
    }
}

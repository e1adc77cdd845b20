//! A new project, checked whole before any of it is written.

use std::fs;
use std::path::{Path, PathBuf};

use dr_store::{DATA_LIMIT, Disk, OsDisk, Root, StoreError};

use super::outline::Outline;
use crate::{Project, ProjectError, RunOptions, improve, layout};

/// The files of a project that does not exist yet.
#[derive(Debug, Clone)]
#[must_use]
pub struct Draft {
    texts: Vec<(String, String)>,
    copies: Vec<(String, PathBuf)>,
}

/// Why a [`Draft`] was not written. None of its files is left behind.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DraftError {
    /// One of its files is there already.
    #[error("{} exists already, and is never overwritten; choose another folder", .0.display())]
    Exists(PathBuf),
    /// It would not run.
    #[error(transparent)]
    Unsound(#[from] ProjectError),
    /// A file could not be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Draft {
    /// A project made of these `(path, text)` pairs.
    pub fn from_files<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let owned = |(path, text): (&str, &str)| (path.to_owned(), text.to_owned());
        Self {
            texts: files.into_iter().map(owned).collect(),
            copies: Vec::new(),
        }
    }

    /// Also copies these `documents` from `folder` into `sources/`.
    pub fn with_documents(mut self, folder: impl AsRef<Path>, documents: &[String]) -> Self {
        let folder = folder.as_ref();
        let copy = |name| (format!("{}/{name}", layout::SOURCES), folder.join(name));
        self.copies.extend(documents.iter().map(copy));
        self
    }

    /// A folder that holds only the copies of its documents, for as long as the value lives. An
    /// [`Architect`](crate::Architect) reads them there before any project is written.
    ///
    /// # Errors
    ///
    /// If a document cannot be read, or its copy written.
    pub fn stage_documents(&self) -> Result<impl AsRef<Path> + Send + use<>, DraftError> {
        let folder = tempfile::Builder::new().prefix("dr-run-new-").tempdir();
        let folder = folder.map_err(StoreError::io("write", &std::env::temp_dir()))?;
        for (file, from) in &self.copies {
            let to = folder.path().join(file);
            (to.parent().map_or(Ok(()), fs::create_dir_all))
                .and_then(|()| fs::copy(from, &to))
                .map_err(StoreError::io("copy", from))?;
        }
        Ok(folder)
    }

    /// Whether `folder` is free of the files that every new project has.
    ///
    /// # Errors
    ///
    /// [`DraftError::Exists`] if it is not.
    pub fn check_vacant(folder: impl AsRef<Path>) -> Result<(), DraftError> {
        let folder = folder.as_ref();
        let files = [
            layout::TODO,
            layout::RULES[0],
            layout::ROADMAP,
            layout::ARCHITECTURE,
            layout::GOAL,
            layout::EVALS,
        ];
        files.iter().try_for_each(|file| vacant(folder.join(file)))
    }

    /// Writes the project into `folder`, which need not exist.
    ///
    /// # Errors
    ///
    /// If it would not run, would overwrite a file, or cannot be written.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<(), DraftError> {
        let folder = folder.as_ref();
        self.check(folder)?;
        // A document that is already where it belongs needs no copy.
        let is_in_place = |file: &str, from: &Path| {
            fs::canonicalize(folder.join(file))
                .is_ok_and(|to| fs::canonicalize(from).is_ok_and(|from| from == to))
        };
        let copies: Vec<_> = self
            .copies
            .iter()
            .filter(|(file, from)| !is_in_place(file, from))
            .collect();
        // With `todo.md` last, a crash leaves nothing that could be taken for a project.
        let mut texts: Vec<_> = self.texts.iter().collect();
        texts.sort_by_key(|(file, _)| file == layout::TODO);
        let files =
            || (copies.iter().map(|(file, _)| file)).chain(texts.iter().map(|(file, _)| file));
        files().try_for_each(|file| vacant(folder.join(file)))?;

        let write_all = || {
            for (file, from) in &copies {
                let gone = || StoreError::io("read", from)(std::io::ErrorKind::NotFound.into());
                OsDisk.replace(
                    &folder.join(file),
                    &dr_store::read_bytes(from, DATA_LIMIT)?.ok_or_else(gone)?,
                )?;
            }
            texts
                .iter()
                .try_for_each(|(file, text)| OsDisk.replace(&folder.join(file), text.as_bytes()))
        };
        Ok(write_all()
            .inspect_err(|_| files().for_each(|file| drop(fs::remove_file(folder.join(file)))))?)
    }

    pub(super) fn around(goal: &str, outline: &Outline) -> Self {
        let whole = |text: &str| format!("{}\n", text.trim_end());
        let title = outline.title.as_deref().map(dr_text::one_line);
        let title = title.as_deref().map(|it| it.trim_start_matches(['#', ' ']));
        let title = title.filter(|it| !it.is_empty()).unwrap_or("Project");
        Self::from_files([
            (layout::RULES[0], include_str!("../../templates/rules.md")),
            (
                layout::GOAL,
                &format!("# {title}\n\n## Goal\n\n{}", whole(goal)),
            ),
            (layout::EVALS, improve::DEFAULT_EVALS),
            (layout::ROADMAP, &whole(&outline.roadmap)),
            (layout::ARCHITECTURE, &whole(&outline.architecture)),
            (layout::TODO, &whole(&outline.todo)),
        ])
    }

    pub(super) fn check(&self, folder: &Path) -> Result<Project, ProjectError> {
        let root = Root::planned(folder)?;
        let text = |file: &str| {
            self.texts
                .iter()
                .find(|(own, _)| own == file)
                .map(|(_, text)| text.clone())
        };
        let project = Project::read(root, |file| Ok(text(file)))?;
        project.phases_to_run(&RunOptions {
            all_phases: true,
            ..RunOptions::default()
        })?;
        Ok(project)
    }
}

fn vacant(path: PathBuf) -> Result<(), DraftError> {
    match fs::symlink_metadata(&path) {
        Ok(_) => Err(DraftError::Exists(path)),
        Err(_) => Ok(()),
    }
}

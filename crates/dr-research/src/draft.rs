//! A new project, checked whole before any of it is written.

mod questions;

use std::fs;
use std::path::{Path, PathBuf};

use dr_agent::{CallContext, Dispatcher, Halt, NoAnswer, Role};
use dr_roadmap::PhaseStatus;
use dr_store::{DATA_LIMIT, Disk, OsDisk, Root, StoreError};
use serde::Deserialize;
use serde_json::json;

pub use self::questions::{Field, FieldError};
use crate::agents::{prompt, read_json};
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

#[derive(Deserialize)]
struct Outline {
    roadmap: String,
    todo: String,
    architecture: String,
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

    /// Has the architect plan research into `goal`, for a project in `folder` that will have these
    /// `documents` in `sources/`. A plan that would not run is sent back once.
    ///
    /// # Errors
    ///
    /// If no call can be made. The inner error says why the architect gave no usable plan.
    pub async fn by_architect(
        goal: &str,
        documents: &[String],
        folder: &Path,
        dispatcher: &Dispatcher,
        context: &CallContext,
    ) -> Result<Result<Self, NoAnswer>, Halt> {
        let documents: Vec<_> = documents
            .iter()
            .map(|name| format!("{}/{name}", layout::SOURCES))
            .collect();
        let input = json!({"goal": goal, "documents": documents});
        let nearest = folder
            .ancestors()
            .find(|folder| folder.is_dir())
            .unwrap_or(Path::new("."));
        let mut call = dispatcher.prepare(
            Role::Architect,
            prompt::render(Role::Architect, &input)?,
            nearest,
        );
        call.input = input;
        let parse = |reply: &str| {
            let draft = Self::around(goal, &read_json(reply)?);
            let project = draft.check(folder).map_err(|error| error.to_string())?;
            check_is_fresh(&project).map(|()| draft)
        };
        dispatcher.ask(call, context, parse).await
    }

    /// Also copies these `documents` from `folder` into `sources/`.
    pub fn with_documents(mut self, folder: impl AsRef<Path>, documents: &[String]) -> Self {
        let folder = folder.as_ref();
        let copy = |name| (format!("{}/{name}", layout::SOURCES), folder.join(name));
        self.copies.extend(documents.iter().map(copy));
        self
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

    fn around(goal: &str, outline: &Outline) -> Self {
        let whole = |text: &str| format!("{}\n", text.trim_end());
        Self::from_files([
            (layout::RULES[0], include_str!("../templates/rules.md")),
            (
                layout::GOAL,
                &format!("# Project\n\n## Goal\n\n{}", whole(goal)),
            ),
            (layout::EVALS, improve::DEFAULT_EVALS),
            (layout::ROADMAP, &whole(&outline.roadmap)),
            (layout::ARCHITECTURE, &whole(&outline.architecture)),
            (layout::TODO, &whole(&outline.todo)),
        ])
    }

    fn check(&self, folder: &Path) -> Result<Project, ProjectError> {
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

/// What a person might leave for later, an architect must not.
fn check_is_fresh(project: &Project) -> Result<(), String> {
    if let Some(warning) = project.warnings().into_iter().next() {
        return Err(warning);
    }
    for phase in project.roadmap().phases() {
        let counts = project.counts(&phase.id);
        if phase.status != Some(PhaseStatus::NotStarted)
            || counts.open == 0
            || counts.done + counts.failed > 0
        {
            return Err(format!(
                "phase {} must be NOT_STARTED and have tasks, none of them ticked",
                phase.id
            ));
        }
    }
    let architecture = project.architecture();
    if architecture.schemas().is_empty() || architecture.provenance_fields().is_empty() {
        return Err(
            "`architecture` needs a fenced JSON Schema and a `provenance_fields` line".into(),
        );
    }
    Ok(())
}

fn vacant(path: PathBuf) -> Result<(), DraftError> {
    match fs::symlink_metadata(&path) {
        Ok(_) => Err(DraftError::Exists(path)),
        Err(_) => Ok(()),
    }
}

//! Further work for a project that exists, checked whole before any of it is written.

use std::sync::Arc;

use dr_agent::Clock;
use dr_roadmap::PhaseId;
use dr_store::OsDisk;

use super::outline::{Outline, check_is_fresh};
use crate::writer::{Edit, ProjectWriter};
use crate::{Project, ProjectError, RunError, RunOptions, layout};

/// A further phase, from [`Architect::extend`](crate::Architect::extend), or further columns, from
/// [`for_fields`](Self::for_fields). What the project has done so far stays as it is.
#[derive(Debug, Clone)]
#[must_use]
pub struct Addition {
    /// What goes at the end of each plan file.
    pub(super) outline: Outline,
    pub(super) question: Option<String>,
    /// The architecture as it was read, and with new fields in its schemas.
    pub(super) architecture: Option<(String, String)>,
}

/// Why an [`Addition`] was not made or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdditionError {
    /// The project asks for a field of this name already, or it was given twice.
    #[error("there is a field called `{0}` already; choose another name")]
    FieldExists(String),
    /// No task collects entries in the file that was named, or in any file.
    #[error("no task collects entries in {0}")]
    NoSuchTable(String),
    /// The project would not run with it, or its earlier work would mean something else.
    #[error("{0}")]
    Unsound(String),
    /// The project cannot be understood.
    #[error(transparent)]
    Project(#[from] ProjectError),
    /// A run holds the project, or a file could not be written.
    #[error(transparent)]
    Unwritten(#[from] RunError),
}

impl Addition {
    /// Adds it to the project's files, all or none, and gives the project as it then stands.
    ///
    /// # Errors
    ///
    /// If a run holds the project, or the project has changed so that this no longer fits.
    pub fn write(
        &self,
        project: &Project,
        clock: Arc<dyn Clock>,
    ) -> Result<Project, AdditionError> {
        let root = project.root();
        let mut edits = Vec::new();
        edits.extend(self.architecture.clone().map(|(_, text)| Edit::Write {
            file: layout::ARCHITECTURE.into(),
            text,
        }));
        edits.extend(self.endings().map(|(file, text)| Edit::AppendProse {
            file: file.into(),
            text,
        }));
        for edit in &edits {
            dr_store::Edit::locate(edit, root).map_err(ProjectError::from)?;
        }

        let mut writer = ProjectWriter::open(root, Arc::new(OsDisk), clock)?;
        let recorded = (Project::load(root.path()).map_err(AdditionError::from))
            .and_then(|current| self.check(&current))
            .and_then(|()| Ok(writer.record(edits).map_err(RunError::from)?));
        writer.close().map_err(RunError::from)?;
        recorded?;
        Ok(Project::load(root.path())?)
    }

    fn endings(&self) -> impl Iterator<Item = (&'static str, String)> {
        let question = (self.question.as_ref())
            .map(|question| format!("## Further question\n\n{question}"))
            .unwrap_or_default();
        let endings = [
            (layout::ARCHITECTURE, self.outline.architecture.as_str()),
            (layout::GOAL, &question),
            (layout::TODO, &self.outline.todo),
            (layout::ROADMAP, &self.outline.roadmap),
        ];
        let endings = endings.map(|(file, text)| (file, text.trim().to_owned()));
        endings.into_iter().filter(|(_, text)| !text.is_empty())
    }

    /// Reads the project as it would be, and compares that with how it is.
    pub(super) fn check(&self, old: &Project) -> Result<(), AdditionError> {
        let unsound = |error: ProjectError| AdditionError::Unsound(error.to_string());
        let mut texts = Vec::new();
        for file in [layout::TODO, layout::ROADMAP, layout::ARCHITECTURE] {
            let mut text = old.text(file)?.unwrap_or_default();
            if let (layout::ARCHITECTURE, Some((read, edited))) = (file, &self.architecture) {
                if text != *read {
                    let problem = format!("{file} changed meanwhile; try again");
                    return Err(AdditionError::Unsound(problem));
                }
                text.clone_from(edited);
            }
            let ending = self.endings().find(|(own, _)| *own == file);
            text.extend(ending.map(|(_, ending)| format!("\n\n{ending}\n")));
            texts.push((file, text));
        }
        texts.push((layout::RULES[0], old.rules().unwrap_or_default().into()));
        let text = |file: &str| texts.iter().find(|it| it.0 == file).map(|it| it.1.clone());
        let new = Project::read(old.root().clone(), |file| Ok(text(file))).map_err(unsound)?;
        self.compare(old, &new).map_err(AdditionError::Unsound)?;
        let options = RunOptions {
            all_phases: true,
            ..RunOptions::default()
        };
        new.phases_to_run(&options).map(drop).map_err(unsound)
    }

    fn compare(&self, old: &Project, new: &Project) -> Result<(), String> {
        let (earlier, phases) = (old.roadmap().phases(), new.roadmap().phases());
        let added = phases.strip_prefix(earlier);
        let added = added.ok_or("the phases that exist must stay as they are")?;
        if added.is_empty() && self.question.is_some() {
            return Err("`roadmap` must add a phase, with a number that is not yet taken".into());
        }
        added.iter().try_for_each(|it| check_is_fresh(new, it))?;
        for task in new.tasks().iter().filter(|it| old.task(&it.id).is_none()) {
            if added.iter().all(|phase| phase.id != task.id.phase()) {
                return Err(format!("{} must belong to a new phase", task.id));
            }
        }

        let outputs = old.tasks().iter();
        let mut outputs: Vec<_> = outputs.map(|it| (it.id.phase(), &it.output)).collect();
        outputs.dedup();
        let count = |project: &Project, phase: &PhaseId, output: &str| {
            project.architecture().schemas_for(phase, output).len()
        };
        for (phase, output) in outputs {
            let output = output.as_deref().unwrap_or_default();
            if count(old, &phase, output) != count(new, &phase, output) {
                return Err(format!(
                    "a new schema would apply to phase {phase} too; its heading must name the new phase, and a file of its own or none"
                ));
            }
        }
        let checked = new.architecture().provenance_fields();
        let mut fields = old.architecture().provenance_fields().iter();
        if let Some(lost) = fields.find(|field| !checked.contains(field)) {
            return Err(format!("`provenance_fields` must still list `{lost}`"));
        }
        let known = old.warnings();
        let mut warnings = new.warnings().into_iter();
        // A field in a schema moves the lines that older warnings name.
        let is_new = |it: &String| self.architecture.is_none() && !known.contains(it);
        warnings.find(is_new).map_or(Ok(()), Err)
    }
}

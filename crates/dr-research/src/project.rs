//! A project's plan files, read and joined up.

mod checks;
pub(crate) mod data;
pub(crate) mod guidance;
mod items;
mod task;

use std::collections::HashMap;
use std::path::Path;

use dr_roadmap::{Architecture, Defaults, Phase, PhaseId, Roadmap, TaskId, TaskState, Todo};
use dr_scoring::EntryRules;
use dr_store::{DATA_LIMIT, Root, StoreError, TEXT_LIMIT, Text};
use serde_json::Value;

pub use self::task::{Task, TaskCounts};
use crate::{ProjectError, layout};

/// A research project as it stood when it was read. Reading takes no lock and changes nothing.
#[derive(Debug, Clone)]
pub struct Project {
    root: Root,
    rules: Option<String>,
    defaults: Defaults,
    todo: Todo,
    roadmap: Roadmap,
    architecture: Architecture,
    tasks: Vec<Task>,
    by_phase: HashMap<PhaseId, Vec<usize>>,
    warnings: Vec<String>,
}

impl Project {
    /// Reads the project in `folder`.
    ///
    /// # Errors
    ///
    /// If the tasks or the roadmap are missing, or a plan file cannot be understood.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self, ProjectError> {
        let root = Root::new(folder)?;
        Self::read(root.clone(), |file| read_text(&root, file))
    }

    /// As [`load`](Self::load), taking each file's text from `read`.
    pub(crate) fn read(
        root: Root,
        read: impl Fn(&str) -> Result<Option<String>, StoreError>,
    ) -> Result<Self, ProjectError> {
        let require = |file: &str| read(file)?.ok_or(ProjectError::Missing { file: file.into() });
        let todo = Todo::parse(&require(layout::TODO)?)
            .map_err(|error| ProjectError::invalid(layout::TODO, error))?;
        let roadmap = Roadmap::parse(&require(layout::ROADMAP)?)
            .map_err(|error| ProjectError::invalid(layout::ROADMAP, error))?;
        let mut warnings: Vec<_> = (todo.warnings().iter())
            .map(|warning| format!("{}: {warning}", layout::TODO))
            .collect();

        let architecture = read(layout::ARCHITECTURE)?.unwrap_or_default();
        let architecture = Architecture::parse(&architecture)
            .map_err(|error| ProjectError::invalid(layout::ARCHITECTURE, error))?;
        if architecture.schemas().is_empty() && architecture.provenance_fields().is_empty() {
            warnings.push(format!(
                "there is no schema and no `provenance_fields` in {}, so no claim is checked",
                layout::ARCHITECTURE
            ));
        }
        let unused = architecture.warnings().iter();
        warnings.extend(unused.map(|warning| format!("{}: {warning}", layout::ARCHITECTURE)));
        let (mut rules, mut defaults) = (None, Defaults::default());
        for &file in layout::RULES {
            if let Some(text) = read(file)? {
                defaults =
                    Defaults::parse(&text).map_err(|error| ProjectError::invalid(file, error))?;
                rules = Some(text);
                break;
            }
        }

        let tasks = task::join(&root, &todo, &roadmap)?;
        let mut by_phase = HashMap::<_, Vec<_>>::new();
        let phases: Vec<_> = tasks.iter().map(|task| task.id.phase()).collect();
        let mut start = 0;
        for run in phases.chunk_by(PhaseId::eq) {
            let (phase, task) = (run[0].clone(), &tasks[start]);
            if !by_phase.contains_key(&phase) && roadmap.get(&phase).is_none() {
                warnings.push(format!(
                    "{} line {}: {} has no phase {phase}, so its tasks will not run",
                    layout::TODO,
                    task.line,
                    layout::ROADMAP
                ));
            }
            by_phase
                .entry(phase)
                .or_default()
                .extend(start..start + run.len());
            start += run.len();
        }
        Ok(Self {
            todo,
            root,
            rules,
            defaults,
            roadmap,
            architecture,
            tasks,
            by_phase,
            warnings,
        })
    }

    /// The project's folder.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The text of `CLAUDE.md`, or else of `AGENTS.md`.
    pub fn rules(&self) -> Option<&str> {
        self.rules.as_deref()
    }

    /// The mode and permission that the rules ask for.
    pub fn defaults(&self) -> &Defaults {
        &self.defaults
    }

    /// The phases.
    pub fn roadmap(&self) -> &Roadmap {
        &self.roadmap
    }

    /// The first phase that is not complete, if there is one.
    ///
    /// # Errors
    ///
    /// If the roadmap leaves that unclear.
    pub fn current_phase(&self) -> Result<Option<&Phase>, ProjectError> {
        (self.roadmap.current()).map_err(|error| ProjectError::invalid(layout::ROADMAP, error))
    }

    /// The schemas and provenance fields.
    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    /// Every task, in the order of `todo.md`.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The task with this id.
    pub fn task(&self, id: &TaskId) -> Option<&Task> {
        self.tasks.get(self.todo.position(id)?)
    }

    /// The tasks of `phase`, in order.
    pub fn tasks_of(&self, phase: &PhaseId) -> impl Iterator<Item = &Task> {
        let indices = self.by_phase.get(phase).into_iter().flatten();
        indices.map(|&index| &self.tasks[index])
    }

    /// How far `phase` has come.
    pub fn counts(&self, phase: &PhaseId) -> TaskCounts {
        self.tasks_of(phase).collect()
    }

    /// What the entries that `phase` adds to `output` must look like.
    pub fn entry_rules(&self, phase: &PhaseId, output: &str) -> EntryRules {
        let schemas = self.architecture.schemas_for(phase, output);
        EntryRules::new(
            schemas.into_iter().map(|schema| schema.json_schema.clone()),
            self.architecture.provenance_fields(),
        )
    }

    /// What each schema that has `field`, which may be a dotted path, says of it.
    pub(crate) fn field_schemas<'a>(&'a self, field: &'a str) -> impl Iterator<Item = &'a Value> {
        let property = |schema: &'a Value, key: &str| {
            schema
                .get("items")
                .unwrap_or(schema)
                .get("properties")?
                .get(key)
        };
        self.architecture
            .schemas()
            .iter()
            .filter_map(move |schema| {
                let schema = &schema.json_schema;
                property(schema, field).or_else(|| field.split('.').try_fold(schema, property))
            })
    }

    /// The text of one of the project's files, such as [`layout::GOAL`], if it exists.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is not text.
    pub fn text(&self, file: &str) -> Result<Option<String>, ProjectError> {
        Ok(read_text(&self.root, file)?)
    }

    /// The text of the changelog, for [`dr_changelog::read`]. It is empty before the first run.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is not text.
    pub fn changelog(&self) -> Result<String, ProjectError> {
        self.log(layout::CHANGELOG)
    }

    /// A file that runs add to, and that may outgrow one that a person writes.
    pub(crate) fn log(&self, file: &str) -> Result<String, ProjectError> {
        let text = Text::read(&self.root.path().join(file), DATA_LIMIT)?;
        Ok(text.unwrap_or_default().into())
    }

    /// The files that `phase` builds on: those that the roadmap names, else the earlier phases'.
    pub(crate) fn inputs_of(&self, phase: &Phase) -> Vec<String> {
        let mut inputs = phase.inputs.clone();
        if inputs.is_empty() {
            let earlier = self
                .roadmap
                .phases()
                .iter()
                .take_while(|other| other.id != phase.id);
            let tasks = earlier.flat_map(|other| self.tasks_of(&other.id));
            inputs = tasks.filter_map(|task| task.output.clone()).collect();
            inputs.sort();
            inputs.dedup();
        }
        inputs.retain(|file| self.root.resolve(file).is_ok_and(|path| path.exists()));
        inputs
    }

    /// The text of `task` without its output clause, since the researcher writes elsewhere.
    pub(crate) fn instruction(&self, task: &Task) -> String {
        self.todo
            .get(&task.id)
            .map_or_else(|| task.text.clone(), dr_roadmap::Task::instruction)
    }

    pub(crate) fn task_mut(&mut self, id: &TaskId) -> Option<&mut Task> {
        self.tasks.get_mut(self.todo.position(id)?)
    }

    /// Treats the failed tasks of `phase` as open.
    pub(crate) fn reopen_failed(&mut self, phase: &PhaseId) {
        for &index in self.by_phase.get(phase).into_iter().flatten() {
            let task = &mut self.tasks[index];
            if task.state == TaskState::Failed {
                task.state = TaskState::Open;
            }
        }
    }
}

/// These files are the user's own, so a symlink may lead anywhere.
fn read_text(root: &Root, file: &str) -> Result<Option<String>, StoreError> {
    let text = Text::read(&root.path().join(file), TEXT_LIMIT)?;
    Ok(text.map(String::from))
}

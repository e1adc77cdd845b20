//! What must hold before any agent is called.

use std::collections::{BTreeMap, HashSet};

use dr_planner::{Graph, State};
use dr_roadmap::{Phase, PhaseId, PhaseStatus, TaskId, TaskState};
use dr_scoring::AdversarySchema;
use dr_store::StoreError;

use super::{Project, Task};
use crate::plan::Saved;
use crate::{OutputFormat, ProjectError, RunOptions, layout};

impl Project {
    /// The phases that a run with `options` would work on, once sure that it can begin.
    ///
    /// # Errors
    ///
    /// If the rules are missing, a phase's status is unclear, a schema does not compile, or a
    /// task has no usable output or can never start.
    pub fn phases_to_run(&self, options: &RunOptions) -> Result<Vec<&Phase>, ProjectError> {
        if self.rules.is_none() {
            let file = layout::RULES[0].to_owned();
            return Err(ProjectError::Missing { file });
        }
        self.current_phase()?;
        let has_work = |phase: &&Phase| {
            phase.status != Some(PhaseStatus::Complete)
                || (options.retry_failed && self.counts(&phase.id).failed > 0)
        };
        let mut phases: Vec<_> = self.roadmap.phases().iter().filter(has_work).collect();
        for phase in &phases {
            self.graph(&phase.id)?;
        }
        if !(options.all_phases || options.mode.auto_improves()) {
            phases.truncate(1);
        }
        for phase in &phases {
            self.check_outputs(&phase.id, options.retry_failed)?;
        }
        if let Some(first) = phases.first() {
            self.check_can_begin(first)?;
        }
        if options.adversary {
            self.adversary_schema()?;
        }
        Ok(phases)
    }

    /// Reads all that a run with `options` will need besides its data, so that no call is paid for
    /// before a fault is found.
    ///
    /// # Errors
    ///
    /// As [`phases_to_run`](Self::phases_to_run), or if another such file cannot be understood.
    pub fn check_run(&self, options: &RunOptions) -> Result<(), ProjectError> {
        self.checked_run(options).map(drop)
    }

    /// As [`check_run`](Self::check_run), giving the phases and the saved plan that it read.
    pub(crate) fn checked_run(
        &self,
        options: &RunOptions,
    ) -> Result<(Vec<&Phase>, Saved), ProjectError> {
        let phases = self.phases_to_run(options)?;
        let saved = Saved::read(self)?;
        self.researcher_guidance()?;
        (self.root.resolve(layout::CHANGELOG)).map_err(StoreError::from)?;
        self.changelog()?;
        if options.mode.auto_improves() {
            crate::improve::check_criteria(self)?;
            self.improvements()?;
        }
        Ok((phases, saved))
    }

    /// What is odd about the project, and stops nothing.
    pub fn warnings(&self) -> Vec<String> {
        let mut writers = BTreeMap::new();
        for task in self
            .tasks
            .iter()
            .filter(|task| task.state == TaskState::Done)
        {
            if let Some(output) = &task.output {
                writers.entry(output).or_insert(&task.id);
            }
        }
        writers.retain(|output, _| !self.root.path().join(output).exists());
        let missing = (writers.into_iter())
            .map(|(output, task)| format!("{output} is missing, although {task} is ticked"));
        let complete = self
            .roadmap
            .phases()
            .iter()
            .filter(|phase| phase.status == Some(PhaseStatus::Complete));
        let stranded = complete
            .filter_map(|phase| self.tasks_of(&phase.id).find(|task| task.is_open()))
            .map(|task| {
                format!(
                    "{} is open, but will not run until {} says that its phase is IN_PROGRESS",
                    task.id,
                    layout::ROADMAP
                )
            });
        self.warnings
            .iter()
            .cloned()
            .chain(missing)
            .chain(stranded)
            .collect()
    }

    /// What can be known only once the earlier phases are over.
    pub(crate) fn check_can_begin(&self, phase: &Phase) -> Result<(), ProjectError> {
        let id = &phase.id;
        if phase.status.is_none() {
            let problem = format!(
                "line {}: the status of phase {id} is unclear; write NOT_STARTED, IN_PROGRESS or COMPLETE",
                phase.line
            );
            return Err(ProjectError::invalid(layout::ROADMAP, problem));
        }
        if self.tasks_of(id).next().is_none() {
            let problem =
                format!("phase {id} has no tasks; add lines such as `- [ ] P{id}.01 | …`");
            return Err(ProjectError::invalid(layout::TODO, problem));
        }
        for task in self.tasks_of(id).filter(|task| task.is_open()) {
            if let Some(needed) = self.foreign_needs(task).find(|needed| needed.is_open()) {
                return Err(task.problem(format!(
                    "depends on {}, an open task of another phase, so it can never start",
                    needed.id
                )));
            }
        }
        Ok(())
    }

    pub(crate) fn check_outputs(
        &self,
        phase: &PhaseId,
        retry_failed: bool,
    ) -> Result<(), ProjectError> {
        let will_run =
            |task: &&Task| task.is_open() || (retry_failed && task.state == TaskState::Failed);
        let mut checked = HashSet::new();
        for task in self.tasks_of(phase).filter(will_run) {
            let Some(output) = &task.output else {
                return Err(task
                    .problem("names no output, nor does its phase; add `Output: data/NAME.json`"));
            };
            if !checked.insert(output) {
                continue;
            }
            if layout::is_reserved(output) {
                return Err(
                    task.problem(format!("cannot write to {output}, which has another job"))
                );
            }
            if OutputFormat::of(output).is_none() {
                return Err(
                    task.problem(format!("writes {output}, which is neither .json nor .md"))
                );
            }
            (self.root.resolve(layout::DATA))
                .map_err(|error| task.problem(format!("cannot write its output: {error}")))?;
            (self.entry_rules(phase, output).compile())
                .map_err(|error| ProjectError::invalid(layout::ARCHITECTURE, error))?;
        }
        Ok(())
    }

    pub(crate) fn adversary_schema(&self) -> Result<AdversarySchema, ProjectError> {
        let Some(text) = self.text(layout::ADVERSARY_SCHEMA)? else {
            return Ok(AdversarySchema::default());
        };
        let invalid = |problem: String| ProjectError::invalid(layout::ADVERSARY_SCHEMA, problem);
        let schema = dr_text::parse_json(&text).map_err(|error| invalid(error.to_string()))?;
        let schema = AdversarySchema::new(schema);
        schema
            .compile()
            .map_err(|error| invalid(error.to_string()))?;
        Ok(schema)
    }

    /// The order among the tasks of `phase`.
    pub(crate) fn graph(&self, phase: &PhaseId) -> Result<Graph<TaskId>, ProjectError> {
        let mut builder = Graph::builder();
        // Phases run in turn, so of another phase's task only a failure matters.
        let mut foreign = HashSet::new();
        for needed in self
            .tasks_of(phase)
            .flat_map(|task| self.foreign_needs(task))
        {
            if foreign.insert(&needed.id) {
                let failed = needed.state == TaskState::Failed;
                let state = if failed { State::Failed } else { State::Done };
                builder.push(dr_planner::Task::new(needed.id.clone()).with_state(state));
            }
        }
        for task in self.tasks_of(phase) {
            builder.push(node(task));
        }
        (builder.build()).map_err(|error| ProjectError::invalid(layout::TODO, error))
    }

    fn foreign_needs<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Task> {
        let foreign = task
            .depends_on
            .iter()
            .filter(|id| id.phase() != task.id.phase());
        foreign.filter_map(|id| self.task(id))
    }
}

fn node(task: &Task) -> dr_planner::Task<TaskId> {
    let mut node = dr_planner::Task::new(task.id.clone()).with_state(match task.state {
        TaskState::Open => State::Open,
        TaskState::Done => State::Done,
        TaskState::Failed => State::Failed,
    });
    node = task
        .output
        .iter()
        .fold(node, |node, path| node.writes(path));
    node = task.reads.iter().fold(node, |node, path| node.reads(path));
    node = (task.depends_on.iter()).fold(node, |node, id| node.needs(id.clone()));
    node = (task.after.iter()).fold(node, |node, (id, why)| node.after(id.clone(), why));
    (task.after_all.iter()).fold(node, |node, why| node.after_all_earlier(why))
}

//! What a killed run had done to each task's box, beside the list as it is today.

use std::collections::{BTreeSet, HashMap, HashSet};

use dr_roadmap::{TaskId, TaskState, Todo};
use dr_store::{Edit as _, Progress, Recorded, Text};

use super::repairs::Repairs;
use crate::writer::edit::{Edit, text_digest};
use crate::{Project, Task, layout};

/// What the journal last says of one box.
struct Tick {
    state: TaskState,
    transaction: usize,
    is_applied: bool,
    /// Whether it was made for the task that has this id today.
    is_current: bool,
    left_work: bool,
}

pub(super) struct Ticks<'a> {
    project: &'a Project,
    by_task: HashMap<TaskId, Tick>,
    /// The task of today's list that each transaction ended.
    ended: HashMap<usize, TaskId>,
    /// Transactions that ended a task which is no longer in the list.
    stale: HashSet<usize>,
}

impl<'a> Ticks<'a> {
    /// `original` is the list as the killed run found it.
    pub(super) fn read(
        project: &'a Project,
        original: Option<Vec<u8>>,
        recorded: &[Recorded<Edit>],
    ) -> Self {
        let original = original.and_then(|bytes| Todo::parse(&Text::decode(bytes).ok()?).ok());
        let work = recorded.iter().filter(|it| it.edit.is_task_work());
        let outputs: HashMap<_, _> = work.map(|it| (it.transaction, it.edit.file())).collect();
        let is_about = |it: &Recorded<Edit>, task: &Task| {
            if let Edit::EndTask { text, .. } = &it.edit {
                return *text == text_digest(&task.text);
            }
            let was =
                (original.as_ref()).and_then(|todo| todo.tasks().get(todo.position(&task.id)?));
            let output = outputs.get(&it.transaction).copied();
            was.is_none_or(|was| was.text == task.text)
                && (output.is_none() || output == task.output.as_deref())
        };
        let (mut by_task, mut ended, mut stale) = (HashMap::new(), HashMap::new(), HashSet::new());
        for it in recorded {
            let (ids, state, left_work) = match &it.edit {
                Edit::SetTasks { tasks, state } => (&tasks[..], *state, false),
                Edit::EndTask {
                    task,
                    state,
                    left_work,
                    ..
                } => (std::slice::from_ref(task), *state, *left_work),
                _ => continue,
            };
            for id in ids {
                let is_current = project.task(id).is_some_and(|task| is_about(it, task));
                match (state, is_current) {
                    (TaskState::Open, _) => {}
                    (_, true) => drop(ended.insert(it.transaction, id.clone())),
                    (_, false) => drop(stale.insert(it.transaction)),
                }
                let tick = Tick {
                    state,
                    transaction: it.transaction,
                    is_applied: it.progress == Progress::Applied,
                    is_current,
                    left_work,
                };
                by_task.insert(id.clone(), tick);
            }
        }
        Self {
            project,
            by_task,
            ended,
            stale,
        }
    }

    pub(super) fn is_stale(&self, transaction: usize) -> bool {
        self.stale.contains(&transaction)
    }

    pub(super) fn ended_by(&self, transaction: usize) -> Option<TaskId> {
        self.ended.get(&transaction).cloned()
    }

    pub(super) fn will_be_open(&self, task: &Task) -> bool {
        let tick = self.by_task.get(&task.id).filter(|tick| tick.is_current);
        tick.map_or(task.state, |tick| tick.state) == TaskState::Open
    }

    /// Whether the box of `id` is ticked or was about to be, and stands for work in `file`.
    pub(super) fn stays_ticked(&self, id: &TaskId, file: &str) -> bool {
        let is_ticked = (self.project.task(id)).is_some_and(|task| task.state == TaskState::Done);
        self.writes(id, file)
            && self.by_task.get(id).map_or(is_ticked, |tick| {
                tick.is_current && tick.state == TaskState::Done && (is_ticked || !tick.is_applied)
            })
    }

    /// The tasks that the run saw add entries to `file`, each with its transaction.
    pub(super) fn that_added_to(&self, file: &str) -> Vec<(TaskId, usize)> {
        let ticks = self.by_task.iter();
        let added = ticks.filter(|(id, tick)| tick.left_work && self.writes(id, file));
        added
            .map(|(id, tick)| (id.clone(), tick.transaction))
            .collect()
    }

    /// Lets the boxes of `tasks` stand where the run had only held them open. They have entries in
    /// `file`, so they were not ticked by an agent but with their work, as on another branch.
    pub(super) fn trust_boxes(&mut self, tasks: &BTreeSet<TaskId>, file: &str) {
        for id in tasks {
            let was_held_open = |tick: &Tick| tick.state == TaskState::Open && tick.is_applied;
            if self.writes(id, file) && self.by_task.get(id).is_some_and(was_held_open) {
                self.by_task.remove(id);
            }
        }
    }

    pub(super) fn reopen(
        &mut self,
        mut tasks: BTreeSet<TaskId>,
        file: &str,
        repairs: &mut Repairs<'_>,
    ) {
        tasks.retain(|id| {
            let tick = self.by_task.get_mut(id).filter(|tick| tick.is_current);
            tick.map(|tick| tick.state = TaskState::Open).is_some()
        });
        repairs.tell(&tasks, |tasks| {
            format!("the work of {tasks} is no longer in {file}, so it will be done again")
        });
    }

    /// Adds the edits that make each box say what was decided.
    pub(super) fn repair(&self, repairs: &mut Repairs<'_>) {
        let mut changed = BTreeSet::new();
        for (id, tick) in &self.by_task {
            match self.project.task(id).filter(|_| tick.is_current) {
                Some(task) if task.state == tick.state => {}
                Some(task) if tick.state != TaskState::Open => repairs.edits.push(Edit::EndTask {
                    task: id.clone(),
                    state: tick.state,
                    text: text_digest(&task.text),
                    left_work: tick.left_work,
                }),
                Some(_) => repairs.edits.push(Edit::SetTasks {
                    tasks: vec![id.clone()],
                    state: TaskState::Open,
                }),
                None if tick.state != TaskState::Open => drop(changed.insert(id.clone())),
                None => {}
            }
        }
        repairs.tell(&changed, |tasks| {
            let todo = layout::TODO;
            format!("{todo} has changed since the run was stopped, so its results for {tasks} tick no box")
        });
    }

    fn writes(&self, id: &TaskId, file: &str) -> bool {
        (self.project.task(id)).is_some_and(|task| task.output.as_deref() == Some(file))
    }
}

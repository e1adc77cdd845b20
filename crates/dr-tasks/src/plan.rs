use serde::{Deserialize, Serialize};

use crate::error::{Result, TaskListError};
use crate::history::History;
use crate::queue::Queue;
use crate::{Status, Task, TaskList, TaskReport};

/// What a run would do if every task passed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// The version of this format: 1.
    pub version: u32,
    /// The tasks that would run, in order.
    pub tasks: Vec<Task>,
    /// The others: committed, failed, blocked, or [left](Status::NotRun) for a later run.
    pub others: Vec<TaskReport>,
}

impl Plan {
    /// The plan for a project in which nothing has run. See also
    /// [`Project::plan`](crate::Project::plan).
    ///
    /// # Errors
    ///
    /// If a scope leads out of the project.
    pub fn new(list: &TaskList) -> Result<Self, TaskListError> {
        Ok(Self::of(Queue::new(list, &History::default(), "")?))
    }

    pub(crate) fn of(mut queue: Queue<'_>) -> Self {
        let mut tasks = Vec::new();
        while let Some((task, _)) = queue.start() {
            queue.finish(TaskReport::new(task, Status::Committed));
            tasks.push(task.clone());
        }
        let mut others = queue.reports;
        others.retain(|report| report.status != Status::Committed);
        Self {
            version: 1,
            tasks,
            others,
        }
    }
}

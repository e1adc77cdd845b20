//! What the caller says about one task.

use serde::{Deserialize, Serialize};

/// Where a task stands when the graph is built. The set is closed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Still to run.
    #[default]
    Open,
    /// Already succeeded.
    Done,
    /// Already failed, so open tasks that need it are skipped.
    Failed,
}

/// One task and its edges. Paths are compared as plain strings, so normalise them first.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Task<Id> {
    pub(crate) id: Id,
    #[serde(default)]
    pub(crate) state: State,
    #[serde(default)]
    pub(crate) writes: Vec<String>,
    #[serde(default)]
    pub(crate) reads: Vec<String>,
    // A bare `default` would demand `Id: Default`.
    #[serde(default = "Vec::new")]
    pub(crate) needs: Vec<Id>,
    #[serde(default = "Vec::new")]
    pub(crate) after: Vec<(Id, String)>,
    #[serde(default)]
    pub(crate) after_all_earlier: Option<String>,
}

impl<Id> Task<Id> {
    /// An open task with no outputs and no edges.
    pub fn new(id: Id) -> Self {
        Self {
            id,
            state: State::Open,
            writes: Vec::new(),
            reads: Vec::new(),
            needs: Vec::new(),
            after: Vec::new(),
            after_all_earlier: None,
        }
    }

    /// Sets where the task stands.
    pub fn with_state(mut self, state: State) -> Self {
        self.state = state;
        self
    }

    /// Adds an output. Sharing one makes tasks [risky](crate::Class::Risky) but does not order them.
    pub fn writes(mut self, path: impl Into<String>) -> Self {
        self.writes.push(path.into());
        self
    }

    /// Adds an input: the task comes after every earlier task that writes it.
    pub fn reads(mut self, path: impl Into<String>) -> Self {
        self.reads.push(path.into());
        self
    }

    /// The task comes after `other`, and is skipped if `other` fails or is skipped.
    pub fn needs(mut self, other: Id) -> Self {
        self.needs.push(other);
        self
    }

    /// The task comes after `other`, however that ends. `reason` is shown in the plan.
    ///
    /// `other` may be a later task. Naming the task itself has no effect.
    pub fn after(mut self, other: Id, reason: impl Into<String>) -> Self {
        self.after.push((other, reason.into()));
        self
    }

    /// The task comes after every earlier task, however they end. `reason` is shown in the plan.
    pub fn after_all_earlier(mut self, reason: impl Into<String>) -> Self {
        self.after_all_earlier = Some(reason.into());
        self
    }
}

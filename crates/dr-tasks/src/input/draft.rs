//! A list as it was written, before its ids, scopes and dependencies are checked.

pub(crate) const MOST_TASKS: usize = 100_000;

/// A task as it was written.
#[derive(Debug, Default)]
pub(crate) struct Draft {
    pub(crate) line: usize,
    pub(crate) id: Option<String>,
    pub(crate) name: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) scope: Vec<String>,
    pub(crate) tests: Option<String>,
    pub(crate) priority: i64,
    pub(crate) depends_on: Vec<String>,
    /// The ids of the integrity rules that this task may break.
    pub(crate) accept: Vec<String>,
}

impl Draft {
    pub(crate) fn named(line: usize, name: String) -> Self {
        Self {
            line,
            name: Some(name),
            ..Self::default()
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Parsed {
    /// The tasks that are still to do.
    pub(crate) drafts: Vec<Draft>,
    /// How many others the list marks as done, cancelled or put off.
    pub(crate) finished: usize,
    pub(crate) allow: Vec<String>,
    /// The ids of the integrity rules that every task may break.
    pub(crate) accept: Vec<String>,
    pub(crate) setup: Option<String>,
    pub(crate) final_tests: Option<String>,
    pub(crate) warnings: Vec<String>,
}

//! One task of a list.

use serde::{Deserialize, Serialize};

use crate::{
    TaskId,
    paths::{self, Cue},
};

/// What a task's box says. The set is closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskState {
    /// `[ ]`
    Open,
    /// `[x]` or `[X]`
    Done,
    /// `[!]`
    Failed,
}

dr_words::words! {
    /// What a task does to its output.
    #[non_exhaustive]
    TaskKind {
        /// Adds entries from sources.
        Collect = "collect",
        /// Changes or removes entries that are there.
        Revise = "revise",
        /// Adds entries worked out from those that are there.
        Derive = "derive",
    }
}

/// One task, as it is written. [`infer`](crate::infer) adds what its wording implies.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Task {
    /// Its id.
    pub id: TaskId,
    /// What its box says.
    pub state: TaskState,
    /// The line of its box, from 1.
    pub line: usize,
    /// Its words on one line, with the output clause but without `depends_on` and `kind`.
    pub text: String,
    /// The tasks that it needs, with ranges spelled out. They are not checked to exist.
    pub depends_on: Vec<TaskId>,
    /// The file that it names as its output. It is not checked to lie inside the project.
    pub output: Option<String>,
    /// Its `kind:` part.
    pub kind: Option<TaskKind>,
}

impl Task {
    /// The text without its output clause, for an agent that is to write somewhere else.
    pub fn instruction(&self) -> String {
        let clause = paths::output_clause(&self.text, &paths::mentions(&self.text));
        // A bare code span may be the object of the sentence.
        let Some(clause) = clause.filter(|clause| clause.cue != Cue::CodeSpan) else {
            return self.text.clone();
        };
        let before =
            self.text[..clause.range.start].trim_end_matches([' ', '|', ',', '(', '-', '—']);
        let before = before.strip_suffix(" and").unwrap_or(before);
        let after = self.text[clause.range.end..].trim_start_matches(['.', ')', '*', ' ', '|']);
        match format!("{before} {after}").trim() {
            "" => self.text.clone(),
            rest => rest.to_owned(),
        }
    }
}

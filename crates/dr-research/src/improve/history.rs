//! The record of each attempt to improve the researcher.

use dr_changelog::Decision;
use dr_roadmap::{PhaseId, TaskId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::writer::Edit;
use crate::{Project, ProjectError, Proposal, json_lines, layout};

/// One attempt to improve the researcher's instructions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cycle {
    /// When it began.
    pub at: Timestamp,
    /// The phase whose tasks it drew on, if it kept to one.
    pub phase: Option<PhaseId>,
    /// The version of the instructions that it began with, from 1.
    pub researcher: u32,
    /// The tasks that the change was to be tried on.
    pub tasks: Vec<TaskId>,
    /// Their pass rate before, from 0 to 100.
    pub old_pass_rate: f64,
    /// Their pass rate under the change, if it was tried.
    pub new_pass_rate: Option<f64>,
    /// The change, if one was proposed.
    pub proposal: Option<Proposal>,
    /// Whether it was kept, which makes the next version.
    pub decision: Decision,
    /// Why.
    pub reason: String,
}

fn cycles_file() -> String {
    format!("{}/cycles.jsonl", layout::EVAL_HISTORY)
}

pub(super) fn instructions_file(researcher: u32) -> String {
    format!("{}/researcher-v{researcher}.md", layout::EVAL_HISTORY)
}

pub(super) fn edit(cycle: Cycle) -> Option<Edit> {
    let line = json_lines::line(cycle)?;
    Some(Edit::AppendLine {
        file: cycles_file(),
        line,
    })
}

impl Project {
    /// Every attempt to improve the researcher, oldest first.
    ///
    /// # Errors
    ///
    /// If the record cannot be read.
    pub fn improvements(&self) -> Result<Vec<Cycle>, ProjectError> {
        self.json_lines(&cycles_file())
    }
}

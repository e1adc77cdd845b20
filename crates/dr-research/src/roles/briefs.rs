//! What the researcher and the adversary are told.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use dr_roadmap::{EntrySchema, TaskId, TaskKind};
use dr_scoring::{Claim, Refutations, Verdict};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What a task's output is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum OutputFormat {
    /// An array of entries.
    Json,
    /// Prose that cites its sources.
    Markdown,
}

impl OutputFormat {
    /// The format that a file's name implies.
    pub fn of(file: &str) -> Option<Self> {
        match file.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "md" | "markdown" | "txt" => Some(Self::Markdown),
            _ => None,
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Markdown => "md",
        }
    }
}

/// Everything a [`Researcher`](crate::Researcher) is told about one task.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Brief {
    /// The task's id.
    pub task_id: TaskId,
    /// The task, in the user's words.
    pub task: String,
    /// The question that the whole project answers, or empty.
    pub goal: String,
    /// Whether it collects, revises or derives.
    pub kind: TaskKind,
    /// What to produce.
    pub format: OutputFormat,
    /// How to do research, in the project's words or the built-in ones.
    pub instructions: String,
    /// The shared file that passing output is merged into. It is for reading only.
    pub shared_output: String,
    /// The absolute path of the file to write.
    #[serde(skip)]
    pub write_to: PathBuf,
    /// The files that the phase builds on.
    pub inputs: Vec<String>,
    /// An entry must match one of these, if there are any.
    pub schemas: Vec<EntrySchema>,
    /// The fields whose values need a provenance envelope.
    pub provenance_fields: Vec<String>,
    /// How many entries the shared file holds.
    pub entry_count: usize,
    /// The names of the latest of them.
    pub latest_names: Vec<String>,
    /// Values in the shared file and the inputs that the adversary has refuted.
    pub refuted: Vec<Refuted>,
    /// For a task that revises or derives, the latest verdicts on those files, the confirmed ones last.
    pub verdicts: Vec<ClaimVerdict>,
    /// Whether the task has entries in the shared file, which new ones of the same names replace.
    pub is_rerun: bool,
    /// In a refresh, the values of those entries whose sources have changed. Only these are wanted.
    pub stale: Vec<StaleValue>,
    /// The date, in UTC.
    pub today: Date,
    /// When the call is cut off.
    #[serde(skip)]
    pub timeout: Duration,
    /// Whether the task has run before, and is being tried again under new instructions.
    pub is_trial: bool,
    /// What was wrong with the first attempt, if this is the second.
    pub correction: Option<Correction>,
}

impl Brief {
    /// A first attempt to collect JSON entries, with no schema. For testing a [`Researcher`](crate::Researcher).
    pub fn new(task_id: TaskId, task: impl Into<String>) -> Self {
        Self {
            task_id,
            task: task.into(),
            kind: TaskKind::Collect,
            format: OutputFormat::Json,
            instructions: String::new(),
            shared_output: String::new(),
            write_to: PathBuf::new(),
            inputs: Vec::new(),
            schemas: Vec::new(),
            provenance_fields: Vec::new(),
            entry_count: 0,
            latest_names: Vec::new(),
            refuted: Vec::new(),
            goal: String::new(),
            verdicts: Vec::new(),
            is_rerun: false,
            stale: Vec::new(),
            today: Date::constant(1970, 1, 1),
            timeout: Duration::from_secs(600),
            is_trial: false,
            correction: None,
        }
    }

    /// The time to plan for: enough under the timeout to write the output.
    pub fn time_budget(&self) -> Duration {
        self.timeout / 5 * 4
    }
}

/// A stored value that must not be built on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Refuted {
    /// The data file.
    pub file: String,
    /// The entry's name.
    pub entity: String,
    /// The field.
    pub field_name: String,
    /// The claim that fell.
    pub claim_text: String,
    /// The source's words that refute it.
    pub evidence: Option<String>,
}

/// What the adversary made of a stored value, and on what evidence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ClaimVerdict {
    /// The entry's name.
    pub entity: String,
    /// The field.
    pub field_name: String,
    /// The value.
    pub value: Value,
    /// The verdict.
    pub verdict: Verdict,
    /// The adversary's quote, or for a confirmation without one, the claim's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// The source of that quote.
    pub evidence_url: String,
    /// The adversary's reason, or ours for setting its verdict aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// A stored value whose source has changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StaleValue {
    /// The entry's name.
    pub entity: String,
    /// The field.
    pub field_name: String,
    /// The value as it is stored.
    pub value: Value,
    /// The source.
    pub source_url: String,
}

/// Why the same work is asked for again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Correction {
    /// What was wrong.
    pub problem: String,
    /// The output that was refused, or its beginning if it was very long.
    pub output: String,
}

/// Claims for an [`Adversary`](crate::Adversary) to judge.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Challenge {
    /// At most 15 claims, those that cite one source side by side. Their quotes have just been looked up.
    pub claims: Vec<Claim>,
    /// What the project's schema asks of each field that it describes.
    pub questions: BTreeMap<String, String>,
    /// Earlier refutations of these values. Only found evidence lifts one.
    pub refutations: Refutations,
    /// The date, in UTC.
    pub today: Date,
    /// The data files that they come from.
    pub files: Vec<String>,
    /// 1, or 2 if these claims have been sent before.
    pub attempt: u32,
    /// The JSON Schema of the answer, as text.
    pub schema: String,
    /// The absolute path of the file to write.
    pub write_to: PathBuf,
    /// When the call is cut off.
    pub timeout: Duration,
    /// What was wrong with the first attempt, if this is the second.
    pub correction: Option<Correction>,
}

impl Challenge {
    /// A first attempt on `claims`, with no schema. For testing an [`Adversary`](crate::Adversary).
    pub fn new(claims: Vec<Claim>) -> Self {
        Self {
            claims,
            questions: BTreeMap::new(),
            refutations: Refutations::default(),
            today: Date::constant(1970, 1, 1),
            files: Vec::new(),
            attempt: 1,
            schema: String::new(),
            write_to: PathBuf::new(),
            timeout: Duration::from_secs(300),
            correction: None,
        }
    }
}

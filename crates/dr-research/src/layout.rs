//! Where a project keeps things. Every path is relative to the project's folder.

use std::path::Path;

use dr_agent::Role;
use dr_roadmap::TaskId;

use crate::OutputFormat;

/// The data rules and defaults, in order of preference.
pub const RULES: &[&str] = &["CLAUDE.md", "AGENTS.md"];
/// The tasks.
pub const TODO: &str = "todo.md";
/// The question that the research answers.
pub const GOAL: &str = ".research/PROJECT.md";
/// The phases.
pub const ROADMAP: &str = ".research/ROADMAP.md";
/// The schemas and provenance fields.
pub const ARCHITECTURE: &str = ".research/ARCHITECTURE.md";
/// One line for each thing that happened.
pub const CHANGELOG: &str = ".research/CHANGELOG.md";
/// What may run in parallel.
pub const PLAN: &str = ".research/parallel-plan.md";
/// The criteria that entries are scored by.
pub const EVALS: &str = ".research/evals.md";
/// Versions of the researcher's instructions, and their scores.
pub const EVAL_HISTORY: &str = ".research/eval-history";
/// What each call used.
pub const SPEND: &str = ".research/spend.jsonl";
/// The claim and source that a run first saw with each verdict that names none.
pub const VERDICT_PINS: &str = ".research/verdict-pins.jsonl";
/// Each version of a source that a refresh has dealt with.
pub const REFRESHES: &str = ".research/refreshes.jsonl";
/// What each task last added to a Markdown file, so that running it again replaces that.
pub const MEMO_PARTS: &str = ".research/memo-parts";
/// Output that failed its checks.
pub const FAILED: &str = ".research/failed";
/// Data files as they were before a revision.
pub const HISTORY: &str = ".research/history";
/// Each call's prompt and reply.
pub const LOGS: &str = ".research/logs";
/// The lock, the journal and receipts of calls.
pub const STATE: &str = ".research/state";
/// Local documents.
pub const SOURCES: &str = "sources";
/// Entries and their sidecars.
pub const DATA: &str = "data";
/// The project's own schema for the adversary's reply.
pub const ADVERSARY_SCHEMA: &str = "prompts/adversary-schema.json";

/// Held by whatever changes the project.
pub const LOCK: &str = ".research/state/lock";
pub(crate) const JOURNAL: &str = ".research/state/journal";
/// Names the phase whose improvement has yet to end, or is empty.
pub(crate) const IMPROVEMENT_DUE: &str = ".research/state/improvement-due";
pub(crate) const IMPROVEMENT_ATTEMPTS: &str = ".research/state/improvement-attempts";
pub(crate) const IMPROVEMENT_CALLS: &str = ".research/state/improvement-calls";
/// Files as they were when the run that holds the project first edited them.
pub(crate) const ORIGINALS: &str = ".research/state/originals";
pub(crate) const INBOX: &str = ".research/state/inbox";

const SIDECAR_SUFFIX: &str = ".adversary.json";

/// A data file larger than this is not kept in memory.
pub(crate) const MOST_HELD_BYTES: u64 = 4 << 20;

/// The file that holds the verdicts on the claims in `data_file`.
pub fn sidecar(data_file: &str) -> String {
    let stem = data_file
        .rsplit_once('.')
        .map_or(data_file, |(stem, _)| stem);
    format!("{stem}{SIDECAR_SUFFIX}")
}

/// The file that replaces the built-in guidance for `role`.
pub fn guidance(role: Role) -> String {
    format!(".claude/agents/dr-{role}.md")
}

pub(crate) fn stem(file: &str) -> &str {
    let stem = Path::new(file).file_stem().and_then(|stem| stem.to_str());
    stem.unwrap_or(file)
}

/// The file that `task` writes, to be merged into `output`.
pub(crate) fn temp_output(output: &str, task: &TaskId) -> String {
    let extension = OutputFormat::of(output)
        .unwrap_or(OutputFormat::Json)
        .extension();
    format!("{DATA}/{}.{task}.tmp.{extension}", stem(output))
}

/// Whether `file` has a job of its own, so that no task may add to it.
pub(crate) fn is_reserved(file: &str) -> bool {
    // Any case, because macOS folds it.
    let file = file.to_lowercase();
    let files = [
        TODO,
        GOAL,
        ROADMAP,
        ARCHITECTURE,
        CHANGELOG,
        PLAN,
        EVALS,
        ADVERSARY_SCHEMA,
        VERDICT_PINS,
        REFRESHES,
    ];
    let folders = [
        EVAL_HISTORY,
        FAILED,
        HISTORY,
        MEMO_PARTS,
        LOGS,
        STATE,
        SOURCES,
        ".research/source-cache",
        ".claude",
        ".codex",
    ];
    let suffixes = [SIDECAR_SUFFIX, ".tmp.json", ".tmp.md", ".mcp.json"];
    (files.iter().chain(RULES)).any(|own| own.eq_ignore_ascii_case(&file))
        || folders.iter().any(|own| Path::new(&file).starts_with(own))
        || suffixes.iter().any(|suffix| file.ends_with(suffix))
}

//! Briefing the researcher, and putting what comes back on record.

use std::collections::{HashMap, HashSet};

use dr_changelog::{Mode, Outcome};
use dr_roadmap::{Phase, TaskKind};
use dr_scoring::{EntryRules, entry_name, name_key};
use dr_store::StoreError;

use super::indexing::{Reviser, index_file};
use super::pending_claims::{ClaimKey, Origin};
use super::researcher_call::{ResearcherCall, RevisionBase};
use super::resumable_call::{ResumableCall, Unfinished};
use super::session::Session;
use super::work::Work;
use crate::writer::Edit;
use crate::{Brief, Event, OutputFormat, Project, RunError, Task, layout};

/// A goal is a paragraph or two. The researcher can read the rest of a longer file.
const MOST_GOAL_CHARS: usize = 4_000;

/// What every brief of a phase shares.
#[derive(Default)]
pub(crate) struct PhaseContext {
    instructions: String,
    goal: String,
    inputs: Vec<String>,
    /// By output, so that each schema is compiled once.
    rules: HashMap<String, EntryRules>,
}

impl PhaseContext {
    pub(crate) fn new(project: &Project, phase: &Phase, instructions: String) -> Self {
        let goal = project
            .text(layout::GOAL)
            .ok()
            .flatten()
            .unwrap_or_default();
        Self {
            instructions,
            goal: dr_text::truncate(goal.trim(), MOST_GOAL_CHARS).into_owned(),
            inputs: project.inputs_of(phase),
            rules: HashMap::new(),
        }
    }
}

pub(super) fn assign(
    session: &mut Session,
    task: &Task,
    phase_context: &mut PhaseContext,
) -> Result<ResearcherCall, StoreError> {
    // Such a task reads what the earlier ones wrote.
    if task.kind != TaskKind::Collect || task.waits_for_others() {
        session.writer.flush()?;
    }
    let output = task.output.clone().unwrap_or_default();
    let subject = dr_store::digest(format!("{}\0{output}\0{}", task.kind, task.text));
    let call = session.receipts.task(&task.id, &output, subject);
    Ok(researcher_call(session, task, phase_context, call))
}

/// Runs `task` again under other instructions, as if it had never run, and stores nothing.
pub(crate) fn trial(
    session: &mut Session,
    task: &Task,
    phase: &Phase,
    instructions: &str,
) -> impl Future<Output = Result<Result<Work, String>, Unfinished>> + use<> {
    let mut phase_context = PhaseContext::new(&session.project, phase, instructions.to_owned());
    let call = session.receipts.trial(&task.id);
    let mut researcher_call = researcher_call(session, task, &mut phase_context, call);
    let names = session.index.names(&researcher_call.brief.shared_output);
    let own = names
        .since(0)
        .filter(|entry| entry.task_id.as_deref() == Some(task.id.as_str()));
    let own: HashSet<_> = own.filter_map(|entry| entry.name).collect();
    researcher_call
        .brief
        .latest_names
        .retain(|name| !own.contains(name));
    researcher_call.brief.is_trial = true;

    let (runner, context) = (session.runner.clone(), session.context.clone());
    async move {
        let result = researcher_call.run(&runner, &context).await;
        for file in researcher_call.call.into_leftovers() {
            let _ = runner.disk.remove(&file);
        }
        result
    }
}

fn researcher_call(
    session: &mut Session,
    task: &Task,
    phase_context: &mut PhaseContext,
    call: ResumableCall,
) -> ResearcherCall {
    let (phase, output) = (task.id.phase(), task.output.clone().unwrap_or_default());
    session.writer.guard(&output);
    let architecture = session.project.architecture();
    let mut inputs = phase_context.inputs.clone();
    inputs.extend(
        task.reads
            .iter()
            .filter(|file| !phase_context.inputs.contains(file))
            .cloned(),
    );
    inputs.retain(|file| *file != output);
    let entries = session.index.names(&output);
    let format = OutputFormat::of(&output).unwrap_or(OutputFormat::Json);
    let seen = match (task.kind, format) {
        (TaskKind::Revise, OutputFormat::Json) => RevisionBase {
            entries: entries.clone(),
            ..RevisionBase::default()
        },
        (TaskKind::Revise, OutputFormat::Markdown) => RevisionBase {
            prose: prose(session, &output),
            ..RevisionBase::default()
        },
        _ => RevisionBase::default(),
    };
    ResearcherCall {
        rules: (phase_context.rules.entry(output.clone()))
            .or_insert_with(|| session.project.entry_rules(&phase, &output))
            .clone(),
        seen,
        known: match task.kind {
            TaskKind::Collect => Vec::new(),
            _ => session.index.all_names(),
        },
        brief: Brief {
            task_id: task.id.clone(),
            task: session.project.instruction(task),
            kind: task.kind,
            format,
            instructions: phase_context.instructions.clone(),
            write_to: call.output.clone(),
            schemas: architecture
                .schemas_for(&phase, &output)
                .into_iter()
                .cloned()
                .collect(),
            provenance_fields: architecture.provenance_fields().to_vec(),
            entry_count: entries.len(),
            latest_names: entries.latest_names(),
            refuted: session.index.refuted(inputs.iter().chain([&output])),
            goal: phase_context.goal.clone(),
            verdicts: match task.kind {
                TaskKind::Collect => Vec::new(),
                _ => session.index.verdicts(inputs.iter().chain([&output])),
            },
            is_rerun: task.kind != TaskKind::Revise
                && session.index.has_entries_of(&output, &task.id),
            stale: (session.index.refresh.as_ref())
                .and_then(|it| it.stale.get(&task.id).cloned())
                .unwrap_or_default(),
            today: session.runner.today(),
            timeout: session.options.task_timeout,
            is_trial: false,
            correction: None,
            inputs,
            shared_output: output,
        },
        call,
    }
}

fn prose(session: &Session, file: &str) -> String {
    session
        .project
        .text(file)
        .ok()
        .flatten()
        .unwrap_or_default()
}

/// Puts `text` in the place of what its task wrote `before`, if the file still has that, or else at the end.
fn add_prose(
    session: &mut Session,
    file: &str,
    before: &str,
    text: &str,
) -> Result<Edit, StoreError> {
    let (file, before) = (file.to_owned(), before.trim());
    if !before.is_empty() {
        session.writer.flush()?;
        if let Some((above, below)) = prose(session, &file)
            .replace("\r\n", "\n")
            .split_once(before)
        {
            let text = format!("{above}{}{below}", text.trim());
            return Ok(Edit::Write { file, text });
        }
    }
    Ok(Edit::AppendProse {
        file,
        text: text.to_owned(),
    })
}

/// Merges, ticks and logs in one transaction.
pub(super) fn record_done(
    session: &mut Session,
    task: &Task,
    work: Work,
    seen: &RevisionBase,
    mode: Mode,
) -> Result<(), RunError> {
    let file = task.output.clone().unwrap_or_default();
    let revises = task.kind == TaskKind::Revise;
    if revises {
        session.writer.flush()?;
    }
    let fields = session.project.architecture().provenance_fields();
    let summary = work.summary(fields);
    let mut copy = None;
    let merge = match work {
        Work::Prose(mut text) if revises => {
            let now = prose(session, &file);
            let unseen = now.strip_prefix(&seen.prose).unwrap_or_default().trim();
            if !text.contains(unseen) {
                text = format!("{}\n\n{unseen}", text.trim_end());
            }
            Edit::Write {
                file: file.clone(),
                text,
            }
        }
        Work::Prose(text) => {
            let part = format!("{}/{}.md", layout::MEMO_PARTS, task.id);
            let merge = add_prose(session, &file, &prose(session, &part), &text)?;
            copy = Some(Edit::Write { file: part, text });
            merge
        }
        Work::Entries(stamped) if revises && stamped.nothing_found.is_none() => {
            Edit::ReviseEntries {
                file: file.clone(),
                unseen: (session.index.names(&file).since(seen.entries.len()))
                    .filter_map(|entry| entry.task_id)
                    .collect(),
                entries: stamped.entries.values().collect(),
                remove: Vec::new(),
                removals: stamped.removals,
                at: Some(session.runner.now()),
            }
        }
        Work::Entries(stamped)
            if !stamped.entries.is_empty() && session.index.has_entries_of(&file, &task.id) =>
        {
            let refresh = session
                .index
                .refresh
                .as_ref()
                .filter(|it| it.stale.contains_key(&task.id));
            Edit::RerunEntries {
                file: file.clone(),
                task: task.id.clone(),
                entries: stamped.entries.values().collect(),
                at: session.runner.now(),
                changed_sources: refresh.map(|it| it.changed_sources.iter().cloned().collect()),
            }
        }
        Work::Entries(stamped) => {
            let is_reviewable = session.is_reviewable(&file);
            for entry in stamped.entries.values() {
                session.index.add(&file, &entry);
                for claim in dr_scoring::all_claims(&entry, fields)
                    .into_iter()
                    .filter(|_| is_reviewable)
                {
                    let key = ClaimKey::of(&file, &claim);
                    session.pending.offer(&key, claim, Origin::Task(&task.id));
                }
            }
            Edit::AppendEntries {
                file: file.clone(),
                entries: stamped.entries,
            }
        }
    };
    let reviser = match &merge {
        Edit::ReviseEntries { entries, .. } | Edit::RerunEntries { entries, .. } => Some(Reviser {
            task: &task.id,
            names: entries
                .iter()
                .filter_map(entry_name)
                .map(name_key)
                .collect(),
        }),
        _ => None,
    };
    let needs_copy = match merge {
        Edit::RerunEntries { .. } => session.index.archived.insert(file.clone()),
        Edit::ReviseEntries { .. } | Edit::Write { .. } => true,
        _ => false,
    };
    if needs_copy {
        session.writer.archive(&file, task.id.as_str())?;
    }
    let mut edits = session.ending_edits(task, Outcome::Done, &summary, Some(mode));
    edits.push(merge);
    edits.extend(copy);
    session.writer.record(edits)?;
    session.summary.done += 1;
    if let Some(refresh) = &mut session.index.refresh {
        refresh.stale.remove(&task.id);
    }
    if reviser.is_some() {
        session.writer.flush()?;
        index_file(session, &file, reviser.as_ref())?;
    }
    session.emit(Event::TaskDone {
        task: task.id.clone(),
        output: file,
        summary,
    });
    Ok(())
}

pub(super) fn record_failed(
    session: &mut Session,
    task: &Task,
    reason: &str,
    mode: Mode,
) -> Result<(), StoreError> {
    session
        .writer
        .record(session.ending_edits(task, Outcome::Fail, reason, Some(mode)))?;
    session.failed.insert(task.id.clone());
    session.emit(Event::TaskFailed {
        task: task.id.clone(),
        output: task.output.clone().unwrap_or_default(),
        reason: session.redact(reason),
    });
    Ok(())
}

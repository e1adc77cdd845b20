//! Briefing the researcher, and putting what comes back on record.

use std::collections::{HashMap, HashSet};

use dr_changelog::{Mode, Outcome, Record};
use dr_roadmap::{Phase, TaskKind, TaskState};
use dr_scoring::{EntryRules, entry_name, name_key};
use dr_store::StoreError;
use jiff::tz::TimeZone;

use super::assignment::{Assignment, Seen, Work};
use super::docket::{Key, Origin};
use super::exchange::{Exchange, Unfinished};
use super::indexing::Reviser;
use super::session::Session;
use crate::writer::{Edit, text_digest};
use crate::{Brief, Event, OutputFormat, Project, RunError, Task};

/// What every brief of a phase shares.
#[derive(Default)]
pub(crate) struct Briefing {
    instructions: String,
    inputs: Vec<String>,
    /// By output, so that each schema is compiled once.
    rules: HashMap<String, EntryRules>,
}

impl Briefing {
    pub(crate) fn new(project: &Project, phase: &Phase, instructions: String) -> Self {
        Self {
            instructions,
            inputs: project.inputs_of(phase),
            rules: HashMap::new(),
        }
    }
}

impl Session {
    pub(super) fn assign(
        &mut self,
        task: &Task,
        briefing: &mut Briefing,
    ) -> Result<Assignment, StoreError> {
        // Such a task reads what the earlier ones wrote.
        if task.kind != TaskKind::Collect || task.waits_for_others() {
            self.writer.flush()?;
        }
        let output = task.output.clone().unwrap_or_default();
        let subject = dr_store::digest(format!("{}\0{output}\0{}", task.kind, task.text));
        let exchange = self.inbox.task(&task.id, &output, subject);
        Ok(self.assignment(task, briefing, exchange))
    }

    /// Runs `task` again under other instructions, as if it had never run, and stores nothing.
    pub(crate) fn trial(
        &mut self,
        task: &Task,
        phase: &Phase,
        instructions: &str,
    ) -> impl Future<Output = Result<Result<Work, String>, Unfinished>> + use<> {
        let mut briefing = Briefing::new(&self.project, phase, instructions.to_owned());
        let exchange = self.inbox.trial(&task.id);
        let mut assignment = self.assignment(task, &mut briefing, exchange);
        let roster = self.catalog.roster(&assignment.brief.shared_output);
        let own = roster
            .since(0)
            .filter(|entry| entry.task_id.as_deref() == Some(task.id.as_str()));
        let own: HashSet<_> = own.filter_map(|entry| entry.name).collect();
        assignment
            .brief
            .latest_names
            .retain(|name| !own.contains(name));
        assignment.brief.is_trial = true;

        let (runner, context) = (self.runner.clone(), self.context.clone());
        async move {
            let result = assignment.carry_out(&runner, &context).await;
            for file in assignment.exchange.into_leftovers() {
                let _ = runner.disk.remove(&file);
            }
            result
        }
    }

    fn assignment(
        &mut self,
        task: &Task,
        briefing: &mut Briefing,
        exchange: Exchange,
    ) -> Assignment {
        let (phase, output) = (task.id.phase(), task.output.clone().unwrap_or_default());
        self.writer.guard(&output);
        let architecture = self.project.architecture();
        let mut inputs = briefing.inputs.clone();
        inputs.extend(
            task.reads
                .iter()
                .filter(|file| !briefing.inputs.contains(file))
                .cloned(),
        );
        inputs.retain(|file| *file != output);
        let entries = self.catalog.roster(&output);
        let format = OutputFormat::of(&output).unwrap_or(OutputFormat::Json);
        let seen = match (task.kind, format) {
            (TaskKind::Revise, OutputFormat::Json) => Seen {
                entries: entries.clone(),
                ..Seen::default()
            },
            (TaskKind::Revise, OutputFormat::Markdown) => Seen {
                prose: self.prose(&output),
                ..Seen::default()
            },
            _ => Seen::default(),
        };
        Assignment {
            rules: (briefing.rules.entry(output.clone()))
                .or_insert_with(|| self.project.entry_rules(&phase, &output))
                .clone(),
            seen,
            known: match task.kind {
                TaskKind::Collect => Vec::new(),
                _ => self.catalog.rosters(),
            },
            brief: Brief {
                task_id: task.id.clone(),
                task: self.project.instruction(task),
                kind: task.kind,
                format,
                instructions: briefing.instructions.clone(),
                write_to: exchange.output.clone(),
                schemas: architecture
                    .schemas_for(&phase, &output)
                    .into_iter()
                    .cloned()
                    .collect(),
                provenance_fields: architecture.provenance_fields().to_vec(),
                entry_count: entries.len(),
                latest_names: entries.latest_names(),
                refuted: self.catalog.refuted(inputs.iter().chain([&output])),
                today: TimeZone::UTC.to_datetime(self.runner.clock.now()).date(),
                timeout: self.options.task_timeout,
                is_trial: false,
                correction: None,
                inputs,
                shared_output: output,
            },
            exchange,
        }
    }

    fn prose(&self, file: &str) -> String {
        self.project.text(file).ok().flatten().unwrap_or_default()
    }

    /// Merges, ticks and logs in one transaction.
    pub(super) fn record_done(
        &mut self,
        task: &Task,
        work: Work,
        seen: &Seen,
        mode: Mode,
    ) -> Result<(), RunError> {
        let file = task.output.clone().unwrap_or_default();
        let revises = task.kind == TaskKind::Revise;
        if revises {
            self.writer.flush()?;
        }
        let fields = self.project.architecture().provenance_fields();
        let summary = work.summary(fields);
        let merge = match work {
            Work::Prose(mut text) if revises => {
                let now = self.prose(&file);
                let unseen = now.strip_prefix(&seen.prose).unwrap_or_default().trim();
                if !text.contains(unseen) {
                    text = format!("{}\n\n{unseen}", text.trim_end());
                }
                Edit::Write {
                    file: file.clone(),
                    text,
                }
            }
            Work::Prose(text) => Edit::AppendProse {
                file: file.clone(),
                text,
            },
            Work::Entries(accepted) if revises && accepted.nothing_found.is_none() => {
                Edit::ReviseEntries {
                    file: file.clone(),
                    unseen: (self.catalog.roster(&file).since(seen.entries.len()))
                        .filter_map(|entry| entry.task_id)
                        .collect(),
                    entries: accepted.entries,
                    remove: accepted
                        .removals
                        .into_iter()
                        .map(|removal| removal.name)
                        .collect(),
                }
            }
            Work::Entries(accepted) => {
                self.catalog.add(&file, &accepted.entries);
                if self.is_reviewable(&file) {
                    let claims = accepted
                        .entries
                        .iter()
                        .flat_map(|entry| dr_scoring::claims(entry, fields));
                    for claim in claims {
                        let key = Key::of(&file, &claim);
                        self.docket.offer(&key, claim, Origin::Task(&task.id));
                    }
                }
                Edit::AppendEntries {
                    file: file.clone(),
                    entries: accepted.entries,
                }
            }
        };
        let reviser = match &merge {
            Edit::ReviseEntries { entries, .. } => Some(Reviser {
                task: &task.id,
                names: entries
                    .iter()
                    .filter_map(entry_name)
                    .map(name_key)
                    .collect(),
            }),
            _ => None,
        };
        if reviser.is_some() || matches!(merge, Edit::Write { .. }) {
            self.writer.archive(&file, task.id.as_str())?;
        }
        let mut edits = self.ending_edits(task, Outcome::Done, &summary, Some(mode));
        edits.push(merge);
        self.writer.record(edits)?;
        self.summary.done += 1;
        if reviser.is_some() {
            self.writer.flush()?;
            self.index_file(&file, reviser.as_ref())?;
        }
        self.emit(Event::TaskDone {
            task: task.id.clone(),
            output: file,
            summary,
        });
        Ok(())
    }

    pub(super) fn record_failed(
        &mut self,
        task: &Task,
        reason: &str,
        mode: Mode,
    ) -> Result<(), StoreError> {
        self.writer
            .record(self.ending_edits(task, Outcome::Fail, reason, Some(mode)))?;
        self.failed.insert(task.id.clone());
        self.emit(Event::TaskFailed {
            task: task.id.clone(),
            output: task.output.clone().unwrap_or_default(),
            reason: dr_text::redact_secrets(reason).into_owned(),
        });
        Ok(())
    }

    /// The tick and the changelog line of a task that has ended.
    pub(crate) fn ending_edits(
        &self,
        task: &Task,
        outcome: Outcome,
        summary: &str,
        mode: Option<Mode>,
    ) -> Vec<Edit> {
        let state = match outcome {
            Outcome::Done => TaskState::Done,
            Outcome::Fail => TaskState::Failed,
        };
        let line = self.writer.line(Record::Task {
            id: task.id.to_string(),
            outcome,
            output: task.output.clone().unwrap_or_default(),
            summary: dr_text::redact_secrets(summary).into_owned(),
            mode,
        });
        vec![
            Edit::EndTask {
                task: task.id.clone(),
                state,
                text: text_digest(&task.text),
                left_work: false,
            },
            line,
        ]
    }
}

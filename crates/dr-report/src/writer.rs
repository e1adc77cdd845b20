//! Asking the writer for a summary.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use dr_agent::{CallContext, Dispatcher, Role};
use dr_research::{Guidance, Project};
use dr_scoring::{EvidenceVerified, Grounding};
use dr_store::digest;
use dr_text::{fence, truncate};
use serde_json::{Value, json};

use crate::evidence::{Evidence, Standing};
use crate::report::Report;
use crate::row::Row;
use crate::stored::Stored;
use crate::summary::{Summary, SummaryRecord};
use crate::{ReportError, SummaryError, citations, template};

/// A prompt must not grow with the project.
const MOST_ROW_BYTES: usize = 150_000;
const MOST_NOTE_CHARS: usize = 30_000;
const MOST_GOAL_CHARS: usize = 20_000;
const MOST_VALUE_CHARS: usize = 600;
const MOST_EVIDENCE_CHARS: usize = 300;

impl Report {
    /// Has the writer answer the project's goal from the tables. [`save`](Self::save) stores it.
    ///
    /// A summary that cites nothing, or something refuted or absent, is sent back once.
    ///
    /// # Errors
    ///
    /// If no summary passed. The report is then as it was.
    pub async fn add_summary(
        &mut self,
        project: &Project,
        dispatcher: &Dispatcher,
        context: &CallContext,
    ) -> Result<(), SummaryError> {
        if self.tables.is_empty() {
            return Err(SummaryError::NoEntries);
        }
        let guidance = guidance(project)?;
        let rows = self.rows_for_writer();
        let mut facts = self.facts_for_writer(&guidance, &rows);
        // A new day alone is no reason to pay for a new summary.
        let told = digest(facts.to_string());
        facts["today"] = self.generated_at.strftime("%Y-%m-%d").to_string().into();
        let prompt = template::fill("writer.md", include_str!("../prompts/writer.md"), &facts)?;

        let mut call = dispatcher.prepare(Role::Writer, prompt, project.root().path());
        if call.model.is_none() && dispatcher.runtime().capabilities().has_claude_models {
            call.model = guidance.model;
        }
        let goal = truncate(&self.goal, MOST_GOAL_CHARS);
        call.input = json!({"goal": goal, "trust": self.trust, "entities": rows, "omitted": facts["omitted"]});
        let read = |reply: &str| {
            self.read_summary(SummaryRecord {
                facts: told.clone(),
                markdown: self.redactor.redact(reply).into_owned(),
                support: BTreeMap::new(),
            })
        };
        self.summary = Some(dispatcher.ask(call, context, read).await??);
        Ok(())
    }

    /// Takes the stored summary, if a writer would be told today what its writer was.
    pub(crate) fn restore_summary(&mut self, project: &Project) {
        self.summary = SummaryRecord::read(project).and_then(|record| {
            let facts = self.facts_for_writer(&guidance(project).ok()?, &self.rows_for_writer());
            let is_current = record.facts == digest(facts.to_string());
            is_current.then(|| self.read_summary(record).ok())?
        });
    }

    fn read_summary(&self, record: SummaryRecord) -> Result<Summary, String> {
        let blocks = citations::check(&record.markdown, self)?;
        Ok(Summary::new(blocks, record))
    }

    fn facts_for_writer(&self, guidance: &Guidance, rows: &[Value]) -> Value {
        let lines: Vec<_> = rows.iter().map(Value::to_string).collect();
        let memos = self.memos.iter().map(|memo| {
            let text = truncate(&memo.text, MOST_NOTE_CHARS / self.memos.len());
            fence(&format!("{}\n\n{text}", memo.file))
        });
        json!({
            "guidance": guidance.instructions.trim(),
            "goal": fence(&truncate(&self.goal, MOST_GOAL_CHARS)),
            "trust": self.trust.to_string(),
            "tasks": self.tasks,
            "entities": fence(&lines.join("\n")),
            "omitted": self.entities() - rows.len(),
            "notes": memos.collect::<Vec<_>>(),
        })
    }

    /// As many rows as fit: conclusions first, then those with the most confirmed values.
    fn rows_for_writer(&self) -> Vec<Value> {
        let mut rows: Vec<_> = self.rows().collect();
        rows.sort_by_cached_key(|row| {
            let values = row.cells.values().flat_map(|cell| &cell.values);
            let confirmed =
                values.filter(|value| self.standing(value) >= Some(Standing::Confirmed));
            Reverse((row.cells.contains_key("based_on"), confirmed.count()))
        });
        let mut room = MOST_ROW_BYTES;
        let fits = |row: &Value| {
            room.checked_sub(row.to_string().len())
                .map(|left| room = left)
                .is_some()
        };
        rows.into_iter()
            .map(|row| self.row_for_writer(row))
            .filter(fits)
            .collect()
    }

    /// A refuted value is withheld, so that it cannot be repeated under another citation.
    fn row_for_writer(&self, row: &Row) -> Value {
        let mut facts = Vec::new();
        for (field, cell) in &row.cells {
            if cell.values.is_empty() {
                facts.push(json!({"field": field, "gap": "not stated"}));
            }
            for value in &cell.values {
                let mut fact =
                    json!({"field": field, "value": truncate(&value.text, MOST_VALUE_CHARS)});
                if let Some(claim) = self.claims_on(value).min_by_key(|claim| claim.verdict) {
                    fact = claim_for_writer(claim, fact);
                }
                if let Some(correction) = &value.correction {
                    fact["verdict"] = json!(Standing::Corrected);
                    fact["reason"] = json!(truncate(&correction.reason, MOST_EVIDENCE_CHARS));
                }
                facts.push(fact);
            }
        }
        let unasked = row.never_looked_for.iter();
        facts.extend(unasked.map(|field| json!({"field": field, "gap": "never looked for"})));
        let mut entity = json!({"id": format!("E{}", row.id), "name": row.name, "facts": facts});
        if !row.marks.is_empty() {
            entity["caution"] = json!(truncate(&row.marks.join(" "), MOST_VALUE_CHARS));
        }
        entity
    }
}

/// `fact`, with its verdict and the evidence for that.
fn claim_for_writer(it: &Evidence, mut fact: Value) -> Value {
    let short = |text: &str| json!(truncate(text, MOST_EVIDENCE_CHARS));
    if it.verdict == Standing::Refuted {
        fact = json!({"field": fact["field"]});
    } else {
        fact["id"] = format!("C{}", it.id).into();
        if let Some(quote) = it
            .claim
            .source_quote
            .as_ref()
            .filter(|_| it.claim.grounding == Grounding::Quoted)
        {
            fact["quote"] = short(quote);
        }
    }
    fact["verdict"] = json!(it.verdict);
    if !it.cautions.is_empty() {
        fact["caution"] = it.cautions.iter().map(|it| it.label).collect();
    }
    if let Some(finding) = it
        .adversary
        .as_ref()
        .filter(|_| it.verdict != Standing::Confirmed)
    {
        let is_invented = finding.evidence_verified == EvidenceVerified::No;
        if let Some(evidence) = finding.evidence.as_ref().filter(|_| !is_invented) {
            fact["evidence"] = short(evidence);
        }
        if let Some(why) = finding
            .reasoning
            .as_ref()
            .filter(|_| it.verdict != Standing::Refuted)
        {
            fact["objection"] = short(why);
        }
    }
    fact
}

fn guidance(project: &Project) -> Result<Guidance, ReportError> {
    Ok(project.guidance(Role::Writer)?.unwrap_or_default())
}

// A caller may spawn these, so the build fails if one stops being `Send`.
const _: fn(&mut Report, &Project, &Dispatcher, &CallContext, &dyn dr_agent::Sources) =
    |report, project, dispatcher, context, sources| {
        fn is_send(_: impl Send) {}
        is_send(report.add_summary(project, dispatcher, context));
        is_send(report.add_context(sources));
        is_send(Report::checked(project, sources, report.generated_at));
        is_send(crate::Status::checked(project, sources));
        is_send(crate::Review::checked(project, sources));
    };

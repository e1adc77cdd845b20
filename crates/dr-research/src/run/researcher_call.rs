//! One task, from the researcher's brief to checked and grounded work.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use dr_agent::{Answer, CallContext, Halt};
use dr_evidence::Texts;
use dr_roadmap::TaskKind;
use dr_scoring::{Accepted, EntryRules, Grounding, Kind, all_claims, entry_name, name_key};
use dr_text::{JSON_DEPTH_LIMIT, counted};
use serde_json::Value;

use super::call_output::CallOutput;
use super::data_index::EntryNames;
use super::resumable_call::{CallResult, ResumableCall, Unfinished};
use crate::quotes::{grounding, load_texts, unless_interrupted, version};
use crate::{Brief, OutputFormat, Runner, memo};

const NAMES_IN_SUMMARY: usize = 3;
const MOST_DOUBTS_TOLD: usize = 20;

/// All that one task needs once it has left the session: it runs beside others, and writes no project file.
pub(crate) struct ResearcherCall {
    pub(crate) brief: Brief,
    pub(crate) rules: EntryRules,
    pub(crate) call: ResumableCall,
    pub(crate) seen: RevisionBase,
    /// The entries of every file, for a task that may build on them.
    pub(crate) known: Vec<Arc<EntryNames>>,
}

/// The shared file as it was when a revising task began. Tasks beside it may since have added more.
#[derive(Debug, Default)]
pub(crate) struct RevisionBase {
    pub(crate) entries: Arc<EntryNames>,
    pub(crate) prose: String,
}

/// Output that passed.
#[derive(Debug)]
pub(crate) enum Work {
    Entries(Accepted),
    Prose(String),
}

impl ResearcherCall {
    /// The task's work, or why it failed.
    pub(crate) async fn run(
        &self,
        runner: &Runner,
        context: &CallContext,
    ) -> Result<Result<Work, String>, Unfinished> {
        let ask = |correction| {
            let brief = Brief {
                correction,
                ..self.brief.clone()
            };
            async move { runner.team.researcher.research(&brief, context).await }
        };
        let check = |output: &CallOutput| self.check(output);
        let CallResult {
            mut result,
            asked_twice,
            output,
        } = self.call.run(&ask, check).await?;
        let doubt = match &result {
            Ok(work) if !asked_twice && matches!(output.answer, Answer::Reply(_)) => {
                self.doubt(work, runner, context).await?
            }
            _ => None,
        };
        if let Some(problem) = doubt {
            drop(result);
            result = self
                .call
                .run_again(output, problem, &ask, check)
                .await?
                .result;
        }
        if let Ok(Work::Entries(accepted)) = &mut result {
            let documents = accepted
                .entries
                .iter()
                .flat_map(dr_scoring::entry_urls)
                .filter(|url| url.starts_with("file:"));
            let cited = accepted.entries.iter().flat_map(dr_scoring::cited_urls);
            let urls = cited.chain(documents).map(str::to_owned).collect();
            let texts = load_texts(&*runner.sources, urls, &context.interrupt).await?;
            let now = runner.now();
            for entry in &mut accepted.entries {
                dr_scoring::stamp(entry, self.brief.task_id.as_str(), |url, quote| {
                    grounding(&texts.find(url, quote))
                });
                dr_scoring::stamp_sources(entry, &now, |url| version(&texts, url));
                dr_scoring::stamp_gaps(entry, &self.brief.provenance_fields, |url| {
                    version(&texts, url)
                });
            }
        }
        Ok(result)
    }

    /// What is worth the researcher's second chance, and fails no task.
    async fn doubt(
        &self,
        work: &Work,
        runner: &Runner,
        context: &CallContext,
    ) -> Result<Option<String>, Halt> {
        let (doubts, advice): (Vec<_>, _) = match work {
            Work::Entries(accepted) => (
                self.unquoted_values(accepted),
                "Quote the words that state each value, or correct the value. If you worked it out, set its extraction_method to \"inference\".",
            ),
            Work::Prose(text) => {
                let mut texts = Texts::default();
                let checking = memo::check(
                    &self.brief.shared_output,
                    text,
                    &*runner.sources,
                    &mut texts,
                );
                let cited = unless_interrupted(checking, &context.interrupt).await?;
                let absent = cited.iter().filter(|it| it.grounding.is_unsupported());
                (
                    absent
                        .map(ToString::to_string)
                        .take(MOST_DOUBTS_TOLD)
                        .collect(),
                    "Copy each quote exactly from the source cited beside it, and cite only what exists.",
                )
            }
        };
        Ok((!doubts.is_empty()).then(|| format!("{}\n{advice}", doubts.join("\n"))))
    }

    fn unquoted_values(&self, accepted: &Accepted) -> Vec<String> {
        let claims = accepted
            .entries
            .iter()
            .flat_map(|entry| all_claims(entry, &self.brief.provenance_fields));
        let told = claims.filter_map(|claim| {
            let missing = Some(claim.missing_figures())
                .filter(|it| !it.is_empty())?
                .join(", ");
            let line = format!(
                "`{}` of {}: the quote does not hold {missing}",
                claim.field_name, claim.entity
            );
            Some(dr_text::truncate(&line, 300).into_owned())
        });
        told.take(MOST_DOUBTS_TOLD).collect()
    }

    fn check(&self, output: &CallOutput) -> Result<Work, String> {
        match self.brief.format {
            OutputFormat::Json => self.check_entries(output).map(Work::Entries),
            OutputFormat::Markdown => self.check_prose(output).map(Work::Prose),
        }
    }

    fn check_entries(&self, output: &CallOutput) -> Result<Accepted, String> {
        let holds_objects = |value: &Value| match value {
            Value::Array(items) => items.iter().all(Value::is_object),
            other => other.is_object(),
        };
        let output = output.json(holds_objects)?;
        let kind = match self.brief.kind {
            TaskKind::Revise => Kind::Revise,
            TaskKind::Derive => Kind::Derive,
            _ => Kind::Collect,
        };
        let known = LazyCell::new(|| -> HashSet<_> {
            let entries = self.known.iter().flat_map(|names| names.since(0));
            entries.filter_map(|it| Some(name_key(&it.name?))).collect()
        });
        let exists = |name: &str| known.contains(&name_key(name));
        let accepted = self
            .rules
            .check(output, kind, exists)
            .map_err(|why| why.to_string())?;
        // A lone entry sinks one level deeper in the file's array.
        if accepted
            .entries
            .iter()
            .any(|it| depth(it) >= JSON_DEPTH_LIMIT)
        {
            return Err(format!(
                "in an array, the output has more than {JSON_DEPTH_LIMIT} levels of nesting"
            ));
        }
        if kind == Kind::Revise {
            dr_scoring::revise(
                self.seen.entries.since(0),
                accepted.entries.clone(),
                &accepted.removals,
            )
            .map_err(|why| why.to_string())?;
        }
        Ok(accepted)
    }

    /// A reply is no substitute here: an apology that names a URL would pass.
    fn check_prose(&self, output: &CallOutput) -> Result<String, String> {
        let text = output
            .file
            .as_ref()
            .ok_or("no output file was written, or it is empty")?;
        dr_scoring::check_markdown(text).map_err(|why| why.to_string())?;
        if text.len() < self.seen.prose.len() / 2 {
            return Err(
                "the revision removes over half of the file; write the whole revised text".into(),
            );
        }
        Ok(text.clone())
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

impl Work {
    pub(crate) fn into_entries(self) -> Vec<Value> {
        match self {
            Self::Entries(accepted) => accepted.entries,
            Self::Prose(_) => Vec::new(),
        }
    }

    /// One line for the changelog.
    pub(crate) fn summary(&self, provenance_fields: &[String]) -> String {
        let accepted = match self {
            Self::Prose(text) => return counted(text.split_whitespace().count(), "word", "words"),
            Self::Entries(accepted) => accepted,
        };
        if let Some(nothing) = &accepted.nothing_found {
            return format!("nothing found: {}", nothing.reason);
        }
        let entries = &accepted.entries;
        let mut summary = counted(entries.len(), "entry", "entries");
        let names: Vec<_> = entries
            .iter()
            .filter_map(entry_name)
            .take(NAMES_IN_SUMMARY)
            .collect();
        if !names.is_empty() {
            let more = if entries.len() > names.len() {
                ", …"
            } else {
                ""
            };
            summary += &format!(" ({}{more})", dr_text::truncate(&names.join(", "), 120));
        }
        if !accepted.removals.is_empty() {
            summary += &format!(
                ", {}",
                counted(accepted.removals.len(), "removal", "removals")
            );
        }
        let claims = entries
            .iter()
            .flat_map(|entry| all_claims(entry, provenance_fields));
        let (all, found) = claims.fold((0, 0), |(all, found), claim| {
            (
                all + 1,
                found + usize::from(claim.grounding == Grounding::Quoted),
            )
        });
        if all > 0 {
            summary += &format!(", {found} of {} found", counted(all, "quote", "quotes"));
        }
        if !accepted.warnings.is_empty() {
            summary += &format!(
                ", {}",
                counted(accepted.warnings.len(), "warning", "warnings")
            );
        }
        summary
    }
}

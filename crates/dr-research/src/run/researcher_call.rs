//! One task, from the researcher's brief to checked and grounded work.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use dr_agent::{Answer, CallContext, Halt};
use dr_evidence::Texts;
use dr_roadmap::TaskKind;
use dr_scoring::{Accepted, EntryRules, Kind, all_claims, name_key};
use dr_text::JSON_DEPTH_LIMIT;
use serde_json::Value;

use super::call_output::CallOutput;
use super::data_index::EntryNames;
use super::resumable_call::{CallResult, ResumableCall, Unfinished};
use super::work::{Stamped, Work};
use crate::quotes::{grounding, load_texts, unless_interrupted, version};
use crate::{Brief, OutputFormat, Runner, memo};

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

/// Output that passed, before its quotes are looked up.
enum Passed {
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
        Ok(match result {
            Ok(Passed::Entries(accepted)) => {
                Ok(Work::Entries(self.stamp(accepted, runner, context).await?))
            }
            Ok(Passed::Prose(text)) => Ok(Work::Prose(text)),
            Err(why) => Err(why),
        })
    }

    async fn stamp(
        &self,
        accepted: Accepted,
        runner: &Runner,
        context: &CallContext,
    ) -> Result<Stamped, Halt> {
        let documents = accepted
            .entries
            .iter()
            .flat_map(dr_scoring::entry_urls)
            .filter(|url| url.starts_with("file:"));
        let cited = accepted.entries.iter().flat_map(dr_scoring::cited_urls);
        let urls = cited.chain(documents).map(str::to_owned).collect();
        let texts = load_texts(&*runner.sources, urls, &context.interrupt).await?;
        let (now, version) = (runner.now(), |url: &str| version(&texts, url));
        let stamp = |mut entry| {
            let ground = |url: &str, quote: &str| grounding(&texts.find(url, quote));
            dr_scoring::stamp(&mut entry, self.brief.task_id.as_str(), ground);
            dr_scoring::stamp_sources(&mut entry, &now, version);
            dr_scoring::stamp_gaps(&mut entry, &self.brief.provenance_fields, version);
            entry
        };
        Ok(Stamped {
            entries: accepted.entries.into_iter().map(stamp).collect(),
            removals: accepted.removals,
            nothing_found: accepted.nothing_found,
            warnings: accepted.warnings.len(),
        })
    }

    /// What is worth the researcher's second chance, and fails no task.
    async fn doubt(
        &self,
        work: &Passed,
        runner: &Runner,
        context: &CallContext,
    ) -> Result<Option<String>, Halt> {
        let (doubts, advice): (Vec<_>, _) = match work {
            Passed::Entries(accepted) => (
                self.unquoted_values(accepted),
                "Quote the words that state each value, or correct the value. If you worked it out, set its extraction_method to \"inference\".",
            ),
            Passed::Prose(text) => {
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

    fn check(&self, output: &CallOutput) -> Result<Passed, String> {
        match self.brief.format {
            OutputFormat::Json => self.check_entries(output).map(Passed::Entries),
            OutputFormat::Markdown => self.check_prose(output).map(Passed::Prose),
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

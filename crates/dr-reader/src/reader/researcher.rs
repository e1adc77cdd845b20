//! A task, answered with one entry for each of its documents.

use std::sync::Arc;

use async_trait::async_trait;
use dr_agent::{Answer, CallContext, Halt, Source};
use dr_research::{Brief, OutputFormat, Researcher};
use dr_roadmap::TaskKind;
use dr_text::Bm25;
use serde_json::{Map, Value, json};

use super::call::{Trouble, call};
use super::choose::{Named, named};
use super::claim_text::claim_text;
use super::state::Reader;
use crate::shared::off_thread;
use crate::terms::terms;
use crate::{Document, Field, Finding};

const NOT_FOUND: &str = "NOT_FOUND";

#[async_trait]
impl Researcher for Reader {
    async fn research(&self, brief: &Brief, context: &CallContext) -> Result<Answer, Halt> {
        call(self.collect(brief), brief.timeout, context).await
    }
}

impl Reader {
    async fn collect(&self, brief: &Brief) -> Result<Value, Trouble> {
        let fields = fields(brief).map_err(Trouble::Unable)?;
        let all = self.sources.documents();
        if all.is_empty() {
            let why = "the reader reads the documents in sources/, and there are none";
            return Err(Trouble::Unable(why.into()));
        }
        let chosen = match named(&brief.task, &all) {
            Named::These(urls) => urls,
            Named::Missing(path) => {
                return Err(Trouble::Unable(format!("there is no document at {path}")));
            }
            Named::Nothing => match self.best_match(brief, &all).await? {
                Ok(url) => vec![url],
                Err(searched) => {
                    let why = "no document in sources/ shares a word with the task";
                    return Ok(json!({"nothing_found": why, "sources": searched}));
                }
            },
        };

        let mut entries = Vec::new();
        let mut unreadable = Vec::new();
        for url in &chosen {
            let text = self.text_of(url).await;
            let (name, findings) = match text {
                Ok(text) => {
                    let (name, findings) = self.read_all(url.clone(), text, &fields).await?;
                    (name, Some(findings))
                }
                Err(why) => {
                    unreadable.push(why);
                    (Document::new(url, "").name(), None)
                }
            };
            entries.push(entry(brief, url, &name, &fields, findings));
        }
        if unreadable.len() == chosen.len() {
            return Err(Trouble::Unable(unreadable.swap_remove(0)));
        }
        Ok(entries.into())
    }

    async fn text_of(&self, url: &str) -> Result<Arc<str>, String> {
        match self.sources.read(url).await {
            Source::Text(text) if text.trim().is_empty() => Err(format!("{url} has no text")),
            Source::Text(text) => Ok(text),
            Source::Missing => Err(format!("{url} is missing")),
            Source::Unavailable(why) => Err(format!("{url} cannot be read: {why}")),
        }
    }

    /// The document that suits the task best, or else those that were searched.
    async fn best_match(
        &self,
        brief: &Brief,
        all: &[String],
    ) -> Result<Result<String, Vec<String>>, Trouble> {
        let (mut urls, mut texts, mut problem) = (Vec::new(), Vec::new(), String::new());
        for url in all {
            match self.text_of(url).await {
                Ok(text) => {
                    urls.push(url.clone());
                    texts.push(text);
                }
                Err(why) => problem = why,
            }
        }
        if urls.is_empty() {
            return Err(Trouble::Unable(problem));
        }
        let task = brief.task.replace(&brief.shared_output, "");
        let best = off_thread(move |stop| {
            let indexed = (urls.iter().zip(&texts).take_while(|_| !stop()))
                .map(|(url, text)| terms(url.trim_start_matches("file:sources/")) + &terms(text));
            match Bm25::rank_once(indexed, &terms(&task)).first() {
                Some(&(best, _)) => Ok(urls.swap_remove(best)),
                None => Err(urls),
            }
        });
        Ok(best.await?)
    }

    async fn read_all(
        &self,
        url: String,
        text: Arc<str>,
        fields: &[Field],
    ) -> Result<(String, Vec<Option<Finding>>), Trouble> {
        let document = Arc::new(off_thread(|_| Document::new(url, text)).await?);
        let mut findings = Vec::new();
        for field in fields {
            let (field, document) = (field.clone(), document.clone());
            let finding = self
                .model
                .run(move |model, stop| field.read(&document, model, stop));
            findings.push(finding.await?);
        }
        Ok((document.name(), findings))
    }
}

/// The questions of a task, or why the reader cannot do it.
fn fields(brief: &Brief) -> Result<Vec<Field>, String> {
    if brief.format != OutputFormat::Json {
        return Err("the reader cannot write Markdown; run this task with an agent".into());
    }
    if brief.kind != TaskKind::Collect {
        return Err(format!(
            "the reader cannot {} entries; run this task with an agent, or add `kind: collect` \
             to its line if it only reads documents",
            brief.kind
        ));
    }
    let headings = Bm25::new(brief.schemas.iter().map(|schema| terms(&schema.heading)));
    let best = headings
        .rank(&terms(&brief.task))
        .first()
        .map_or(0, |hit| hit.0);
    let Some(schema) = brief.schemas.get(best) else {
        return Err("the reader needs a schema; add one to .research/ARCHITECTURE.md".into());
    };
    let place = format!(".research/ARCHITECTURE.md:{}", schema.line);
    match Field::all_in(&schema.json_schema) {
        Ok(fields) if fields.is_empty() => Err(format!(
            "{place}: the schema has nothing to look for; add a field whose description is a question"
        )),
        fields => fields.map_err(|error| format!("{place}: {error}")),
    }
}

/// `findings` has one item for each field, and is `None` if the document could not be read.
fn entry(
    brief: &Brief,
    url: &str,
    name: &str,
    fields: &[Field],
    findings: Option<Vec<Option<Finding>>>,
) -> Value {
    let status = match &findings {
        Some(findings) if findings.iter().all(Option::is_some) => "COMPLETE",
        Some(_) => "INCOMPLETE",
        None => "INACCESSIBLE",
    };
    let mut entry = json!({"name": name});
    let mut provenance = Map::new();
    let mut findings = findings.into_iter().flatten();
    for field in fields {
        let slot = field
            .path
            .iter()
            .fold(&mut entry, |object, key| &mut object[key]);
        let Some(finding) = findings.next().flatten() else {
            *slot = NOT_FOUND.into();
            continue;
        };
        let envelope = json!({
            "claim_text": claim_text(name, &field.question, &finding.value),
            "source_url": url,
            "source_quote": finding.quote,
            "extraction_method": "direct_quote",
            "cross_ref_count": 0,
            "cross_ref_urls": [],
            "confidence_score": (finding.confidence * 100.0).round() / 100.0,
        });
        provenance.insert(field.name(), envelope);
        *slot = finding.value;
    }
    entry["sources"] = json!([url]);
    entry["status"] = status.into();
    entry["last_updated"] = brief.today.to_string().into();
    entry["provenance"] = provenance.into();
    entry
}

//! A challenge, answered with a verdict for each claim whose source can be had.

use std::sync::Arc;

use async_trait::async_trait;
use dr_agent::{Answer, CallContext, Halt, Source};
use dr_research::{Adversary, Challenge};
use dr_scoring::{Claim, DEFAULT_DELTA};
use serde_json::{Value, json};

use super::call::{Trouble, call, reply};
use super::claim_text::question_in;
use super::state::Reader;
use crate::shared::off_thread;
use crate::{Assertion, Document, Opinion};

/// How many other documents are looked through for each source.
const MAX_OTHERS: usize = 8;

#[async_trait]
impl Adversary for Reader {
    async fn challenge(
        &self,
        challenge: &Challenge,
        context: &CallContext,
    ) -> Result<Answer, Halt> {
        let mut verdicts = Vec::new();
        let work = async {
            self.judge(&challenge.claims, &mut verdicts).await?;
            Ok(verdicts.clone().into())
        };
        match call(work, challenge.timeout, context).await? {
            // The other claims stay pending.
            Answer::TimedOut if !verdicts.is_empty() => Ok(reply(&verdicts.into())),
            answer => Ok(answer),
        }
    }
}

impl Reader {
    async fn judge(&self, claims: &[Claim], verdicts: &mut Vec<Value>) -> Result<(), Trouble> {
        for group in claims.chunk_by(|a, b| a.source_url == b.source_url) {
            let url = group[0].source_url.clone();
            let source = match url.is_empty() {
                true => Source::Missing,
                false => self.sources.read(&url).await,
            };
            let text = match source {
                Source::Text(text) => text,
                Source::Missing => {
                    let unverifiable = |claim| verdict(claim, Opinion::Unverifiable);
                    verdicts.extend(group.iter().map(unverifiable));
                    continue;
                }
                // That says nothing about the claims, so they wait for another run.
                Source::Unavailable(_) => continue,
            };
            let cited = off_thread(|_| Document::new(url, text)).await?;
            let others = self.others_about(&cited).await?;
            let documents = Arc::new((cited, others));
            for claim in group {
                let (assertion, documents) = (assertion(claim), documents.clone());
                let opinion = self.model.run(move |model, stop| {
                    assertion.review(&documents.0, &documents.1, model, stop)
                });
                verdicts.push(verdict(claim, opinion.await?));
            }
        }
        Ok(())
    }

    /// Other local documents that name the subject of `cited`.
    async fn others_about(&self, cited: &Document) -> Result<Vec<Document>, Trouble> {
        let mut others = Vec::new();
        for url in self.sources.documents() {
            if others.len() < MAX_OTHERS
                && url != cited.url()
                && let Source::Text(text) = self.sources.read(&url).await
                && text.contains(cited.subject())
            {
                others.push(off_thread(|_| Document::new(url, text)).await?);
            }
        }
        Ok(others)
    }
}

fn assertion(claim: &Claim) -> Assertion {
    let assertion = match question_in(&claim.claim_text, &claim.entity, &claim.value) {
        Some(question) => Assertion::answer(question, claim.value.clone()),
        None => Assertion::statement(&claim.claim_text),
    };
    match &claim.source_quote {
        Some(quote) => assertion.with_quote(quote),
        None => assertion,
    }
}

fn verdict(claim: &Claim, opinion: Opinion) -> Value {
    let (word, mode, evidence) = match opinion {
        Opinion::Confirmed(evidence) if evidence.url != claim.source_url => {
            ("confirmed", "cross_reference", Some(evidence))
        }
        Opinion::Confirmed(evidence) => ("confirmed", "source_verification", Some(evidence)),
        Opinion::Weakened(evidence) => ("weakened", "contradiction_search", Some(evidence)),
        Opinion::Refuted(evidence) => ("refuted", "source_verification", Some(evidence)),
        Opinion::Unverifiable => ("unverifiable", "source_verification", None),
    };
    let evidence = evidence.as_ref();
    let other_answer = evidence.and_then(|evidence| evidence.other_answer.as_ref());
    let mut verdict = json!({
        "task_id": claim.task_id,
        "entity": claim.entity,
        "field_name": claim.field_name,
        "claim_text": claim.claim_text,
        "verdict": word,
        "adversary_evidence": evidence.map(|evidence| &evidence.quote),
        "counter_evidence": other_answer.map(|other| format!("The source suggests: {other}")),
        "confidence_delta": (word == "weakened").then_some(DEFAULT_DELTA),
        "verification_mode": mode,
    });
    if let Some(evidence) = evidence.filter(|evidence| evidence.url != claim.source_url) {
        verdict["evidence_url"] = evidence.url.as_str().into();
    }
    verdict
}

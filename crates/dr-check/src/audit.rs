//! The audit of a list of claims: first by code, then by a judge.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use dr_agent::{AgentEvent, CallContext, Halt, Sources};
use dr_evidence::Texts;
use futures_util::stream::{self, StreamExt};
use serde_json::{Value, json};

use crate::batches::batches;
use crate::cache::Cache;
use crate::case::Case;
use crate::claim::Claim;
use crate::finding::{Finding, Outcome};
use crate::judge::{Judge, JudgeError, Judgement};
use crate::report::Report;
use crate::source::CitedSource;
use crate::verdict::{INVENTED, settle};

const JSON_VERSION: u32 = 1;
/// After so many calls in a row have failed, the rest are not tried.
const MOST_FAILURES_IN_A_ROW: usize = 5;

/// How far a judge has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The claims that it has been asked about, or that the cache settled.
    pub done: usize,
    /// Those among them that the cache settled.
    pub cached: usize,
    /// The claims that have a source to read.
    pub total: usize,
}

/// The findings on some claims, in the claims' order.
#[derive(Debug, Clone)]
pub struct Audit {
    cases: Vec<Case>,
    findings: Vec<Finding>,
    failures: Vec<JudgeError>,
}

impl Audit {
    /// Reads each source once, and checks what code can. No claim is supported by that alone.
    ///
    /// Dropping the future stops it.
    pub async fn by_code(claims: &[Claim], sources: &dyn Sources) -> Self {
        let addresses: Vec<&str> = claims.iter().flat_map(Claim::sources).collect();
        let texts = Texts::load(sources, addresses.clone()).await;
        let mut read = HashMap::new();
        for address in addresses {
            if let Some(text) = texts.get(address) {
                let source = || Arc::new(CitedSource::new(address, text.clone()));
                read.entry(address).or_insert_with(source);
            }
        }
        let cases: Vec<_> = claims
            .iter()
            .map(|claim| Case::new(claim, &texts, &read))
            .collect();
        let by_code = |case: &Case| case.by_code("code found nothing wrong, and no judge read it");
        Self {
            findings: cases.iter().map(by_code).collect(),
            cases,
            failures: Vec::new(),
        }
    }

    /// Whether any claim has a source that a judge could read.
    pub fn needs_judge(&self) -> bool {
        self.cases.iter().any(Case::is_open)
    }

    /// Puts each claim with a readable source to `judge`, unless `cache` has its answer.
    ///
    /// A claim that gets no answer keeps what code found, and the cause is among the
    /// [`failures`](Self::failures).
    pub async fn judge(
        &mut self,
        judge: &dyn Judge,
        cache: Option<&Cache>,
        context: &CallContext,
        mut report: impl FnMut(Progress) + Send,
    ) {
        let id = judge.id();
        let (mut waiting, mut cached) = (Vec::new(), 0);
        for (index, case) in self.cases.iter().enumerate().filter(|it| it.1.is_open()) {
            let kept = cache.and_then(|cache| cache.get(&id, &case.question));
            match kept.map(|judgement| settle(case, &judgement)) {
                Some((finding, false)) => (self.findings[index], cached) = (finding, cached + 1),
                _ => waiting.push((index, &case.question)),
            }
        }
        let mut progress = Progress {
            done: cached,
            cached,
            total: cached + waiting.len(),
        };
        report(progress);

        let (cases, stopped) = (&self.cases, &OnceLock::<JudgeError>::new());
        let call = |batch: Vec<usize>| async move {
            let questions: Vec<_> = batch
                .iter()
                .map(|&index| cases[index].question.clone())
                .collect();
            let answer = match stopped.get() {
                Some(error) => Err(error.clone()),
                None if context.interrupt.is_raised() => Err(Halt::Interrupted.into()),
                None => judge
                    .judge(&questions, context)
                    .await
                    .and_then(|all| one_each(all, batch.len())),
            };
            (batch, answer)
        };
        let calls: Vec<_> = batches(waiting, judge.questions_per_call())
            .into_iter()
            .map(call)
            .collect();
        let mut calls = stream::iter(calls).buffer_unordered(judge.calls_at_once().max(1));
        let (mut cache, mut failed_in_a_row) = (cache, 0);
        while let Some((batch, answer)) = calls.next().await {
            progress.done += batch.len();
            failed_in_a_row = if answer.is_ok() {
                0
            } else {
                failed_in_a_row + 1
            };
            match answer {
                Ok(judgements) => {
                    for (index, judgement) in batch.into_iter().zip(judgements) {
                        let (finding, is_invented) = settle(&cases[index], &judgement);
                        self.findings[index] = finding;
                        if is_invented {
                            self.failures
                                .push(JudgeError::Failed(INVENTED.replace("the judge", "it")));
                        } else if let Some(Err(error)) =
                            cache.map(|it| it.put(&id, &cases[index].question, judgement))
                        {
                            context.events.emit(&AgentEvent::Warning(format!(
                                "judgements are not kept: {error}"
                            )));
                            cache = None;
                        }
                    }
                }
                Err(error) => {
                    for index in batch {
                        self.findings[index] = cases[index].by_code(&error.to_string());
                    }
                    if matches!(error, JudgeError::Halted(_))
                        || failed_in_a_row >= MOST_FAILURES_IN_A_ROW
                    {
                        stopped.get_or_init(|| error.clone());
                    }
                    self.failures.push(error);
                }
            }
            report(progress);
        }
        let mut seen = std::collections::HashSet::new();
        self.failures
            .retain(|failure| seen.insert(failure.to_string()));
    }

    /// Notes that a judge could not even be started.
    pub fn note_failure(&mut self, failure: JudgeError) {
        self.failures.push(failure);
    }

    /// One for each claim.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Each distinct reason for which the judge left a claim unsettled.
    pub fn failures(&self) -> &[JudgeError] {
        &self.failures
    }

    /// How many claims have each outcome, the worst first. Every outcome is there.
    pub fn counts(&self) -> BTreeMap<Outcome, usize> {
        let count = |&outcome| {
            (
                outcome,
                self.findings
                    .iter()
                    .filter(|it| it.outcome == outcome)
                    .count(),
            )
        };
        Outcome::ALL.iter().map(count).collect()
    }

    /// What `dr-run check --json` prints, for an audit of the claims of `report`.
    pub fn to_json(&self, report: &Report) -> Value {
        json!({
            "version": JSON_VERSION,
            "counts": self.counts(),
            "claims": self.findings,
            "uncited": report.uncited(),
            "unused_references": report.unused_references(),
            "judge_failures": Vec::from_iter(self.failures.iter().map(ToString::to_string)),
        })
    }
}

fn one_each(judgements: Vec<Judgement>, asked: usize) -> Result<Vec<Judgement>, JudgeError> {
    match judgements.len() {
        answered if answered == asked => Ok(judgements),
        answered => Err(JudgeError::Failed(format!(
            "it answered {answered} of {asked} questions"
        ))),
    }
}

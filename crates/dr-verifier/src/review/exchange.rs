//! One reviewer's turn: a reply, and a second chance for what was wrong with it.

use std::path::Path;

use dr_agent::{Answer, Call, CallContext, Dispatcher};
use dr_findings::{DiscardReason, Discarded, Finding, Location, Review, Severity, Supported};
use dr_text::{fence, truncate};

use super::reviewer::Reviewer;
use crate::work::Work;

/// How much of a faulty reply, or of one faulty finding, is shown back to its author.
const QUOTED_CHARS: usize = 30_000;

pub(super) struct Exchange<'a> {
    work: &'a Work<'a>,
    test_output: Option<&'a str>,
    reviewer: &'a Reviewer,
    supported: Vec<Supported>,
    discarded: Vec<Discarded>,
}

impl<'a> Exchange<'a> {
    pub(super) fn new(
        work: &'a Work<'a>,
        test_output: Option<&'a str>,
        reviewer: &'a Reviewer,
    ) -> Self {
        Self {
            work,
            test_output,
            reviewer,
            supported: Vec::new(),
            discarded: Vec::new(),
        }
    }

    /// What was found stands, however the exchange ended.
    pub(super) fn into_findings(self) -> (Vec<Supported>, Vec<Discarded>) {
        (self.supported, self.discarded)
    }

    /// Asks again once for a reply that is no review, and once for findings that can be mended.
    pub(super) async fn hold(
        &mut self,
        dispatcher: &Dispatcher,
        mut call: Call,
        context: &CallContext,
    ) -> Result<(), String> {
        let briefing = call.prompt.clone();
        let (mut has_asked_again, mut has_asked_to_mend) = (false, false);
        loop {
            let reply = match dispatcher.call(&call, context).await {
                Ok(Answer::Reply(reply)) => reply.text,
                Ok(Answer::TimedOut) => return Err("it timed out; raise --review-timeout".into()),
                Ok(Answer::Failed(why)) => return Err(why),
                Err(halt) => return Err(halt.to_string()),
            };
            let mut review = Review::parse(&reply, self.reviewer.layer());
            let fault = review.fault.take();
            self.take(review);
            let mendable = self
                .discarded
                .iter()
                .filter(|one| one.reason != DiscardReason::AbsentEvidence);
            let mendable: Vec<_> = mendable.map(describe).collect();
            let request = match fault {
                Some(fault) if has_asked_again || has_asked_to_mend => {
                    return Err(fault.to_string());
                }
                Some(fault) => {
                    has_asked_again = true;
                    format!(
                        include_str!("../../prompts/again.md"),
                        problem = fence(&truncate(&fault.to_string(), 1000)),
                        reply = fence(&truncate(&reply, QUOTED_CHARS)),
                    )
                }
                None if mendable.is_empty() || has_asked_to_mend => return Ok(()),
                None => {
                    has_asked_to_mend = true;
                    format!(
                        include_str!("../../prompts/mend.md"),
                        problems = fence(&mendable.join("\n\n"))
                    )
                }
            };
            call.prompt = format!("{briefing}\n{}", self.work.redactor.redact(&request));
            call.attempt += 1;
        }
    }

    /// Adds a reply's findings. Each new one takes the place of an earlier attempt at it.
    fn take(&mut self, review: Review) {
        let mut examiner = self.work.examiner();
        if let Some(output) = self.test_output {
            examiner = examiner.with_test_output(output);
        }
        let mut earlier = std::mem::take(&mut self.discarded);
        let mut discarded = review.malformed;
        for finding in review.findings {
            let finding = self.stamp(finding);
            match examiner.examine(finding.clone()) {
                Ok(supported) if self.supported.contains(&supported) => continue,
                Ok(supported) => self.supported.push(supported),
                Err(again) if earlier.contains(&again) => continue,
                Err(new) => discarded.push(new),
            }
            if let Some(at) = earlier
                .iter()
                .position(|attempt| is_attempt_at(attempt, &finding))
            {
                earlier.remove(at);
            }
        }
        discarded.retain(|one| !earlier.contains(one));
        self.discarded = [earlier, discarded].concat();
    }

    /// Says who raised `finding`, and spells its paths and labels as the project does.
    fn stamp(&self, mut finding: Finding) -> Finding {
        let work = self.work;
        finding.agent_role = Some(self.reviewer.role.to_string());
        if let Some(peer) = &self.reviewer.peer {
            finding.peer_review_provider = Some(peer.provider.clone());
            finding.peer_review_mode = peer.mode;
            finding.peer_review_provider_source_layer = Some(peer.source_layer);
        }
        let labels = std::mem::take(&mut finding.ac_criteria).into_iter();
        finding.ac_criteria = labels
            .map(|label| work.requirements.spelling(label))
            .collect();
        let respell = |place: &mut Location| {
            let is_changed =
                |path: &&str| work.changed_files().iter().any(|file| file.path == *path);
            let is_real =
                work.project.root().join(&place.path).exists() || is_changed(&place.path.as_str());
            let from_diff = place
                .path
                .strip_prefix("a/")
                .or_else(|| place.path.strip_prefix("b/"));
            let path = from_diff
                .filter(is_changed)
                .filter(|_| !is_real)
                .unwrap_or(&place.path);
            let in_copy = Path::new(path).strip_prefix(work.folder()).ok();
            let path = in_copy.and_then(Path::to_str).unwrap_or(path);
            if let Ok(inside) = work.project.root.relative(path)
                && inside.file_name().is_some()
            {
                place.path = inside.to_string_lossy().into_owned();
            }
        };
        respell(&mut finding.artifact_ref);
        respell(&mut finding.evidence.source);
        finding
    }
}

/// A reply that merely leaves a malformed high finding out has not corrected it.
fn is_attempt_at(attempt: &Discarded, finding: &Finding) -> bool {
    let path = &finding.artifact_ref.path;
    match (&attempt.finding, &attempt.text) {
        (Some(earlier), _) => {
            earlier.message == finding.message || earlier.artifact_ref.path == *path
        }
        (None, Some(text)) => {
            let is_as_grave = finding.severity == Severity::High || !attempt.may_hide_a_high();
            text.contains(&finding.message)
                || is_as_grave && (text.contains(path) || !text.contains("artifact_ref"))
        }
        (None, None) => false,
    }
}

fn describe(discarded: &Discarded) -> String {
    let written = discarded
        .finding
        .as_ref()
        .map(|finding| serde_json::json!(finding).to_string());
    let written = written
        .or_else(|| discarded.text.clone())
        .unwrap_or_default();
    format!(
        "Problem: {}\n{}",
        discarded.detail,
        truncate(&written, QUOTED_CHARS)
    )
}

//! Layers 2 and 3: the reviewers, all at once, part after part and round after round.

mod briefing;
mod exchange;
mod parts;
mod reviewer;

use std::sync::Arc;

use dr_agent::{AgentEvent, CallContext, Dispatcher, EventSink, Interrupt, Spend, SpendRecorder};
use dr_findings::{Assessment, Discarded, Severity, Supported, Waivers, printable};
use futures_util::future::join_all;

use self::briefing::{Briefing, Turn};
use self::exchange::Exchange;
use self::parts::Parts;
use self::reviewer::Reviewer;
use crate::floor::Tested;
use crate::intent::Intent;
use crate::work::Work;
use crate::{Event, PeerReview, ReviewReport};

pub(crate) type Examined = Result<Supported, Discarded>;

/// What the reviewers need.
pub(crate) struct Panel<'a> {
    pub(crate) work: &'a Work<'a>,
    pub(crate) intent: &'a Intent,
    pub(crate) tests: Option<&'a Tested>,
    pub(crate) peer: &'a PeerReview,
    pub(crate) dispatcher: &'a Dispatcher,
    pub(crate) events: &'a Arc<dyn EventSink<Event>>,
    pub(crate) interrupt: &'a Interrupt,
}

/// What came of layers 2 and 3.
#[derive(Debug, Default)]
pub(crate) struct Reviewed {
    /// Their findings together with the floor's.
    pub(crate) assessment: Assessment,
    pub(crate) reviews: Vec<ReviewReport>,
    /// Why no reviewer was asked, if that is so.
    pub(crate) skipped: Option<&'static str>,
    pub(crate) spend: Vec<Spend>,
    /// What should have been reviewed, and was not.
    pub(crate) gaps: Vec<String>,
}

impl Panel<'_> {
    /// `examined` holds the floor's findings.
    pub(crate) async fn review(&self, mut examined: Vec<Examined>, waivers: &Waivers) -> Reviewed {
        let (work, events) = (self.work, self.events.clone());
        let most_parts = work.options.max_parts.max(1);
        let parts = Parts::new(work.change.as_ref().ok(), &work.redactor, most_parts);
        let briefing = Briefing::new(work, self.intent, self.tests);
        let relay = move |event: &AgentEvent| events.emit(&Event::Agent(event.clone()));
        let recorder = SpendRecorder::new(self.interrupt.clone(), relay);
        let reviewers = Reviewer::all(self.dispatcher, self.peer);
        let mut reviewed = Reviewed {
            assessment: Assessment::new(examined.clone(), waivers),
            ..Reviewed::default()
        };

        'rounds: for iteration in 1..=work.options.max_iterations.max(1) {
            let weight_before = weight(&reviewed.assessment);
            for (number, diff) in (1..).zip(&parts.diffs) {
                let turn = Turn {
                    iteration,
                    part: (parts.diffs.len() > 1).then_some((number, parts.diffs.len())),
                    diff,
                    known: &reviewed.assessment,
                };
                let ask = |reviewer| self.ask(reviewer, &briefing, &turn, recorder.context());
                for (review, found) in join_all(reviewers.iter().map(ask)).await {
                    let failed = |problem| format!("the {} review failed: {problem}", review.role);
                    reviewed.gaps.extend(review.problem.as_ref().map(failed));
                    reviewed.reviews.push(review);
                    examined.extend(found);
                }
                reviewed.assessment = Assessment::new(examined.clone(), waivers);
                if !reviewed.gaps.is_empty() {
                    let (next, last) = (number + 1, parts.diffs.len());
                    let rest = format!("the review stopped before part {next} of {last}");
                    (reviewed.gaps).extend((iteration == 1 && next <= last).then_some(rest));
                    break 'rounds;
                }
            }
            if weight(&reviewed.assessment) <= weight_before {
                break;
            }
        }
        reviewed.gaps.extend(parts.unseen.first().map(|first| {
            format!(
                "the change is too large for {} to be shown whole, such as {first}; review a \
                 smaller change, or raise --max-parts from {most_parts}",
                dr_text::counted(parts.unseen.len(), "file", "files")
            )
        }));
        reviewed.spend = recorder.take();
        reviewed.spend.sort_by_key(|spend| spend.role);
        reviewed
    }

    async fn ask(
        &self,
        reviewer: &Reviewer,
        briefing: &Briefing,
        turn: &Turn<'_>,
        context: &CallContext,
    ) -> (ReviewReport, Vec<Examined>) {
        let (work, role, model) = (self.work, reviewer.role, reviewer.model.clone());
        self.events.emit(&Event::ReviewStarted {
            role,
            model: model.clone(),
            iteration: turn.iteration,
        });
        let prompt = work
            .redactor
            .redact(&briefing.prompt(role, turn))
            .into_owned();
        let mut call = self.dispatcher.prepare(role, prompt, work.folder());
        call.model.clone_from(&model);
        (call.tasks).extend(work.project.task.as_ref().map(ToString::to_string));
        call.input = briefing.input(turn);
        work.redactor.redact_json(&mut call.input);
        call.timeout = work.options.review_timeout;

        let test_output = self.tests.map(|tests| tests.run.output.as_str());
        let mut exchange = Exchange::new(work, test_output, reviewer);
        let problem = exchange.hold(self.dispatcher, call, context).await.err();
        let problem = problem.map(|problem| printable(&work.redactor.redact(&problem)));
        let (supported, discarded) = exchange.into_findings();
        let review = ReviewReport {
            role,
            model,
            iteration: turn.iteration,
            part: turn.part.map(|(number, _)| number),
            findings: supported.len(),
            discarded: discarded.len(),
            problem: problem.map(|problem| dr_text::truncate(&problem, 1000).into_owned()),
        };
        self.events.emit(&Event::ReviewFinished(review.clone()));
        let supported = supported.into_iter().map(Ok);
        (
            review,
            supported.chain(discarded.into_iter().map(Err)).collect(),
        )
    }
}

/// Rises when a medium or high finding is added, or one is raised from medium to high.
fn weight(assessment: &Assessment) -> usize {
    assessment.count(Severity::Medium) + 2 * assessment.count(Severity::High)
}

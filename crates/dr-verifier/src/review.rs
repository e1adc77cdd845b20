//! Layers 2 and 3: the reviewers, all at once, round after round.

mod briefing;
mod exchange;

use std::sync::{Arc, Mutex, PoisonError};

use dr_agent::{AgentEvent, CallContext, Dispatcher, EventSink, Interrupt, Role};
use dr_findings::{Assessment, Discarded, Layer, Severity, Supported, Waivers};
use futures_util::future::join_all;

use self::briefing::Briefing;
use self::exchange::Exchange;
use crate::floor::TestRun;
use crate::secrets::redact;
use crate::work::Work;
use crate::{Event, PeerReview, Report, ReviewReport};

type Examined = Result<Supported, Discarded>;

pub(crate) struct Panel<'a> {
    pub(crate) work: &'a Work<'a>,
    pub(crate) tests: Option<&'a TestRun>,
    pub(crate) dispatcher: &'a Dispatcher,
    pub(crate) events: &'a Arc<dyn EventSink<Event>>,
    pub(crate) interrupt: &'a Interrupt,
}

/// One reviewer.
struct Seat {
    role: Role,
    model: Option<String>,
    peer: Option<PeerReview>,
}

impl Seat {
    fn layer(&self) -> Layer {
        self.peer
            .as_ref()
            .map_or(Layer::Dispatch, |_| Layer::PeerReview)
    }
}

impl Panel<'_> {
    /// Adds the reviewers' findings to `examined`, and brings `report` up to date.
    pub(crate) async fn review(
        &self,
        examined: &mut Vec<Examined>,
        waivers: &Waivers,
        report: &mut Report,
    ) {
        let prepared = self.work.project.prepare_plain_home();
        let mut warnings = Vec::from_iter(prepared.err().map(|error| error.to_string()));
        let briefing = match Briefing::new(self.work, self.tests) {
            Ok(briefing) => briefing,
            Err(error) => {
                report.reviews_skipped = Some("the change cannot be had".into());
                return report.incomplete.push(error.to_string());
            }
        };
        warnings.extend(briefing.warning());
        for warning in warnings {
            self.events.emit(&Event::Warning {
                message: warning.clone(),
            });
            report.warnings.push(warning);
        }

        let spend = Arc::new(Mutex::new(Vec::new()));
        let (events, spent) = (self.events.clone(), spend.clone());
        let listen = move |event: &AgentEvent| {
            if let AgentEvent::Spent(spend) = event {
                spent
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push(spend.clone());
            }
            events.emit(&Event::Agent(event.clone()));
        };
        let context = CallContext::new(self.interrupt.clone(), Arc::new(listen));
        let seats = self.seats(report.peer_review.as_ref());

        for iteration in 1..=self.work.options.max_iterations.max(1) {
            let known = &report.assessment;
            let turns = seats
                .iter()
                .map(|seat| self.turn(seat, &briefing, known, iteration, &context));
            let mut is_whole = true;
            for (review, found) in join_all(turns).await {
                if let Some(problem) = &review.problem {
                    report
                        .incomplete
                        .push(format!("the {} review failed: {problem}", review.role));
                    is_whole = false;
                }
                report.reviews.push(review);
                examined.extend(found);
            }
            let after = Assessment::new(examined.clone(), waivers);
            let before = std::mem::replace(&mut report.assessment, after);
            if !is_whole || weight(&report.assessment) <= weight(&before) {
                break;
            }
        }
        report.spend = std::mem::take(&mut spend.lock().unwrap_or_else(PoisonError::into_inner));
        report.spend.sort_by_key(|spend| spend.role);
    }

    fn seats(&self, peer: Option<&PeerReview>) -> Vec<Seat> {
        let roles: &[Role] = match self.dispatcher.runtime().name() {
            "codex" => &[Role::Single],
            _ => &[Role::Reviewer, Role::Tester, Role::Security],
        };
        let peer = peer.filter(|peer| peer.mode.is_some()).map(|peer| Seat {
            role: Role::Peer,
            model: peer.model(self.dispatcher),
            peer: Some(peer.clone()),
        });
        let others = roles.iter().map(|&role| Seat {
            role,
            model: self.dispatcher.models().get(role).map(str::to_owned),
            peer: None,
        });
        peer.into_iter().chain(others).collect()
    }

    async fn turn(
        &self,
        seat: &Seat,
        briefing: &Briefing,
        known: &Assessment,
        iteration: u32,
        context: &CallContext,
    ) -> (ReviewReport, Vec<Examined>) {
        let (role, model) = (seat.role, seat.model.clone());
        self.events.emit(&Event::ReviewStarted {
            role,
            model: model.clone(),
            iteration,
        });
        let prompt = briefing.prompt(role, known);
        let mut call = self
            .dispatcher
            .prepare(role, prompt, self.work.project.root());
        call.model.clone_from(&model);
        call.tasks
            .extend(self.work.project.task.as_ref().map(ToString::to_string));
        call.input = briefing.input(iteration, known);
        call.timeout = self.work.options.review_timeout;

        let mut exchange = Exchange::new(self, seat);
        let problem = exchange.hold(call, context).await.err();
        let (supported, discarded) = exchange.into_findings();
        let review = ReviewReport {
            role,
            model,
            iteration,
            findings: supported.len(),
            discarded: discarded.len(),
            problem: problem.map(|problem| dr_text::truncate(&redact(&problem), 1000).into_owned()),
        };
        self.events.emit(&Event::ReviewFinished(review.clone()));
        (
            review,
            supported
                .into_iter()
                .map(Ok)
                .chain(discarded.into_iter().map(Err))
                .collect(),
        )
    }
}

/// Rises when a medium or high finding is added, or one is raised from medium to high.
fn weight(assessment: &Assessment) -> usize {
    assessment.count(Severity::Medium) + 2 * assessment.count(Severity::High)
}

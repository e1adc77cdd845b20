//! A run, from the files to the report.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use dr_agent::{Clock, Dispatcher, EventSink, Interrupt};
use dr_findings::{Assessment, Layer, PeerMode, Verdict, Waivers, printable};
use dr_text::Redactor;

use crate::artifacts::Artifacts;
use crate::change::{Change, NoChange};
use crate::floor::Floor;
use crate::intent::Intent;
use crate::requirements::Requirements;
use crate::review::{Panel, Reviewed};
use crate::settings::Settings;
use crate::work::Work;
use crate::{
    Check, Event, Options, PeerReview, Project, Report, VerifyError, audit, floor, gaps, peer,
    redaction, report, waivers,
};

/// Who carries out layers 2 and 3.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Reviewers {
    /// No one: only the floor is wanted.
    None,
    /// These agents.
    Agents(Arc<Dispatcher>),
    /// They are wanted and cannot be had, for this reason. The floor still runs.
    Unavailable(String),
}

/// Runs the three layers.
#[derive(Clone)]
pub struct Verifier {
    reviewers: Reviewers,
    clock: Arc<dyn Clock>,
    events: Arc<dyn EventSink<Event>>,
    interrupt: Interrupt,
}

impl Verifier {
    /// A verifier whose events go nowhere.
    pub fn new(reviewers: Reviewers, clock: Arc<dyn Clock>) -> Self {
        Self {
            reviewers,
            clock,
            events: Arc::new(|_: &Event| {}),
            interrupt: Interrupt::new(),
        }
    }

    /// Reports progress to `events`.
    #[must_use]
    pub fn with_events(mut self, events: Arc<dyn EventSink<Event>>) -> Self {
        self.events = events;
        self
    }

    /// Stops when `interrupt` is raised.
    #[must_use]
    pub fn with_interrupt(mut self, interrupt: Interrupt) -> Self {
        self.interrupt = interrupt;
        self
    }

    /// Verifies `project`. It needs a tokio runtime, and blocks briefly on git and on files.
    ///
    /// # Errors
    ///
    /// For bad input, before anything has run, and on an interrupt. A check or a reviewer that
    /// fails is not an error: the report says so, and its verdict is not a pass.
    pub async fn run(&self, project: &Project, options: &Options) -> Result<Report, VerifyError> {
        let started_at = self.clock.now();
        let artifacts = Artifacts::load(project, options)?;
        let stated_intent = Intent::read_stated(options)?;
        let change = Change::collect(project, options)?;
        let settings = match (&options.base, &change) {
            (None, _) => Settings::OnDisk,
            // With no base to be had, the run is incomplete as it is.
            (Some(_), Err(NoChange::Unavailable(_))) => Settings::Missing,
            (Some(base), _) => Settings::At(base),
        };
        let mut waivers = waivers::load(project, settings)?;
        let choice = peer::configured(project, options, settings)?;
        let agents = match self.dispatcher() {
            Some(dispatcher) => Some(Agents {
                dispatcher,
                peer: PeerReview::resolve(choice, dispatcher)?,
                intent: Intent::gather(stated_intent, project, options, change.as_ref().ok()),
            }),
            None => None,
        };
        let work = self.work(project, options, &artifacts, change);
        let peer_review = agents.as_ref().map(|agents| agents.peer.clone());
        let warnings = warnings(&work, agents.as_ref());
        for message in warnings.iter().cloned() {
            self.events.emit(&Event::Warning { message });
        }

        self.events.emit(&Event::FloorStarted);
        let floor = floor::run(&work, &self.interrupt).await;
        self.events
            .emit(&Event::FloorFinished(floor.checks.clone()));
        floor::carry_waiver_over(&work, &floor.findings, &mut waivers);
        let wants_reviewers = !matches!(self.reviewers, Reviewers::None);
        let mut incomplete = gaps::find(&work, &floor.checks, wants_reviewers);

        let is_whole = incomplete.is_empty();
        let reviewed = self
            .review(&work, agents.as_ref(), &floor, &waivers, is_whole)
            .await;
        if self.interrupt.is_raised() {
            return Err(VerifyError::Interrupted);
        }
        let assessment = reviewed.assessment;
        incomplete.extend(reviewed.gaps);
        incomplete.extend(unread_high_findings(&assessment));

        let redactor = redaction::with_cited_files(&work, &assessment);
        let report = Report {
            version: report::VERSION,
            task_id: project.task.clone(),
            stage: options.stage,
            started_at,
            base: (work.change.as_ref().ok()).map(|change| change.start().to_owned()),
            verdict: match incomplete.is_empty() {
                true => assessment.verdict(),
                false => assessment.verdict().max(Verdict::Incomplete),
            },
            incomplete,
            source_layer_breakdown: count_by_layer(&assessment),
            peer_review_mode_breakdown: count_by_peer_mode(&assessment),
            assessment,
            checks: floor.checks,
            tests: floor.tests.map(|tests| tests.report),
            criteria: (work.requirements.criteria().map(|one| one.label.clone())).collect(),
            peer_review,
            runtime: self.dispatcher().map(|one| one.runtime().name().to_owned()),
            reviews: reviewed.reviews,
            reviews_skipped: reviewed.skipped.map(str::to_owned),
            spend: reviewed.spend,
            warnings,
            audit: None,
        };
        let report = report.rewritten(|text| printable(&redactor.redact(text)));
        Ok(match options.audit {
            true => audited(project, report),
            false => report,
        })
    }

    fn dispatcher(&self) -> Option<&Dispatcher> {
        match &self.reviewers {
            Reviewers::Agents(dispatcher) => Some(dispatcher),
            Reviewers::None | Reviewers::Unavailable(_) => None,
        }
    }

    /// Only tests and reviewers need a folder to work in, or can repeat a changed file's secrets.
    fn work<'a>(
        &self,
        project: &'a Project,
        options: &'a Options,
        artifacts: &'a Artifacts,
        mut change: Result<Change, NoChange>,
    ) -> Work<'a> {
        let mut redactor = match self.dispatcher() {
            Some(dispatcher) => Redactor::clone(dispatcher.redactor()),
            None => dr_agent::redactor_for(project.root()),
        };
        let mut copy = None;
        if let Ok(found) = &change
            && (self.dispatcher().is_some() || options.test_command.is_some())
        {
            redaction::learn_changed_files(&mut redactor, found);
            match found.copy_if_needed() {
                Ok(made) => copy = made,
                Err(why) => change = Err(NoChange::Unavailable(why)),
            }
        }
        Work {
            project,
            options,
            artifacts,
            requirements: Requirements::read(artifacts),
            change,
            copy,
            redactor,
        }
    }

    /// Layers 2 and 3, if there is cause to run them. `is_whole` says that the floor left no gap.
    async fn review(
        &self,
        work: &Work<'_>,
        agents: Option<&Agents<'_>>,
        floor: &Floor,
        waivers: &Waivers,
        is_whole: bool,
    ) -> Reviewed {
        let examined: Vec<_> = {
            let mut examiner = work.examiner();
            let findings = floor.findings.iter().cloned();
            findings.map(|one| examiner.examine(one)).collect()
        };
        let assessment = Assessment::new(examined.clone(), waivers);
        let has_documents = work.artifacts.at(work.options.stage).next().is_some();
        let (skipped, gap) = match (&self.reviewers, agents) {
            (Reviewers::None, _) => ("only the floor was asked for", None),
            _ if assessment.verdict() == Verdict::Blocked => ("the floor has a high finding", None),
            _ if matches!(work.change, Err(NoChange::Unavailable(_))) => {
                ("the change cannot be had", None)
            }
            _ if !has_documents && work.changed_files().is_empty() => {
                let gap = "the reviewers have no document and no change to read";
                let is_news = is_whole && !work.options.allow_empty;
                ("there is nothing to review", is_news.then(|| gap.into()))
            }
            (Reviewers::Unavailable(why), _) => {
                let gap = format!("layers 2 and 3 could not run: {why}");
                ("there is no usable runtime", Some(gap))
            }
            (_, None) => ("there is no usable runtime", None),
            (_, Some(agents)) => {
                if let Err(error) = work.project.prepare_plain_home() {
                    let message = error.to_string();
                    self.events.emit(&Event::Warning { message });
                }
                let panel = Panel {
                    work,
                    intent: &agents.intent,
                    tests: floor.tests.as_ref(),
                    peer: &agents.peer,
                    dispatcher: agents.dispatcher,
                    events: &self.events,
                    interrupt: &self.interrupt,
                };
                return panel.review(examined, waivers).await;
            }
        };
        Reviewed {
            assessment,
            skipped: Some(skipped),
            gaps: Vec::from_iter(gap),
            ..Reviewed::default()
        }
    }
}

/// What is settled for the reviewers before anything runs, so that bad input costs nothing.
struct Agents<'a> {
    dispatcher: &'a Dispatcher,
    peer: PeerReview,
    intent: Intent,
}

/// What the user may expect of the run, and will not get.
fn warnings(work: &Work<'_>, agents: Option<&Agents<'_>>) -> Vec<String> {
    let of_agents = agents.map(|agents| [agents.peer.warning(), agents.intent.warning.clone()]);
    let mut warnings = Vec::from_iter(of_agents.into_iter().flatten().flatten());
    let (options, check) = (work.options, Check::TestPresence);
    if options.test_command.is_some() && !options.stage.has_change() {
        warnings.push(format!(
            "the test command is not run at stage {}",
            options.stage
        ));
    } else if options.test_command.is_some() && options.skip.contains(&check) {
        warnings.push(format!("the test command is not run with --skip {check}"));
    }
    let mut paths = work.changed_files().iter().map(|file| &file.path);
    if let Some(base) = &options.base
        && paths.any(|path| waivers::is_waiver_file(path))
    {
        warnings.push(format!(
            "waivers are read from {base}, so this change's own do not count yet"
        ));
    }
    if let Ok(change) = &work.change
        && change.outside > 0
    {
        let (root, count) = (&change.folder, change.outside);
        warnings.push(format!(
            "changed files outside {root} are not reviewed ({count})"
        ));
    }
    warnings
}

fn unread_high_findings(assessment: &Assessment) -> impl Iterator<Item = String> {
    let unread = assessment
        .discarded
        .iter()
        .filter(|one| one.may_hide_a_high());
    unread.map(|one| format!("a finding that may be high is malformed: {}", one.detail))
}

fn count_by_layer(assessment: &Assessment) -> BTreeMap<Layer, usize> {
    let layers = || {
        assessment
            .findings
            .iter()
            .map(|one| one.finding.source_layer)
    };
    let count = |layer| (layer, layers().filter(|&one| one == layer).count());
    [Layer::Floor, Layer::PeerReview, Layer::Dispatch]
        .map(count)
        .into()
}

fn count_by_peer_mode(assessment: &Assessment) -> BTreeMap<PeerMode, usize> {
    let mut counts = BTreeMap::new();
    for mode in (assessment.findings.iter()).filter_map(|one| one.finding.peer_review_mode) {
        *counts.entry(mode).or_default() += 1;
    }
    counts
}

/// `report` with the path of its audit file, or with the reason why it has none.
fn audited(project: &Project, mut report: Report) -> Report {
    match audit::write(project, &report) {
        Ok(path) => report.audit = Some(path),
        Err(error) => {
            let gap = format!("{error}; pass --no-audit to do without an audit file");
            report.incomplete.push(gap);
            report.verdict = report.verdict.max(Verdict::Incomplete);
        }
    }
    report
}

impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verifier")
            .field("reviewers", &self.reviewers)
            .finish_non_exhaustive()
    }
}

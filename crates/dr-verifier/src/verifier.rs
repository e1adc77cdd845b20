//! A run, from the files to the report.

use std::fmt;
use std::sync::Arc;

use dr_agent::{Clock, Dispatcher, EventSink, Interrupt};
use dr_findings::{Assessment, Verdict};

use crate::artifacts::Artifacts;
use crate::change::{Change, ChangedFile, NoChange};
use crate::peer::{self, Choice};
use crate::requirements::Requirements;
use crate::review::Panel;
use crate::work::Work;
use crate::{
    Check, Event, Options, PeerReview, Project, Report, VerifyError, audit, floor, gaps, report,
    secrets, waivers,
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
        let mut report = self.blank_report(project, options);
        let artifacts = Artifacts::load(project, options)?;
        self.choose_peer(peer::configured(project, options)?, &mut report)?;
        if options.test_command.is_some() {
            let (stage, check) = (options.stage, Check::TestPresence);
            if !stage.has_change() {
                let warning = format!("the test command is not run at stage {stage}");
                self.warn(&mut report, warning);
            } else if options.skip.contains(&check) {
                let warning = format!("the test command is not run with --skip {check}");
                self.warn(&mut report, warning);
            }
        }
        let change = match options.stage.has_change() {
            true => Change::collect(project, options.base.as_deref())?,
            false => Err(NoChange::NotApplicable("this stage has no change")),
        };
        // With no base to be had, the run is incomplete as it is.
        let waivers = match (&change, &options.base) {
            (Err(NoChange::Unavailable(_)), Some(_)) => Default::default(),
            _ => waivers::load(project, options.base.as_deref())?,
        };
        let requirements = Requirements::read(&artifacts);
        let work = Work {
            project,
            options,
            artifacts: &artifacts,
            requirements,
            change,
        };
        self.describe(&work, &mut report);

        self.events.emit(&Event::FloorStarted);
        let floor = floor::run(&work, &self.interrupt).await;
        self.events
            .emit(&Event::FloorFinished(floor.checks.clone()));
        report.checks = floor.checks;
        gaps::note(
            &work,
            &mut report,
            !matches!(self.reviewers, Reviewers::None),
        );
        let mut examiner = work.examiner();
        let mut examined: Vec<_> = floor
            .findings
            .into_iter()
            .map(|one| examiner.examine(one))
            .collect();
        report.assessment = Assessment::new(examined.clone(), &waivers);

        if let Some(dispatcher) = self.dispatcher_for(&work, &mut report) {
            let panel = Panel {
                work: &work,
                tests: floor.tests.as_ref(),
                dispatcher,
                events: &self.events,
                interrupt: &self.interrupt,
            };
            panel.review(&mut examined, &waivers, &mut report).await;
        }
        if self.interrupt.is_raised() {
            return Err(VerifyError::Interrupted);
        }
        report.conclude(secrets::redactor(&work, &report.assessment));
        if options.audit {
            audit::write(project, &mut report);
        }
        Ok(report)
    }

    fn choose_peer(&self, choice: Option<Choice>, report: &mut Report) -> Result<(), VerifyError> {
        if let Reviewers::Agents(dispatcher) = &self.reviewers {
            let peer = PeerReview::resolve(choice, dispatcher)?;
            if let Some(warning) = peer.warning() {
                self.warn(report, warning);
            }
            report.runtime = Some(dispatcher.runtime().name().to_owned());
            report.peer_review = Some(peer);
        }
        Ok(())
    }

    fn describe(&self, work: &Work<'_>, report: &mut Report) {
        report.criteria = work
            .requirements
            .criteria()
            .map(|one| one.label.clone())
            .collect();
        if let Ok(change) = &work.change {
            report.base = Some(change.start.clone());
            let is_waivers = |file: &ChangedFile| waivers::is_waiver_file(&file.path);
            if let Some(base) = &work.options.base
                && change.files.iter().any(is_waivers)
            {
                self.warn(
                    report,
                    format!("waivers are read from {base}, so this change's own do not count yet"),
                );
            }
            if let count @ 1.. = change.outside {
                let root = work.project.folder_in_repository();
                self.warn(
                    report,
                    format!("changed files outside {root} are not reviewed ({count})"),
                );
            }
        }
    }

    /// The agents, if there is cause to call them.
    fn dispatcher_for(&self, work: &Work<'_>, report: &mut Report) -> Option<&Dispatcher> {
        let mut documents = work.artifacts.at(work.options.stage);
        let is_empty = documents.next().is_none() && work.changed_files().is_empty();
        let why_not = match &self.reviewers {
            Reviewers::None => "only the floor was asked for",
            _ if report.assessment.verdict() == Verdict::Blocked => "the floor has a high finding",
            _ if matches!(work.change, Err(NoChange::Unavailable(_))) => "the change cannot be had",
            _ if is_empty => {
                if report.incomplete.is_empty() && !work.options.allow_empty {
                    report
                        .incomplete
                        .push("the reviewers have no document and no change to read".into());
                }
                "there is nothing to review"
            }
            Reviewers::Unavailable(why) => {
                report
                    .incomplete
                    .push(format!("layers 2 and 3 could not run: {why}"));
                "there is no usable runtime"
            }
            Reviewers::Agents(dispatcher) => return Some(dispatcher),
        };
        report.reviews_skipped = Some(why_not.into());
        None
    }

    fn warn(&self, report: &mut Report, warning: String) {
        self.events.emit(&Event::Warning {
            message: warning.clone(),
        });
        report.warnings.push(warning);
    }

    fn blank_report(&self, project: &Project, options: &Options) -> Report {
        Report {
            version: report::VERSION,
            task_id: project.task.clone(),
            stage: options.stage,
            started_at: self.clock.now(),
            base: None,
            verdict: Verdict::Incomplete,
            incomplete: Vec::new(),
            assessment: Assessment::default(),
            checks: Vec::new(),
            criteria: Vec::new(),
            source_layer_breakdown: Default::default(),
            peer_review_mode_breakdown: Default::default(),
            peer_review: None,
            runtime: None,
            reviews: Vec::new(),
            reviews_skipped: None,
            spend: Vec::new(),
            warnings: Vec::new(),
            audit: None,
        }
    }
}

impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verifier")
            .field("reviewers", &self.reviewers)
            .finish_non_exhaustive()
    }
}

//! Trying a change to the researcher's instructions, and keeping it only if it measures better.
//!
//! A trial runs to the side. Until the one transaction that keeps it, no file of the user's changes.

mod coach;
mod criteria;
mod history;
mod revised;
mod sample;
mod saved;

use std::collections::{BTreeSet, HashSet};
use std::fmt::Display;

use dr_agent::{Halt, NoAnswer, Role};
use dr_changelog::{Decision, Outcome, Record};
use dr_roadmap::{PhaseId, TaskState};
use dr_store::StoreError;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::task::JoinSet;

pub use self::coach::{Assessment, Change, Coach, Criterion, Grade, Proposal, Shortfall, Weakness};
pub(crate) use self::criteria::DEFAULT_EVALS;
pub use self::history::Cycle;
use self::sample::Scored;
use self::saved::{Attempts, SavedCalls};
use crate::run::{Session, Unfinished, Work, index_data, review_pending, trial};
use crate::writer::Edit;
use crate::{Ending, Event, Guidance, Project, ProjectError, RunError, layout};

/// Why a change is not kept.
enum Setback {
    Reverted(String),
    Halted(Halt),
    Store(StoreError),
}

impl From<StoreError> for Setback {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

fn settle<T>(role: Role, answer: Result<Result<T, impl Display>, Halt>) -> Result<T, Setback> {
    (answer.map_err(Setback::Halted)?)
        .map_err(|why| Setback::Reverted(format!("the {role} failed: {why}")))
}

/// What an improvement starts from.
struct Baseline {
    criteria: Vec<Criterion>,
    guidance: Guidance,
    earlier: Vec<Cycle>,
    weaknesses: Vec<Weakness>,
    ranked: Vec<Scored>,
}

impl Baseline {
    fn read(project: &Project, phase: Option<&PhaseId>, size: usize) -> Result<Self, ProjectError> {
        let criteria = criteria::read(project)?;
        let files: Vec<_> = project
            .data_files()
            .iter()
            .filter_map(|file| project.data(file).ok())
            .collect();
        project
            .root()
            .resolve(&layout::guidance(Role::Researcher))
            .map_err(StoreError::from)?;
        Ok(Self {
            ranked: sample::worst(project, phase, &files, &criteria, size)?,
            guidance: project.researcher_guidance()?,
            earlier: project.improvements()?,
            weaknesses: sample::weaknesses(&files)?,
            criteria,
        })
    }
}

const NO_SAMPLE: &str =
    "no collecting task has failed or left entries, so there is nothing to learn from";

/// Whether there is anything to improve on.
pub(crate) fn check(project: &Project) -> Result<(), ProjectError> {
    match Baseline::read(project, None, 1)?.ranked.is_empty() {
        true => Err(ProjectError::invalid(
            layout::TODO,
            format!("{NO_SAMPLE}; run `dr-run` first"),
        )),
        false => Ok(()),
    }
}

pub(crate) fn check_criteria(project: &Project) -> Result<(), ProjectError> {
    criteria::read(project).map(drop)
}

fn pass_rate(sample: &[Scored]) -> f64 {
    let sum = sample
        .iter()
        .fold(0.0, |sum, scored| sum + scored.pass_rate());
    (sum * 1000.0 / sample.len().max(1) as f64).round() / 10.0
}

/// Makes the attempts that the options ask for. Gives an ending if the run must stop.
pub(crate) async fn improve(
    session: &mut Session,
    phase: Option<&PhaseId>,
) -> Result<Option<Ending>, RunError> {
    Improvement(session).run(phase).await
}

struct Improvement<'a>(&'a mut Session);

impl Improvement<'_> {
    async fn run(&mut self, phase: Option<&PhaseId>) -> Result<Option<Ending>, RunError> {
        let wanted = self.0.options.improve_cycles.get();
        let mut attempts = Attempts::resume(&self.0.project, phase, wanted);
        if attempts.ended > 0 {
            // The stop may have come while the adversary judged what an attempt had kept.
            index_data(self.0, &HashSet::new())?;
            if let Some(ending) = review_pending(self.0).await? {
                return Ok(Some(ending));
            }
        }
        while attempts.ended < wanted {
            if let Some(ending) = self.0.limit_reached() {
                return Ok(Some(ending));
            }
            self.0.reload()?;
            let size = self.0.options.improve_sample.get();
            let mut baseline =
                Baseline::read(&self.0.project, phase, size).map_err(RunError::Stalled)?;
            let outputs: HashSet<_> = baseline
                .ranked
                .iter()
                .filter_map(|scored| scored.task.output.clone())
                .collect();
            index_data(self.0, &outputs)?;
            self.0.emit(Event::ImprovementStarted);
            let kept_before = baseline
                .earlier
                .iter()
                .filter(|cycle| cycle.decision == Decision::Kept);
            let mut cycle = Cycle {
                at: self.0.runner.clock.now(),
                phase: phase.cloned(),
                researcher: kept_before.fold(1, |version, _| version + 1),
                tasks: baseline
                    .ranked
                    .iter()
                    .map(|scored| scored.task.id.clone())
                    .collect(),
                old_pass_rate: pass_rate(&baseline.ranked),
                new_pass_rate: None,
                proposal: None,
                decision: Decision::Reverted,
                reason: String::new(),
            };
            let mut edits = match self.try_change(&mut baseline, &mut cycle).await {
                Ok((instructions, trials)) => {
                    self.keep(&baseline, &mut cycle, &instructions, trials)?
                }
                Err(Setback::Reverted(why)) => {
                    cycle.reason = self.0.redact(&why);
                    Vec::new()
                }
                Err(Setback::Halted(halt)) => return Ok(Some(halt.into())),
                Err(Setback::Store(error)) => return Err(error.into()),
            };
            // If nothing was proposed, another attempt would fare no better.
            attempts.ended = cycle
                .proposal
                .as_ref()
                .map_or(wanted, |_| attempts.ended + 1);
            edits.push(attempts.edit());
            let decision = cycle.decision;
            self.conclude(cycle, edits)?;
            self.0
                .writer
                .discard_after_flush(self.saved_calls()?.files());
            self.0.reload()?;
            index_data(self.0, &outputs)?;
            if decision == Decision::Kept
                && let Some(ending) = review_pending(self.0).await?
            {
                return Ok(Some(ending));
            }
        }
        self.0.writer.record(attempts.finish())?;
        Ok(None)
    }

    fn saved_calls(&self) -> Result<SavedCalls, StoreError> {
        SavedCalls::new(&self.0.project, self.0.runner.disk.clone())
    }

    /// The answer that an earlier run got to `request`, or else that of `call`.
    async fn ask_once<T: Serialize + DeserializeOwned>(
        &mut self,
        role: Role,
        request: &impl Serialize,
        call: impl Future<Output = Result<Result<T, NoAnswer>, Halt>>,
    ) -> Result<T, Setback> {
        let saved = self.saved_calls()?.of(&(role.to_string(), request));
        if let Some(answer) = saved.result() {
            return Ok(answer);
        }
        let answer = settle(role, self.0.attend(call).await?)?;
        saved.save(&answer)?;
        Ok(answer)
    }

    /// Gives the new instructions and the work done under them, if that is better.
    async fn try_change(
        &mut self,
        baseline: &mut Baseline,
        cycle: &mut Cycle,
    ) -> Result<(String, Vec<Scored>), Setback> {
        let revert = |why: &str| Setback::Reverted(why.to_owned());
        if baseline.ranked.is_empty() {
            return Err(revert(NO_SAMPLE));
        }
        let coach = self
            .0
            .runner
            .team
            .coach
            .clone()
            .ok_or_else(|| revert("this runtime cannot rewrite instructions"))?;
        self.grade(&*coach, &baseline.criteria, &mut baseline.ranked)
            .await?;
        cycle.old_pass_rate = pass_rate(&baseline.ranked);
        let is_reverted = |earlier: &&Cycle| {
            earlier.researcher == cycle.researcher && earlier.new_pass_rate.is_some()
        };
        let assessment = Assessment {
            instructions: baseline.guidance.instructions.clone(),
            shortfalls: baseline
                .ranked
                .iter()
                .filter_map(|scored| scored.shortfall(&baseline.criteria))
                .collect(),
            weaknesses: baseline.weaknesses.clone(),
            reverted: baseline
                .earlier
                .iter()
                .filter(is_reverted)
                .filter_map(|earlier| earlier.proposal.clone())
                .collect(),
        };
        if assessment.shortfalls.is_empty() {
            return Err(revert("every check passes already"));
        }
        let context = self.0.context.clone();
        let call = coach.propose(&assessment, &context);
        let proposal = self.ask_once(Role::Improver, &assessment, call).await?;
        let instructions = settle(Role::Improver, Ok(proposal.apply(&assessment.instructions)))?;
        cycle.proposal = Some(proposal);

        let mut trials = self.run_trials(baseline, &instructions).await?;
        let failures: Vec<_> = trials
            .iter()
            .filter_map(|trial| trial.work.as_ref().err())
            .collect();
        if let Some(why) = failures.first().filter(|_| failures.len() == trials.len()) {
            return Err(revert(&format!(
                "every trial failed, so nothing was measured: {why}"
            )));
        }
        self.grade(&*coach, &baseline.criteria, &mut trials).await?;
        let new_pass_rate = pass_rate(&trials);
        cycle.new_pass_rate = Some(new_pass_rate);
        let quotes = |sample: &[Scored]| {
            sample
                .iter()
                .map(|scored| scored.quotes_found)
                .sum::<usize>()
        };
        let (old_quotes, new_quotes) = (quotes(&baseline.ranked), quotes(&trials));
        if new_pass_rate <= cycle.old_pass_rate {
            Err(revert("the pass rate did not rise"))
        } else if new_quotes < old_quotes {
            Err(revert(&format!(
                "quotes found fell from {old_quotes} to {new_quotes}"
            )))
        } else {
            Ok((instructions, trials))
        }
    }

    async fn grade(
        &mut self,
        coach: &dyn Coach,
        criteria: &[Criterion],
        sample: &mut [Scored],
    ) -> Result<(), Setback> {
        let context = self.0.context.clone();
        for scored in sample {
            let (open, entries) = (scored.unanswered(criteria), scored.entries());
            if !open.is_empty() {
                let call = coach.grade(&open, entries, &context);
                let grades = self.ask_once(Role::Grader, &(&open, entries), call).await?;
                let table = settle(
                    Role::Grader,
                    Ok(Grade::table(&grades, &open, entries.len())),
                )?;
                scored.add_grades(&open, &table);
            }
        }
        Ok(())
    }

    async fn run_trials(
        &mut self,
        baseline: &Baseline,
        instructions: &str,
    ) -> Result<Vec<Scored>, Setback> {
        let lanes = if self.0.options.mode.is_parallel() {
            self.0.options.jobs.get()
        } else {
            1
        };
        let (mut waiting, mut calls) = (baseline.ranked.iter().enumerate(), JoinSet::new());
        let (mut trials, mut halted) = (baseline.ranked.clone(), None);
        loop {
            let room = if halted.is_none() {
                lanes - calls.len()
            } else {
                0
            };
            for (index, Scored { task, .. }) in waiting.by_ref().take(room) {
                if let Some(phase) = self.0.project.roadmap().get(&task.id.phase()).cloned() {
                    let saved = self
                        .saved_calls()?
                        .of(&(&task.id, &task.text, instructions));
                    let trial = trial(self.0, task, &phase, instructions);
                    let entries = async move {
                        if let Some(entries) = saved.result() {
                            return Ok(entries);
                        }
                        let entries = trial.await?.map(Work::into_entries);
                        saved.save(&entries)?;
                        Ok(entries)
                    };
                    calls.spawn(async move { (index, entries.await) });
                }
            }
            match self.0.attend(calls.join_next()).await? {
                Some(Ok((index, Ok(entries)))) => {
                    trials[index] = trials[index].again(entries, &baseline.criteria);
                }
                Some(Ok((_, Err(Unfinished::Halted(halt))))) => {
                    halted = halted.or(Some(Setback::Halted(halt)))
                }
                Some(Ok((_, Err(Unfinished::Store(error))))) => halted = Some(error.into()),
                Some(Err(error)) => crate::run::pass_on_panic(error),
                None => return halted.map_or(Ok(trials), Err),
            }
        }
    }

    /// The edits that adopt `instructions`, and the work of each trial that did no worse.
    fn keep(
        &mut self,
        baseline: &Baseline,
        cycle: &mut Cycle,
        instructions: &str,
        trials: Vec<Scored>,
    ) -> Result<Vec<Edit>, StoreError> {
        cycle.decision = Decision::Kept;
        cycle.reason = "the pass rate rose, and quotes found did not fall".into();
        let version = cycle.researcher + 1;
        let write = |file, instructions: &str| Edit::Write {
            file,
            text: format!("{}{instructions}", baseline.guidance.front_matter),
        };
        let mut edits = vec![
            write(
                history::instructions_file(cycle.researcher),
                &baseline.guidance.instructions,
            ),
            write(history::instructions_file(version), instructions),
            write(layout::guidance(Role::Researcher), instructions),
        ];
        let mut files = BTreeSet::new();
        for (trial, old) in trials.into_iter().zip(&baseline.ranked) {
            if !trial.can_replace(old, &self.0.project) {
                continue;
            }
            if trial.task.state == TaskState::Failed {
                let summary = format!("redone by researcher v{version}");
                edits.extend(
                    self.0
                        .ending_edits(&trial.task, Outcome::Done, &summary, None),
                );
                self.0.summary.done += 1;
                self.0.failed.remove(&trial.task.id);
            }
            let file = trial.task.output.unwrap_or_default();
            files.insert(file.clone());
            edits.push(Edit::RedoEntries {
                file,
                task: trial.task.id,
                entries: trial.work.unwrap_or_default(),
            });
        }
        for file in files {
            self.0.writer.archive(&file, &format!("v{version}"))?;
        }
        Ok(edits)
    }

    fn conclude(&mut self, cycle: Cycle, mut edits: Vec<Edit>) -> Result<(), StoreError> {
        edits.extend(history::edit(cycle.clone()));
        if let Some(phase) = &cycle.phase {
            edits.push(self.0.writer.line(Record::AutoImprove {
                phase: phase.to_string(),
                old_pass_rate: cycle.old_pass_rate,
                new_pass_rate: cycle.new_pass_rate.unwrap_or(cycle.old_pass_rate),
                decision: cycle.decision,
            }));
        }
        self.0.writer.record(edits)?;
        self.0.summary.improvements.push(cycle.clone());
        self.0.emit(Event::ImprovementEnded(cycle));
        Ok(())
    }
}

//! One task: contract, generator, checks, evaluator, at most one retry, and the commit.

use std::sync::Mutex;

use super::agents::{Agents, Brief};
use super::checkpoint::{Checkpoint, Work};
use super::checks::Checks;
use super::committing::Committer;
use super::context::{Context, lock};
use super::machine;
use super::workplace::{Workplace, Workplaces};
use crate::rules::{Decision, decide};
use crate::scope::Scope;
use crate::task::PARTLY_REVIEWED;
use crate::tree::Captured;
use crate::{
    Attempt, Event, Knowledge, Problem, SavedKind, Status, Step, Stop, Task, TaskReport, message,
    reply,
};

const LESSONS: usize = 5;

pub(super) struct TaskRunner<'a> {
    context: &'a Context<'a>,
    knowledge: &'a Knowledge,
    agents: &'a Agents<'a>,
    places: &'a Workplaces<'a>,
    checks: Checks<'a>,
    /// The test commands that failed before and after a task which was then rejected.
    red_commands: Mutex<Vec<String>>,
}

/// One task in its workplace.
struct Job<'a> {
    brief: Brief<'a>,
    place: &'a mut Workplace,
    checkpoint: Checkpoint,
}

impl<'a> TaskRunner<'a> {
    pub(super) fn new(
        context: &'a Context<'a>,
        knowledge: &'a Knowledge,
        agents: &'a Agents<'a>,
        places: &'a Workplaces<'a>,
    ) -> Self {
        Self {
            context,
            knowledge,
            agents,
            places,
            checks: Checks::new(context, places),
            red_commands: Mutex::default(),
        }
    }

    /// Whatever happens, the work is committed or saved, and the tree is left clean.
    pub(super) async fn carry_out(&self, task: &Task, scope: Scope) -> (TaskReport, Option<Stop>) {
        self.context.run.events.emit(&Event::TaskStarted {
            task: task.number,
            name: task.name.clone(),
        });
        let mut report = TaskReport::new(task, Status::Stopped);
        let mut place = match self.places.enter(Some(task)).await {
            Ok(place) => place,
            Err(stop) => return (report, Some(stop)),
        };
        let hits = (self.knowledge).search(&format!("{} {}", task.name, task.description), LESSONS);
        let mut job = Job {
            brief: Brief {
                task,
                scope: &scope,
                lessons: hits.into_iter().map(|hit| hit.node).collect(),
                contract: Vec::new(),
                folder: place.folder.clone(),
                root: place.tree.git.root().to_owned(),
            },
            place: &mut place,
            checkpoint: Checkpoint::load(self.context, task),
        };
        let worked = self.work(&mut job, &mut report).await;
        let mut stop = worked.map(|status| report.status = status).err();
        let unwanted = report.commit.is_none().then_some(SavedKind::Work);
        match self.places.leave(place, unwanted) {
            Ok(saved) => report.saved = saved,
            Err(error) => stop = Some(error.into()),
        }
        (report, stop)
    }

    async fn work(&self, job: &mut Job<'_>, report: &mut TaskReport) -> Result<Status, Stop> {
        let task = job.brief.task;
        self.resume(job)?;
        if job.checkpoint.contract.is_empty() {
            self.context.step(Some(task), Step::Contract);
            job.checkpoint.contract = self.agents.contract(&job.brief).await?;
            job.checkpoint.save(self.context, task)?;
        }
        job.brief.contract.clone_from(&job.checkpoint.contract);
        report.contract.clone_from(&job.checkpoint.contract);
        report.attempts.clone_from(&job.checkpoint.rejected);
        loop {
            let before = job.checkpoint.clone();
            let (attempt, captured) = self.generate(job).await?;
            let attempt = report.attempts.push_mut(attempt);
            self.check(job, &captured, attempt).await?;
            if !attempt.problems.is_empty()
                && let Err(fault) = machine::check(&job.place.tree.git, job.brief.scope)
            {
                // Unless only the tests suffered, the generator did, and its call is void.
                if !matches!(attempt.problems[..], [Problem::Tests(_)]) {
                    self.context.run.warn_if(before.save(self.context, task));
                }
                return Err(fault);
            }
            let red = self.red(attempt, &captured);
            // Work that is taken up again gets its retry, as its task may be the one to mend them.
            if red.is_same_command && red.is_same_failure && before.pending.is_none() {
                return Ok(Status::SetAside);
            }
            self.grade(job, &captured, attempt).await?;

            let number = job.checkpoint.rejected.len() as u32 + 1;
            if decide(number, attempt.score, attempt.problems.is_empty()) == Decision::Commit {
                report.commit = self.commit(job, captured, attempt).await?;
                if report.commit.is_some() {
                    return Ok(Status::Committed);
                }
                machine::check(&job.place.tree.git, job.brief.scope)?;
            }
            if let [Problem::Conflict(_)] = attempt.problems[..] {
                return Ok(Status::Conflict);
            }
            let is_final = attempt
                .problems
                .iter()
                .any(|problem| self.is_final(problem));
            if is_final || decide(number, attempt.score, false) == Decision::Reject {
                if red.is_same_command || red.is_same_failure {
                    return Ok(Status::SetAside);
                }
                let red_tests = attempt.tests.iter().filter(|tests| tests.failed_before);
                lock(&self.red_commands).extend(red_tests.map(|tests| tests.command.clone()));
                return Ok(Status::Rejected);
            }
            job.checkpoint.rejected.push(attempt.clone());
            job.checkpoint.pending = None;
            job.checkpoint.save(self.context, task)?;
            self.context.run.events.emit(&Event::Retrying {
                task: task.number,
                attempt: attempt.clone(),
            });
        }
    }

    /// Puts back in the tree what an earlier run's generator had finished.
    fn resume(&self, job: &mut Job<'_>) -> Result<(), Stop> {
        let (Some(work), task) = (&job.checkpoint.work, job.brief.task.number) else {
            return Ok(());
        };
        if job.place.tree.replay(work.base.as_deref(), &work.tree)? {
            self.context.run.events.emit(&Event::Resumed { task });
        } else {
            self.context.run.warn(format!(
                "an earlier run's work on task {task} no longer fits the repository, so its generator starts again"
            ));
            job.checkpoint.forget_work();
        }
        Ok(())
    }

    /// The next attempt and its change, from the checkpoint or else from the generator.
    async fn generate(&self, job: &mut Job<'_>) -> Result<(Attempt, Captured), Stop> {
        let Job {
            brief,
            place,
            checkpoint,
        } = job;
        let mut attempt = match checkpoint.pending.take() {
            Some(attempt) => attempt,
            None => {
                checkpoint.evaluations.clear();
                self.context.step(Some(brief.task), Step::Generator);
                self.places.distrust();
                self.agents
                    .generate(brief, checkpoint.rejected.last())
                    .await?
            }
        };
        let captured = self.checks.capture(place, &mut attempt)?;
        let work = Some(Work {
            base: place.tree.snapshot.head.clone(),
            tree: captured.tree.clone(),
        });
        if checkpoint.work != work {
            checkpoint.evaluations.clear();
        }
        (checkpoint.pending, checkpoint.work) = (Some(attempt.clone()), work);
        checkpoint.save(self.context, brief.task)?;
        Ok((attempt, captured))
    }

    /// Whether an attempt is worth checking and grading: its generator finished, and kept the rules.
    fn is_worth_grading(&self, attempt: &Attempt) -> bool {
        attempt.reply.is_some()
            && !attempt
                .problems
                .iter()
                .any(|problem| self.is_final(problem))
    }

    /// Whether a problem allows no retry. When tasks overlap, another may have changed the settings.
    fn is_final(&self, problem: &Problem) -> bool {
        match problem {
            Problem::GitSettings(_) => self.context.options.jobs.get() == 1,
            problem => matches!(problem, Problem::Stash(_) | Problem::HeadMoved(_)),
        }
    }

    async fn check(
        &self,
        job: &mut Job<'_>,
        captured: &Captured,
        attempt: &mut Attempt,
    ) -> Result<(), Stop> {
        let Brief { task, scope, .. } = job.brief;
        if !self.is_worth_grading(attempt) {
            return Ok(());
        }
        self.checks
            .check(task, scope, captured, job.place, attempt)
            .await?;
        if attempt.problems.is_empty() {
            let earlier = job.checkpoint.rejected.last();
            let (proof, problem) = self
                .checks
                .prove(task, captured, job.place, earlier)
                .await?;
            (attempt.proof, attempt.problems) = (proof, Vec::from_iter(problem));
        }
        Ok(())
    }

    /// Whether an attempt's one problem is a failure like that which an earlier task could not mend.
    fn red(&self, attempt: &Attempt, captured: &Captured) -> Red {
        let commands = lock(&self.red_commands);
        match &attempt.problems[..] {
            [Problem::Tests(tests)] if tests.failed_before && !commands.is_empty() => {
                let is_same_command = commands.contains(&tests.command);
                // A task's own `grep -q` or `test -f` fails in silence until the task is done.
                let is_telling = is_same_command || !tests.output.trim().is_empty();
                Red {
                    is_same_command,
                    is_same_failure: is_telling && self.checks.fails_as_before(tests, captured),
                }
            }
            _ => Red::default(),
        }
    }

    /// Has each part of the change graded. The lowest score holds, and so does any unmet item.
    async fn grade(
        &self,
        job: &mut Job<'_>,
        captured: &Captured,
        attempt: &mut Attempt,
    ) -> Result<(), Stop> {
        let Job {
            brief, checkpoint, ..
        } = job;
        if !self.is_worth_grading(attempt) {
            return Ok(());
        }
        let (mut parts, is_whole) = captured.parts(self.context.redactor);
        if !is_whole && !brief.task.accepts(PARTLY_REVIEWED) {
            attempt.problems.push(Problem::TooLarge);
            parts.truncate(1);
        }
        if std::mem::replace(&mut checkpoint.had_passed, attempt.problems.is_empty())
            != attempt.problems.is_empty()
        {
            checkpoint.evaluations.clear();
        }
        let number = checkpoint.rejected.len() as u32 + 1;
        for index in checkpoint.evaluations.len()..parts.len() {
            self.context.step(Some(brief.task), Step::Evaluator);
            let evaluation = self
                .agents
                .evaluate(brief, number, attempt, &parts, index)
                .await?;
            checkpoint.evaluations.push(evaluation);
            checkpoint.save(self.context, brief.task)?;
        }
        let texts: Vec<_> = checkpoint
            .evaluations
            .iter()
            .map(|one| one.text.as_str())
            .collect();
        attempt.score = checkpoint.evaluations.iter().map(|one| one.score).min();
        attempt.evaluation = crate::shell::abridge(&texts.join("\n\n"), self.context.redactor);
        attempt.reservations = texts
            .iter()
            .flat_map(|text| reply::reservations(text))
            .collect();
        attempt.items = texts
            .iter()
            .flat_map(|text| reply::verdicts(text, brief.contract.len()))
            .collect();
        attempt
            .items
            .sort_by_key(|verdict| (verdict.item, verdict.is_met));
        attempt.items.dedup_by_key(|verdict| verdict.item);
        let unmet = attempt
            .items
            .iter()
            .filter(|verdict| !verdict.is_met)
            .map(|verdict| {
                let why = if verdict.note.is_empty() {
                    &brief.contract[verdict.item - 1]
                } else {
                    &verdict.note
                };
                format!("item {} ({})", verdict.item, dr_text::truncate(why, 300))
            });
        let unmet: Vec<_> = unmet.collect();
        attempt
            .problems
            .extend((!unmet.is_empty()).then_some(Problem::UnmetItems(unmet)));
        Ok(())
    }

    async fn commit(
        &self,
        job: &mut Job<'_>,
        captured: Captured,
        attempt: &mut Attempt,
    ) -> Result<Option<String>, Stop> {
        let Context {
            run,
            options,
            redactor,
            list_label,
            ..
        } = self.context;
        let Brief { task, scope, .. } = job.brief;
        let trailers = message::trailers(task, list_label.as_deref(), &run.name);
        let mut shown = task.clone();
        shown.description = redactor.redact(&task.description).into_owned();
        let attempts = [&job.checkpoint.rejected[..], std::slice::from_ref(attempt)].concat();
        let message = message::compose(
            &options.commit_subject,
            &shown,
            &job.brief.contract,
            &attempts,
            &trailers,
        );
        let committer = Committer {
            context: self.context,
            places: self.places,
            checks: &self.checks,
            task,
            scope,
        };
        committer.land(captured, &message, job.place, attempt).await
    }
}

/// How a failure of tests that were red before compares with what the run has seen.
#[derive(Default)]
struct Red {
    /// An earlier task was rejected with the same command red.
    is_same_command: bool,
    /// The change made no difference to the output.
    is_same_failure: bool,
}

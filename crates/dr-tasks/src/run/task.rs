//! One task: contract, generator, checks, evaluator, at most one retry, and the commit.

use super::agents::Brief;
use super::driver::Driver;
use super::workplace::Workplace;
use crate::rules::{Decision, Grade, decide};
use crate::scope::Scope;
use crate::state::Unmarked;
use crate::tree::{Change, Commit, Committed, ID_TRAILER, RUN_TRAILER};
use crate::{Event, Problem, SavedKind, Status, Step, Stop, Task, TaskReport, TestRun};

const LESSONS: usize = 5;

impl Driver<'_> {
    /// Whatever happens, the work is committed or saved, and the tree is left clean.
    pub(super) async fn carry_out(&self, task: &Task, scope: Scope) -> (TaskReport, Option<Stop>) {
        self.run.events.emit(&Event::TaskStarted {
            task: task.number,
            name: task.name.clone(),
        });
        let mut report = TaskReport::new(task, Status::Stopped);
        let mut place = match self.enter(Some(task)).await {
            Ok(place) => place,
            Err(stop) => return (report, Some(stop)),
        };
        let worked = self.work(task, &scope, &mut place, &mut report).await;
        let mut stop = worked.map(|status| report.status = status).err();
        let unwanted = report.commit.is_none().then_some(SavedKind::Work);
        match self.leave(place, unwanted) {
            Ok(saved) => report.saved = saved,
            Err(error) => stop = Some(error.into()),
        }
        (report, stop)
    }

    async fn work(
        &self,
        task: &Task,
        scope: &Scope,
        place: &mut Workplace,
        report: &mut TaskReport,
    ) -> Result<Status, Stop> {
        let folder = place.folder.clone();
        let topic = format!("{} {}", task.name, task.description);
        let hits = self.knowledge.search(&topic, LESSONS);
        let mut brief = Brief {
            task,
            allow: self.list.allow(),
            lessons: hits.into_iter().map(|hit| hit.node).collect(),
            contract: Vec::new(),
            folder: &folder,
        };
        self.step(Some(task), Step::Contract);
        brief.contract = self.agents.contract(&brief).await?;
        report.contract.clone_from(&brief.contract);

        for number in 1.. {
            self.step(Some(task), Step::Generator);
            let generated = self.agents.generate(&brief, report.attempts.last()).await?;
            let attempt = report.attempts.push_mut(generated);
            self.run.project.state.keep(&place.journal)?;

            let change = place.tree.capture()?;
            attempt.files = change.files();
            attempt.ignored.clone_from(&change.ignored);
            if attempt.reply.is_some() {
                let (problems, tests) = self.check(task, scope, &change, place).await?;
                attempt.problems = problems;
                self.step(Some(task), Step::Evaluator);
                let problems = &attempt.problems;
                let grading =
                    (self.agents).evaluate(&brief, number, &change, tests.as_ref(), problems);
                let (score, evaluation) = grading.await?;
                (attempt.score, attempt.evaluation) = (Some(score), evaluation);

                if decide(number, attempt.score, problems.is_empty()) == Decision::Commit {
                    let message = self.message(&brief, score);
                    match self.land(task, scope, change, &message, place).await? {
                        Ok(commit) => {
                            report.commit = Some(commit);
                            return Ok(Status::Committed);
                        }
                        Err(problems) => attempt.problems = problems,
                    }
                }
            }
            if let [Problem::Conflict(_)] = attempt.problems[..] {
                return Ok(Status::Conflict);
            }
            if decide(number, attempt.score, false) == Decision::Reject {
                break;
            }
            self.run.events.emit(&Event::Retrying {
                task: task.number,
                attempt: attempt.clone(),
            });
        }
        Ok(Status::Rejected)
    }

    /// The checks that no score can outvote.
    async fn check(
        &self,
        task: &Task,
        scope: &Scope,
        change: &Change,
        place: &mut Workplace,
    ) -> Result<(Vec<Problem>, Option<TestRun>), Stop> {
        let mut problems = change.problems(scope);
        let Some(script) = task.tests.as_deref().filter(|_| !change.is_empty()) else {
            return Ok((problems, None));
        };
        self.step(Some(task), Step::Tests);
        let tests = self.test(place, script).await?;
        if !tests.passed() {
            problems.push(Problem::Tests(tests.clone()));
        }
        Ok((problems, Some(tests)))
    }

    /// Commits the change, on top of whatever has landed meanwhile, or says what stood in the way.
    async fn land(
        &self,
        task: &Task,
        scope: &Scope,
        mut change: Change,
        message: &str,
        place: &mut Workplace,
    ) -> Result<Result<String, Vec<Problem>>, Stop> {
        let project = &self.run.project;
        let (mut _turn, mut hooks) = (None, None);
        if let Some(landing) = &self.landing {
            _turn = Some(landing.turn.lock().await);
            hooks = landing.missing_hooks(&project.git, place.tree.git.root());
            let tip = landing.tip();
            if place.tree.snapshot.head.as_ref() != Some(&tip) {
                let conflict = place.tree.rebase(&change, &tip)?;
                place.journal.snapshot = Some(place.tree.snapshot.clone());
                project.state.keep(&place.journal)?;
                if let Some(conflict) = conflict {
                    return Ok(Err(vec![conflict]));
                }
                change = place.tree.capture()?;
                let (problems, _) = self.check(task, scope, &change, place).await?;
                if !problems.is_empty() {
                    return Ok(Err(problems));
                }
            }
        }
        self.step(Some(task), Step::Commit);
        let limits = (self.options.command_timeout, self.interrupt());
        let committing = (place.tree).commit((&change, scope), message, hooks.as_deref(), limits);
        let commit = match committing.await? {
            Committed::Refused(problem) => return Ok(Err(vec![problem])),
            Committed::As(commit) => commit,
            Committed::Altered(commit) => match self.retest(task, &commit.id, place).await? {
                Some(problem) => return Ok(Err(vec![problem])),
                None => commit,
            },
        };
        self.remember_if_unmarked(task, &commit);
        if let Some(landing) = &self.landing {
            landing.advance(&project.git, &commit.id)?;
        }
        place.tree.accept(&commit.id);
        Ok(Ok(commit.id))
    }

    /// Without its trailer, only our own record keeps a task from being done again.
    fn remember_if_unmarked(&self, task: &Task, commit: &Commit) {
        let trailer = format!("{ID_TRAILER}{}", task.id);
        if commit.message.lines().any(|line| line.trim() == trailer) {
            return;
        }
        self.run.events.emit(&Event::warning(format!(
            "a hook took `{trailer}` out of the commit's message, so only this checkout knows that task {} is done",
            task.number
        )));
        self.run
            .warn_if(self.run.project.state.add_unmarked(Unmarked {
                task: task.id.clone(),
                name: task.name.clone(),
                run: self.run.name.clone(),
                commit: commit.id.clone(),
                likeness: commit.likeness.clone(),
            }));
    }

    /// Tests `commit`, and leaves it to be accepted or folded back.
    async fn retest(
        &self,
        task: &Task,
        commit: &str,
        place: &mut Workplace,
    ) -> Result<Option<Problem>, Stop> {
        let Some(script) = task.tests.as_deref() else {
            return Ok(None);
        };
        self.step(Some(task), Step::Tests);
        let base = place.tree.snapshot.head.clone();
        place.tree.accept(commit);
        let tests = match place.tree.tidy() {
            Ok(()) => self.test(place, script).await,
            Err(error) => Err(error.into()),
        };
        place.tree.snapshot.head = base;
        let tests = tests?;
        Ok((!tests.passed()).then_some(Problem::Tests(tests)))
    }

    fn message(&self, brief: &Brief<'_>, score: u8) -> String {
        let Task { name, id, .. } = brief.task;
        let contract: String = (brief.contract.iter().map(|i| format!("- {i}\n"))).collect();
        let (grade, run) = (Grade::of(score), &self.run.name);
        format!(
            "[run-tasks] {name}\n\nGraded {score} ({grade}) against this contract:\n\n{contract}\n\
             {ID_TRAILER}{id}\n{RUN_TRAILER}{run}\n"
        )
    }
}

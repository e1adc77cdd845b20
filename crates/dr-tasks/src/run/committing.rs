//! From a change that has passed to a commit that stands, past other tasks and the user's hooks.

use std::path::Path;

use dr_process::{Command, Sandbox};

use super::checks::Checks;
use super::context::Context;
use super::workplace::{Workplace, Workplaces};
use crate::error::some_of;
use crate::message::{ID_TRAILER, trailers};
use crate::scope::Scope;
use crate::state::Unmarked;
use crate::tree::{Captured, Commit, Committed};
use crate::{Attempt, Problem, Step, Stop, Task};

/// How often hooks may mend the change and refuse it. One formatter can give another more to do.
const MOST_MENDS: usize = 2;

pub(super) struct Committer<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) places: &'a Workplaces<'a>,
    pub(super) checks: &'a Checks<'a>,
    pub(super) task: &'a Task,
    pub(super) scope: &'a Scope,
}

impl Committer<'_> {
    /// Commits the change, on top of whatever has landed meanwhile. If there is no commit,
    /// `attempt` has the problems that stood in the way.
    pub(super) async fn land(
        &self,
        mut captured: Captured,
        message: &str,
        place: &mut Workplace,
        attempt: &mut Attempt,
    ) -> Result<Option<String>, Stop> {
        let project = &self.context.run.project;
        let (mut _turn, mut hooks) = (None, None);
        if let Some(landing) = &self.places.landing {
            _turn = Some(landing.turn.lock().await);
            hooks = landing.missing_hooks(&project.git, place.tree.git.root());
            let tip = landing.tip();
            if place.tree.snapshot.head.as_ref() != Some(&tip) {
                self.places.restore_settings(&place.tree.keeper)?;
                attempt.problems.extend(place.tree.rebase(&captured, &tip)?);
                place.journal.snapshot = Some(place.tree.snapshot.clone());
                project.state.keep(&place.journal)?;
                if attempt.problems.is_empty() {
                    captured = place.tree.capture(place.tree.look()?)?;
                    self.checks
                        .check(self.task, self.scope, &captured, place, attempt)
                        .await?;
                }
            }
        }
        let Some(commit) = self
            .commit(captured, message, hooks.as_deref(), place, attempt)
            .await?
        else {
            return Ok(None);
        };
        self.remember_if_unmarked(&commit);
        if let Some(landing) = &self.places.landing {
            landing.advance(&project.git, &commit.id)?;
        }
        place.tree.accept(&commit.id);
        Ok(Some(commit.id))
    }

    async fn commit(
        &self,
        mut captured: Captured,
        message: &str,
        hooks: Option<&Path>,
        place: &mut Workplace,
        attempt: &mut Attempt,
    ) -> Result<Option<Commit>, Stop> {
        let Context {
            run,
            interrupt,
            redactor,
            ..
        } = self.context;
        for mends in 0..=MOST_MENDS {
            attempt.problems.extend(self.checks.settings(place)?);
            if !attempt.problems.is_empty() {
                break;
            }
            self.context.step(Some(self.task), Step::Commit);
            run.project.state.approve(&place.journal, &captured.tree)?;
            let keeper = run.keeper(&place.journal.label, &place.journal.subject);
            let after_hooks = || self.places.restore_settings(&keeper);
            let git = self.git(hooks);
            let said = match place
                .tree
                .commit(message, git, interrupt, redactor, after_hooks)
                .await?
            {
                Committed::As(commit) if commit.tree == captured.tree => return Ok(Some(commit)),
                Committed::As(commit) => return self.check_altered(commit, place, attempt).await,
                Committed::MessageRefused(said) => {
                    return Err(Stop::Broken(format!(
                        "a git hook refused the commit's message, not the work; word the subject with --commit-subject, and run again. The hook said: {said}"
                    )));
                }
                Committed::Refused(said) => said,
            };
            let mended = place.tree.capture_mended(&captured)?;
            if mended.tree == captured.tree || mends == MOST_MENDS {
                attempt.problems.push(Problem::Hook(said));
                break;
            }
            captured = mended;
            self.checks
                .check(self.task, self.scope, &captured, place, attempt)
                .await?;
        }
        Ok(None)
    }

    /// The git that runs the user's hooks. `hooks` stands in for a folder that a worktree lacks.
    fn git(&self, hooks: Option<&Path>) -> Command {
        let mut git = Command::new("git").timeout(self.context.options.command_timeout);
        if let Some(hooks) = hooks {
            git = git.args(["-c", &format!("core.hooksPath={}", hooks.display())]);
        }
        // Hooks often run the tests, which the generator wrote.
        let withheld = self.context.sandbox.into_iter().flat_map(Sandbox::withheld);
        withheld.fold(git, Command::env_remove)
    }

    /// A hook may reformat the change. It may not slip in what we would have refused.
    async fn check_altered(
        &self,
        commit: Commit,
        place: &mut Workplace,
        attempt: &mut Attempt,
    ) -> Result<Option<Commit>, Stop> {
        let made = place.tree.change_to(&commit.tree)?;
        let users = place.tree.users_files_in(&made);
        let objection = match users.is_empty() {
            false => Some(format!("it added your untracked {}", some_of(users))),
            true => {
                (self.checks.read(self.task, self.scope, &made)?.0.first()).map(Problem::to_string)
            }
        };
        if let Some(objection) = objection {
            let said = format!("A hook changed the commit, which was then undone: {objection}");
            attempt.problems.push(Problem::Hook(said));
            return Ok(None);
        }
        (attempt.files, attempt.diffstat) = (made.files(), made.diffstat());
        if let Some(script) = &self.task.tests {
            self.context.step(Some(self.task), Step::Tests);
            // The commit is the base only for the tests. Until it is accepted it can be folded back.
            let base = place.tree.snapshot.head.clone();
            place.tree.accept(&commit.id);
            let tests = match place.tree.tidy() {
                Ok(()) => self.places.test(place, script).await,
                Err(error) => Err(error.into()),
            };
            place.tree.snapshot.head = base;
            let tests = attempt.tests.insert(tests?);
            if !tests.passed() {
                attempt.problems.push(Problem::Tests(tests.clone()));
                return Ok(None);
            }
        }
        self.context
            .run
            .project
            .state
            .approve(&place.journal, &commit.tree)?;
        Ok(Some(commit))
    }

    /// Without its trailer, only our own record keeps a task from being done again.
    fn remember_if_unmarked(&self, commit: &Commit) {
        let (run, task) = (self.context.run, self.task);
        let trailer = format!("{ID_TRAILER}{}", task.id);
        if commit.message.lines().any(|line| line.trim() == trailer) {
            return;
        }
        run.warn(format!(
            "a hook took `{trailer}` out of the commit's message, so only this checkout knows that task {} is done",
            task.number
        ));
        run.warn_if(run.project.state.add_unmarked(Unmarked {
            task: task.id.clone(),
            name: task.name.clone(),
            run: run.name.clone(),
            commit: commit.id.clone(),
            likeness: commit.likeness.clone(),
            trailers: trailers(task, self.context.list_label.as_deref(), &run.name),
        }));
    }
}

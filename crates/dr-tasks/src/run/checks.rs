//! The checks that no score can outvote.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Mutex;

use dr_change::integrity::{self, Severity};
use dr_change::proof::{self, Before, Prover};
use dr_change::{Content, FileChange};

use super::context::{Context, lock};
use super::workplace::{Workplace, Workplaces};
use crate::scope::Scope;
use crate::tree::{Captured, Status};
use crate::{Attempt, Finding, Problem, Proof, Step, Stop, Task, TestRun};

/// How many findings of one change are reported.
const MOST_FINDINGS: usize = 100;

pub(super) struct Checks<'a> {
    context: &'a Context<'a>,
    places: &'a Workplaces<'a>,
    /// By base and command: the output of a command that fails there, or `None` if it does not.
    baselines: Mutex<HashMap<(String, String), Option<String>>>,
}

impl<'a> Checks<'a> {
    pub(super) fn new(context: &'a Context<'a>, places: &'a Workplaces<'a>) -> Self {
        Self {
            context,
            places,
            baselines: Mutex::default(),
        }
    }

    /// Captures the change that a generator has left, and notes in `attempt` what it did beyond it.
    pub(super) fn capture(
        &self,
        place: &mut Workplace,
        attempt: &mut Attempt,
    ) -> Result<Captured, Stop> {
        attempt.problems.extend(self.settings(place)?);
        self.context.run.project.state.keep(&place.journal)?;
        self.places.restore_files(place)?;
        let status = place.tree.look()?;
        attempt.problems.extend(head(place, &status)?);
        let captured = place.tree.capture(status)?;
        attempt.problems.extend(stash(place, &captured)?);

        let ignored = crate::guard::IgnoredFiles::list(&place.tree.git, &captured.ignored);
        let new = ignored.new_since(&place.ignored).into_iter();
        let new = new.filter(|path| {
            !place.tree.snapshot.holds(path) && !place.tree.snapshot.large.contains(path)
        });
        attempt.ignored.extend(new.map(|path| path.to_string()));
        attempt.ignored.sort();
        attempt.ignored.dedup();
        (attempt.files, attempt.diffstat) = (captured.files(), captured.diffstat());
        Ok(captured)
    }

    /// The problem, if git's hooks or settings have had to be put back.
    pub(super) fn settings(&self, place: &mut Workplace) -> Result<Option<Problem>, Stop> {
        let undone = self.places.undone_settings(place)?;
        Ok((!undone.is_empty()).then_some(Problem::GitSettings(undone)))
    }

    /// Reads the change and runs the tests, and notes the results in `attempt`.
    pub(super) async fn check(
        &self,
        task: &Task,
        scope: &Scope,
        captured: &Captured,
        place: &mut Workplace,
        attempt: &mut Attempt,
    ) -> Result<(), Stop> {
        let (problems, allowed) = self.read(task, scope, captured)?;
        attempt.problems.extend(problems);
        (attempt.files, attempt.diffstat, attempt.allowed) =
            (captured.files(), captured.diffstat(), allowed);
        let Some(script) = task.tests.as_deref().filter(|_| !captured.is_empty()) else {
            return Ok(());
        };
        self.context.step(Some(task), Step::Tests);
        let mut tests = self.places.test(place, script).await?;
        if !tests.passed() {
            tests.failed_before = self.baseline(script, captured, place).await?.is_some();
            attempt.problems.push(Problem::Tests(tests.clone()));
        }
        attempt.tests = Some(tests);
        attempt.problems.extend(self.settings(place)?);
        Ok(())
    }

    /// What rules out a commit in the change itself, and the findings that do not.
    pub(super) fn read(
        &self,
        task: &Task,
        scope: &Scope,
        captured: &Captured,
    ) -> Result<(Vec<Problem>, Vec<Finding>), Stop> {
        let mut problems = captured.path_problems(scope);
        problems.extend(self.tracked_hooks(task, captured));
        let (mut markers, mut secrets) = (Vec::new(), Vec::new());
        let (mut others, mut allowed) = (Vec::new(), Vec::new());
        for found in integrity::check(&captured.change)? {
            let list = match found.rule.id {
                id if found.rule.severity == Severity::Low || task.accepts(id) => &mut allowed,
                "conflict_marker" => &mut markers,
                "secret" | "possible_secret" => &mut secrets,
                _ => &mut others,
            };
            if list.len() < MOST_FINDINGS {
                list.push(Finding {
                    rule: found.rule.id.to_owned(),
                    place: format!("{}:{}", found.path, found.line),
                    message: self.context.redactor.redact(&found.message).into_owned(),
                    quote: self.context.redactor.redact(&found.quote).into_owned(),
                    explanation: found.rule.explanation.to_owned(),
                });
            }
        }
        let places = |found: Vec<Finding>| found.into_iter().map(|one| one.place).collect();
        problems.extend((!markers.is_empty()).then(|| Problem::ConflictMarkers(places(markers))));
        problems.extend((!secrets.is_empty()).then(|| Problem::Secrets(places(secrets))));
        problems.extend((!others.is_empty()).then_some(Problem::Integrity(others)));
        Ok((problems, allowed))
    }

    /// A hook that git tracks may be edited only by a task whose scope was written to cover it.
    fn tracked_hooks(&self, task: &Task, captured: &Captured) -> Option<Problem> {
        let folder = self
            .places
            .tracked_hooks()
            .filter(|_| task.scope.is_empty())?;
        let is_hook = |file: &&FileChange| {
            file.old != Content::Absent && Path::new(file.path_before()).parent() == Some(&folder)
        };
        let hooks = captured.change.files().iter().filter(is_hook);
        let hooks: Vec<_> = hooks.map(|file| file.path_before().to_owned()).collect();
        (!hooks.is_empty()).then_some(Problem::GitSettings(hooks))
    }

    /// The output of `script` without the change, if it fails then too.
    async fn baseline(
        &self,
        script: &str,
        captured: &Captured,
        place: &Workplace,
    ) -> Result<Option<String>, Stop> {
        let key = (captured.change.from().to_owned(), script.to_owned());
        if let Some(known) = lock(&self.baselines).get(&key) {
            return Ok(known.clone());
        }
        let command = self.context.command(script, &place.tree.git);
        let prover = Prover::new(&captured.change, &command, self.context.interrupt);
        let before = prover
            .folder(&self.context.run.project.folder)
            .failed_before()
            .await;
        self.after_other_code(place)?;
        let output = match before {
            Before::Failed(run) => Some(run.excerpt()),
            _ => None,
        };
        lock(&self.baselines).insert(key, output.clone());
        Ok(output)
    }

    /// Whether `tests` failed just as they do without the change, times and paths aside.
    pub(super) fn fails_as_before(&self, tests: &TestRun, captured: &Captured) -> bool {
        fn words(text: &str) -> impl Iterator<Item = &str> {
            let varies = |c: char| c.is_ascii_digit() || c == '/';
            text.split_whitespace()
                .filter(move |word| !word.contains(varies))
        }
        let key = (captured.change.from().to_owned(), tests.command.clone());
        let baselines = lock(&self.baselines);
        let before = baselines.get(&key).and_then(Option::as_deref);
        before.is_some_and(|before| words(before).eq(words(&tests.output)))
    }

    /// Runs the change's tests on the old source. `earlier` is the attempt before this one.
    pub(super) async fn prove(
        &self,
        task: &Task,
        captured: &Captured,
        place: &Workplace,
        earlier: Option<&Attempt>,
    ) -> Result<(Option<Proof>, Option<Problem>), Stop> {
        let Some(script) = &task.tests else {
            return Ok((None, None));
        };
        let command = self.context.command(script, &place.tree.git);
        let prover = Prover::new(&captured.change, &command, self.context.interrupt);
        let prover = prover.folder(&self.context.run.project.folder);
        let proof = match prover.new_tests_on_old_source().await {
            proof::Proof::Proved(_) => Proof::Proved,
            proof::Proof::Unproved => Proof::Unproved,
            proof::Proof::CouldNotProve(why) => Proof::CouldNotProve(why.to_string()),
            proof::Proof::NotApplicable(why) => Proof::NotApplicable(why.to_string()),
        };
        self.after_other_code(place)?;
        let lacked_proof = |attempt: &Attempt| {
            attempt
                .problems
                .iter()
                .any(|p| matches!(p, Problem::NoProof(_)))
        };
        let lack = match &proof {
            Proof::Proved => None,
            // Taking the new tests out again is no way to prove them.
            Proof::NotApplicable(_) => earlier
                .is_some_and(lacked_proof)
                .then(|| "no new test is left to give it".to_owned()),
            lacking => Some(lacking.to_string()),
        };
        let problem = lack
            .filter(|_| self.context.options.require_proof)
            .map(Problem::NoProof);
        Ok((Some(proof), problem))
    }

    fn after_other_code(&self, place: &Workplace) -> Result<(), Stop> {
        self.places.restore_settings(&place.tree.keeper)?;
        match self.context.interrupt.is_raised() {
            true => Err(Stop::Interrupted),
            false => Ok(()),
        }
    }
}

fn head(place: &Workplace, status: &Status) -> Result<Option<Problem>, Stop> {
    let (refs, then) = (&place.journal.refs, &place.tree.snapshot);
    // In the checkout this is as likely the user's doing as the agent's.
    if place.journal.worktree.is_none() && refs.is_on_another_branch(then, status) {
        return Err(Stop::Broken(format!(
            "the checkout was switched to the branch {} during the task, so nothing was committed, and it is switched back; to use the checkout during a run, pass --worktree",
            status.branch.as_deref().unwrap_or_default()
        )));
    }
    let has_left = refs.has_left_its_base(&place.tree.git, then, status)?;
    Ok(status
        .head
        .clone()
        .filter(|_| has_left)
        .map(Problem::HeadMoved))
}

/// `git stash; git stash pop` on a clean tree pops the user's entry into the task's change.
fn stash(place: &Workplace, captured: &Captured) -> Result<Option<Problem>, Stop> {
    let (git, mut held) = (&place.tree.git, Vec::new());
    for entry in place.journal.refs.taken_from_stash(git)? {
        let flags = ["--name-only", "-z", "--include-untracked", &entry.commit];
        let stashed = git
            .command(["stash", "show"])
            .args(flags)
            .text()
            .unwrap_or_default();
        let shares_a_file =
            (captured.files().iter()).any(|file| stashed.split('\0').any(|path| path == file));
        // Beside a worktree, the user may have popped it in the checkout.
        if shares_a_file
            && (place.journal.worktree.is_none() || may_hold(place, captured, &entry.commit)?)
        {
            held.push(entry.message.clone());
        }
    }
    Ok((!held.is_empty()).then_some(Problem::Stash(held)))
}

/// Whether the change adds a line that the stash `entry` adds. If that adds none, it may.
fn may_hold(place: &Workplace, captured: &Captured, entry: &str) -> Result<bool, Stop> {
    fn added(patch: &str) -> HashSet<&str> {
        let lines = patch.lines().filter(|line| !line.starts_with("+++ "));
        let lines = lines.filter_map(|line| line.strip_prefix('+'));
        lines
            .filter(|line| line.contains(char::is_alphanumeric))
            .collect()
    }
    let git = &place.tree.git;
    let flags = ["-p", "--no-color", "--no-ext-diff", "--no-textconv"];
    let show = git.command(["stash", "show", "--include-untracked"]);
    let stashed = show.args(flags).arg(entry).text().unwrap_or_default();
    let diff = git.command(["diff-tree", "-r"]).args(flags);
    let change = diff
        .arg(captured.change.from())
        .arg(&captured.tree)
        .text()?;
    let theirs = added(&stashed);
    Ok(theirs.is_empty() || !theirs.is_disjoint(&added(&change)))
}

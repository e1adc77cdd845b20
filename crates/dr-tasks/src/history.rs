//! Which tasks of a list earlier runs have committed or failed.
//!
//! An id alone does not say: every list has a task `1`, and ralph's one file holds a new feature
//! each month. So a commit also says what its task's text was, and which file that came from.

use std::collections::{HashMap, HashSet};

use dr_git::Git;

use crate::error::Result;
use crate::message::{ID_TRAILER, LIST_TRAILER, TEXT_TRAILER, text_digests};
use crate::state::{Failures, State};
use crate::tree::{LIKENESS, RepoPath};
use crate::{Task, TaskList};

/// What earlier runs did, by task id.
#[derive(Debug, Default)]
pub(crate) struct History {
    pub(crate) commits: HashMap<String, String>,
    /// The ref of the work, where there was any.
    pub(crate) failures: HashMap<String, Option<String>>,
    /// A run's branch that holds tasks of this list, and has not been merged.
    pub(crate) branch: Option<String>,
    pub(crate) warnings: Vec<String>,
}

/// What a commit says of one task. A squashed commit has several.
#[derive(Debug, Clone, Default)]
pub(crate) struct Mark {
    pub(crate) commit: String,
    id: String,
    /// The digests of the name and the description. A commit of 0.1.0 has neither.
    digests: Vec<String>,
    list: Option<String>,
    /// The whole message, for a commit that has no digests.
    message: String,
}

impl Mark {
    fn has_name_of(&self, task: &Task) -> bool {
        match self.digests.first() {
            Some(name) => *name == text_digests(task).0,
            None => self.message.contains(&task.name),
        }
    }

    fn has_description_of(&self, task: &Task) -> bool {
        (self.digests.get(1)).is_some_and(|digest| Some(digest) == text_digests(task).1.as_ref())
    }
}

/// The list's path in the repository, or its bare name if it is outside.
pub(crate) fn list_label(list: &TaskList, git: &Git) -> Option<String> {
    let file = list.file()?;
    Some(dr_text::one_line(&match RepoPath::of(file, git) {
        Some(path) => format!("/{path}"),
        None => file.file_name()?.to_string_lossy().into_owned(),
    }))
}

/// What a task's failure and its checkpoint are filed under.
pub(crate) fn key(task: &Task, list: Option<&str>) -> String {
    format!(
        "{} {} {}",
        task.id,
        text_digests(task).0,
        list.unwrap_or("-")
    )
}

impl History {
    pub(crate) fn read(
        git: &Git,
        state: &State,
        list: &TaskList,
        head: Option<&str>,
    ) -> Result<Self> {
        let label = list_label(list, git);
        let mut history = Self::default();
        history.read_failures(git, &state.failures()?, list, label.as_deref());
        let Some(head) = head else { return Ok(history) };
        let is_there = |label: &str| {
            label
                .strip_prefix('/')
                .is_some_and(|path| git.root().join(path).exists())
        };
        let done = |marks: &[Mark]| committed(list, label.as_deref(), marks, is_there);
        let marks = marks_in(git, state, head)?;
        (history.commits, history.warnings) = done(&marks);

        let flags = ["--format=%(refname:lstrip=2)", "--sort=-refname"];
        let unmerged = git.command(["for-each-ref"]).args(flags);
        let unmerged = unmerged.args(["--no-merged", head, "refs/heads/run-tasks/"]);
        for branch in unmerged.text()?.lines() {
            let more = marks_in(git, state, &format!("{head}..refs/heads/{branch}"))?;
            let (commits, warnings) = done(&[more, marks.clone()].concat());
            if commits.len() > history.commits.len() {
                (history.commits, history.warnings) = (commits, warnings);
                history.branch = Some(branch.to_owned());
                break;
            }
        }
        Ok(history)
    }

    fn read_failures(
        &mut self,
        git: &Git,
        failures: &Failures,
        list: &TaskList,
        label: Option<&str>,
    ) {
        for task in list.tasks().iter().filter(|_| !failures.is_empty()) {
            // 0.1.0 filed a failure under the id alone, and put the name in the saved commit.
            let is_about_it = |saved: &&Option<String>| {
                let subject = |saved| {
                    git.command(["log", "-1", "--format=%s", saved, "--"])
                        .line()
                        .ok()
                };
                saved
                    .as_deref()
                    .and_then(subject)
                    .is_none_or(|text| text.ends_with(&task.name))
            };
            let failure = failures.get(&key(task, label));
            if let Some(saved) = failure.or_else(|| failures.get(&task.id).filter(is_about_it)) {
                self.failures.insert(task.id.clone(), saved.clone());
            }
        }
    }
}

/// The commit of each task that is done, by id, and what the user should know of the matching.
fn committed(
    list: &TaskList,
    label: Option<&str>,
    marks: &[Mark],
    is_there: impl Fn(&str) -> bool,
) -> (HashMap<String, String>, Vec<String>) {
    let tasks: HashMap<_, _> = list.tasks().iter().map(|task| (&task.id, task)).collect();
    let is_listed = |mark: &Mark| {
        tasks
            .get(&mark.id)
            .is_some_and(|task| mark.has_name_of(task))
    };
    // For each file: how many of its commits are for tasks of this list, and how many are not.
    let mut agreement = HashMap::<_, (usize, usize)>::new();
    for mark in marks {
        let (listed, others) = agreement.entry(mark.list.as_deref()).or_default();
        *(if is_listed(mark) { listed } else { others }) += 1;
    }
    let is_ours = |mark: &Mark| match (mark.list.as_deref(), label) {
        // The same list under a new name leaves no file behind, and no commit unaccounted for.
        (Some(theirs), Some(ours)) if theirs != ours => {
            agreement[&Some(theirs)].1 == 0 && !is_there(theirs)
        }
        _ => true,
    };
    let (mut commits, mut warnings, mut clashes) = (HashMap::new(), Vec::new(), HashSet::new());
    for mark in marks.iter().filter(|mark| is_listed(mark) && is_ours(mark)) {
        commits
            .entry(mark.id.clone())
            .or_insert_with(|| mark.commit.clone());
    }
    for mark in marks.iter().filter(|mark| is_ours(mark)) {
        let Some(task) = tasks
            .get(&mark.id)
            .filter(|_| !commits.contains_key(&mark.id))
        else {
            continue;
        };
        let (listed, others) = agreement[&mark.list.as_deref()];
        let (number, id, commit) = (task.number, &task.id, &mark.commit);
        if mark.has_description_of(task) || listed > others {
            commits.insert(id.clone(), commit.clone());
            warnings.push(format!(
                "task {number} is skipped, as commit {commit:.7} did it under another name; if it is new work, give it a new id"
            ));
        } else if mark.list.as_deref() == label && clashes.insert(id) {
            warnings.push(format!(
                "task {number} will run: its id `{id}` is that of commit {commit:.7}, which was for another task"
            ));
        }
    }
    (commits, warnings)
}

/// The marks of the commits in `range`, the newest first.
pub(crate) fn marks_in(git: &Git, state: &State, range: &str) -> Result<Vec<Mark>> {
    let flags = ["-z", "--format=%H%n%B", "--fixed-strings", "--grep"];
    let log = git.command(["log"]).args(flags);
    let log = log.args([ID_TRAILER, range, "--"]).text()?;
    let entries = log.split('\0').filter_map(|entry| entry.split_once('\n'));
    let mut marks: Vec<_> = entries
        .flat_map(|(commit, message)| parse(commit, message))
        .collect();
    marks.extend(unmarked_in(git, state, range)?);
    Ok(marks)
}

/// In a squashed commit the trailers are indented.
fn parse(commit: &str, message: &str) -> Vec<Mark> {
    let mut marks = Vec::<Mark>::new();
    for line in message.lines().map(str::trim) {
        if let Some(id) = line.strip_prefix(ID_TRAILER) {
            let (commit, id) = (commit.to_owned(), id.to_owned());
            marks.push(Mark {
                commit,
                id,
                ..Mark::default()
            });
        } else if let Some(mark) = marks.last_mut() {
            if let Some(digests) = line.strip_prefix(TEXT_TRAILER) {
                mark.digests = digests.split(' ').map(str::to_owned).collect();
            } else if let Some(list) = line.strip_prefix(LIST_TRAILER) {
                mark.list = Some(list.to_owned());
            }
        }
    }
    for mark in marks.iter_mut().filter(|mark| mark.digests.is_empty()) {
        mark.message = message.to_owned();
    }
    marks
}

fn unmarked_in(git: &Git, state: &State, range: &str) -> Result<Vec<Mark>> {
    let (unmarked, mut marks) = (state.unmarked()?, Vec::new());
    if unmarked.is_empty() {
        return Ok(marks);
    }
    let by_id: HashMap<_, _> = unmarked.iter().map(|one| (&*one.commit, one)).collect();
    let mut by_likeness = HashMap::new();
    for one in &unmarked {
        // A likeness that two tasks share says nothing of either.
        (by_likeness.entry(&*one.likeness))
            .and_modify(|known| *known = None)
            .or_insert(Some(one));
    }
    let format = format!("--format=%H {LIKENESS}");
    let log = git.command(["log", &format, range, "--"]).text()?;
    for (id, likeness) in log.lines().filter_map(|line| line.split_once(' ')) {
        if let Some(one) = by_id
            .get(id)
            .or_else(|| by_likeness.get(likeness)?.as_ref())
        {
            marks.extend(match one.trailers.as_str() {
                "" => parse(id, &format!("{}\n{ID_TRAILER}{}", one.name, one.task)),
                trailers => parse(id, trailers),
            });
        }
    }
    Ok(marks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::trailers;

    /// The numbers of the tasks of `now` that count as done, once all of `then` were committed.
    fn done(then: (&str, &str), now: (&str, &str)) -> Vec<usize> {
        let list = |yaml| TaskList::parse(yaml, "t.yaml").unwrap();
        let (old, new) = (list(then.1), list(now.1));
        let mark = |task| parse("c", &trailers(task, Some(then.0), "run"));
        let marks: Vec<_> = old.tasks().iter().flat_map(mark).collect();
        let (commits, _) = committed(&new, Some(now.0), &marks, |label| label == "/kept");
        let tasks = new
            .tasks()
            .iter()
            .filter(|task| commits.contains_key(&task.id));
        tasks.map(|task| task.number).collect()
    }

    #[test]
    fn a_task_is_known_in_its_own_list_and_in_no_other() {
        let old = "[{id: 1, name: Set up}, {id: 2, name: Log in}, {id: 3, name: Log out, description: D}]";
        let other = "[{id: 1, name: Set up}, {id: 2, name: Bill}, {id: 3, name: Mail}]";
        let reworded = "[{id: 1, name: Set up}, {id: 2, name: Sign in}, {id: 3, name: Log out}]";
        for (then, now, yaml, expected) in [
            ("/a", "/a", old, &[1, 2, 3][..]),
            ("/a", "/moved", old, &[1, 2, 3]),
            ("/kept", "/b", old, &[]),
            ("/a", "/b", other, &[]),
            (
                "/a",
                "/a",
                "[{id: 1, name: Bill}, {id: 2, name: Mail}]",
                &[],
            ),
            ("/a", "/a", reworded, &[1, 2, 3]),
            (
                "/a",
                "/a",
                "[{id: 3, name: Sign out, description: D}]",
                &[1],
            ),
        ] {
            assert_eq!(
                done((then, old), (now, yaml)),
                expected,
                "{then} {now} {yaml}"
            );
        }
    }
}

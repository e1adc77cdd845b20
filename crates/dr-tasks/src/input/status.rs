//! What a list says has become of its tasks, and which are left to run.

use std::collections::{HashMap, HashSet};

use super::draft::{Draft, Parsed};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    #[default]
    Open,
    /// Cancelled or put off: it does not run, and what needs it cannot.
    SetAside,
    Done,
}

impl Status {
    /// The value of `status`.
    pub(super) fn named(word: &str) -> Option<Self> {
        let word = word
            .to_lowercase()
            .replace(|c: char| !c.is_alphabetic(), "");
        Some(match word.as_str() {
            "" | "pending" | "todo" | "open" | "new" | "ready" | "planned" | "backlog"
            | "notstarted" | "started" | "inprogress" | "doing" | "active" | "wip" | "failed" => {
                Self::Open
            }
            "done" | "complete" | "completed" | "finished" | "closed" | "resolved" | "merged"
            | "passed" | "review" | "inreview" => Self::Done,
            "cancelled" | "canceled" | "deferred" | "blocked" | "skipped" | "dropped"
            | "wontfix" | "wontdo" | "onhold" => Self::SetAside,
            _ => return None,
        })
    }

    /// The value of a key such as `passes`, which means `self` when it is true.
    pub(super) fn if_true(self, word: &str) -> Option<Self> {
        match word.trim().to_lowercase().as_str() {
            "" | "false" | "no" | "0" => Some(Self::Open),
            "true" | "yes" => Some(self),
            // Such as the day on which it was completed.
            other => other.starts_with(char::is_numeric).then_some(self),
        }
    }
}

/// Adds the open tasks to `parsed`, without their dependencies on those that are done.
pub(super) fn keep_open(mut tasks: Vec<(Draft, Status)>, origin: &str, parsed: &mut Parsed) {
    let mut places: HashMap<String, usize> = HashMap::new();
    for key in [|d: &Draft| d.name.clone(), |d: &Draft| d.id.clone()] {
        let keys = tasks.iter().enumerate();
        places.extend(keys.filter_map(|(index, (draft, _))| Some((key(draft)?, index))));
    }
    let mut dependents: HashMap<usize, Vec<usize>> = HashMap::new();
    for (index, (draft, _)) in tasks.iter_mut().enumerate() {
        // task-master lets a task need `3.2`, a subtask, which runs as a part of task 3.
        for needed in &mut draft.depends_on {
            if let Some((task, _)) = needed.split_once('.')
                && !places.contains_key(needed)
                && places.contains_key(task)
            {
                needed.truncate(task.len());
            }
        }
        for &needed in draft.depends_on.iter().filter_map(|id| places.get(id)) {
            dependents.entry(needed).or_default().push(index);
        }
    }
    let with = |status| {
        (0..tasks.len())
            .filter(|&index| tasks[index].1 == status)
            .collect()
    };
    let mut set_aside: Vec<usize> = with(Status::SetAside);
    let done: HashSet<usize> = HashSet::from_iter::<Vec<usize>>(with(Status::Done));
    while let Some(needed) = set_aside.pop() {
        let line = tasks[needed].0.line;
        for index in dependents.remove(&needed).unwrap_or_default() {
            if let (draft, status @ Status::Open) = &mut tasks[index] {
                *status = Status::SetAside;
                set_aside.push(index);
                parsed.warnings.push(format!(
                    "{origin}:{}: leaving out this task, which depends on the one at line {line}, \
                     which is not to be run",
                    draft.line
                ));
            }
        }
    }
    for (mut draft, status) in tasks {
        let is_done = |id: &String| places.get(id).is_some_and(|index| done.contains(index));
        draft.depends_on.retain(|id| !is_done(id));
        match status {
            Status::Open => parsed.drafts.push(draft),
            Status::SetAside | Status::Done => parsed.finished += 1,
        }
    }
}

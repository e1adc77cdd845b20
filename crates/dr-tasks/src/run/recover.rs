//! Clearing up after a run that died.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use dr_git::Git;

use super::context::RunId;
use super::worktree;
use crate::error::{RepositoryError, Result};
use crate::guard::{Copies, GitSettings, Refs};
use crate::message::RUN_TRAILER;
use crate::state::{Journal, Unmarked};
use crate::tree::{RepoPath, Snapshot, Status, Tree, git_is_running, operation_in_progress};
use crate::{Event, Saved, SavedKind, TaskList, TaskListError};

/// Saves and takes out whatever a dead run left. `has_died` is whether the lock says that one did.
pub(super) fn recover(run: &RunId, has_died: bool) -> Result<Vec<Saved>> {
    let (git, state) = (&run.project.git, &run.project.state);
    let mut journals = state.journals()?;
    if let Some(record) = state.run_record().filter(|_| !journals.is_empty()) {
        GitSettings::from_stored(git, record.settings).restore(&run.keeper("settings", ""))?;
        // Once only: after a refusal below, any further change is the user's.
        state.remove_run_record()?;
    }
    if has_died || !journals.is_empty() {
        remove_stale_locks(run, &journals);
    }
    // Every refusal comes before the first change to the user's files.
    for journal in &mut journals {
        if journal.worktree.is_none() {
            journal.snapshot = where_it_died(run, journal)?;
        }
    }
    // Even with no journal, which the user may have deleted to keep the repository as it is.
    let checkout = Tree::new(git.clone(), Snapshot::default(), run.keeper("", ""));
    Copies::left_in(state.copies_folder()).recover(&checkout)?;
    let (mut recovered, mut changed_list) = (Vec::new(), None);
    for journal in &mut journals {
        changed_list = changed_list.or(keep_changed_list(run, journal)?);
        recovered.extend(undo(run, journal)?);
    }
    recovered.extend(remove_pins(run, &journals)?);
    state.end_run()?;
    for saved in &recovered {
        run.events.emit(&Event::Recovered(saved.clone()));
    }
    changed_list.map_or(Ok(recovered), |refusal| Err(refusal.into()))
}

/// Leaves a task list that has changed as it is, and gives the reason to stop once: nothing tells
/// whether the user changed it or the dead run's agent. A list that is broken or gone is put back.
fn keep_changed_list(run: &RunId, journal: &mut Journal) -> Result<Option<RepositoryError>> {
    let git = &run.project.git;
    let (Some(path), Some(snapshot)) = (&journal.list, &mut journal.snapshot) else {
        return Ok(None);
    };
    let list = TaskList::read(path.under(git));
    if !matches!(list, Ok(_) | Err(TaskListError::AllDone { .. })) {
        return Ok(None);
    }
    let Some(commit) = snapshot.accept(git, path)? else {
        return Ok(None);
    };
    let earlier = run.reference("task-list");
    git.command(["update-ref", &earlier, &commit]).run()?;
    let path = path.to_string();
    Ok(Some(RepositoryError::ListChanged { path, earlier }))
}

/// Takes the journal's tree back to its snapshot, and closes the journal.
pub(super) fn undo(run: &RunId, journal: &Journal) -> Result<Vec<Saved>> {
    let (git, state) = (&run.project.git, &run.project.state);
    let mut keeper = run.keeper(&journal.label, &journal.subject);
    let own = journal
        .snapshot
        .as_ref()
        .and_then(|then| then.branch.as_deref());
    journal
        .refs
        .protect(git, Refs::read(git)?, own, false, &mut keeper)?;
    let tree = match &journal.worktree {
        None => Some(git.clone()),
        Some(path) => worktree::reopen(git, path),
    };
    if let (Some(tree), Some(snapshot)) = (tree, journal.snapshot.clone()) {
        let mut tree = Tree::new(tree, snapshot, keeper);
        match (&journal.merging, &tree.snapshot.head) {
            (Some(tip), Some(head)) => {
                let flags = ["-r", "-z", "--name-only", head, tip];
                let names = git.command(["diff-tree"]).args(flags).bytes()?;
                let merged: BTreeSet<_> =
                    names.split(|&byte| byte == 0).map(RepoPath::new).collect();
                tree.recover(|path| merged.contains(path))?;
            }
            _ => tree.recover(|_| true)?,
        }
        keeper = tree.keeper;
    }
    if let Some(path) = &journal.worktree {
        run.warn_if(worktree::remove(git, path));
    }
    state.close(journal)?;
    Ok(keeper.saved)
}

/// The snapshot to go back to: the journal's, moved on if the run had made a commit that stands.
fn where_it_died(run: &RunId, journal: &Journal) -> Result<Option<Snapshot>> {
    let (git, state) = (&run.project.git, &run.project.state);
    let Some(mut snapshot) = journal.snapshot.clone() else {
        return Ok(None);
    };
    let status = Status::of(git)?;
    let is_branch_gone = match &snapshot.branch {
        Some(was) if status.branch != snapshot.branch => {
            run.project.resolve(&format!("refs/heads/{was}"))?.is_none()
        }
        _ => false,
    };
    if is_branch_gone && status.branch.is_some() && status.head == snapshot.head {
        // It has only been renamed.
        snapshot.branch.clone_from(&status.branch);
    }
    let is_in_place = status.branch == snapshot.branch && operation_in_progress(git).is_none();
    if is_in_place && status.head == snapshot.head {
        return Ok(Some(snapshot));
    }
    if journal.merging.is_some() {
        // The fast-forward went through, or the user has moved on from it.
        return Ok(None);
    }
    if is_in_place && let Some(head) = status.head {
        let commit = git
            .command(["log", "-1", "--format=%P%n%T%n%B", &head, "--"])
            .text()?;
        let mut lines = commit.lines();
        let (parent, tree) = (lines.next(), lines.next().unwrap_or_default());
        let is_it = |one: &Unmarked| one.commit == head && one.run == journal.run;
        if parent == Some(snapshot.head.as_deref().unwrap_or_default())
            && (lines.any(|line| line.strip_prefix(RUN_TRAILER) == Some(&journal.run))
                || state.unmarked()?.iter().any(is_it))
        {
            // A commit that a hook altered, and no check has seen, is folded back and made again.
            let stands = match journal.version {
                1 => {
                    let then = Tree::new(git.clone(), snapshot.clone(), run.keeper("", ""));
                    then.users_files_in(&then.change_to(tree)?).is_empty()
                }
                _ => state.is_approved(journal, tree),
            };
            if stands {
                snapshot.head = Some(head);
            }
            return Ok(Some(snapshot));
        }
    }
    Err(moved(run, journal, &snapshot, status.branch).into())
}

fn moved(
    run: &RunId,
    journal: &Journal,
    then: &Snapshot,
    branch: Option<String>,
) -> RepositoryError {
    let mut way_back = Vec::new();
    if let Some(operation) = operation_in_progress(&run.project.git) {
        way_back.push(format!("finish or abort `git {operation}`"));
    }
    way_back.push(match (&then.branch, &then.head) {
        (Some(was), Some(head)) if matches!(run.project.resolve(was), Ok(None)) => {
            format!("run `git switch -c {was} {head:.12}`")
        }
        (Some(was), _) if branch.as_ref() != Some(was) => format!("run `git switch {was}`"),
        (None, Some(head)) if branch.is_some() => format!("run `git switch --detach {head:.12}`"),
        (_, Some(head)) => format!("run `git reset --soft {head:.12}`"),
        (_, None) => "run `git update-ref -d HEAD`".to_owned(),
    });
    let pin = format!("refs/run-tasks/{}/untracked", journal.run);
    RepositoryError::HeadMoved {
        task: journal.subject.clone(),
        journal: run.project.state.journal_path(&journal.label),
        way_back,
        untracked: matches!(run.project.resolve(&pin), Ok(Some(_))).then_some(pin),
    }
}

/// Removes the lock files of a git that died with the run. One that lives on is waited for.
fn remove_stale_locks(run: &RunId, journals: &[Journal]) {
    let git = &run.project.git;
    let worktrees = journals
        .iter()
        .filter_map(|it| worktree::git_dir(git, it.worktree.as_ref()?));
    let mut ours =
        locks_under(worktrees.chain(
            ["refs/run-tasks", "refs/heads/run-tasks"].map(|refs| git.common_dir().join(refs)),
        ));
    let branches = journals
        .iter()
        .filter_map(|it| it.snapshot.as_ref()?.branch.as_ref());
    let mut shared: Vec<_> = (branches.map(|branch| format!("refs/heads/{branch}.lock")))
        .chain(["packed-refs.lock", "packed-refs.new", "refs/stash.lock"].map(String::from))
        .map(|name| git.common_dir().join(name))
        .chain(
            [
                "index.lock",
                "HEAD.lock",
                "ORIG_HEAD.lock",
                "AUTO_MERGE.lock",
            ]
            .map(|name| git.git_dir().join(name)),
        )
        .collect();
    for _ in 0..50 {
        shared.retain(|lock| lock.exists());
        match git_is_running(git) {
            _ if shared.is_empty() && ours.is_empty() => return,
            Some(true) => std::thread::sleep(Duration::from_millis(100)),
            Some(false) => {
                ours.append(&mut shared);
                break;
            }
            // With no way to tell, a lock that the user's git could hold is left, and git names it.
            None => break,
        }
    }
    for lock in ours.iter().filter(|lock| fs::remove_file(lock).is_ok()) {
        run.warn(format!(
            "removed {}, which a run that died had left",
            lock.display()
        ));
    }
}

fn locks_under(folders: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let (mut waiting, mut locks) = (Vec::from_iter(folders), Vec::new());
    while let Some(path) = waiting.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => waiting.extend(entries.flatten().map(|entry| entry.path())),
            Err(_) if path.extension().is_some_and(|end| end == "lock") => locks.push(path),
            Err(_) => {}
        }
    }
    locks
}

/// Deletes the refs that dead runs kept the user's things under, unless one is their last copy.
fn remove_pins(run: &RunId, recovered: &[Journal]) -> Result<Vec<Saved>> {
    let git: &Git = &run.project.git;
    let list = git.command(["for-each-ref", "--format=%(refname)"]);
    let pins = list
        .args(["refs/run-tasks/*/untracked", "refs/run-tasks/*/stash"])
        .text()?;
    let mut keeper = run.keeper("earlier", "");
    for pin in pins.lines() {
        let is_of =
            |journal: &Journal| pin.starts_with(&format!("refs/run-tasks/{}/", journal.run));
        let only_there = match recovered.iter().any(is_of) {
            true => Vec::new(),
            false if pin.ends_with("/stash") => Refs::read(git)?.lacks_of_pin(git, pin)?,
            false => (Snapshot::changed_since_pin(git, pin)?.iter())
                .map(|path| format!("an earlier version of {path}"))
                .collect(),
        };
        if !only_there.is_empty() {
            let reference = keeper.unused_reference(SavedKind::Displaced);
            keeper.record(git, &reference, pin, SavedKind::Displaced, only_there)?;
        }
        git.command(["update-ref", "-d", pin]).run()?;
    }
    Ok(keeper.saved)
}

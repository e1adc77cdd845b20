//! The user's stash, branches and tags, which every worktree shares.

use std::collections::BTreeMap;
use std::{panic, thread};

use dr_git::Git;
use serde::{Deserialize, Serialize};

use crate::SavedKind;
use crate::error::Result;
use crate::tree::{Keeper, Snapshot, Status, commit_tree};

const STASH: &str = "refs/stash";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Refs {
    /// By full name. The run's own branches are left out.
    tips: BTreeMap<String, String>,
    /// The newest first.
    stash: Vec<StashEntry>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StashEntry {
    pub(crate) commit: String,
    pub(crate) message: String,
}

impl Refs {
    pub(crate) fn read(git: &Git) -> Result<Self> {
        let list = git.command(["for-each-ref", "--format=%(refname) %(objectname)"]);
        let list = list.args(["refs/heads", "refs/tags", STASH]).text()?;
        let pairs = list.lines().filter_map(|line| line.split_once(' '));
        let users = pairs.filter(|(name, _)| !name.starts_with("refs/heads/run-tasks/"));
        let mut tips: BTreeMap<_, _> = users.map(|(name, tip)| (name.into(), tip.into())).collect();
        let stash = match tips.remove(STASH) {
            Some(_) => read_stash(git)?,
            None => Vec::new(),
        };
        Ok(Self { tips, stash })
    }

    /// Reads them while `work` runs, which must move none.
    pub(crate) fn read_beside<T>(git: &Git, work: impl FnOnce() -> Result<T>) -> Result<(T, Self)> {
        thread::scope(|scope| {
            let reading = thread::Builder::new().spawn_scoped(scope, || Self::read(git));
            let done = work()?;
            let refs = match reading {
                Ok(reading) => reading.join().unwrap_or_else(|it| panic::resume_unwind(it)),
                Err(_) => Self::read(git),
            };
            Ok((done, refs?))
        })
    }

    pub(crate) fn has_same_stash(&self, other: &Self) -> bool {
        self.stash == other.stash
    }

    /// Keeps the stash's entries from garbage collection, under `reference`.
    pub(crate) fn pin_stash(&self, git: &Git, reference: &str) -> Result<()> {
        let (empty, entries) = (git.command(["mktree"]).line()?, self.stash.iter());
        let commit = commit_tree(
            git,
            &empty,
            entries.map(|e| &e.commit),
            "run-tasks: the stash",
        )?;
        Ok(git.command(["update-ref", reference, &commit]).run()?)
    }

    /// The entries that a [pin](Self::pin_stash) holds and this stash lacks, by name.
    pub(crate) fn lacks_of_pin(&self, git: &Git, reference: &str) -> Result<Vec<String>> {
        let pinned = git
            .command(["log", "-1", "--format=%P", reference, "--"])
            .line()?;
        let is_gone = |commit: &&str| self.stash.iter().all(|entry| entry.commit != *commit);
        let gone = pinned.split_whitespace().filter(is_gone);
        Ok(gone
            .map(|commit| format!("the stash entry {commit:.12}"))
            .collect())
    }

    /// The entries that have left the stash since this was read.
    pub(crate) fn taken_from_stash(&self, git: &Git) -> Result<Vec<&StashEntry>> {
        match self.stash.is_empty() {
            true => Ok(Vec::new()),
            false => Ok(self.missing_from(&Self::read(git)?).collect()),
        }
    }

    fn missing_from(&self, now: &Self) -> impl DoubleEndedIterator<Item = &StashEntry> {
        (self.stash.iter()).filter(|old| now.stash.iter().all(|entry| entry.commit != old.commit))
    }

    /// Whether the branch that HEAD is on was there before, and is not the task's.
    pub(crate) fn is_on_another_branch(&self, then: &Snapshot, now: &Status) -> bool {
        let tip = |branch| self.tips.get(&format!("refs/heads/{branch}"));
        now.branch != then.branch
            && (now.branch.as_ref().and_then(tip))
                .is_some_and(|tip| Some(tip) != then.head.as_ref())
    }

    /// Whether HEAD has come to lack earlier commits, or to hold those of another branch. Taking
    /// the tree as the task's change would then undo the former or bring in the latter.
    pub(crate) fn has_left_its_base(
        &self,
        git: &Git,
        then: &Snapshot,
        now: &Status,
    ) -> Result<bool> {
        let (Some(base), Some(head)) = (&then.head, &now.head) else {
            return Ok(false);
        };
        if base == head {
            return Ok(false);
        }
        let is_a_tip = |commit: &str| self.tips.values().any(|tip| tip == commit);
        if !is_ancestor(git, base, head)? {
            // Amending the last commit keeps its work.
            let parents = |of: &str| git.command(["log", "-1", "--format=%P", of, "--"]).line();
            return Ok(is_a_tip(head) || parents(base)? != parents(head)?);
        }
        let gained = git
            .command(["rev-list", &format!("{base}..{head}"), "--"])
            .text()?;
        let is_on_own_branch = now.branch.is_some() && now.branch == then.branch;
        Ok(!is_on_own_branch && gained.lines().any(is_a_tip))
    }

    /// Sees to it that no commit is lost since this was read, and gives the refs as they now are.
    ///
    /// What was deleted is put back if `puts_back`. Otherwise the user may have meant it, and its
    /// commit is only kept, as is that of whatever was moved. `own` is the branch that we commit to.
    pub(crate) fn protect(
        &self,
        git: &Git,
        now: Self,
        own: Option<&str>,
        puts_back: bool,
        keeper: &mut Keeper,
    ) -> Result<Self> {
        let mut has_put_back = false;
        for entry in self.missing_from(&now).rev() {
            let name = format!("the stash entry \"{}\"", entry.message);
            let store = git.command(["stash", "store", "-q", "-m", &entry.message, &entry.commit]);
            if puts_back && store.run().is_ok() {
                keeper.warn(format!("put back {name}"));
                has_put_back = true;
            } else {
                keep(git, &name, &entry.commit, keeper)?;
            }
        }
        let own = own.map(|branch| format!("refs/heads/{branch}"));
        for (name, old) in self
            .tips
            .iter()
            .filter(|(name, _)| Some(*name) != own.as_ref())
        {
            match now.tips.get(name) {
                Some(tip) if tip == old => {}
                Some(tip) if is_ancestor(git, old, tip).unwrap_or(false) => {
                    keeper.warn(format!(
                        "{name} gained commits during a task; if that was not you, it was an agent"
                    ));
                }
                None if puts_back && git.command(["update-ref", name, old, ""]).run().is_ok() => {
                    keeper.warn(format!("put back {name}, which had been deleted"));
                    has_put_back = true;
                }
                _ => keep(git, name, old, keeper)?,
            }
        }
        if has_put_back {
            Self::read(git)
        } else {
            Ok(now)
        }
    }
}

fn read_stash(git: &Git) -> Result<Vec<StashEntry>> {
    let log = git
        .command(["log", "--walk-reflogs", "--format=%H %gs", STASH, "--"])
        .text()?;
    let entry = |(commit, message): (&str, &str)| StashEntry {
        commit: commit.to_owned(),
        message: message.to_owned(),
    };
    Ok(log
        .lines()
        .filter_map(|line| line.split_once(' '))
        .map(entry)
        .collect())
}

fn keep(git: &Git, name: &str, commit: &str, keeper: &mut Keeper) -> Result<()> {
    if git.command(["cat-file", "-e", commit]).run().is_err() {
        keeper.warn(format!("{name} is gone, and so is its commit {commit:.12}"));
        return Ok(());
    }
    let reference = keeper.unused_reference(SavedKind::Displaced);
    keeper.record(
        git,
        &reference,
        commit,
        SavedKind::Displaced,
        vec![name.to_owned()],
    )
}

fn is_ancestor(git: &Git, earlier: &str, later: &str) -> Result<bool> {
    let test = git.command(["merge-base", "--is-ancestor", earlier, later]);
    Ok(test.optional_line()?.is_some())
}

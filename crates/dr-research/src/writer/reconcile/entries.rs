//! Recovery of one data file: the killed run's version ("ours") beside today's ("theirs").

use std::collections::{BTreeSet, HashSet};

use dr_roadmap::TaskId;
use dr_store::{DATA_LIMIT, Progress, Recorded, StoreError, read_bytes};

use super::contents::Contents;
use super::repairs::Repairs;
use super::ticks::Ticks;
use crate::writer::edit::Edit;

struct Versions<'a> {
    file: &'a str,
    our_bytes: Vec<u8>,
    ours: Contents,
    theirs: Contents,
    /// Without the original, `ours` holds only what the run itself added.
    has_original: bool,
    is_as_originally: bool,
}

pub(super) fn reconcile(
    file: &str,
    original: Option<Vec<u8>>,
    recorded: Vec<Recorded<Edit>>,
    ticks: &mut Ticks<'_>,
    repairs: &mut Repairs<'_>,
) -> Result<(), StoreError> {
    let added = ticks.that_added_to(file);
    if original.is_none() && recorded.is_empty() && added.is_empty() {
        return Ok(());
    }
    let (written, pending): (Vec<_>, Vec<_>) =
        (recorded.into_iter()).partition(|it| it.progress != Progress::Pending);
    if let Some(versions) = Versions::read(file, original, &written, repairs)? {
        let present = &versions.ours.tasks() | &versions.theirs.tasks();
        ticks.trust_boxes(&versions.theirs.tasks(), file);
        let (mut reopened, is_undone) = versions.restore(ticks, repairs)?;

        let is_revision = |it: &Recorded<Edit>| !matches!(it.edit, Edit::AppendEntries { .. });
        if !written.iter().any(is_revision) {
            // A journal that was begun again has the tick of such a task, but not its entries.
            let waiting: HashSet<_> = pending.iter().map(|it| it.transaction).collect();
            let is_lost =
                |(id, at): &(TaskId, usize)| !present.contains(id) && !waiting.contains(at);
            reopened.extend(added.into_iter().filter(is_lost).map(|(id, _)| id));
        }
        for it in written.into_iter().filter(is_revision) {
            match ticks.ended_by(it.transaction).filter(|_| is_undone) {
                Some(id) if !ticks.stays_ticked(&id, file) => drop(reopened.insert(id)),
                Some(_) => repairs.edits.push(it.edit),
                None if it.progress == Progress::Unknown => repairs.edits.push(it.edit),
                None => {}
            }
        }
        ticks.reopen(reopened, file, repairs);
    }
    repairs.edits.extend(pending.into_iter().map(|it| it.edit));
    Ok(())
}

impl<'a> Versions<'a> {
    /// `None` if today's file is damaged. The run then stalls on it, and names the damage.
    fn read(
        file: &'a str,
        original: Option<Vec<u8>>,
        written: &[Recorded<Edit>],
        repairs: &mut Repairs<'_>,
    ) -> Result<Option<Self>, StoreError> {
        let bytes = read_bytes(&repairs.root.resolve(file)?, DATA_LIMIT)?.unwrap_or_default();
        let (has_original, is_as_originally) =
            (original.is_some(), original.as_ref() == Some(&bytes));
        let theirs = Contents::of(&bytes);
        drop(bytes);
        let edits: Vec<_> = written.iter().map(|it| &it.edit).collect();
        let our_bytes = Edit::replay(&edits, original);
        let ours = Contents::of(&our_bytes).unwrap_or_default();
        if theirs.is_none() && !ours.is_empty() {
            let copy = repairs.keep_copy(file, "last-good", &our_bytes)?;
            repairs.notices.push(format!(
                "{file} is damaged; its last good version is {copy}"
            ));
        }
        Ok(theirs.map(|theirs| Self {
            file,
            our_bytes,
            ours,
            theirs,
            has_original,
            is_as_originally,
        }))
    }

    /// Puts back what is gone from under a tick. Gives the tasks whose tick and entries are both
    /// gone, and whether the run's revisions of the file may have gone with them.
    fn restore(
        self,
        ticks: &Ticks<'_>,
        repairs: &mut Repairs<'_>,
    ) -> Result<(BTreeSet<TaskId>, bool), StoreError> {
        let (file, lost) = (self.file, &self.ours.tasks() - &self.theirs.tasks());
        let is_undone = self.is_as_originally || !lost.is_empty();
        let (wanted, discarded): (BTreeSet<_>, BTreeSet<_>) = lost
            .into_iter()
            .partition(|id| ticks.stays_ticked(id, file));
        if !wanted.is_empty() && discarded.is_empty() && !self.theirs.shares_a_name_with(&self.ours)
        {
            return self.put_back_whole(repairs).map(|()| (discarded, false));
        }
        let differs = self.has_original && self.ours != self.theirs && !self.ours.is_empty();
        if differs || !discarded.is_empty() {
            let copy = repairs.keep_copy(file, "as-left", &self.our_bytes)?;
            repairs.notices.push(format!(
                "{file} has changed since the run was stopped; that run's version is {copy}"
            ));
        }
        if !wanted.is_empty() {
            repairs.tell(&wanted, |tasks| {
                format!("{file} had lost the entries of {tasks}, so they were put back")
            });
            repairs.edits.push(Edit::AppendEntries {
                file: file.to_owned(),
                entries: Contents::entries_of(&self.our_bytes, &wanted).into(),
            });
        }
        Ok((discarded, is_undone))
    }

    /// For a file that was deleted, or overwritten with entries that passed no check.
    fn put_back_whole(&self, repairs: &mut Repairs<'_>) -> Result<(), StoreError> {
        let (file, path) = (self.file, repairs.root.resolve(self.file)?);
        let mut notice =
            format!("{file} had lost the entries of finished tasks, so it was put back");
        if let Some(bytes) = read_bytes(&path, DATA_LIMIT)?.filter(|_| !self.theirs.is_empty()) {
            let copy = repairs.keep_copy(file, "set-aside", &bytes)?;
            notice += &format!("; the other version is {copy}");
        }
        repairs.disk.replace(&path, &self.our_bytes)?;
        repairs.notices.push(notice);
        Ok(())
    }
}

//! Reading the data files into the catalog and the docket.

use std::collections::{BTreeSet, HashSet};

use dr_roadmap::TaskId;
use dr_scoring::{entry_name, name_key};
use dr_store::StoreError;

use super::docket::{Key, Origin};
use super::session::Session;
use crate::{DataFile, OutputFormat, ProjectError, RunError};

/// A task that has just revised a file, and the keys of the names that it gave.
pub(super) struct Reviser<'a> {
    pub(super) task: &'a TaskId,
    pub(super) names: HashSet<String>,
}

impl Session {
    /// Reads the data files, unless that is done. Damage to one of `outputs` is an error.
    pub(crate) fn index_data(&mut self, outputs: &HashSet<String>) -> Result<(), RunError> {
        self.writer.flush()?;
        let was_indexed = std::mem::replace(&mut self.is_indexed, true);
        let of_format =
            |format| (outputs.iter()).filter(move |it| OutputFormat::of(it) == Some(format));
        let mut files = BTreeSet::from_iter(self.project.data_files());
        // One that does not exist yet may still have a sidecar.
        files.extend(of_format(OutputFormat::Json).cloned());
        for file in files {
            if outputs.contains(&file) {
                self.index_file(&file, None)?;
            } else if !was_indexed {
                self.index_or_leave_out(&file);
            }
        }
        for file in of_format(OutputFormat::Markdown) {
            self.project.text(file).map_err(RunError::Stalled)?;
        }
        Ok(())
    }

    /// Gives the docket more of the older claims that it had no room for.
    pub(super) fn refill_docket(&mut self) -> Result<(), StoreError> {
        while let Some(file) = self.docket.next_to_read() {
            self.writer.flush()?;
            self.index_or_leave_out(&file);
        }
        Ok(())
    }

    fn index_or_leave_out(&mut self, file: &str) {
        if let Err(RunError::Stalled(error)) = self.index_file(file, None) {
            self.warn(format!("{error}; it is left out"));
        }
    }

    /// Reads `file` afresh. New claims of the entries that `reviser` gave are that task's.
    pub(super) fn index_file(
        &mut self,
        file: &str,
        reviser: Option<&Reviser<'_>>,
    ) -> Result<(), RunError> {
        let data = self.project.data(file).map_err(RunError::Stalled)?;
        if let Some(error) = data.sidecar_error() {
            self.give_up_on_sidecar(file, error)?;
        }
        self.take_in(&data, reviser).map_err(RunError::Stalled)
    }

    fn take_in(
        &mut self,
        data: &DataFile,
        reviser: Option<&Reviser<'_>>,
    ) -> Result<(), ProjectError> {
        let (file, fields) = (data.path(), self.project.architecture().provenance_fields());
        let (is_reviewable, mut still_pending) = (self.is_reviewable(file), HashSet::new());
        self.catalog.clear(file);
        for entry in data.entries() {
            let entry = entry?;
            self.catalog.add(file, std::slice::from_ref(&entry));
            let gave_it = |reviser: &&Reviser<'_>| {
                entry_name(&entry).is_some_and(|name| reviser.names.contains(&name_key(name)))
            };
            let task = reviser.filter(gave_it).map(|reviser| reviser.task);
            for claim in dr_scoring::claims(&entry, fields) {
                if let Some(record) = data.record_for(&claim)? {
                    self.catalog.judged(file, &claim, record.verdict());
                } else if is_reviewable {
                    let key = Key::of(file, &claim);
                    let origin = match task {
                        Some(task) => Origin::Task(task),
                        None if self.inbox.was_heard(&key) => Origin::Heard,
                        None => Origin::Older,
                    };
                    if self.docket.offer(&key, claim, origin) {
                        still_pending.insert(key.fingerprint);
                    }
                }
            }
        }
        self.docket.keep_only(file, &still_pending);
        Ok(())
    }

    pub(super) fn is_reviewable(&self, file: &str) -> bool {
        self.options.adversary && !self.unreviewable.contains(file)
    }

    pub(super) fn give_up_on_sidecar(
        &mut self,
        file: &str,
        error: &ProjectError,
    ) -> Result<(), StoreError> {
        if self.is_reviewable(file) {
            self.unreviewable.insert(file.to_owned());
            self.docket.keep_only(file, &HashSet::new());
            self.warn_and_log(format!("{error}; the claims of {file} stay pending"))?;
        }
        Ok(())
    }
}

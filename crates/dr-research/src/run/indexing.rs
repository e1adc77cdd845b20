//! Reading the data files into the index and the pending claims.

use std::collections::{BTreeSet, HashSet};

use dr_roadmap::TaskId;
use dr_scoring::{Record, entry_name, name_key};
use dr_store::StoreError;

use super::pending_claims::{ClaimKey, Origin};
use super::session::Session;
use crate::{DataFile, OutputFormat, ProjectError, RunError};

/// A task that has just replaced entries of a file, and the keys of the names that it gave.
pub(super) struct Reviser<'a> {
    pub(super) task: &'a TaskId,
    pub(super) names: HashSet<String>,
}

/// Reads the data files, unless that is done. Damage to one of `outputs` is an error.
pub(crate) fn index_data(session: &mut Session, outputs: &HashSet<String>) -> Result<(), RunError> {
    session.writer.flush()?;
    let was_indexed = std::mem::replace(&mut session.index.is_read, true);
    let of_format =
        |format| (outputs.iter()).filter(move |it| OutputFormat::of(it) == Some(format));
    let mut files = BTreeSet::from_iter(session.project.data_files());
    // One that does not exist yet may still have a sidecar.
    files.extend(of_format(OutputFormat::Json).cloned());
    for file in files {
        if outputs.contains(&file) {
            index_file(session, &file, None)?;
        } else if !was_indexed {
            index_or_leave_out(session, &file);
        }
    }
    for file in of_format(OutputFormat::Markdown) {
        session.project.text(file).map_err(RunError::Stalled)?;
    }
    Ok(())
}

/// Takes in more of the older claims that there was no room for.
pub(super) fn refill_pending(session: &mut Session) -> Result<(), StoreError> {
    while let Some(file) = session.pending.next_to_read() {
        session.writer.flush()?;
        index_or_leave_out(session, &file);
    }
    Ok(())
}

fn index_or_leave_out(session: &mut Session, file: &str) {
    if let Err(RunError::Stalled(error)) = index_file(session, file, None) {
        session.warn(format!("{error}; it is left out"));
    }
}

/// Reads `file` afresh. New claims of the entries that `reviser` gave are that task's.
pub(super) fn index_file(
    session: &mut Session,
    file: &str,
    reviser: Option<&Reviser<'_>>,
) -> Result<(), RunError> {
    let data = session.project.data(file).map_err(RunError::Stalled)?;
    if let Some(error) = data.sidecar_error() {
        give_up_on_sidecar(session, file, error)?;
    }
    index_entries(session, &data, reviser).map_err(RunError::Stalled)
}

fn index_entries(
    session: &mut Session,
    data: &DataFile,
    reviser: Option<&Reviser<'_>>,
) -> Result<(), ProjectError> {
    let (file, fields) = (
        data.path(),
        session.project.architecture().provenance_fields(),
    );
    let (is_reviewable, mut still_pending) = (session.is_reviewable(file), HashSet::new());
    session.index.clear(file);
    data.refutations()
        .for_each(|record| session.index.refutations.note_record(&record));
    for entry in data.entries() {
        let entry = entry?;
        session.index.add(file, &entry);
        let gave_it = |reviser: &&Reviser<'_>| {
            entry_name(&entry).is_some_and(|name| reviser.names.contains(&name_key(name)))
        };
        let task = reviser.filter(gave_it).map(|reviser| reviser.task);
        for mut claim in dr_scoring::all_claims(&entry, fields) {
            let record = data.record_for(&claim)?.filter(|_| !claim.is_corrected);
            if let Some(record) = record.as_ref().filter(|it| it.is_firm_refutation()) {
                session.index.refutations.note(&claim, record);
            }
            // A value that comes back may find a verdict on another version of its source.
            let judged = record.as_ref().and_then(Record::source_version);
            let versions = judged.zip(claim.source_version.as_deref());
            if task.is_some()
                && versions.is_some_and(|(then, now)| then != now)
                && (session.index.refresh.as_ref())
                    .is_none_or(|it| claim.urls().any(|url| it.changed_sources.contains(url)))
            {
                session.index.standings.void(file, &claim);
            }
            let is_wanted = (session.index.refresh.as_ref())
                .is_none_or(|it| task.is_some() || it.wants(&claim, record.is_some()));
            if let Some(record) = session.index.standings.apply(file, &mut claim, record) {
                session.index.judged(file, &claim, &record);
            } else if is_reviewable && is_wanted && !claim.is_corrected {
                let key = ClaimKey::of(file, &claim);
                let origin = match task {
                    Some(task) => Origin::Task(task),
                    None if session.receipts.was_answered(&key) => Origin::Answered,
                    None => Origin::Older,
                };
                if session.pending.offer(&key, claim, origin) {
                    still_pending.insert(key.fingerprint);
                }
            }
        }
    }
    session.pending.keep_only(file, &still_pending);
    Ok(())
}

pub(super) fn give_up_on_sidecar(
    session: &mut Session,
    file: &str,
    error: &ProjectError,
) -> Result<(), StoreError> {
    if session.is_reviewable(file) {
        session.pending.unreviewable.insert(file.to_owned());
        session.pending.keep_only(file, &HashSet::new());
        session.warn_and_log(format!("{error}; the claims of {file} stay pending"))?;
    }
    Ok(())
}

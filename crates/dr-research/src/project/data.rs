//! Entries and the verdicts on them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::{fmt, fs, panic, thread};

use dr_scoring::{Claim, Record, SidecarIndex, StoredClaim, Trust};
use serde_json::Value;

use super::Project;
use super::items::Items;
use crate::{OutputFormat, ProjectError, layout};

/// A smaller file is read sooner than a thread starts, and two larger ones at once take too much memory.
const BYTES_WORTH_A_THREAD: Range<u64> = 32 << 10..32 << 20;

/// A JSON file of entries, with its sidecar, as they were when [`Project::data`] checked them.
///
/// Each entry and record is read when it is asked for, so a large file takes little memory. That
/// fails only if another program has written into the file since.
pub struct DataFile {
    path: String,
    entries: Items,
    sidecar: Sidecar,
    sidecar_error: Option<ProjectError>,
}

#[derive(Default)]
struct Sidecar {
    items: Items,
    index: SidecarIndex,
    /// Where the items are that are not records.
    others: Vec<usize>,
    /// Where the records are that make or lift a refutation.
    refutations: Vec<usize>,
}

impl DataFile {
    /// Where it is, from the project's folder.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its items, in order. One that is not an object is no entry, and has no claims.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Result<Value, ProjectError>> {
        self.entries.iter()
    }

    /// The item at `index`, from 0.
    ///
    /// # Errors
    ///
    /// If there is none, or it can no longer be read.
    pub fn entry(&self, index: usize) -> Result<Value, ProjectError> {
        self.entries.get(index)
    }

    /// The verdicts in the sidecar, oldest first, including those on claims that have changed.
    pub fn records(&self) -> impl Iterator<Item = Result<Record, ProjectError>> {
        let items = self.sidecar.items.iter();
        items.filter_map(|item| item.map(|it| Record::try_from(it).ok()).transpose())
    }

    /// The items of the sidecar that are not verdicts.
    pub fn non_records(&self) -> impl ExactSizeIterator<Item = Result<Value, ProjectError>> {
        let Sidecar { items, others, .. } = &self.sidecar;
        others.iter().map(|&position| items.get(position))
    }

    /// The verdicts that make or lift a refutation, oldest first.
    pub(crate) fn refutations(&self) -> impl Iterator<Item = Record> {
        let Sidecar {
            items, refutations, ..
        } = &self.sidecar;
        refutations
            .iter()
            .filter_map(|&position| Record::try_from(items.get(position).ok()?).ok())
    }

    /// Why the sidecar cannot be read, if it cannot. It then counts as empty.
    pub fn sidecar_error(&self) -> Option<&ProjectError> {
        self.sidecar_error.as_ref()
    }

    /// As [`sidecar_error`](Self::sidecar_error), by value. None is left here.
    pub fn take_sidecar_error(&mut self) -> Option<ProjectError> {
        self.sidecar_error.take()
    }

    /// The latest verdict on `claim`. With none, it is pending. A [`ClaimChecker`](crate::ClaimChecker)
    /// says whether it still stands.
    ///
    /// # Errors
    ///
    /// If the sidecar can no longer be read.
    pub fn record_for(&self, claim: &Claim) -> Result<Option<Record>, ProjectError> {
        let Sidecar { items, index, .. } = &self.sidecar;
        let item = index.position(claim).map(|position| items.get(position));
        Ok(item.transpose()?.and_then(|it| Record::try_from(it).ok()))
    }

    /// The claims that `entry` makes on `provenance_fields`, each with the latest verdict on it.
    ///
    /// # Errors
    ///
    /// If the sidecar can no longer be read.
    pub fn claims(
        &self,
        entry: &Value,
        provenance_fields: &[String],
    ) -> Result<Vec<StoredClaim>, ProjectError> {
        let claims = dr_scoring::all_claims(entry, provenance_fields).into_iter();
        claims
            .map(|claim| {
                self.record_for(&claim)
                    .map(|record| StoredClaim::new(claim, record))
            })
            .collect()
    }

    /// The tally of the claims that its entries make on `provenance_fields`, as stored.
    ///
    /// # Errors
    ///
    /// If the file or its sidecar can no longer be read.
    pub fn trust(&self, provenance_fields: &[String]) -> Result<Trust, ProjectError> {
        let mut trust = Trust::default();
        for entry in self.entries() {
            for claim in dr_scoring::all_claims(&entry?, provenance_fields) {
                trust.count(&claim, self.record_for(&claim)?.as_ref());
            }
        }
        Ok(trust)
    }
}

impl fmt::Debug for DataFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DataFile")
            .field("path", &self.path)
            .field("entries", &self.entries.len())
            .field("sidecar_error", &self.sidecar_error)
            .finish_non_exhaustive()
    }
}

impl Project {
    /// The JSON files that tasks write or that lie in `data/`, if they exist, sorted.
    pub fn data_files(&self) -> Vec<String> {
        let listed = fs::read_dir(self.root.path().join(layout::DATA))
            .into_iter()
            .flatten();
        let listed = listed.filter_map(|file| {
            let name = file.ok()?.file_name().into_string().ok()?;
            let path = self
                .root
                .relative(&format!("{}/{name}", layout::DATA))
                .ok()?;
            path.into_os_string()
                .into_string()
                .ok()
                .filter(|_| !name.starts_with('.'))
        });
        let outputs = self.tasks.iter().filter_map(|task| task.output.clone());
        let mut files: BTreeSet<_> = listed.chain(outputs).collect();
        files.retain(|file| {
            OutputFormat::of(file) == Some(OutputFormat::Json)
                && !layout::is_reserved(file)
                && self.root.path().join(file).exists()
        });
        files.into_iter().collect()
    }

    /// The Markdown files that tasks write, sorted.
    pub(crate) fn memo_files(&self) -> BTreeSet<&str> {
        let outputs = self.tasks.iter().filter_map(|task| task.output.as_deref());
        outputs
            .filter(|it| OutputFormat::of(it) == Some(OutputFormat::Markdown))
            .collect()
    }

    /// Reads the data file at `path`. One that does not exist has no entries.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is not a JSON array.
    pub fn data(&self, path: &str) -> Result<DataFile, ProjectError> {
        let open = || Items::open(&self.root, path);
        let index = || Items::open(&self.root, &layout::sidecar(path)).and_then(indexed);
        let size = |name: &str| fs::metadata(self.root.path().join(name)).map_or(0, |it| it.len());
        let sizes = [size(path), size(&layout::sidecar(path))];
        let is_worth_a_thread = sizes.iter().all(|it| BYTES_WORTH_A_THREAD.contains(it));
        let (entries, sidecar) = thread::scope(|scope| {
            let opening =
                is_worth_a_thread.then(|| thread::Builder::new().spawn_scoped(scope, open));
            let Some(Ok(opening)) = opening else {
                return open().map(|entries| (entries, index()));
            };
            let sidecar = index();
            let entries = opening.join().unwrap_or_else(|it| panic::resume_unwind(it));
            entries.map(|entries| (entries, sidecar))
        })?;
        let (sidecar, sidecar_error) = match sidecar {
            Ok(sidecar) => (sidecar, None),
            Err(error) => (Sidecar::default(), Some(error)),
        };
        Ok(DataFile {
            path: path.to_owned(),
            entries,
            sidecar,
            sidecar_error,
        })
    }
}

fn indexed(items: Items) -> Result<Sidecar, ProjectError> {
    let mut sidecar = Sidecar::default();
    for (position, item) in items.iter().enumerate() {
        match Record::try_from(item?) {
            Ok(record) => {
                sidecar.index.insert(position, &record);
                let matters = record.is_firm_refutation() || record.lifts_refutation();
                sidecar.refutations.extend(matters.then_some(position));
            }
            Err(_) => sidecar.others.push(position),
        }
    }
    Ok(Sidecar { items, ..sidecar })
}

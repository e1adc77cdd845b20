//! What a run remembers of the data files, so that it need not read them for each task.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use dr_scoring::{Claim, Existing, Verdict};
use serde_json::Value;

use crate::Refuted;

/// A prompt must not grow with the file. The researcher can read the rest for itself.
const MOST_NAMES: usize = 40;
const MOST_REFUTED: usize = 40;

#[derive(Debug, Default)]
pub(crate) struct DataIndex {
    files: HashMap<String, FileIndex>,
    /// Whether every data file has been read once.
    pub(super) is_read: bool,
}

#[derive(Debug, Default)]
struct FileIndex {
    names: Arc<EntryNames>,
    /// The latest ones.
    refuted: VecDeque<Refuted>,
}

/// The name and task of each entry of a file. There may be a million, so they share one string.
#[derive(Debug, Clone, Default)]
pub(crate) struct EntryNames {
    text: String,
    /// Where each name ends, and then its task's id.
    ends: Vec<[usize; 2]>,
}

impl EntryNames {
    fn push(&mut self, entry: &Value) {
        let Existing { name, task_id, .. } = Existing::of(entry);
        self.ends.push([name, task_id].map(|part| {
            self.text.extend(part);
            self.text.len()
        }));
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// The entries from the one at `first` on.
    pub(crate) fn since(&self, first: usize) -> impl Iterator<Item = Existing> {
        let part = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        (first..self.len()).map(move |index| {
            let start = index.checked_sub(1).map_or(0, |last| self.ends[last][1]);
            let [middle, end] = self.ends[index];
            Existing::new(
                part(&self.text[start..middle]),
                part(&self.text[middle..end]),
            )
        })
    }

    pub(crate) fn latest_names(&self) -> Vec<String> {
        let latest = self.since(self.len().saturating_sub(MOST_NAMES));
        latest.filter_map(|entry| entry.name).collect()
    }
}

impl DataIndex {
    /// Forgets what was in `file`.
    pub(crate) fn clear(&mut self, file: &str) {
        self.files.insert(file.to_owned(), FileIndex::default());
    }

    pub(crate) fn add(&mut self, file: &str, entries: &[Value]) {
        let known = self.files.entry(file.to_owned()).or_default();
        let names = Arc::make_mut(&mut known.names);
        entries.iter().for_each(|entry| names.push(entry));
    }

    pub(crate) fn judged(&mut self, file: &str, claim: &Claim, verdict: Verdict) {
        if let Some(known) = self
            .files
            .get_mut(file)
            .filter(|_| verdict == Verdict::Refuted)
        {
            if known.refuted.len() == MOST_REFUTED {
                known.refuted.pop_front();
            }
            known.refuted.push_back(Refuted {
                file: file.to_owned(),
                entity: claim.entity.clone(),
                field_name: claim.field_name.clone(),
                claim_text: claim.claim_text.clone(),
            });
        }
    }

    /// The entries of `file` as they are now. Later additions do not show in it.
    pub(crate) fn names(&self, file: &str) -> Arc<EntryNames> {
        let known = self.files.get(file);
        known.map(|it| it.names.clone()).unwrap_or_default()
    }

    pub(crate) fn all_names(&self) -> Vec<Arc<EntryNames>> {
        self.files.values().map(|it| it.names.clone()).collect()
    }

    pub(crate) fn refuted<'a>(&self, files: impl Iterator<Item = &'a String>) -> Vec<Refuted> {
        let files = files.filter_map(|file| self.files.get(file));
        files.flat_map(|it| &it.refuted).cloned().collect()
    }
}

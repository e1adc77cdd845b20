//! What a run remembers of the data files, so that it need not read them for each task.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use dr_roadmap::TaskId;
use dr_scoring::{Claim, Existing, Record, Refutations, Verdict};
use serde_json::Value;

use super::standings::Standings;
use crate::{ClaimVerdict, Refuted, StaleValue};

/// A prompt must not grow with the file. The researcher can read the rest for itself.
const MOST_NAMES: usize = 40;
const MOST_VERDICTS: usize = 40;
const MOST_EVIDENCE_CHARS: usize = 400;

#[derive(Debug, Default)]
pub(crate) struct DataIndex {
    files: HashMap<String, FileIndex>,
    /// Whether every data file has been read once.
    pub(super) is_read: bool,
    pub(super) standings: Standings,
    pub(super) refutations: Refutations,
    /// The files of which a copy has been kept, before a task that ran again changed them.
    pub(super) archived: HashSet<String>,
    /// Set in a refresh.
    pub(crate) refresh: Option<RefreshScope>,
}

/// What a refresh is about. Nothing else goes to the researcher or the adversary.
#[derive(Debug, Default)]
pub(crate) struct RefreshScope {
    /// For each task that has yet to run, the values that it is to look for again.
    pub(crate) stale: HashMap<TaskId, Vec<StaleValue>>,
    /// The ids of all its tasks.
    pub(crate) tasks: HashSet<String>,
    pub(crate) changed_sources: BTreeSet<String>,
}

impl RefreshScope {
    /// Whether a pending claim is to be judged now. One that is about to be replaced is not.
    pub(super) fn wants(&self, claim: &Claim, has_lapsed: bool) -> bool {
        let task = claim.task_id.as_deref().unwrap_or_default();
        let is_waiting = task
            .parse()
            .is_ok_and(|id: TaskId| self.stale.contains_key(&id));
        let cites_change = claim.urls().any(|url| self.changed_sources.contains(url));
        !is_waiting && (has_lapsed || cites_change || self.tasks.contains(task))
    }
}

#[derive(Debug, Default)]
struct FileIndex {
    names: Arc<EntryNames>,
    tasks: HashSet<String>,
    /// The latest of each of these three.
    refuted: VecDeque<Refuted>,
    doubted: VecDeque<ClaimVerdict>,
    confirmed: VecDeque<ClaimVerdict>,
}

/// The name, task and identity of each entry of a file. There may be a million, so they share one string.
#[derive(Debug, Clone, Default)]
pub(crate) struct EntryNames {
    text: String,
    /// Where each name ends, and then its task's id and its identity.
    ends: Vec<[usize; 3]>,
}

impl EntryNames {
    fn push(&mut self, entry: &Value) {
        let Existing {
            name,
            task_id,
            identity,
            ..
        } = Existing::of(entry);
        self.ends.push(
            [name.as_deref(), task_id.as_deref(), Some(identity.as_str())].map(|part| {
                self.text.extend(part);
                self.text.len()
            }),
        );
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// The entries from the one at `first` on.
    pub(crate) fn since(&self, first: usize) -> impl Iterator<Item = Existing> {
        let part = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        (first..self.len()).map(move |index| {
            let start = index.checked_sub(1).map_or(0, |last| self.ends[last][2]);
            let [name, task, end] = self.ends[index];
            let mut entry =
                Existing::new(part(&self.text[start..name]), part(&self.text[name..task]));
            entry.identity = self.text[task..end].to_owned().into();
            entry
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

    pub(crate) fn add(&mut self, file: &str, entry: &Value) {
        let known = self.files.entry(file.to_owned()).or_default();
        Arc::make_mut(&mut known.names).push(entry);
        let task = entry["task_id"]
            .as_str()
            .filter(|it| !known.tasks.contains(*it));
        known.tasks.extend(task.map(str::to_owned));
    }

    /// Whether `task` has entries in `file`.
    pub(crate) fn has_entries_of(&self, file: &str, task: &TaskId) -> bool {
        self.files
            .get(file)
            .is_some_and(|it| it.tasks.contains(task.as_str()))
    }

    pub(crate) fn judged(&mut self, file: &str, claim: &Claim, record: &Record) {
        let Some(known) = self.files.get_mut(file) else {
            return;
        };
        let verdict = record.verdict();
        let short = |text| dr_text::truncate(text, MOST_EVIDENCE_CHARS).into_owned();
        let own_quote = claim
            .source_quote
            .as_deref()
            .filter(|_| verdict == Verdict::Confirmed);
        let evidence = record
            .evidence()
            .filter(|_| record.downgrade().is_none())
            .or(own_quote)
            .map(short);
        if verdict == Verdict::Refuted {
            let refuted = Refuted {
                file: file.to_owned(),
                entity: claim.entity.clone(),
                field_name: claim.field_name.clone(),
                claim_text: claim.claim_text.clone(),
                evidence: evidence.clone(),
            };
            push_latest(&mut known.refuted, refuted);
        }
        let reason = record
            .fields()
            .get("counter_evidence")
            .and_then(Value::as_str);
        let told = ClaimVerdict {
            entity: claim.entity.clone(),
            field_name: claim.field_name.clone(),
            value: claim.value.clone(),
            verdict,
            evidence,
            evidence_url: record
                .evidence_url()
                .unwrap_or(&claim.source_url)
                .to_owned(),
            reason: record
                .downgrade()
                .map(|why| why.to_string())
                .or(reason.map(short)),
        };
        match verdict {
            Verdict::Confirmed => push_latest(&mut known.confirmed, told),
            _ => push_latest(&mut known.doubted, told),
        }
    }

    pub(crate) fn verdicts<'a>(
        &self,
        files: impl Iterator<Item = &'a String>,
    ) -> Vec<ClaimVerdict> {
        let files: Vec<_> = files.filter_map(|file| self.files.get(file)).collect();
        let doubted = files.iter().flat_map(|it| &it.doubted);
        doubted
            .chain(files.iter().flat_map(|it| &it.confirmed))
            .cloned()
            .collect()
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

fn push_latest<T>(latest: &mut VecDeque<T>, item: T) {
    if latest.len() == MOST_VERDICTS {
        latest.pop_front();
    }
    latest.push_back(item);
}

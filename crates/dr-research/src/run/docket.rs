//! The claims that wait for the adversary, and the order in which it gets them.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::mem;

use dr_roadmap::TaskId;
use dr_scoring::Claim;
use serde::{Deserialize, Serialize};

const CLAIMS_A_CALL: usize = 15;
/// Older claims past this many wait on disk, and are read when these have been sent.
const MOST_OLDER: usize = 3_000;

/// One version of one claim in one file.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Key {
    pub(crate) file: String,
    pub(crate) fingerprint: String,
}

impl Key {
    pub(crate) fn of(file: &str, claim: &Claim) -> Self {
        Self {
            file: file.to_owned(),
            fingerprint: claim.fingerprint(),
        }
    }
}

/// The claims of one call.
#[derive(Debug, Clone)]
pub(crate) struct Bundle {
    pub(crate) claims: Vec<(Key, Claim)>,
    /// A claim is sent twice at most, so these may not be asked about again.
    pub(crate) is_second_time: bool,
}

/// How a claim came to be pending.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Origin<'a> {
    /// This task has just made it.
    Task(&'a TaskId),
    /// A killed run had it judged, and did not record the verdict.
    Heard,
    Older,
}

/// The queues may name claims that a revision has since taken away; `pending` decides.
#[derive(Debug, Default)]
pub(crate) struct Docket {
    pending: HashMap<Key, Claim>,
    by_task: HashMap<TaskId, Vec<Key>>,
    older: VecDeque<Key>,
    sent_once: Vec<Key>,
    /// Files with older claims for which there was no room.
    unread: BTreeSet<String>,
}

impl Docket {
    /// Offers a pending claim, and says whether it is now held.
    pub(crate) fn offer(&mut self, key: &Key, claim: Claim, origin: Origin<'_>) -> bool {
        if self.pending.contains_key(key) {
            return true;
        }
        match origin {
            Origin::Task(task) => (self.by_task.entry(task.clone()).or_default()).push(key.clone()),
            Origin::Older if self.older.len() >= MOST_OLDER => {
                if !self.unread.contains(&key.file) {
                    self.unread.insert(key.file.clone());
                }
                return false;
            }
            Origin::Older | Origin::Heard => self.older.push_back(key.clone()),
        }
        self.pending.insert(key.clone(), claim);
        true
    }

    /// Forgets the claims of `file` that have none of these fingerprints.
    pub(crate) fn keep_only(&mut self, file: &str, fingerprints: &HashSet<String>) {
        self.pending
            .retain(|key, _| key.file != file || fingerprints.contains(&key.fingerprint));
    }

    /// A file whose claims to offer again, if no older claim is left here.
    pub(crate) fn next_to_read(&mut self) -> Option<String> {
        self.older.retain(|key| self.pending.contains_key(key));
        self.older.is_empty().then(|| self.unread.pop_first())?
    }

    /// The claims of a batch, with older ones in the room that its last call leaves.
    pub(crate) fn take_batch<'a>(
        &mut self,
        tasks: impl Iterator<Item = &'a TaskId>,
    ) -> Vec<Bundle> {
        let mut keys: Vec<_> = tasks
            .filter_map(|task| self.by_task.remove(task))
            .flatten()
            .collect();
        keys.retain(|key| self.pending.contains_key(key));
        let room = keys.len().next_multiple_of(CLAIMS_A_CALL) - keys.len();
        keys.extend(self.older.drain(..room.min(self.older.len())));
        self.bundle(keys, false)
    }

    /// Whatever may still be sent: first the claims that never were, then those that were once.
    pub(crate) fn take_rest(&mut self) -> Vec<Bundle> {
        let older = mem::take(&mut self.older);
        let bundles = self.bundle(older, false);
        if !bundles.is_empty() {
            return bundles;
        }
        let sent_once = mem::take(&mut self.sent_once);
        self.bundle(sent_once, true)
    }

    /// Exactly these claims in this order, if all are still pending.
    pub(crate) fn take_exactly(&mut self, keys: Vec<Key>) -> Option<Bundle> {
        let claims = keys
            .iter()
            .map(|key| Some((key.clone(), self.pending.get(key)?.clone())));
        let claims = claims.collect::<Option<_>>()?;
        self.older.retain(|key| !keys.contains(key));
        Some(Bundle {
            claims,
            is_second_time: false,
        })
    }

    /// Takes back a bundle that was never sent.
    pub(crate) fn put_back(&mut self, bundle: &Bundle) {
        let keys = bundle.claims.iter().map(|(key, _)| key.clone());
        match bundle.is_second_time {
            true => self.sent_once.extend(keys),
            false => keys.rev().for_each(|key| self.older.push_front(key)),
        }
    }

    pub(crate) fn judged(&mut self, key: &Key) {
        self.pending.remove(key);
    }

    pub(crate) fn unanswered(&mut self, key: Key) {
        self.sent_once.push(key);
    }

    fn bundle(&self, keys: impl IntoIterator<Item = Key>, is_second_time: bool) -> Vec<Bundle> {
        let with_claim = |key: Key| self.pending.get(&key).cloned().map(|claim| (key, claim));
        let mut claims: Vec<_> = keys.into_iter().filter_map(with_claim).collect();
        claims.sort_by(|(_, a), (_, b)| a.source_url.cmp(&b.source_url));
        let bundle = |claims: &[_]| Bundle {
            claims: claims.to_vec(),
            is_second_time,
        };
        claims.chunks(CLAIMS_A_CALL).map(bundle).collect()
    }
}

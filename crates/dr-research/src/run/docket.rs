//! The claims that wait for the adversary, and the order in which it gets them.

use std::collections::{HashMap, HashSet, VecDeque};
use std::mem;

use dr_roadmap::TaskId;
use dr_scoring::Claim;
use serde::{Deserialize, Serialize};

const CLAIMS_A_CALL: usize = 15;

/// One version of one claim in one file.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Key {
    pub(crate) file: String,
    pub(crate) fingerprint: String,
}

/// The claims of one call.
#[derive(Debug, Clone)]
pub(crate) struct Bundle {
    pub(crate) claims: Vec<(Key, Claim)>,
    /// A claim is sent twice at most, so these may not be asked about again.
    pub(crate) is_second_time: bool,
}

/// The queues may name claims that a revision has since taken away; `pending` decides.
#[derive(Debug, Default)]
pub(crate) struct Docket {
    pending: HashMap<Key, Claim>,
    by_task: HashMap<TaskId, Vec<Key>>,
    older: VecDeque<Key>,
    sent_once: Vec<Key>,
}

impl Docket {
    /// Adds claims that `task` made, or with none, that were there before.
    pub(crate) fn add(&mut self, file: &str, task: Option<&TaskId>, claims: Vec<Claim>) {
        for claim in claims {
            let key = Key {
                file: file.to_owned(),
                fingerprint: claim.fingerprint(),
            };
            if self.pending.insert(key.clone(), claim).is_none() {
                match task {
                    Some(task) => self.by_task.entry(task.clone()).or_default().push(key),
                    None => self.older.push_back(key),
                }
            }
        }
    }

    /// As [`add`](Self::add), and forgets every other claim of `file`.
    pub(crate) fn replace(&mut self, file: &str, task: Option<&TaskId>, claims: Vec<Claim>) {
        let kept: HashSet<_> = claims.iter().map(Claim::fingerprint).collect();
        self.pending
            .retain(|key, _| key.file != file || kept.contains(&key.fingerprint));
        self.add(file, task, claims);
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

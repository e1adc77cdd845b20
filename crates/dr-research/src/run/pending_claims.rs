//! The claims that wait for the adversary, and the order in which it gets them.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::mem;

use dr_roadmap::TaskId;
use dr_scoring::Claim;
use serde::{Deserialize, Serialize};

const CLAIMS_A_CALL: usize = 15;
/// Older claims, and those of one task, past this many wait on disk, and are read when these have been sent.
const MOST_OLDER: usize = 3_000;

/// One version of one claim in one file.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct ClaimKey {
    pub(crate) file: String,
    pub(crate) fingerprint: String,
}

impl ClaimKey {
    pub(crate) fn of(file: &str, claim: &Claim) -> Self {
        Self {
            file: file.to_owned(),
            fingerprint: claim.fingerprint(),
        }
    }
}

/// The claims of one call.
#[derive(Debug, Clone)]
pub(crate) struct ClaimGroup {
    pub(crate) claims: Vec<(ClaimKey, Claim)>,
    /// A claim is sent twice at most, so these may not be asked about again.
    pub(crate) is_second_time: bool,
}

/// How a claim came to be pending.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Origin<'a> {
    /// This task has just made it.
    Task(&'a TaskId),
    /// A killed run had it judged, and did not record the verdict.
    Answered,
    Older,
}

/// The queues may name claims that a revision has since taken away; `pending` decides.
#[derive(Debug, Default)]
pub(crate) struct PendingClaims {
    pending: HashMap<ClaimKey, Claim>,
    by_task: HashMap<TaskId, Vec<ClaimKey>>,
    older: VecDeque<ClaimKey>,
    sent_once: Vec<ClaimKey>,
    /// Files with older claims for which there was no room.
    unread: BTreeSet<String>,
    /// Files whose verdicts could not be stored, so that none of their claims is sent.
    pub(super) unreviewable: HashSet<String>,
    /// How many reviews have been begun.
    pub(super) reviews: usize,
}

impl PendingClaims {
    /// Offers a pending claim, and says whether it is now held.
    pub(crate) fn offer(&mut self, key: &ClaimKey, claim: Claim, origin: Origin<'_>) -> bool {
        if self.pending.contains_key(key) {
            return true;
        }
        let has_room = |task| {
            self.by_task
                .get(task)
                .is_none_or(|keys| keys.len() < MOST_OLDER)
        };
        match origin {
            Origin::Task(task) if has_room(task) => {
                (self.by_task.entry(task.clone()).or_default()).push(key.clone())
            }
            Origin::Task(_) | Origin::Older if self.older.len() >= MOST_OLDER => {
                if !self.unread.contains(&key.file) {
                    self.unread.insert(key.file.clone());
                }
                return false;
            }
            _ => self.older.push_back(key.clone()),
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
    ) -> Vec<ClaimGroup> {
        let mut keys: Vec<_> = tasks
            .filter_map(|task| self.by_task.remove(task))
            .flatten()
            .collect();
        keys.retain(|key| self.pending.contains_key(key));
        let room = keys.len().next_multiple_of(CLAIMS_A_CALL) - keys.len();
        keys.extend(self.older.drain(..room.min(self.older.len())));
        self.group(keys, false)
    }

    /// Whatever may still be sent: first the claims that never were, then those that were once.
    pub(crate) fn take_rest(&mut self) -> Vec<ClaimGroup> {
        let older = mem::take(&mut self.older);
        let groups = self.group(older, false);
        if !groups.is_empty() {
            return groups;
        }
        let sent_once = mem::take(&mut self.sent_once);
        self.group(sent_once, true)
    }

    /// Exactly these claims in this order, if all are still pending.
    pub(crate) fn take_exactly(&mut self, keys: Vec<ClaimKey>) -> Option<ClaimGroup> {
        let claims = keys
            .iter()
            .map(|key| Some((key.clone(), self.pending.get(key)?.clone())));
        let claims = claims.collect::<Option<_>>()?;
        self.older.retain(|key| !keys.contains(key));
        Some(ClaimGroup {
            claims,
            is_second_time: false,
        })
    }

    /// Takes back a group that was never sent.
    pub(crate) fn put_back(&mut self, group: &ClaimGroup) {
        let keys = group.claims.iter().map(|(key, _)| key.clone());
        match group.is_second_time {
            true => self.sent_once.extend(keys),
            false => keys.rev().for_each(|key| self.older.push_front(key)),
        }
    }

    pub(crate) fn judged(&mut self, key: &ClaimKey) {
        self.pending.remove(key);
    }

    pub(crate) fn unanswered(&mut self, key: ClaimKey) {
        self.sent_once.push(key);
    }

    fn group(
        &self,
        keys: impl IntoIterator<Item = ClaimKey>,
        is_second_time: bool,
    ) -> Vec<ClaimGroup> {
        let with_claim = |key: ClaimKey| self.pending.get(&key).cloned().map(|claim| (key, claim));
        let mut claims: Vec<_> = keys.into_iter().filter_map(with_claim).collect();
        claims.sort_by(|(_, a), (_, b)| a.source_url.cmp(&b.source_url));
        let group = |claims: &[_]| ClaimGroup {
            claims: claims.to_vec(),
            is_second_time,
        };
        claims.chunks(CLAIMS_A_CALL).map(group).collect()
    }
}

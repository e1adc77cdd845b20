//! Finding the record of a claim without holding any record.

use std::collections::HashMap;

use crate::claim::{Digest, digest};
use crate::text::squeeze;
use crate::{Claim, Record, name_key};

/// Says where in a sidecar the record of each claim is, in under 150 bytes a record.
///
/// It is for a sidecar too large to hold as a [`Sidecar`](crate::Sidecar).
#[derive(Debug, Clone, Default)]
pub struct SidecarIndex {
    by_fingerprint: HashMap<Digest, usize>,
    /// The records that have no fingerprint.
    by_text: HashMap<Digest, usize>,
}

#[derive(Clone, Copy, serde::Serialize)]
enum Task<'a> {
    /// What the record says.
    Is(Option<&'a str>),
    /// Every record is filed under this too, for the claims that have no task.
    Any,
}

impl SidecarIndex {
    /// An index of no records.
    pub fn new() -> Self {
        Self::default()
    }

    /// Notes that `record` is at `position`. Of two on one claim, the later position counts.
    pub fn insert(&mut self, position: usize, record: &Record) {
        let note = |map: &mut HashMap<_, usize>, key| {
            let known = map.entry(key).or_default();
            *known = position.max(*known);
        };
        if let Some(fingerprint) = record.fingerprint() {
            note(&mut self.by_fingerprint, digest(&fingerprint));
            return;
        }
        let (entity, text) = (record.entity().map(name_key), squeeze(record.claim_text()));
        for task in [Task::Is(record.task_id()), Task::Any] {
            let key = text_key(task, entity.as_deref(), record.field_name(), &text);
            note(&mut self.by_text, key);
        }
    }

    /// The position of the latest record on `claim`, in constant time. With none, it is pending.
    ///
    /// Our own records match by [fingerprint](Claim::fingerprint). Others match by field and text,
    /// and by task and entity where both sides have them, unless the claim was
    /// [revised](crate::mark_revised).
    pub fn position(&self, claim: &Claim) -> Option<usize> {
        self.by_fingerprint(claim).max(self.by_text(claim))
    }

    fn by_fingerprint(&self, claim: &Claim) -> Option<usize> {
        if self.by_fingerprint.is_empty() {
            return None;
        }
        let key = digest(&claim.fingerprint());
        self.by_fingerprint.get(&key).copied()
    }

    fn by_text(&self, claim: &Claim) -> Option<usize> {
        if claim.revised || self.by_text.is_empty() {
            return None;
        }
        let tasks: &[_] = match claim.task_id.as_deref() {
            None => &[Task::Any],
            task => &[Task::Is(task), Task::Is(None)],
        };
        let (entity, text) = (name_key(&claim.entity), squeeze(&claim.claim_text));
        let keys = tasks.iter().flat_map(|&task| {
            [Some(entity.as_str()), None]
                .map(|entity| text_key(task, entity, &claim.field_name, &text))
        });
        keys.filter_map(|key| self.by_text.get(&key).copied()).max()
    }
}

fn text_key(task: Task<'_>, entity: Option<&str>, field: &str, text: &str) -> Digest {
    digest(&(task, entity, field, text))
}

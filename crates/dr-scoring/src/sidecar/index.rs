//! Finding the record of a claim without holding any record.

use std::collections::HashMap;

use crate::digest::{Digest, digest};
use crate::text::squeeze;
use crate::{Claim, EvidenceVerified, Record, name_key};

/// Says where in a sidecar the record of each claim is, in under 200 bytes a record.
///
/// It is for a sidecar too large to hold as a [`Sidecar`](crate::Sidecar).
#[derive(Debug, Clone, Default)]
pub struct SidecarIndex {
    by_fingerprint: HashMap<Digest, Positions>,
    /// The records that have no fingerprint.
    by_text: HashMap<Digest, Positions>,
}

/// Where the records on one claim are.
#[derive(Debug, Clone, Copy, Default)]
struct Positions {
    latest: usize,
    /// The latest that can lift a refutation, and whether it is one.
    firm: Option<(usize, bool)>,
}

impl Positions {
    fn merged(self, other: Self) -> Self {
        Self {
            latest: self.latest.max(other.latest),
            firm: self.firm.max(other.firm),
        }
    }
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

    /// Notes that `record` is at `position`. Of two on one claim, the later position counts,
    /// but a verdict without found evidence does not lift a refutation that has it.
    pub fn insert(&mut self, position: usize, record: &Record) {
        let is_firm =
            record.evidence_verified() == EvidenceVerified::Yes || record.lifts_refutation();
        let own = Positions {
            latest: position,
            firm: is_firm.then(|| (position, record.is_firm_refutation())),
        };
        let note = |map: &mut HashMap<_, Positions>, key| {
            let known = map.entry(key).or_default();
            *known = known.merged(own);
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
        let found = [self.by_fingerprint(claim), self.by_text(claim)]
            .into_iter()
            .flatten();
        found.reduce(Positions::merged).map(|it| match it.firm {
            Some((refutation, true)) => refutation,
            _ => it.latest,
        })
    }

    fn by_fingerprint(&self, claim: &Claim) -> Option<Positions> {
        if self.by_fingerprint.is_empty() {
            return None;
        }
        let key = digest(&claim.fingerprint());
        self.by_fingerprint.get(&key).copied()
    }

    fn by_text(&self, claim: &Claim) -> Option<Positions> {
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
        keys.filter_map(|key| self.by_text.get(&key).copied())
            .reduce(Positions::merged)
    }
}

fn text_key(task: Task<'_>, entity: Option<&str>, field: &str, text: &str) -> Digest {
    digest(&(task, entity, field, text))
}

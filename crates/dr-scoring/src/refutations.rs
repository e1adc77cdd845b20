//! Refutations that outlive the wording of a claim.

use std::collections::HashMap;

use serde_json::Value;

use crate::digest::{Digest, digest};
use crate::text::{filled, plain};
use crate::{Claim, Record, name_key};

/// The values that have been refuted on found evidence, by entity and field.
///
/// A task that runs again may state such a value in other words. Give these to
/// [`Verdicts::against`](crate::Verdicts::against), and a bare "confirmed" will not bring it back.
#[derive(Debug, Clone, Default)]
pub struct Refutations(HashMap<Digest, Record>);

impl Refutations {
    /// Notes a verdict on `claim`. A later confirmation lifts a refutation of the same value.
    pub fn note(&mut self, claim: &Claim, record: &Record) {
        self.note_value(
            key(&claim.entity, &claim.field_name, &claim.value),
            &claim.source_url,
            record,
        );
    }

    /// Notes a verdict whose claim may be gone, if it says what it judged.
    pub fn note_record(&mut self, record: &Record) {
        if let (Some(entity), Some(value)) = (record.entity(), record.judged("value")) {
            let url = filled(record.judged("source_url")).unwrap_or_default();
            self.note_value(key(entity, record.field_name(), value), url, record);
        }
    }

    /// The refutation of the value of `claim`. It names the source of its evidence.
    pub fn of(&self, claim: &Claim) -> Option<&Record> {
        (!self.0.is_empty()).then(|| {
            self.0
                .get(&key(&claim.entity, &claim.field_name, &claim.value))
        })?
    }

    /// Those that are about `claims`.
    pub fn among(&self, claims: &[Claim]) -> Self {
        let mut some = Self::default();
        for claim in claims {
            self.of(claim)
                .into_iter()
                .for_each(|record| some.note(claim, record));
        }
        some
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn note_value(&mut self, key: Digest, source_url: &str, record: &Record) {
        if record.is_firm_refutation() {
            let mut own = record.clone();
            own.set("evidence_url", record.evidence_url().unwrap_or(source_url));
            self.0.insert(key, own);
        } else if record.lifts_refutation() {
            self.0.remove(&key);
        }
    }
}

fn key(entity: &str, field: &str, value: &Value) -> Digest {
    digest(&(name_key(entity), field, name_key(&plain(value))))
}

//! Decides which claim each verdict is about.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::{Claim, DropReason, Dropped, Record, Verdict, name_key, text::squeeze};

/// A valid verdict.
#[derive(Debug, Clone)]
pub(crate) struct Answer {
    /// Its place in the reply.
    pub(crate) index: usize,
    pub(crate) record: Record,
    /// What it said before it was downgraded for having no evidence.
    pub(crate) lacked_evidence: Option<Verdict>,
    pub(crate) candidates: Candidates,
}

/// The claims that a verdict could be about. Verdicts that name their entity sort first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Candidates {
    entity_unknown: bool,
    claims: Vec<usize>,
}

pub(crate) struct Matcher<'a> {
    claims: &'a [Claim],
    by_text: HashMap<(String, String), Vec<usize>>,
    entities: HashSet<String>,
}

impl<'a> Matcher<'a> {
    pub(crate) fn new(claims: &'a [Claim]) -> Self {
        let mut by_text: HashMap<_, Vec<_>> = HashMap::new();
        for (index, claim) in claims.iter().enumerate() {
            // The adversary is shown no secret, so it repeats the claim without it.
            let shown = dr_text::redact_secrets(&claim.claim_text);
            for text in BTreeSet::from([squeeze(&claim.claim_text), squeeze(&shown)]) {
                let key = (claim.field_name.clone(), text);
                by_text.entry(key).or_default().push(index);
            }
        }
        let entities = claims.iter().map(|claim| name_key(&claim.entity)).collect();
        Self {
            claims,
            by_text,
            entities,
        }
    }

    pub(crate) fn candidates(&self, record: &Record) -> Candidates {
        let key = (record.field_name().to_owned(), squeeze(record.claim_text()));
        let mut claims = self.by_text.get(&key).cloned().unwrap_or_default();

        // A name that no claim has is more likely a respelling than another entity.
        let entity = record
            .entity()
            .map(name_key)
            .filter(|key| self.entities.contains(key));
        if let Some(entity) = &entity {
            claims.retain(|&claim| name_key(&self.claims[claim].entity) == *entity);
        }

        let task_of = |claim: usize| self.claims[claim].task_id.as_deref();
        if claims
            .iter()
            .any(|&claim| task_of(claim) == record.task_id())
        {
            claims.retain(|&claim| task_of(claim) == record.task_id());
        } else if record.task_id().is_some() {
            // A schema that requires a task makes the model invent one for a claim that has none.
            claims.retain(|&claim| task_of(claim).is_none());
        }
        Candidates {
            entity_unknown: entity.is_none(),
            claims,
        }
    }

    pub(crate) fn any_without_task(&self, candidates: &Candidates) -> bool {
        candidates
            .claims
            .iter()
            .any(|&claim| self.claims[claim].task_id.is_none())
    }

    /// For each claim, its answer. Claims with one fingerprint are one claim, answered once.
    pub(crate) fn assign(
        &self,
        answers: Vec<Answer>,
        dropped: &mut Vec<Dropped>,
    ) -> Vec<Option<Answer>> {
        let mut groups: BTreeMap<Candidates, Vec<Answer>> = BTreeMap::new();
        for answer in answers {
            groups
                .entry(answer.candidates.clone())
                .or_default()
                .push(answer);
        }

        let fingerprints: Vec<_> = self.claims.iter().map(Claim::fingerprint).collect();
        let mut answered = HashSet::new();
        let mut assigned = vec![None; self.claims.len()];
        for (Candidates { claims, .. }, answers) in groups {
            let free: Vec<_> = claims
                .iter()
                .copied()
                .filter(|&claim| !answered.contains(&fingerprints[claim]))
                .collect();
            let one_claim = free
                .windows(2)
                .all(|pair| fingerprints[pair[0]] == fingerprints[pair[1]]);
            let is_clear = one_claim || free.len() == answers.len();
            let mut free = free.into_iter();
            for answer in answers {
                let reason = match free.next() {
                    _ if claims.is_empty() => DropReason::UnknownClaim,
                    _ if !is_clear => DropReason::Ambiguous,
                    Some(claim) if answered.insert(&fingerprints[claim]) => {
                        assigned[claim] = Some(answer);
                        continue;
                    }
                    _ => DropReason::Duplicate,
                };
                dropped.push(Dropped {
                    index: answer.index,
                    reason,
                });
            }
        }
        dropped.sort_by_key(|dropped| dropped.index);
        assigned
    }
}

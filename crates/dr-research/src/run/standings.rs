//! Where the sources of today disagree with what the data files and sidecars say.

use std::collections::HashMap;

use dr_scoring::{CheckedClaim, Claim, Grounding, Record};

use super::pending_claims::ClaimKey;

/// Worked out once as a run begins, so that reading a data file needs no source. Most claims stand
/// as they are stored, and take no room here.
#[derive(Debug, Default)]
pub(crate) struct Standings(HashMap<ClaimKey, Standing>);

#[derive(Debug)]
struct Standing {
    grounding: Grounding,
    is_void: bool,
}

impl Standings {
    pub(super) fn note(&mut self, file: &str, stored: &Claim, checked: &CheckedClaim) {
        let (grounding, is_void) = (checked.claim.grounding, checked.lapse.is_some());
        if is_void || grounding != stored.grounding {
            self.0
                .insert(ClaimKey::of(file, stored), Standing { grounding, is_void });
        }
    }

    /// Gives `claim` today's grounding, and gives its verdict back if that stands.
    pub(super) fn apply(
        &self,
        file: &str,
        claim: &mut Claim,
        record: Option<Record>,
    ) -> Option<Record> {
        let standing = (!self.0.is_empty())
            .then(|| self.0.get(&ClaimKey::of(file, claim)))
            .flatten();
        claim.grounding = standing.map_or(claim.grounding, |it| it.grounding);
        record.filter(|_| standing.is_none_or(|it| !it.is_void))
    }

    /// Sets aside the verdict on a claim that a task has just made again.
    pub(super) fn void(&mut self, file: &str, claim: &Claim) {
        let standing = Standing {
            grounding: claim.grounding,
            is_void: true,
        };
        self.0.insert(ClaimKey::of(file, claim), standing);
    }

    /// The claim has a new verdict.
    pub(super) fn judged(&mut self, key: &ClaimKey) {
        if let Some(standing) = self.0.get_mut(key) {
            standing.is_void = false;
        }
    }
}

//! How far a body of claims can be trusted.

use std::{
    iter::Sum,
    ops::{Add, AddAssign},
};

use serde::{Deserialize, Serialize};

use crate::{
    Claim, Grounding, Record, Sidecar, Verdict,
    score::{SCALE, unit},
};

/// A tally of claims. Tallies add up exactly, in any order, across batches and files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trust {
    /// Claims confirmed.
    pub confirmed: usize,
    /// Claims weakened.
    pub weakened: usize,
    /// Claims refuted.
    pub refuted: usize,
    /// Claims that were reviewed and could not be verified.
    pub unverifiable: usize,
    /// Claims with no verdict.
    pub pending: usize,
    /// Claims, reviewed or not, whose own quote was found in their source.
    pub quotes_found: usize,
    /// Values that a person has set. They need no verdict, and have no part in the scores.
    #[serde(default)]
    pub corrected: usize,
    /// Quotes and cited documents in Markdown output.
    #[serde(default)]
    pub memo_citations: usize,
    /// Those of them that were found.
    #[serde(default)]
    pub memo_citations_found: usize,
    /// The sum of the survival scores, as an integer so that no order of adding changes it.
    score_millionths: u64,
}

impl Trust {
    /// The tally of `claims`, given the sidecar of their file.
    pub fn of<'a>(claims: impl IntoIterator<Item = &'a Claim>, sidecar: &Sidecar) -> Self {
        let mut trust = Self::default();
        for claim in claims {
            trust.count(claim, sidecar.record_for(claim));
        }
        trust
    }

    /// Counts one more claim, which is pending if it has no record.
    pub fn count(&mut self, claim: &Claim, record: Option<&Record>) {
        if claim.is_corrected {
            self.corrected = self.corrected.saturating_add(1);
            return;
        }
        let has = |verdict| usize::from(record.map(Record::verdict) == verdict);
        *self += Self {
            confirmed: has(Some(Verdict::Confirmed)),
            weakened: has(Some(Verdict::Weakened)),
            refuted: has(Some(Verdict::Refuted)),
            unverifiable: has(Some(Verdict::Unverifiable)),
            pending: has(None),
            quotes_found: usize::from(claim.grounding == Grounding::Quoted),
            score_millionths: record
                .map_or(0, |record| (record.score_for(claim) * SCALE).round() as u64),
            ..Self::default()
        };
    }

    /// Counts one more citation in Markdown output.
    pub fn count_memo(&mut self, grounding: Grounding) {
        *self += Self {
            memo_citations: 1,
            memo_citations_found: usize::from(grounding == Grounding::Quoted),
            ..Self::default()
        };
    }

    /// Claims that have a verdict.
    pub fn reviewed(&self) -> usize {
        self.decided().saturating_add(self.unverifiable)
    }

    /// All claims, but for those that a person has corrected.
    pub fn claims(&self) -> usize {
        self.reviewed().saturating_add(self.pending)
    }

    /// The share of confirmed and weakened claims among those and the refuted, if there are any.
    pub fn survival_rate(&self) -> Option<f64> {
        mean(self.survived() as f64, self.decided())
    }

    /// The mean survival score of the reviewed claims, if there are any.
    pub fn score(&self) -> Option<f64> {
        mean(self.score_millionths as f64 / SCALE, self.reviewed())
    }

    fn survived(&self) -> usize {
        self.confirmed.saturating_add(self.weakened)
    }

    fn decided(&self) -> usize {
        self.survived().saturating_add(self.refuted)
    }
}

fn mean(sum: f64, count: usize) -> Option<f64> {
    (count > 0).then(|| unit(sum / count as f64))
}

impl Add for Trust {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            confirmed: self.confirmed.saturating_add(other.confirmed),
            weakened: self.weakened.saturating_add(other.weakened),
            refuted: self.refuted.saturating_add(other.refuted),
            unverifiable: self.unverifiable.saturating_add(other.unverifiable),
            pending: self.pending.saturating_add(other.pending),
            quotes_found: self.quotes_found.saturating_add(other.quotes_found),
            corrected: self.corrected.saturating_add(other.corrected),
            memo_citations: self.memo_citations.saturating_add(other.memo_citations),
            memo_citations_found: self
                .memo_citations_found
                .saturating_add(other.memo_citations_found),
            score_millionths: self.score_millionths.saturating_add(other.score_millionths),
        }
    }
}

impl AddAssign for Trust {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Trust {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Add::add)
    }
}

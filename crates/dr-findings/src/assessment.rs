use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::duplicates::{self, key};
use crate::{Discarded, Fingerprint, Severity, Supported, Verdict};

/// Findings that someone has accepted, each with the reason.
pub type Waivers = BTreeMap<Fingerprint, String>;

/// Every finding of a review, sorted into those that count and those that do not.
///
/// It does not depend on the order in which the findings arrived.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Assessment {
    /// The findings that count, worst first and then by place.
    pub findings: Vec<Supported>,
    /// Those that are waived.
    pub waived: Vec<Supported>,
    /// Those that are malformed or have no evidence.
    pub discarded: Vec<Discarded>,
}

impl Assessment {
    /// Sets aside what is discarded or waived, and only then merges duplicates.
    ///
    /// Findings with the same place, criteria and category are duplicates. So are those of
    /// different reviewers that quote the same lines and say much the same. The highest severity
    /// wins, then the earliest layer, and the others are listed under the winner.
    pub fn new(
        examined: impl IntoIterator<Item = Result<Supported, Discarded>>,
        waivers: &Waivers,
    ) -> Self {
        let (mut live, mut waived, mut discarded) = (Vec::new(), Vec::new(), Vec::new());
        let mut supported = Vec::new();
        for outcome in examined {
            match outcome {
                Ok(finding) => supported.push(finding),
                Err(finding) => discarded.push(finding),
            }
        }
        while let Some(mut finding) = supported.pop() {
            // From an earlier assessment: a waiver of the winner must not take these with it.
            supported.append(&mut finding.duplicates);
            finding.waiver = waivers.get(&finding.fingerprint).cloned();
            match finding.waiver {
                Some(_) => waived.push(finding),
                None => live.push(finding),
            }
        }
        waived.sort_by(|a, b| (key(a), a).cmp(&(key(b), b)));
        waived.dedup();
        discarded.sort();
        discarded.dedup();
        Self {
            findings: duplicates::merge(live),
            waived,
            discarded,
        }
    }

    /// The verdict on these findings. If part of your review could not run, take the `max` of
    /// this and [`Verdict::Incomplete`].
    pub fn verdict(&self) -> Verdict {
        let worst = self.findings.iter().map(|live| live.finding.severity).max();
        match worst {
            Some(Severity::High) => Verdict::Blocked,
            _ if self.discarded.iter().any(Discarded::may_hide_a_high) => Verdict::Incomplete,
            Some(Severity::Medium) => Verdict::Conditional,
            Some(Severity::Low) | None => Verdict::Pass,
        }
    }

    /// How many findings of this severity count.
    pub fn count(&self, severity: Severity) -> usize {
        let findings = self.findings.iter();
        findings
            .filter(|live| live.finding.severity == severity)
            .count()
    }

    /// Passes every message, path, excerpt and reason through `rewrite`, as to hide secrets.
    /// Fingerprints stay as they are.
    pub fn rewrite_text(&mut self, rewrite: impl Fn(&str) -> String) {
        for supported in self.findings.iter_mut().chain(&mut self.waived) {
            supported.rewrite_text(&rewrite);
        }
        for discarded in &mut self.discarded {
            discarded.rewrite_text(&rewrite);
        }
    }
}

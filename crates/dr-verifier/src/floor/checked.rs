//! What one check saw.

use dr_findings::{Category, Evidence, Finding, Layer, Severity};

use crate::change::NoChange;
use crate::work::Work;
use crate::{Check, CheckOutcome, CheckReport};

/// One way to fail a check. The name is part of a finding's fingerprint.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rule<'a>(pub(super) &'a str, pub(super) Severity, pub(super) Category);

#[derive(Debug, Default)]
pub(super) struct Checked {
    pub(super) examined: usize,
    pub(super) findings: Vec<Finding>,
    /// Why nothing was examined, if that is so.
    idle: Option<&'static str>,
    /// What should have been examined and could not be.
    pub(super) gap: Option<String>,
}

impl Checked {
    pub(super) fn not_applicable(why: &'static str) -> Self {
        Self {
            idle: Some(why),
            ..Self::default()
        }
    }

    /// The result of a check that has nothing to look at but the change.
    pub(super) fn without_change(why: &NoChange) -> Self {
        match why {
            NoChange::NotApplicable(why) => Self::not_applicable(why),
            NoChange::Unavailable(why) => Self {
                gap: Some(why.clone()),
                ..Self::default()
            },
        }
    }

    /// Notes that the change was needed, in case it could not be had.
    pub(super) fn needing_change(mut self, work: &Work<'_>) -> Self {
        if let Err(NoChange::Unavailable(why)) = &work.change {
            self.gap.get_or_insert_with(|| why.clone());
        }
        self
    }

    pub(super) fn raise(
        &mut self,
        rule: Rule<'_>,
        message: String,
        evidence: Evidence,
    ) -> &mut Finding {
        let Rule(name, severity, category) = rule;
        let mut finding = Finding::new(Layer::Floor, severity, category, message, evidence);
        finding.rule = Some(name.to_owned());
        self.findings.push_mut(finding)
    }

    pub(super) fn finish(mut self, name: Check) -> (CheckReport, Vec<Finding>) {
        let (outcome, detail) = match (self.gap, self.findings.is_empty()) {
            (Some(gap), _) => (CheckOutcome::Incomplete, Some(gap)),
            (None, false) => (CheckOutcome::Failed, None),
            (None, true) if self.examined > 0 => (CheckOutcome::Passed, None),
            (None, true) => (CheckOutcome::NotApplicable, self.idle.map(str::to_owned)),
        };
        for finding in &mut self.findings {
            finding.check_name = Some(name.to_string());
        }
        let report = CheckReport {
            name,
            outcome,
            examined: self.examined,
            detail,
        };
        (report, self.findings)
    }
}

//! The two things that can become of a finding.

use serde::{Deserialize, Serialize};

use crate::{DiscardReason, Finding, Fingerprint, Severity};

/// A finding whose evidence holds.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Supported {
    /// The finding, with its line corrected.
    #[serde(flatten)]
    pub finding: Finding,
    /// The name by which it can be waived.
    pub fingerprint: Fingerprint,
    /// The reason given for waiving it, if it is waived.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<String>,
    /// Other findings of the same fault.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub duplicates: Vec<Supported>,
}

impl Supported {
    pub(crate) fn rewrite_text(&mut self, rewrite: &impl Fn(&str) -> String) {
        self.finding.rewrite_text(rewrite);
        self.waiver = self.waiver.as_deref().map(rewrite);
        for duplicate in &mut self.duplicates {
            duplicate.rewrite_text(rewrite);
        }
    }
}

/// Something that was offered as a finding, and does not count.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Discarded {
    /// Why not.
    pub reason: DiscardReason,
    /// The same, in words that tell its author what to correct.
    pub detail: String,
    /// The severity that it claims, if that can be read.
    pub severity: Option<Severity>,
    /// The finding, if it has the shape of one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<Box<Finding>>,
    /// What its author wrote, if it has not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Discarded {
    pub(crate) fn new(reason: DiscardReason, detail: String, finding: Finding) -> Self {
        Self {
            reason,
            detail,
            severity: Some(finding.severity),
            finding: Some(Box::new(finding)),
            text: None,
        }
    }

    pub(crate) fn malformed(detail: String, severity: Option<Severity>, text: &str) -> Self {
        Self {
            reason: DiscardReason::Malformed,
            detail,
            severity,
            finding: None,
            text: Some(text.to_owned()),
        }
    }

    /// Whether this may be a high finding that we failed to read. One whose severity cannot be
    /// read, such as `critical`, may be.
    pub fn may_hide_a_high(&self) -> bool {
        self.reason == DiscardReason::Malformed
            && matches!(self.severity, None | Some(Severity::High))
    }

    pub(crate) fn rewrite_text(&mut self, rewrite: &impl Fn(&str) -> String) {
        self.detail = rewrite(&self.detail);
        self.text = self.text.as_deref().map(rewrite);
        if let Some(finding) = &mut self.finding {
            finding.rewrite_text(rewrite);
        }
    }
}

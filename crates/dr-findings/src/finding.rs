use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Category, EvidenceKind, Layer, Location, PeerMode, ProviderSource, Severity};

/// A claim that something is wrong.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// Who raised it.
    pub source_layer: Layer,
    /// Where the fault is.
    pub artifact_ref: Location,
    /// How much it matters.
    pub severity: Severity,
    /// What kind of fault it is.
    pub category: Category,
    /// The labels of the acceptance criteria that it bears on.
    #[serde(default)]
    pub ac_criteria: BTreeSet<String>,
    /// What is wrong, for a person.
    pub message: String,
    /// What shows it.
    pub evidence: Evidence,
    /// The deterministic check that raised it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check_name: Option<String>,
    /// Which of that check's rules it breaks, such as `SC2164`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The role of the agent that raised it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_role: Option<String>,
    /// The peer reviewer that raised it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peer_review_provider: Option<String>,
    /// How independent that reviewer is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peer_review_mode: Option<PeerMode>,
    /// What chose that reviewer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peer_review_provider_source_layer: Option<ProviderSource>,
}

impl Finding {
    /// A finding at the place of its evidence, about no criterion. Set other fields as needed.
    pub fn new(
        source_layer: Layer,
        severity: Severity,
        category: Category,
        message: impl Into<String>,
        evidence: Evidence,
    ) -> Self {
        Self {
            source_layer,
            artifact_ref: evidence.source.clone(),
            severity,
            category,
            ac_criteria: BTreeSet::new(),
            message: message.into(),
            evidence,
            check_name: None,
            rule: None,
            agent_role: None,
            peer_review_provider: None,
            peer_review_mode: None,
            peer_review_provider_source_layer: None,
        }
    }

    /// What raised it, for display: `shellcheck/SC2164`, `security`, or else its layer.
    pub fn origin(&self) -> String {
        let name = self.check_name.as_deref().or(self.agent_role.as_deref());
        let name = name.unwrap_or(self.source_layer.as_str());
        match &self.rule {
            Some(rule) => format!("{name}/{rule}"),
            None => name.to_owned(),
        }
    }

    /// The message, saying first if it is about a line that is no longer there.
    pub fn description(&self) -> String {
        match self.evidence.removed {
            true => format!("On a removed line: {}", self.message),
            false => self.message.clone(),
        }
    }

    pub(crate) fn rewrite_text(&mut self, rewrite: &impl Fn(&str) -> String) {
        for text in [
            &mut self.message,
            &mut self.artifact_ref.path,
            &mut self.evidence.source.path,
            &mut self.evidence.excerpt,
        ] {
            *text = rewrite(text);
        }
        self.ac_criteria = self.ac_criteria.iter().map(|text| rewrite(text)).collect();
    }
}

/// The words that back a finding.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// What they are.
    #[serde(rename = "type")]
    pub kind: EvidenceKind,
    /// The file that holds them, or what printed them.
    pub source: Location,
    /// The words.
    pub excerpt: String,
    /// Whether the change removed them. The line of `source` is then that of the old text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
}

impl Evidence {
    /// Evidence of any kind.
    pub fn new(kind: EvidenceKind, source: Location, excerpt: impl Into<String>) -> Self {
        Self {
            kind,
            source,
            excerpt: excerpt.into(),
            removed: false,
        }
    }

    /// Words of the file at `source`.
    pub fn file_quote(source: Location, excerpt: impl Into<String>) -> Self {
        Self::new(EvidenceKind::FileQuote, source, excerpt)
    }
}

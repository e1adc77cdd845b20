//! Tying a verdict that does not say what it judged to the claim and source that a run first saw.
//!
//! Another tool's verdict names a claim only by its text, and an older one of ours names no version
//! of its source. Sidecars stay as they are, so what is missing is noted in a file of its own.

use std::collections::HashMap;

use dr_scoring::{CheckedClaim, Lapse};
use serde::{Deserialize, Serialize};

use crate::writer::{Edit, text_digest};
use crate::{Project, ProjectError, json_lines, layout};

#[derive(Serialize, Deserialize)]
struct Pin {
    /// The digest of the data file's name and the verdict.
    verdict: String,
    claim_fingerprint: String,
    source_version: Option<String>,
}

pub(crate) struct Pins {
    by_verdict: HashMap<String, Vec<Pin>>,
    /// The lines to add, if they are wanted.
    new: Option<String>,
}

impl Pins {
    pub(crate) fn read(project: &Project) -> Result<Self, ProjectError> {
        let mut by_verdict = HashMap::<_, Vec<_>>::new();
        for pin in project.json_lines::<Pin>(layout::VERDICT_PINS)? {
            by_verdict.entry(pin.verdict.clone()).or_default().push(pin);
        }
        Ok(Self {
            by_verdict,
            new: None,
        })
    }

    /// From now on, notes each standing verdict that has no pin.
    pub(crate) fn collect(&mut self) {
        self.new.get_or_insert_default();
    }

    /// Voids the verdict if it is pinned to something else.
    pub(crate) fn apply(&mut self, file: &str, checked: &mut CheckedClaim) {
        let is_wanted = self.new.is_some() || !self.by_verdict.is_empty();
        let Some(record) = checked
            .record
            .as_ref()
            .filter(|it| is_wanted && it.source_version().is_none())
        else {
            return;
        };
        let pin = Pin {
            verdict: text_digest(&format!(
                "{file}\0{}",
                serde_json::to_string(record).unwrap_or_default()
            )),
            claim_fingerprint: checked.claim.fingerprint(),
            source_version: checked.claim.source_version.clone(),
        };
        let pins = self
            .by_verdict
            .get(&pin.verdict)
            .map_or(&[][..], Vec::as_slice);
        let own = pins
            .iter()
            .rfind(|it| it.claim_fingerprint == pin.claim_fingerprint);
        let is_new = match (own.map(|it| &it.source_version), &pin.source_version) {
            (None, _) if !pins.is_empty() => return checked.void(Lapse::ClaimChanged),
            (Some(Some(then)), Some(now)) if then != now => {
                checked.is_source_changed = true;
                return checked.void(Lapse::SourceChanged);
            }
            (None | Some(None), Some(_)) => true,
            (None, None) => record.fingerprint().is_none(),
            _ => false,
        };
        if let Some(new) = self.new.as_mut().filter(|_| is_new) {
            new.extend(json_lines::line(pin).map(|line| line + "\n"));
        }
    }

    pub(crate) fn into_edit(self) -> Option<Edit> {
        let line = self.new.filter(|lines| !lines.is_empty())?;
        Some(Edit::AppendLine {
            file: layout::VERDICT_PINS.into(),
            line,
        })
    }
}

//! One entry, with its claims and the verdicts on them.

use dr_scoring::{CheckedClaim, Claim, Record, Trust, entry_name};
use serde_json::Value;

pub(crate) struct Entry<'a> {
    pub(crate) file: &'a str,
    /// Its place in the file, from 0.
    pub(crate) index: usize,
    pub(crate) value: Value,
    /// The schemas that the entries of its file follow.
    pub(crate) schemas: &'a [Value],
    /// Empty until the entry is checked.
    pub(crate) claims: Vec<CheckedClaim>,
}

impl Entry<'_> {
    /// Its name, or else its place.
    pub(crate) fn label(&self) -> String {
        let place = || format!("entry {} of {}", self.index + 1, self.file);
        entry_name(&self.value).map_or_else(place, str::to_owned)
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        let text = self.value.get(key)?.as_str()?.trim();
        (!text.is_empty()).then_some(text)
    }

    /// Whether it is a conclusion drawn from other entries.
    pub(crate) fn is_derived(&self) -> bool {
        self.text("summary").is_some() && !self.value["based_on"].is_null()
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &str> {
        let items = self.value["sources"].as_array().into_iter().flatten();
        items.filter_map(|item| item.get("url").unwrap_or(item).as_str())
    }

    /// Each claim, with the verdict that stands on it.
    pub(crate) fn verdicts(&self) -> impl Iterator<Item = (&Claim, Option<&Record>)> {
        self.claims.iter().map(|it| (&it.claim, it.record.as_ref()))
    }

    pub(crate) fn trust(&self) -> Trust {
        let mut trust = Trust::default();
        for (claim, record) in self.verdicts() {
            trust.count(claim, record);
        }
        trust
    }
}

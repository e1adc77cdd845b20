//! Finding the conclusions whose basis has changed.

use dr_research::ProjectError;
use dr_scoring::Bases;

use crate::data::{EntryAt, ProjectData};
use crate::entry::Entry;
use crate::list;

/// Hears of every checked entry, and then knows which conclusions to doubt.
#[derive(Default)]
pub(crate) struct Conclusions {
    bases: Bases,
    found: Vec<EntryAt>,
}

/// A conclusion, and what has happened to the values that it rests on.
pub(crate) struct Marked<'a> {
    pub(crate) at: EntryAt,
    pub(crate) file: &'a str,
    pub(crate) name: String,
    pub(crate) reasons: String,
}

impl Conclusions {
    pub(crate) fn add(&mut self, at: EntryAt, entry: &Entry<'_>) {
        self.bases.add(&entry.value, entry.verdicts());
        self.found.extend(entry.value.get("based_on").map(|_| at));
    }

    pub(crate) fn marked<'a>(
        &self,
        data: &'a ProjectData,
    ) -> Result<Vec<Marked<'a>>, ProjectError> {
        let mut marked = Vec::new();
        for &at in &self.found {
            let entry = data.entry(at)?;
            let doubts = self.bases.doubts(&entry.value);
            marked.extend((!doubts.is_empty()).then(|| Marked {
                at,
                file: entry.file,
                name: entry.label(),
                reasons: list::first_few(&doubts, "; "),
            }));
        }
        Ok(marked)
    }
}

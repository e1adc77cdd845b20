//! Checking entries in turn, while the next ones are parsed.

use dr_research::{ClaimChecker, Project, ProjectError};
use dr_scoring::StoredClaim;
use serde_json::Value;

use crate::data::{EntryAt, ProjectData};
use crate::entry::Entry;

type Stored = (EntryAt, Value, Vec<StoredClaim>);

pub(crate) struct Checking<'a> {
    data: &'a ProjectData,
    stored: Box<dyn Iterator<Item = Result<Stored, ProjectError>> + Send>,
}

impl<'a> Checking<'a> {
    pub(crate) fn new(
        project: &Project,
        data: &'a ProjectData,
        places: impl Iterator<Item = EntryAt> + Clone + Send + 'static,
    ) -> Self {
        let fields = project.architecture().provenance_fields().to_vec();
        let stored = data.read_ahead(places, move |at, file, value| {
            let claims = file.claims(&value, &fields)?;
            Ok((at, value, claims))
        });
        Self { data, stored }
    }

    /// The next item, with its claims as they stand today.
    pub(crate) async fn next(
        &mut self,
        checker: &mut ClaimChecker<'_>,
    ) -> Result<Option<(EntryAt, Entry<'a>)>, ProjectError> {
        let Some((at, value, claims)) = self.stored.next().transpose()? else {
            return Ok(None);
        };
        let mut entry = self.data.entry_of(at, value);
        entry.claims = checker.check_claims(entry.file, claims).await;
        Ok(Some((at, entry)))
    }

    /// The next `count` items.
    pub(crate) async fn take(
        &mut self,
        count: usize,
        checker: &mut ClaimChecker<'_>,
    ) -> Result<Vec<Entry<'a>>, ProjectError> {
        let mut entries = Vec::with_capacity(count);
        for _ in 0..count {
            entries.extend(self.next(checker).await?.map(|(_, entry)| entry));
        }
        Ok(entries)
    }
}

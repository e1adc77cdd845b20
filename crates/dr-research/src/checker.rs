//! Checking a project's claims and memos against its sources as they are today.

use std::fmt;
use std::sync::Arc;

use dr_agent::{Clock, Sources};
use dr_evidence::Texts;
use dr_scoring::{CheckedClaim, StoredClaim};
use dr_store::OsDisk;
use serde_json::Value;

use crate::memo::{self, MemoCitation};
use crate::pins::Pins;
use crate::writer::ProjectWriter;
use crate::{DataFile, Project, ProjectError, RunError, quotes};

/// Past this many bytes of sources, those in memory are let go, and read again when they are cited.
const MOST_HELD_BYTES: usize = 64 << 20;
/// So many entries have their sources read side by side.
const ENTRIES_AT_ONCE: usize = 64;

/// Looks every quote up again, and says which verdicts still stand. It changes nothing.
///
/// What a data file says of a quote, and the latest verdict in its sidecar, are of the day on which
/// they were written. Whatever shows a claim to a person should ask here.
pub struct ClaimChecker<'a> {
    project: &'a Project,
    sources: &'a dyn Sources,
    texts: Texts,
    pub(crate) pins: Pins,
}

impl<'a> ClaimChecker<'a> {
    /// A checker that reads each source when it is first cited.
    ///
    /// # Errors
    ///
    /// If the project's record of older verdicts cannot be read.
    pub fn new(project: &'a Project, sources: &'a dyn Sources) -> Result<Self, ProjectError> {
        Ok(Self {
            project,
            sources,
            texts: Texts::default(),
            pins: Pins::read(project)?,
        })
    }

    /// The claims of an entry of `data`: one for each value of a provenance field.
    ///
    /// # Errors
    ///
    /// If the sidecar can no longer be read.
    pub async fn check_entry(
        &mut self,
        data: &DataFile,
        entry: &Value,
    ) -> Result<Vec<CheckedClaim>, ProjectError> {
        let claims = data.claims(entry, self.project.architecture().provenance_fields())?;
        Ok(self.check_claims(data.path(), claims).await)
    }

    /// As [`check_entry`](Self::check_entry), for [claims](DataFile::claims) that have been read
    /// from the data file at `path`.
    pub async fn check_claims(
        &mut self,
        path: &str,
        claims: Vec<StoredClaim>,
    ) -> Vec<CheckedClaim> {
        self.read_sources(std::slice::from_ref(&claims)).await;
        self.check(path, claims)
    }

    /// Gives `each` every entry of `data` with its claims, in order. It reads several sources at once.
    ///
    /// # Errors
    ///
    /// If the file or its sidecar can no longer be read.
    pub async fn check_file(
        &mut self,
        data: &DataFile,
        mut each: impl FnMut(Value, Vec<CheckedClaim>),
    ) -> Result<(), ProjectError> {
        let fields = self.project.architecture().provenance_fields();
        let count = data.entries().len();
        for first in (0..count).step_by(ENTRIES_AT_ONCE) {
            let indices = first..count.min(first + ENTRIES_AT_ONCE);
            let entries = indices
                .map(|index| data.entry(index))
                .collect::<Result<Vec<_>, _>>()?;
            let stored = (entries.iter().map(|entry| data.claims(entry, fields)))
                .collect::<Result<Vec<_>, _>>()?;
            self.read_sources(&stored).await;
            for (entry, claims) in entries.into_iter().zip(stored) {
                each(entry, self.check(data.path(), claims));
            }
        }
        Ok(())
    }

    /// The quotes and the sources in each Markdown file that tasks write.
    ///
    /// # Errors
    ///
    /// If such a file cannot be read.
    pub async fn check_memos(&mut self) -> Result<Vec<MemoCitation>, ProjectError> {
        let mut citations = Vec::new();
        for file in self.project.memo_files() {
            let text = self.project.text(file)?.unwrap_or_default();
            citations.extend(memo::check(file, &text, self.sources, &mut self.texts).await);
        }
        Ok(citations)
    }

    /// The sources that the latest check read, for showing a quote where it stands.
    pub fn texts(&self) -> &Texts {
        &self.texts
    }

    async fn read_sources(&mut self, entries: &[Vec<StoredClaim>]) {
        if self.texts.bytes() > MOST_HELD_BYTES {
            self.texts = Texts::default();
        }
        let mut urls: Vec<_> = entries
            .iter()
            .flatten()
            .flat_map(StoredClaim::urls)
            .collect();
        urls.dedup();
        self.texts.add(self.sources, urls).await;
    }

    fn check(&mut self, path: &str, claims: Vec<StoredClaim>) -> Vec<CheckedClaim> {
        let check = |stored| {
            let mut checked = quotes::check(&self.texts, stored);
            self.pins.apply(path, &mut checked);
            checked
        };
        claims.into_iter().map(check).collect()
    }
}

impl Project {
    /// Ties each verdict that names no version of its source to the version in `sources`, as every
    /// run does. Call it before pages are fetched afresh, so that a change to one is noticed.
    ///
    /// # Errors
    ///
    /// If a run holds the project, or a file cannot be read or written.
    pub async fn pin_verdicts(
        &self,
        sources: &dyn Sources,
        clock: Arc<dyn Clock>,
    ) -> Result<(), RunError> {
        let mut writer = ProjectWriter::open(self.root(), Arc::new(OsDisk), clock)?;
        let pinning = async {
            let mut checker = ClaimChecker::new(self, sources)?;
            checker.pins.collect();
            for file in self.data_files() {
                checker.check_file(&self.data(&file)?, |_, _| {}).await?;
            }
            Ok(checker.pins.into_edit())
        };
        let pins: Result<_, ProjectError> = pinning.await;
        if let Ok(Some(edit)) = &pins {
            writer.record(vec![edit.clone()])?;
        }
        writer.close()?;
        pins.map(drop).map_err(RunError::Stalled)
    }
}

impl fmt::Debug for ClaimChecker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClaimChecker").finish_non_exhaustive()
    }
}

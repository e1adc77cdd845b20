use dr_findings::{Examiner, Revision};

use crate::artifacts::Artifacts;
use crate::change::{Change, ChangedFile, NoChange};
use crate::requirements::Requirements;
use crate::{Options, Project, Stage};

/// Everything that is under review.
pub(crate) struct Work<'a> {
    pub(crate) project: &'a Project,
    pub(crate) options: &'a Options,
    pub(crate) artifacts: &'a Artifacts,
    pub(crate) requirements: Requirements<'a>,
    pub(crate) change: Result<Change, NoChange>,
}

impl Work<'_> {
    pub(crate) fn changed_files(&self) -> &[ChangedFile] {
        self.change.as_ref().map_or(&[], |change| &change.files)
    }

    /// Looks evidence up in the project, and nowhere else.
    pub(crate) fn examiner(&self) -> Examiner<impl FnMut(&str, Revision) -> Option<String>> {
        Examiner::new(|path: &str, revision| match revision {
            Revision::Base => self.change.as_ref().ok()?.read_base(path),
            Revision::Current => {
                let mut documents = self.artifacts.at(Stage::All);
                let document = documents.find(|(_, document)| document.path == path);
                document.map_or_else(|| self.project.read(path), |(_, d)| Some(d.text.clone()))
            }
        })
    }
}

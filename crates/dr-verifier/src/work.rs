use std::path::PathBuf;

use dr_change::ScratchCopy;
use dr_findings::{Examiner, Revision};
use dr_text::Redactor;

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
    /// The files after the change, where they are needed and those on disk differ.
    pub(crate) copy: Option<ScratchCopy>,
    pub(crate) redactor: Redactor,
}

impl Work<'_> {
    /// Whether there is anything to hold the change to but itself.
    pub(crate) fn has_task(&self) -> bool {
        !self.artifacts.is_empty()
    }

    pub(crate) fn changed_files(&self) -> &[ChangedFile] {
        self.change.as_ref().map_or(&[], |change| &change.files)
    }

    /// The project's root as it is after the change, where tests and reviewers work.
    pub(crate) fn folder(&self) -> PathBuf {
        match &self.copy {
            Some(copy) => copy.root().join(self.project.folder_in_repository()),
            None => self.project.root().to_owned(),
        }
    }

    /// The text of a file of the project, before or after the change.
    pub(crate) fn read(&self, path: &str, revision: Revision) -> Option<String> {
        let mut documents = self.artifacts.at(Stage::All);
        let document = documents.find(|(_, document)| document.path == path);
        match (revision, document, &self.change) {
            (Revision::Base, _, change) => change.as_ref().ok()?.read_old(path),
            (Revision::Current, Some((_, document)), _) => Some(document.text.clone()),
            (Revision::Current, _, Ok(change)) if !change.is_of_work_tree() => {
                change.read_new(path)
            }
            (Revision::Current, ..) => self.project.read(path),
        }
    }

    /// Looks evidence up in the project, and nowhere else.
    pub(crate) fn examiner(&self) -> Examiner<impl FnMut(&str, Revision) -> Option<String>> {
        Examiner::new(|path: &str, revision| self.read(path, revision))
    }
}

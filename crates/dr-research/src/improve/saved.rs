//! What an improvement keeps, so that one that is stopped goes on from its last finished call.

use std::path::PathBuf;
use std::sync::Arc;

use dr_roadmap::PhaseId;
use dr_store::{DATA_LIMIT, Disk, StoreError, read_bytes};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::writer::Edit;
use crate::{Project, layout};

const VERSION: u32 = 1;

/// How many of the attempts that were asked for have ended.
#[derive(Serialize, Deserialize)]
pub(super) struct Attempts {
    version: u32,
    phase: Option<PhaseId>,
    wanted: usize,
    pub(super) ended: usize,
}

impl Attempts {
    /// Where the same request was stopped, or else its start.
    pub(super) fn resume(project: &Project, phase: Option<&PhaseId>, wanted: usize) -> Self {
        let text = project.text(layout::IMPROVEMENT_ATTEMPTS).ok().flatten();
        let saved = text.and_then(|text| serde_json::from_str::<Self>(&text).ok());
        let is_same =
            |it: &Self| (it.version, it.phase.as_ref(), it.wanted) == (VERSION, phase, wanted);
        Self {
            version: VERSION,
            phase: phase.cloned(),
            wanted,
            ended: saved.filter(is_same).map_or(0, |saved| saved.ended),
        }
    }

    pub(super) fn edit(&self) -> Edit {
        Edit::Write {
            file: layout::IMPROVEMENT_ATTEMPTS.into(),
            text: serde_json::to_string(self).unwrap_or_default(),
        }
    }

    /// The edits that end the improvement, so that it is neither resumed nor due.
    pub(super) fn finish(self) -> Vec<Edit> {
        let due = self.phase.map(|_| layout::IMPROVEMENT_DUE);
        let clear = |file: &str| Edit::Write {
            file: file.into(),
            text: String::new(),
        };
        due.into_iter()
            .chain([layout::IMPROVEMENT_ATTEMPTS])
            .map(clear)
            .collect()
    }
}

/// The results of one attempt's calls, each under a digest of what was asked.
pub(super) struct SavedCalls {
    folder: PathBuf,
    disk: Arc<dyn Disk>,
}

/// Where the result of one call is kept.
pub(super) struct SavedCall {
    path: PathBuf,
    disk: Arc<dyn Disk>,
}

impl SavedCalls {
    pub(super) fn new(project: &Project, disk: Arc<dyn Disk>) -> Result<Self, StoreError> {
        let folder = project.root().resolve(layout::IMPROVEMENT_CALLS)?;
        Ok(Self { folder, disk })
    }

    pub(super) fn of(&self, request: &impl Serialize) -> SavedCall {
        let request = serde_json::to_vec(request).unwrap_or_default();
        SavedCall {
            path: (self.folder).join(format!("{}.v{VERSION}.json", dr_store::digest(request))),
            disk: self.disk.clone(),
        }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let files = std::fs::read_dir(&self.folder).into_iter().flatten();
        files.flatten().map(|file| file.path())
    }
}

impl SavedCall {
    /// `None` also for a result that a crash cut short.
    pub(super) fn result<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&read_bytes(&self.path, DATA_LIMIT).ok()??).ok()
    }

    pub(super) fn save(&self, result: &impl Serialize) -> Result<(), StoreError> {
        let bytes = serde_json::to_vec(result).unwrap_or_default();
        (self.disk.create(&self.path, &bytes, None)).map_err(StoreError::io("write", &self.path))
    }
}

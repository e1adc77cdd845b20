//! Judgements on disk, so that a second run pays only for what changed.

use std::path::PathBuf;

use dr_store::{Disk, OsDisk, StoreError, TEXT_LIMIT, digest, read_bytes};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::judge::Judgement;
use crate::question::Question;

const VERSION: u32 = 1;

/// A folder with a file for each judgement, named by a digest of the judge, the claim and the texts
/// of its sources. Runs may share it, and it may be deleted at any time.
///
/// The quotes of a judgement are looked up again whenever it is used.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cache {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u32,
    judgement: Judgement,
}

impl Cache {
    /// The cache in `folder`, which is made when it is first needed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self { folder }
    }

    /// A file that cannot be used is a miss.
    pub(crate) fn get(&self, judge: &str, question: &Question) -> Option<Judgement> {
        let bytes = read_bytes(&self.path(judge, question), TEXT_LIMIT).ok()??;
        let entry: Entry = serde_json::from_slice(&bytes).ok()?;
        (entry.version == VERSION).then_some(entry.judgement)
    }

    pub(crate) fn put(
        &self,
        judge: &str,
        question: &Question,
        judgement: Judgement,
    ) -> Result<(), StoreError> {
        let version = VERSION;
        let entry = json!(Entry { version, judgement }).to_string();
        let path = self.path(judge, question);
        // A file that a crash cuts short does not parse, so it need not be written atomically.
        let written = OsDisk.create(&path, entry.as_bytes(), None);
        written.map_err(StoreError::io("write", &path))
    }

    fn path(&self, judge: &str, question: &Question) -> PathBuf {
        let sources = question.sources.iter();
        let sources: Vec<_> = sources.map(|it| (&it.address, it.text.version())).collect();
        let key = json!([
            judge,
            question.statement,
            question.context,
            question.is_faulted,
            sources
        ]);
        self.folder.join(digest(key.to_string()) + ".json")
    }
}

//! What one report leaves for the next, in hidden files beside it.

use dr_research::Project;
use dr_store::{DATA_LIMIT, Disk, OsDisk, StoreError, read_bytes};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ReportError;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// A record in `output/`. It holds nothing that cannot be made again.
pub(crate) trait Stored: Serialize + DeserializeOwned {
    const FILE: &str;

    /// `None` if it is absent, damaged or of another version.
    fn read(project: &Project) -> Option<Self> {
        let path = project.root().resolve(Self::FILE).ok()?;
        let found: Versioned<Self> =
            serde_json::from_slice(&read_bytes(&path, DATA_LIMIT).ok()??).ok()?;
        (found.version == VERSION).then_some(found.content)
    }

    fn write(&self, project: &Project) -> Result<(), ReportError> {
        let path = project
            .root()
            .resolve(Self::FILE)
            .map_err(StoreError::from)?;
        let versioned = Versioned {
            version: VERSION,
            content: self,
        };
        let json = serde_json::to_vec(&versioned).map_err(ReportError::render)?;
        if read_bytes(&path, DATA_LIMIT).ok().flatten().as_ref() != Some(&json) {
            OsDisk.replace(&path, &json)?;
        }
        Ok(())
    }
}

//! Our own files: JSON objects, each with a `version`.

use std::fs;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use dr_store::{DATA_LIMIT, Disk, OsDisk, read_bytes};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Result, TasksError};

/// Writes durably, unless the file is there as it should be.
pub(crate) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let bytes = encode(path, value)?;
    if read_bytes(path, DATA_LIMIT).ok().flatten().as_ref() != Some(&bytes) {
        OsDisk.replace(path, &bytes)?;
    }
    Ok(())
}

/// Writes so that a kill leaves the old file or the new. A power cut may leave neither, so read it
/// with [`read_if_whole`].
pub(crate) fn write_unsynced(path: &Path, value: &impl Serialize) -> Result<()> {
    let (bytes, staged) = (encode(path, value)?, path.with_extension("new"));
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut private = fs::File::options();
        private.write(true).create(true).truncate(true).mode(0o600);
        private.open(&staged)?.write_all(&bytes)?;
        fs::rename(&staged, path)
    };
    write().map_err(TasksError::io("write", path))
}

fn encode(path: &Path, value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|error| TasksError::io("write", path)(error.into()))
}

/// Reads a file of any version up to `newest`.
pub(crate) fn read<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Some(bytes) = read_bytes(path, DATA_LIMIT)? else {
        return Ok(None);
    };
    let damaged = |error: serde_json::Error| TasksError::DamagedState {
        path: path.to_owned(),
        problem: error.to_string(),
    };
    let Versioned { version } = serde_json::from_slice(&bytes).map_err(damaged)?;
    if version > newest {
        let path = path.to_owned();
        return Err(TasksError::NewerState { path, version });
    }
    serde_json::from_slice(&bytes).map_err(damaged)
}

/// Reads a file of version 1 that we can do without.
pub(crate) fn read_if_whole<T: DeserializeOwned>(path: &Path) -> Option<T> {
    read(path, 1).ok().flatten()
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    OsDisk.remove(path).map_err(TasksError::io("remove", path))
}

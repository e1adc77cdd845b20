use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::StoreError;

/// The size limit of a Markdown or YAML file: 16 MiB.
pub const TEXT_LIMIT: u64 = 16 << 20;

/// The size limit of a data file: 256 MiB.
pub const DATA_LIMIT: u64 = 256 << 20;

/// The bytes of a regular file, or `None` if there is no such file.
///
/// # Errors
///
/// If it cannot be read, is not a regular file, or holds more than `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Option<Vec<u8>>, StoreError> {
    // Looked at before opening, because opening a pipe blocks.
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other.map_err(StoreError::io("read", path))?,
    };
    let too_large = || StoreError::TooLarge {
        path: path.to_owned(),
        limit,
    };
    if !metadata.is_file() {
        return Err(StoreError::NotAFile {
            path: path.to_owned(),
        });
    }
    if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).unwrap_or_default());
    let read = File::open(path)
        .and_then(|file| file.take(limit.saturating_add(1)).read_to_end(&mut bytes))
        .map_err(StoreError::io("read", path))?;
    if read as u64 > limit {
        return Err(too_large());
    }
    Ok(Some(bytes))
}

/// The SHA-256 of `bytes`, in lower-case hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

//! Converted documents, kept by their content.

use std::collections::HashSet;
use std::fs::{self, DirBuilder, File};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use dr_store::{Stamp, digest};

use crate::Document;
use crate::worker::Request;

/// Part of every key. Raise it when an entry's format changes, or any document's text would.
const VERSION: u32 = 3;
const ROOM_BYTES: u64 = 512 << 20;
/// The folder is measured at the first write, and again after this many.
const WRITES_BETWEEN_TRIMS: usize = 256;

/// A folder of converted documents, by the SHA-256 of their bytes. It may be deleted at any time.
///
/// An entry that someone else writes while this value lives is passed over, so that an agent cannot
/// put words into a document that a run has yet to read. Past 512 MiB the oldest entries are
/// removed. A folder that cannot be written only makes each conversion happen again.
#[derive(Debug, Clone)]
pub struct TextCache {
    folder: PathBuf,
    opened: SystemTime,
    written: Arc<Mutex<HashSet<Stamp>>>,
}

impl PartialEq for TextCache {
    fn eq(&self, other: &Self) -> bool {
        self.folder == other.folder
    }
}

impl Eq for TextCache {}

impl TextCache {
    /// A cache in `folder`, which is made at the first write, for this user alone.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            opened: SystemTime::now(),
            written: Arc::default(),
        }
    }

    /// The one in `dr/text` under `XDG_CACHE_HOME`, or else under `~/.cache`.
    pub fn of_user() -> Option<Self> {
        let folder =
            |name| Some(PathBuf::from(std::env::var_os(name)?)).filter(|at| at.is_absolute());
        let caches = folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")))?;
        Some(Self::new(caches.join("dr/text")))
    }

    pub(crate) fn entry(self, bytes: &[u8], request: &Request) -> Entry {
        let ocr = request
            .ocr
            .as_ref()
            .map(|ocr| (&ocr.languages, ocr.most_pages));
        let how = (VERSION, env!("CARGO_PKG_VERSION"), request.format, ocr);
        let key = digest(format!("{how:?} {}", digest(bytes)));
        Entry {
            path: self.folder.join(key + ".json"),
            cache: self,
        }
    }

    fn written(&self) -> MutexGuard<'_, HashSet<Stamp>> {
        self.written.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The place of one document in the cache.
#[derive(Debug)]
pub(crate) struct Entry {
    cache: TextCache,
    path: PathBuf,
}

impl Entry {
    pub(crate) fn read(&self) -> Option<Document> {
        fs::symlink_metadata(&self.path)
            .ok()
            .filter(fs::Metadata::is_file)?;
        let (mut file, mut json) = (File::open(&self.path).ok()?, Vec::new());
        (&mut file).take(ROOM_BYTES).read_to_end(&mut json).ok()?;
        // After the read, so that a write in between shows.
        let file = file.metadata().ok()?;
        let changed = Duration::new(
            file.ctime().try_into().ok()?,
            file.ctime_nsec().try_into().ok()?,
        );
        let is_trusted = SystemTime::UNIX_EPOCH + changed < self.cache.opened
            || self.cache.written().contains(&Stamp::from(&file));
        is_trusted.then(|| serde_json::from_slice(&json).ok())?
    }

    pub(crate) fn write(&self, document: &Document) {
        if let Ok(stamp) = self.store(document) {
            let mut written = self.cache.written();
            if written.len().is_multiple_of(WRITES_BETWEEN_TRIMS) {
                let _ = trim(&self.cache.folder, ROOM_BYTES);
            }
            written.insert(stamp);
        }
    }

    fn store(&self, document: &Document) -> io::Result<Stamp> {
        let folder = &self.cache.folder;
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)?;
        let mut staged = BufWriter::new(tempfile::NamedTempFile::new_in(folder)?);
        serde_json::to_writer(&mut staged, document)?;
        staged.flush()?;
        let file = staged.into_parts().0.persist(&self.path)?;
        Ok(Stamp::from(&file.metadata()?))
    }
}

/// Removes the oldest entries until the rest fit in `room`. Other files are left alone.
fn trim(folder: &Path, mut room: u64) -> io::Result<()> {
    let is_entry = |name: &str| {
        let key = name.strip_suffix(".json").unwrap_or_default();
        key.len() == 64 && key.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.file_name().to_str().is_some_and(is_entry) {
            let file = entry.metadata()?;
            entries.push((file.modified()?, file.len(), entry.path()));
        }
    }
    entries.sort();
    for (_, bytes, path) in entries.into_iter().rev() {
        match room.checked_sub(bytes) {
            Some(left) => room = left,
            None => fs::remove_file(path)?,
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trimming_removes_the_oldest_entries_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let names = [
            "mine.json".into(),
            "a".repeat(64) + ".json",
            "b".repeat(64) + ".json",
        ];
        for (seconds, name) in (0..).zip(&names) {
            let mut file = File::create(folder.path().join(name)).unwrap();
            file.write_all(b"12345").unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
                .unwrap();
        }
        trim(folder.path(), 7).unwrap();
        assert_eq!(
            names.map(|name| folder.path().join(name).exists()),
            [true, false, true]
        );
    }
}

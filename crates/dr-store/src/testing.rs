//! A disk that fails on cue, for testing recovery.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::{Disk, OsDisk};

/// What goes wrong at the chosen step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The process dies just before the step: neither it nor any later one happens.
    Crash,
    /// The process dies during the step: half of a write lands, or all of any other step.
    TornCrash,
    /// The step fails for lack of space, half written, and so does every later write and sync.
    /// Later renames and removals work.
    FullDisk,
}

/// One step asked of a [`FaultyDisk`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The name of the [`Disk`] method, or `truncate` for an overwrite that shortens its file.
    pub action: &'static str,
    /// The file that it changes.
    pub path: std::path::PathBuf,
}

/// The real disk until step number `at`, from 0, where `fault` strikes.
///
/// Syncs are counted and can fail, but are not carried out, which keeps tests quick.
#[derive(Debug)]
pub struct FaultyDisk {
    fault: Fault,
    at: usize,
    steps: Mutex<Vec<Step>>,
    bytes: AtomicUsize,
}

#[derive(Clone, Copy)]
enum Extent {
    All,
    Half,
}

impl FaultyDisk {
    /// A disk on which `fault` strikes at step `at`.
    pub fn new(fault: Fault, at: usize) -> Self {
        Self {
            fault,
            at,
            steps: Mutex::default(),
            bytes: AtomicUsize::new(0),
        }
    }

    /// A disk that never fails, for counting the steps of a run.
    pub fn healthy() -> Self {
        Self::new(Fault::Crash, usize::MAX)
    }

    /// The steps asked for so far, failed ones included.
    pub fn steps(&self) -> Vec<Step> {
        self.steps
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// How many bytes it has been asked to write.
    pub fn bytes_written(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    fn step(
        &self,
        action: &'static str,
        path: &Path,
        run: impl FnOnce(Extent) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut steps = self.steps.lock().unwrap_or_else(PoisonError::into_inner);
        let number = steps.len();
        steps.push(Step {
            action,
            path: path.to_owned(),
        });
        let needs_space = !matches!(action, "rename" | "remove" | "truncate");
        match self.fault {
            _ if number < self.at => return run(Extent::All),
            Fault::FullDisk if number > self.at && !needs_space => return run(Extent::All),
            Fault::FullDisk if needs_space => run(Extent::Half)?,
            Fault::TornCrash if number == self.at => run(Extent::Half)?,
            _ => {}
        }
        Err(match self.fault {
            Fault::FullDisk => ErrorKind::StorageFull.into(),
            Fault::Crash | Fault::TornCrash => io::Error::other("simulated crash"),
        })
    }
}

impl Extent {
    fn of(self, bytes: &[u8]) -> &[u8] {
        match self {
            Self::All => bytes,
            Self::Half => &bytes[..bytes.len() / 2],
        }
    }
}

impl Disk for FaultyDisk {
    fn create(&self, path: &Path, bytes: &[u8], like: Option<&Path>) -> io::Result<()> {
        self.bytes.fetch_add(bytes.len(), Ordering::Relaxed);
        self.step("create", path, |extent| {
            OsDisk.create(path, extent.of(bytes), like)
        })
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.bytes.fetch_add(bytes.len(), Ordering::Relaxed);
        self.step("append", path, |extent| {
            OsDisk.append(path, extent.of(bytes))
        })
    }

    fn overwrite(&self, path: &Path, offset: u64, bytes: &[u8], length: u64) -> io::Result<()> {
        let before = std::fs::metadata(path)?.len();
        // Putting old bytes back needs no space.
        let action = if length < before {
            "truncate"
        } else {
            "overwrite"
        };
        self.bytes.fetch_add(bytes.len(), Ordering::Relaxed);
        self.step(action, path, |extent| {
            let part = extent.of(bytes);
            let length = match extent {
                Extent::All => length,
                Extent::Half => before.max(offset + part.len() as u64),
            };
            OsDisk.overwrite(path, offset, part, length)
        })
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        self.step("sync", path, |_| Ok(()))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step("rename", to, |_| OsDisk.rename(from, to))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.step("remove", path, |_| OsDisk.remove(path))
    }
}

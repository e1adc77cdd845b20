//! A private copy of a file.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use dr_store::{DATA_LIMIT, StoreError, read_bytes};

use crate::layout::MOST_HELD_BYTES;

pub(super) enum Backup {
    Memory(Vec<u8>),
    /// A file with no name, which no one else can write and no crash leaves behind.
    Scratch {
        file: File,
        length: usize,
    },
}

impl Backup {
    /// A copy of the file at `path`, if there is one. A large one goes in the folder `scratch`.
    pub(super) fn of(path: &Path, scratch: &Path) -> Result<Option<Self>, StoreError> {
        let sizes = MOST_HELD_BYTES + 1..=DATA_LIMIT;
        let is_large = fs::metadata(path).is_ok_and(|it| it.is_file() && sizes.contains(&it.len()));
        if is_large && let Ok(copy) = Self::on_disk(path, scratch) {
            return Ok(Some(copy));
        }
        Ok(read_bytes(path, DATA_LIMIT)?.map(Self::Memory))
    }

    fn on_disk(path: &Path, scratch: &Path) -> io::Result<Self> {
        let mut file = tempfile::tempfile_in(scratch)?;
        let length = io::copy(&mut File::open(path)?, &mut file)?;
        let length = usize::try_from(length).map_err(io::Error::other)?;
        Ok(Self::Scratch { file, length })
    }

    /// Brings a large copy up to date by writing only what differs, and says whether it could.
    pub(super) fn update(&mut self, path: &Path) -> bool {
        const STEP: usize = 1 << 14;
        let Self::Scratch { file: copy, length } = self else {
            return false;
        };
        let mut update = || {
            let file = File::open(path)?;
            let size = Some(file.metadata()?.len()).filter(|size| *size <= DATA_LIMIT);
            let size = size.ok_or(io::ErrorKind::FileTooLarge)? as usize;
            let (mut new, mut old) = ([0; STEP], [0; STEP]);
            for start in (0..size).step_by(STEP) {
                let count = STEP.min(size - start);
                let (new, old, at) = (&mut new[..count], &mut old[..count], start as u64);
                file.read_exact_at(new, at)?;
                if copy.read_exact_at(old, at).is_err() || old != new {
                    copy.write_all_at(new, at)?;
                }
            }
            *length = size;
            io::Result::Ok(())
        };
        path.is_file() && update().is_ok()
    }

    pub(super) fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        self.part(0, self.len())
    }

    pub(super) fn equals(&self, other: &[u8]) -> bool {
        const STEP: usize = 1 << 20;
        let agrees = |(index, chunk): (usize, &[u8])| {
            (self.part(index * STEP, chunk.len())).is_ok_and(|part| part == chunk)
        };
        self.len() == other.len() && other.chunks(STEP).enumerate().all(agrees)
    }

    fn len(&self) -> usize {
        match self {
            Self::Memory(bytes) => bytes.len(),
            Self::Scratch { length, .. } => *length,
        }
    }

    fn part(&self, start: usize, length: usize) -> io::Result<Cow<'_, [u8]>> {
        match self {
            Self::Memory(bytes) => Ok(bytes[start..start + length].into()),
            Self::Scratch { file, .. } => {
                let mut bytes = vec![0; length];
                file.read_exact_at(&mut bytes, start as u64)?;
                Ok(bytes.into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_copy_outlives_its_file_and_takes_no_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("data");
        let mut bytes: Vec<_> = (0..=MOST_HELD_BYTES).map(|at| (at % 251) as u8).collect();
        fs::write(&path, &bytes).unwrap();
        let mut copy = Backup::of(&path, folder.path()).unwrap().unwrap();
        fs::write(&path, "[]").unwrap();

        assert!(matches!(copy, Backup::Scratch { .. }));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert!(copy.equals(&bytes) && copy.bytes().unwrap() == bytes);
        *bytes.last_mut().unwrap() ^= 1;
        assert!(!copy.equals(&bytes));

        bytes.extend(b"more");
        fs::write(&path, &bytes).unwrap();
        assert!(copy.update(&path) && copy.equals(&bytes));
    }
}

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
        let copy = Backup::of(&path, folder.path()).unwrap().unwrap();
        fs::write(&path, "[]").unwrap();

        assert!(matches!(copy, Backup::Scratch { .. }));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert!(copy.equals(&bytes) && copy.bytes().unwrap() == bytes);
        *bytes.last_mut().unwrap() ^= 1;
        assert!(!copy.equals(&bytes));
    }
}

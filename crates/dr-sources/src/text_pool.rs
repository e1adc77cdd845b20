//! Holds every text that was read, in bounded memory.
//!
//! A text cannot just be dropped and read again: the file may have changed, and the page may not be
//! in the cache. So the older ones move to a temporary file, which has no name that an agent could open.

use std::collections::VecDeque;
use std::fmt;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};

use dr_text::SourceMap;

use crate::threads::lock;

/// The room for texts that nobody is using. The newest is kept whatever its size.
const MEMORY_BYTES: usize = 32 << 20;

/// Clones share one pool.
#[derive(Clone)]
pub(crate) struct TextPool(Arc<Mutex<State>>);

/// A text in a [`TextPool`].
#[derive(Debug, Clone)]
pub(crate) struct PooledText {
    pool: TextPool,
    id: usize,
    pub(crate) map: Arc<SourceMap>,
}

#[derive(Default)]
struct State {
    room: usize,
    slots: Vec<Slot>,
    /// The slots whose text is in memory, oldest first, and the sum of their lengths.
    loaded: VecDeque<usize>,
    loaded_bytes: usize,
    file: Option<File>,
    file_bytes: u64,
}

struct Slot {
    length: usize,
    text: Option<Arc<str>>,
    /// Where its copy starts in the file.
    offset: Option<u64>,
}

impl TextPool {
    pub(crate) fn new() -> Self {
        Self::with_room(MEMORY_BYTES)
    }

    fn with_room(room: usize) -> Self {
        Self(Arc::new(Mutex::new(State {
            room,
            ..State::default()
        })))
    }

    pub(crate) fn add(&self, text: String, map: SourceMap) -> PooledText {
        let mut state = lock(&self.0);
        let id = state.slots.len();
        state.make_room(text.len());
        state.slots.push(Slot {
            length: text.len(),
            text: None,
            offset: None,
        });
        state.load(id, text);
        PooledText {
            pool: self.clone(),
            id,
            map: Arc::new(map),
        }
    }
}

impl PooledText {
    pub(crate) fn text(&self) -> Result<Arc<str>, String> {
        let mut state = lock(&self.pool.0);
        if let Some(text) = &state.slots[self.id].text {
            return Ok(text.clone());
        }
        let length = state.slots[self.id].length;
        state.make_room(length);
        let text = state.read(self.id);
        let text = text.map_err(|error| format!("its temporary copy is unreadable: {error}"))?;
        Ok(state.load(self.id, text))
    }
}

impl State {
    fn load(&mut self, id: usize, text: String) -> Arc<str> {
        self.loaded.push_back(id);
        self.loaded_bytes += text.len();
        self.slots[id].text.insert(text.into()).clone()
    }

    fn make_room(&mut self, wanted: usize) {
        for _ in 0..self.loaded.len() {
            if self.loaded_bytes + wanted <= self.room {
                return;
            }
            let Some(id) = self.loaded.pop_front() else {
                return;
            };
            // Letting go of a text in use frees nothing. With no room on disk, it stays too.
            let text = self.slots[id].text.as_ref();
            if text.is_some_and(|text| Arc::strong_count(text) == 1) && self.write(id).is_ok() {
                self.slots[id].text = None;
                self.loaded_bytes -= self.slots[id].length;
            } else {
                self.loaded.push_back(id);
            }
        }
    }

    fn write(&mut self, id: usize) -> io::Result<()> {
        let slot = &mut self.slots[id];
        if let (Some(text), None) = (&slot.text, slot.offset) {
            let file = match &mut self.file {
                Some(file) => file,
                none => none.insert(tempfile::tempfile()?),
            };
            file.write_all_at(text.as_bytes(), self.file_bytes)?;
            slot.offset = Some(self.file_bytes);
            self.file_bytes += text.len() as u64;
        }
        Ok(())
    }

    fn read(&self, id: usize) -> io::Result<String> {
        let slot = &self.slots[id];
        let copy = self.file.as_ref().zip(slot.offset);
        let (file, offset) = copy.ok_or(io::ErrorKind::NotFound)?;
        let mut bytes = vec![0; slot.length];
        file.read_exact_at(&mut bytes, offset)?;
        String::from_utf8(bytes).map_err(io::Error::other)
    }
}

impl fmt::Debug for TextPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TextPool").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_text_comes_back_and_memory_stays_within_the_room() {
        let pool = TextPool::with_room(100);
        let text = |n: usize| format!("é{n}").repeat(n % 10);
        let kept = Vec::from_iter((0..50).map(|n| pool.add(text(n), SourceMap::default())));
        for n in (0..150).map(|step| step * 7 % 50) {
            assert_eq!(*kept[n].text().unwrap(), text(n));
            assert!(lock(&pool.0).loaded_bytes <= 100);
        }
        let once: usize = (0..50).map(|n| text(n).len()).sum();
        assert!(lock(&pool.0).file_bytes <= once as u64);
    }

    #[test]
    fn a_text_in_use_is_never_in_memory_twice() {
        let pool = TextPool::with_room(4);
        let first = pool.add("larger than the room".into(), SourceMap::default());
        let in_use = first.text().unwrap();
        pool.add("and so is this".into(), SourceMap::default());
        assert!(Arc::ptr_eq(&first.text().unwrap(), &in_use));
        assert!(lock(&pool.0).file.is_none());
    }
}

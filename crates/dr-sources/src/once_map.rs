use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::Instant;

use crate::threads::lock;

/// How long a failure answers later askers before the work is tried again.
const FAILURE_LIFE: Duration = Duration::from_secs(60);

type Slot<T> = tokio::sync::Mutex<Option<(Result<T, String>, Instant)>>;
/// Each with when it was last asked for.
type Slots<T> = HashMap<String, (Arc<Slot<T>>, Instant)>;

/// Does each piece of work once, however many ask for it at a time.
#[derive(Debug)]
pub(crate) struct OnceMap<T> {
    slots: Mutex<Slots<T>>,
    most: usize,
}

impl<T> Default for OnceMap<T> {
    fn default() -> Self {
        Self::of_at_most(usize::MAX)
    }
}

impl<T> OnceMap<T> {
    /// One that forgets the result asked for longest ago, when it has `most`.
    pub(crate) fn of_at_most(most: usize) -> Self {
        Self {
            slots: Mutex::default(),
            most,
        }
    }

    fn slot(&self, key: &str) -> Arc<Slot<T>> {
        let mut slots = lock(&self.slots);
        if slots.len() >= self.most && !slots.contains_key(key) {
            let idle = slots
                .iter()
                .filter(|(_, (slot, _))| Arc::strong_count(slot) == 1);
            if let Some((oldest, _)) = idle.min_by_key(|(_, (_, asked))| *asked) {
                let oldest = oldest.clone();
                slots.remove(&oldest);
            }
        }
        let now = Instant::now();
        let (slot, asked) = slots
            .entry(key.to_owned())
            .or_insert_with(|| (Arc::default(), now));
        *asked = now;
        slot.clone()
    }
}

impl<T: Clone> OnceMap<T> {
    /// The result for `key`, if it is a success and can be had at once.
    pub(crate) fn ready(&self, key: &str) -> Option<T> {
        let slots = lock(&self.slots);
        let slot = slots.get(key)?.0.try_lock().ok()?;
        slot.as_ref()?.0.as_ref().ok().cloned()
    }

    /// The result for `key`. If the asker who does the work is dropped, the next one takes over.
    pub(crate) async fn get(
        &self,
        key: &str,
        work: impl Future<Output = Result<T, String>>,
    ) -> Result<T, String> {
        let slot = self.slot(key);
        let mut slot = slot.lock().await;
        match &*slot {
            Some((result, at)) if result.is_ok() || at.elapsed() < FAILURE_LIFE => result.clone(),
            _ => slot.insert((work.await, Instant::now())).0.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_failure_is_forgotten_and_a_success_is_not() {
        let map = OnceMap::default();
        let down = Err("down".to_owned());
        assert_eq!(map.get("a", async { down.clone() }).await, down);
        assert_eq!(map.get("a", async { Ok(1) }).await, down);
        tokio::time::advance(FAILURE_LIFE).await;
        assert_eq!(map.get("a", async { Ok(2) }).await, Ok(2));
        tokio::time::advance(FAILURE_LIFE).await;
        assert_eq!(map.get("a", async { Ok(3) }).await, Ok(2));
    }

    #[tokio::test(start_paused = true)]
    async fn a_full_map_forgets_what_was_asked_for_longest_ago() {
        let map = OnceMap::of_at_most(2);
        let mut answers = Vec::new();
        for (turn, key) in ["a", "b", "a", "c", "a", "b"].into_iter().enumerate() {
            answers.extend(map.get(key, async { Ok(turn) }).await);
            tokio::time::advance(Duration::from_secs(1)).await;
        }
        assert_eq!(answers, [0, 1, 0, 3, 0, 5]);
    }

    #[tokio::test(start_paused = true)]
    async fn the_next_asker_takes_over_from_one_that_gave_up() {
        let map = OnceMap::default();
        let first = tokio::time::timeout(FAILURE_LIFE, map.get("a", std::future::pending()));
        let (first, second) = tokio::join!(biased; first, map.get("a", async { Ok(2) }));
        assert!(first.is_err());
        assert_eq!(second, Ok(2));
    }
}

//! Making the next items on a second thread while the first uses the last.

use std::sync::mpsc::sync_channel;
use std::{iter, panic, thread};

/// So many are handed over at a time, since waking a thread costs about as much as making one.
const BATCH: usize = 32;
const BATCHES_WAITING: usize = 2;

/// The same items in the same order. If they are few, or no thread can be had, they are made here.
pub(crate) fn read_ahead<T: Send + 'static>(
    items: impl Iterator<Item = T> + Clone + Send + 'static,
) -> Box<dyn Iterator<Item = T> + Send> {
    if items.size_hint().1.is_some_and(|most| most <= BATCH) {
        return Box::new(items);
    }
    let (sender, batches) = sync_channel(BATCHES_WAITING);
    let mut ahead = items.clone();
    let reader = thread::Builder::new().spawn(move || {
        loop {
            let batch: Vec<_> = ahead.by_ref().take(BATCH).collect();
            if batch.is_empty() || sender.send(batch).is_err() {
                break;
            }
        }
    });
    let Ok(reader) = reader else {
        return Box::new(items);
    };
    // A reader that broke off must not pass for the end of the items.
    let end = iter::once_with(|| match reader.join() {
        Ok(()) => Vec::new(),
        Err(cause) => panic::resume_unwind(cause),
    });
    Box::new(batches.into_iter().chain(end).flatten())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_comes_in_order() {
        for count in [0, BATCH, BATCH + 1, 10 * BATCH] {
            assert!(read_ahead(0..count).eq(0..count));
        }
    }

    #[test]
    #[should_panic(expected = "broken")]
    fn a_panic_does_not_cut_the_items_short() {
        read_ahead((0..99).inspect(|it| assert!(*it < 50, "broken"))).for_each(drop);
    }
}

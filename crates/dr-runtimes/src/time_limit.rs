use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

/// A call's time limit. It stands still while the user is being asked.
#[derive(Debug)]
pub(crate) struct TimeLimit(watch::Sender<State>);

#[derive(Debug, Clone, Copy)]
struct State {
    left: Duration,
    as_of: Instant,
    pauses: usize,
}

impl State {
    fn left_now(&self) -> Duration {
        match self.pauses {
            0 => self.left.saturating_sub(self.as_of.elapsed()),
            _ => self.left,
        }
    }
}

impl TimeLimit {
    pub(crate) fn start(left: Duration) -> Self {
        Self(watch::Sender::new(State {
            left,
            as_of: Instant::now(),
            pauses: 0,
        }))
    }

    pub(crate) fn extend(&self, by: Duration) {
        self.change(|state| state.left = state.left.saturating_add(by));
    }

    /// Stops the clock until the guard is dropped.
    pub(crate) fn pause(&self) -> Pause<'_> {
        self.change(|state| state.pauses += 1);
        Pause(self)
    }

    pub(crate) async fn passed(&self) {
        let mut changes = self.0.subscribe();
        loop {
            let state = *changes.borrow_and_update();
            let left = state.left_now();
            if left.is_zero() {
                return;
            }
            tokio::select! {
                () = tokio::time::sleep(left), if state.pauses == 0 => {}
                _ = changes.changed() => {}
            }
        }
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        self.0.send_modify(|state| {
            (state.left, state.as_of) = (state.left_now(), Instant::now());
            change(state);
        });
    }
}

pub(crate) struct Pause<'a>(&'a TimeLimit);

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.change(|state| state.pauses -= 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn pauses_that_overlap_and_extensions_are_not_counted() {
        let (start, limit) = (Instant::now(), TimeLimit::start(Duration::from_secs(10)));
        let pause = async |from, length| {
            tokio::time::sleep(Duration::from_secs(from)).await;
            let _pause = limit.pause();
            tokio::time::sleep(Duration::from_secs(length)).await;
        };
        limit.extend(Duration::from_secs(5));
        tokio::join!(limit.passed(), pause(2, 100), pause(52, 100));
        assert_eq!(start.elapsed().as_secs(), 10 + 5 + 150);
    }
}

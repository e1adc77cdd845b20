use std::time::{Duration, Instant};

use dr_agent::{CallError, Interrupt};

/// A call's time. Only work is charged to it, not waiting for the user or a rate limit.
pub(crate) struct TimeLeft<'a> {
    left: Duration,
    interrupt: &'a Interrupt,
}

impl<'a> TimeLeft<'a> {
    pub(crate) fn new(left: Duration, interrupt: &'a Interrupt) -> Self {
        Self { left, interrupt }
    }

    pub(crate) fn left(&self) -> Duration {
        self.left
    }

    /// Fails if the call has to end.
    pub(crate) fn check(&self) -> Result<(), CallError> {
        if self.interrupt.is_raised() {
            Err(CallError::Cancelled)
        } else if self.left.is_zero() {
            Err(CallError::TimedOut)
        } else {
            Ok(())
        }
    }

    /// Does `work`, and drops it if the call has to end first.
    pub(crate) async fn limit<T>(&mut self, work: impl Future<Output = T>) -> Result<T, CallError> {
        self.check()?;
        let (left, interrupt) = (self.left, self.interrupt);
        self.charge(async {
            tokio::select! {
                biased;
                () = interrupt.raised() => Err(CallError::Cancelled),
                done = work => Ok(done),
                () = tokio::time::sleep(left) => Err(CallError::TimedOut),
            }
        })
        .await
    }

    /// Does `work`, which ends itself in time.
    pub(crate) async fn charge<T>(&mut self, work: impl Future<Output = T>) -> T {
        let started = Instant::now();
        let done = work.await;
        self.left = self.left.saturating_sub(started.elapsed());
        done
    }

    /// Waits free of charge.
    pub(crate) async fn pause(&self, wait: Duration) -> Result<(), CallError> {
        tokio::select! {
            biased;
            () = self.interrupt.raised() => Err(CallError::Cancelled),
            () = tokio::time::sleep(wait) => Ok(()),
        }
    }
}

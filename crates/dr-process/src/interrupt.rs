use tokio_util::sync::CancellationToken;

/// A request to stop, in two strengths. Clones share their state.
///
/// Once raised, children get SIGTERM and a grace period. Raised again, they are killed at once.
#[derive(Debug, Clone, Default)]
pub struct Interrupt {
    raised: CancellationToken,
    forced: CancellationToken,
}

impl Interrupt {
    /// An interrupt that has not been raised.
    pub fn new() -> Self {
        Self::default()
    }

    /// An interrupt that follows this one, and can also be raised on its own.
    pub fn child(&self) -> Self {
        Self {
            raised: self.raised.child_token(),
            forced: self.forced.child_token(),
        }
    }

    /// Asks for a stop. A second call skips the grace period.
    pub fn raise(&self) {
        if self.is_raised() {
            self.forced.cancel();
        }
        self.raised.cancel();
    }

    /// Whether a stop has been asked for.
    pub fn is_raised(&self) -> bool {
        self.raised.is_cancelled()
    }

    /// Completes when a stop is asked for.
    pub async fn raised(&self) {
        self.raised.cancelled().await;
    }

    /// Completes when a stop is asked for a second time.
    pub async fn forced(&self) {
        self.forced.cancelled().await;
    }
}

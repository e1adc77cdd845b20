//! Doing without sources, and so without an async runtime.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use dr_agent::{Source, Sources, async_trait};

/// Sources of which nothing can be told, so that what was last found of each quote stands.
#[derive(Debug, Clone, Copy)]
pub struct Unread;

#[async_trait]
impl Sources for Unread {
    async fn read(&self, _: &str) -> Source {
        Source::Unavailable("it was not read".into())
    }

    fn documents(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Finishes `work`, which must wait for nothing but [`Unread`].
pub(crate) fn finish<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(done) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return done;
        }
    }
}

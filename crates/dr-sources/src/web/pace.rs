//! Politeness: one request at a time to each host, with a pause in between.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;
use url::Url;

use crate::threads::lock;

/// If a host wants a longer pause, its pages are unavailable meanwhile, so that tasks go on.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 60 * 60);

/// When each host may be asked again.
#[derive(Debug, Default)]
pub(super) struct Pace(Mutex<HashMap<String, Arc<tokio::sync::Mutex<Instant>>>>);

/// The right to ask a host. Its pause starts when it is dropped.
pub(super) struct Turn {
    free_at: OwnedMutexGuard<Instant>,
    pub(super) pause: Duration,
}

impl Pace {
    pub(super) async fn turn(&self, url: &Url, pause: Duration) -> Result<Turn, String> {
        let host = url.host_str().unwrap_or_default();
        let queue = lock(&self.0)
            .entry(host.to_owned())
            .or_insert_with(|| Arc::new(Instant::now().into()))
            .clone();
        let free_at = queue.lock_owned().await;
        let wait = free_at.saturating_duration_since(Instant::now());
        if wait > LONGEST_WAIT {
            let seconds = wait.as_secs();
            return Err(format!("{host} asked for a pause; {seconds} s are left"));
        }
        tokio::time::sleep(wait).await;
        Ok(Turn { free_at, pause })
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        *self.free_at = Instant::now() + self.pause.min(LONGEST_PAUSE);
    }
}

/// The pause that a `Retry-After` header asks for, in seconds or until a date.
pub(super) fn retry_after(header: &str, now: Timestamp) -> Option<Duration> {
    if let Ok(seconds) = header.trim().parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header);
    let pause = date.ok()?.duration_since(now);
    Some(pause.try_into().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn each_host_has_its_own_queue_and_pause() {
        let (pace, start) = (Pace::default(), Instant::now());
        let second = Duration::from_secs(1);
        let visit = async |url: &str, pause| {
            let _turn = pace.turn(&url.parse().unwrap(), pause).await?;
            let at = start.elapsed().as_secs();
            tokio::time::sleep(second).await;
            Ok::<_, String>(at)
        };
        let (first, other, next, late) = tokio::join!(
            biased;
            visit("http://a.test/1", second * 2),
            visit("http://b.test/1", second),
            visit("https://a.test/2", Duration::MAX),
            visit("http://a.test/3", second),
        );
        assert_eq!([first, other, next], [Ok(0), Ok(0), Ok(3)]);
        assert!(late.unwrap_err().contains("asked for a pause"));
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2030-01-01T00:00:00Z".parse().unwrap();
        let seconds = |header| retry_after(header, now).map(|pause| pause.as_secs());
        assert_eq!(seconds("7"), Some(7));
        assert_eq!(seconds("Tue, 01 Jan 2030 00:02:00 GMT"), Some(120));
        assert_eq!(seconds("Mon, 31 Dec 2029 00:00:00 GMT"), Some(0));
        assert_eq!(seconds("soon"), None);
    }
}

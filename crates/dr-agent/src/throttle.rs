//! When to wait for a rate limit, and when to give up. Pure: time comes in as an argument.

use std::time::Duration;

use jiff::SignedDuration;

const MOST_LIMITS: u32 = 3;
/// Enough that a night of calls outlasts a service that fails one request in five.
const MOST_OVERLOADS: u32 = 8;
/// Overloads pass quickly, so their waits start at this fraction of a rate limit's.
const OVERLOAD_WAIT_DIVISOR: u32 = 32;
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
const LONGEST_RESET: Duration = Duration::from_secs(12 * 60 * 60);

/// How a [`Dispatcher`](crate::Dispatcher) treats rate limits.
///
/// The third limit of a run halts it, and so does a wait of over 15 minutes. Overloads, server
/// errors and lost connections are counted apart, and halt it at the eighth with no reply between.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RateLimitPolicy {
    /// The first wait when the service states none. It doubles each time. A minute by default.
    /// After an overload the first wait is a 32nd of this.
    pub first_wait: Duration,
    /// Sit out a stated wait of up to 12 hours, and count it toward no limit. Other limits then
    /// count only in a row.
    pub wait_for_reset: bool,
}

impl Default for RateLimitPolicy {
    fn default() -> Self {
        Self {
            first_wait: Duration::from_secs(60),
            wait_for_reset: false,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Wait {
        wait: Duration,
        until_reset: bool,
    },
    /// Another call met the same limit first.
    ShareWait,
    GiveUp(String),
}

/// Why a service did not take a call.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Refusal {
    /// The wait that it asked for.
    pub(crate) stated: Option<Duration>,
    pub(crate) is_overload: bool,
}

/// How many waits had begun when a call started.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Round(u32);

#[derive(Debug, Default)]
pub(crate) struct Throttle {
    pub(crate) policy: RateLimitPolicy,
    round: Round,
    limits: u32,
    overloads: u32,
    closed_until: Duration,
}

impl Throttle {
    /// The round of a call that starts at `now`, or how long it has yet to wait.
    pub(crate) fn admit(&self, now: Duration) -> Result<Round, Duration> {
        match self.closed_until.saturating_sub(now) {
            Duration::ZERO => Ok(self.round),
            left => Err(left),
        }
    }

    pub(crate) fn answered(&mut self) {
        self.overloads = 0;
        if self.policy.wait_for_reset {
            self.limits = 0;
        }
    }

    pub(crate) fn refused(
        &mut self,
        round: Round,
        Refusal {
            stated,
            is_overload,
        }: Refusal,
        now: Duration,
    ) -> Verdict {
        let is_first = round == self.round;
        let (first_wait, count) = match is_overload {
            true => (
                self.policy.first_wait / OVERLOAD_WAIT_DIVISOR,
                self.overloads,
            ),
            false => (self.policy.first_wait, self.limits),
        };
        let doubled = first_wait.saturating_mul(1 << count.min(MOST_OVERLOADS));
        let wait = stated.unwrap_or(if is_first { doubled } else { Duration::ZERO });
        let is_long = wait > LONGEST_WAIT;
        if is_long && (!self.policy.wait_for_reset || wait > LONGEST_RESET) {
            let seconds = i64::try_from(wait.as_secs()).unwrap_or(i64::MAX);
            let wait = SignedDuration::from_secs(seconds);
            return Verdict::GiveUp(format!("rate limited for the next {wait:#}"));
        }
        // Only a stated reset is exempt, or a service that always refuses would never end the run.
        let until_reset = is_long && stated.is_some();
        let was_closed_for = self.closed_until.saturating_sub(now);
        self.closed_until = self.closed_until.max(now.saturating_add(wait));
        if !is_first && (!until_reset || was_closed_for > LONGEST_WAIT) {
            return Verdict::ShareWait;
        }
        self.round.0 += 1;
        self.limits += u32::from(!until_reset && !is_overload);
        self.overloads += u32::from(!until_reset && is_overload);
        if self.overloads >= MOST_OVERLOADS {
            return Verdict::GiveUp(format!(
                "the service failed {MOST_OVERLOADS} times in a row"
            ));
        }
        if self.limits >= MOST_LIMITS {
            return Verdict::GiveUp(format!("rate limited {MOST_LIMITS} times"));
        }
        Verdict::Wait { wait, until_reset }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn minutes(count: u64) -> Duration {
        Duration::from_secs(count * 60)
    }

    fn limit(stated: Option<Duration>) -> Refusal {
        Refusal {
            stated,
            is_overload: false,
        }
    }

    fn wait(count: u64, until_reset: bool) -> Verdict {
        let wait = minutes(count);
        Verdict::Wait { wait, until_reset }
    }

    /// Refuses one call after another, each as soon as it may start.
    fn verdicts(wait_for_reset: bool, stated: &[Option<u64>]) -> Vec<Verdict> {
        let mut throttle = Throttle::default();
        throttle.policy.wait_for_reset = wait_for_reset;
        let refuse = |stated: &Option<u64>| {
            let now = throttle.closed_until;
            throttle.refused(
                throttle.admit(now).unwrap(),
                limit(stated.map(minutes)),
                now,
            )
        };
        stated.iter().map(refuse).collect()
    }

    #[test]
    fn waits_double_and_the_third_limit_gives_up() {
        let give_up = Verdict::GiveUp("rate limited 3 times".into());
        assert_eq!(
            verdicts(false, &[None; 3]),
            [wait(1, false), wait(2, false), give_up]
        );
    }

    #[test]
    fn a_stated_wait_is_obeyed_up_to_fifteen_minutes() {
        let give_up = Verdict::GiveUp("rate limited for the next 16m".into());
        assert_eq!(
            verdicts(false, &[Some(15), Some(16)]),
            [wait(15, false), give_up]
        );
    }

    #[test]
    fn waits_for_a_reset_count_toward_nothing_but_end_at_twelve_hours() {
        let mut all = verdicts(true, &[Some(300), Some(300), Some(720), None, Some(721)]);
        assert!(matches!(all.pop(), Some(Verdict::GiveUp(_))));
        assert_eq!(
            all,
            [
                wait(300, true),
                wait(300, true),
                wait(720, true),
                wait(1, false)
            ]
        );
    }

    #[test]
    fn calls_refused_together_count_once() {
        let mut throttle = Throttle::default();
        let now = Duration::ZERO;
        let round = throttle.admit(now).unwrap();
        assert_eq!(throttle.refused(round, limit(None), now), wait(1, false));
        for stated in [None, Some(minutes(4)), None] {
            assert_eq!(
                throttle.refused(round, limit(stated), now),
                Verdict::ShareWait
            );
        }
        assert_eq!(throttle.admit(minutes(1)), Err(minutes(3)));
    }
}

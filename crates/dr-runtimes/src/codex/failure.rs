//! What a failed Codex turn means. The program gives no code, only a message.

use std::time::Duration;

use dr_agent::CallError;
use jiff::ZonedDateTime;
use jiff::civil::{DateTime, Time};

use crate::words::{mentions, reported};

const UNUSABLE: [&str; 8] = [
    "api key",
    "quota exceeded",
    "insufficient_quota",
    "out of credits",
    "upgrade to plus",
    "sign in again",
    "not logged in",
    "missing environment variable",
];
/// Providers word it differently, and the program passes on only their words.
const NO_SUCH_MODEL: [&str; 5] = [
    "not exist",
    "not found",
    "not_found",
    "not supported",
    "no access",
];
const LIMITS: [&str; 2] = ["usage limit", "rate limit"];
const PASSING: [&str; 7] = [
    "at capacity",
    "high demand",
    "overloaded",
    "connection failed",
    "stream disconnected",
    "error sending request",
    "timed out",
];

pub(super) fn classify(said: &str, now: &ZonedDateTime) -> CallError {
    let (message, retry_after) = (reported("codex", said), reset(said, now));
    // A usage limit's message also offers things to buy, so its stated reset comes first.
    if retry_after.is_none() && needs_a_person(said) {
        CallError::Unusable(message)
    } else if retry_after.is_some() || is_a_limit(said) {
        CallError::rate_limited_for(message, retry_after)
    } else if will_pass(said) {
        CallError::overloaded(message, None)
    } else {
        CallError::Crashed(message)
    }
}

fn needs_a_person(said: &str) -> bool {
    match status(said) {
        Some(401..=404) => true,
        Some(408 | 429 | 500..) => false,
        _ => {
            mentions(said, &UNUSABLE)
                || mentions(said, &["model"]) && mentions(said, &NO_SUCH_MODEL)
        }
    }
}

fn is_a_limit(said: &str) -> bool {
    status(said).map_or_else(|| mentions(said, &LIMITS), |status| status == 429)
}

pub(super) fn will_pass(said: &str) -> bool {
    match status(said) {
        Some(status) => matches!(status, 408 | 429 | 500..),
        None => mentions(said, &LIMITS) || mentions(said, &PASSING),
    }
}

/// The cause in `Reconnecting... 3/5 (cause)`.
pub(super) fn retried_cause(said: &str) -> Option<&str> {
    let counted = said.strip_prefix("Reconnecting...")?;
    counted.split_once('(')?.1.strip_suffix(')')
}

pub(super) fn status(said: &str) -> Option<u16> {
    let labels = ["unexpected status ", "last status: "];
    let (_, rest) = labels.iter().find_map(|label| said.split_once(label))?;
    rest.get(..3)?.parse().ok()
}

/// The wait until `try again at 7:18 AM.` or `try again at Dec 29th, 2026 10:24 PM.`
fn reset(said: &str, now: &ZonedDateTime) -> Option<Duration> {
    let (_, stated) = said.rsplit_once("ry again at ")?;
    let stated = stated.split('.').next()?;
    let at = match stated.split_once(',') {
        Some((day, rest)) => {
            let day = day.trim_end_matches(char::is_alphabetic);
            DateTime::strptime("%b %d %Y %I:%M %p", format!("{day}{rest}")).ok()?
        }
        None => (now.date()).to_datetime(Time::strptime("%I:%M %p", stated).ok()?),
    };
    let wait = now.duration_until(&at.to_zoned_datetime(now.time_zone().clone()).ok()?);
    // The seconds are left out, so the reset may be up to a minute later.
    Some(Duration::try_from(wait).unwrap_or_default() + Duration::from_secs(60))
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use jiff::tz::{TimeZone, offset};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn now() -> ZonedDateTime {
        let morning = date(2030, 12, 20).at(7, 0, 0, 0);
        morning
            .to_zoned_datetime(TimeZone::fixed(offset(-5)))
            .unwrap()
    }

    fn kind(said: &str) -> String {
        match classify(said, &now()) {
            CallError::RateLimited { retry_after, .. } => {
                format!("wait {:?}", retry_after.map(|wait| wait.as_secs() / 60))
            }
            CallError::Unusable(_) => "unusable".into(),
            _ => "crashed".into(),
        }
    }

    #[test]
    fn each_failure_has_its_kind() {
        for (said, expected) in [
            ("exceeded retry limit, last status: 429", "wait None"),
            ("unexpected status 529 <unknown>", "wait None"),
            ("Selected model is at capacity.", "wait None"),
            ("Connection failed: error sending request", "wait None"),
            ("usage limit. Try again later.", "wait None"),
            ("usage limit, or try again at 7:18 AM.", "wait Some(19)"),
            ("usage limit. Try again at 6:59 AM.", "wait Some(1)"),
            (
                "Upgrade to Plus, or try again at 1:00 PM.",
                "wait Some(361)",
            ),
            ("unexpected status 401 Unauthorized: rate limit", "unusable"),
            ("unexpected status 404 Not Found", "unusable"),
            ("Quota exceeded. Check your plan.", "unusable"),
            ("ran out of room in the model's context window", "crashed"),
            ("The 'x' model is not supported on this plan", "unusable"),
            ("", "crashed"),
        ] {
            assert_eq!(kind(said), expected, "{said}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_stated_date_is_read_back(minutes in 0u64..60_000, suffix in "st|nd|rd|th") {
            let at = &now() + Duration::from_secs(minutes * 60);
            let stated = at.strftime(&format!("%b %-d{suffix}, %Y %-I:%M %p")).to_string();
            let said = format!("usage limit. Try again at {stated}.");
            prop_assert_eq!(kind(&said), format!("wait Some({})", minutes + 1));
        }

        #[test]
        fn any_message_stays_one_line(said in "(try again at |last status: |\n|.){0,20}") {
            prop_assert!(!classify(&said, &now()).to_string().contains('\n'));
        }
    }
}

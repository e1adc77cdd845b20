//! What an agent's error in answer to a prompt means. The protocol leaves the codes open.

use std::time::Duration;

use dr_agent::CallError;
use serde_json::Value;

use crate::words::{mentions, reported};

const AUTHENTICATION_REQUIRED: i64 = -32000;

/// These come with a status that misleads, or with none.
const NO_CREDIT: [&str; 2] = ["insufficient_quota", "credit balance"];
const SET_UP: [&str; 10] = [
    "api key",
    "api_key",
    "unauthorized",
    "authentication",
    "providerautherror",
    "is not found",
    "was not found",
    "model not found",
    "modelnotfound",
    "does not exist",
];
const LIMITED: [&str; 4] = ["rate limit", "rate_limit", "too many requests", "quota"];
const FAILING: [&str; 8] = [
    "overloaded",
    "unavailable",
    "internal server error",
    "bad gateway",
    "fetch failed",
    "connect",
    "socket",
    "timed out",
];

/// The error's message, with any details.
pub(super) fn words(error: &Value) -> String {
    let parts = [
        &error["message"],
        &error["data"],
        &error["data"]["details"],
        &error["data"]["errorName"],
    ];
    let parts: Vec<_> = parts.into_iter().filter_map(Value::as_str).collect();
    parts.join(": ")
}

/// `code` is the provider's HTTP status if that is known, and otherwise the JSON-RPC code.
pub(super) fn classify(agent: &str, code: Option<i64>, said: &str) -> CallError {
    let (message, wait) = (reported(agent, said), stated_wait(said));
    match code.unwrap_or_default() {
        AUTHENTICATION_REQUIRED | 401..=404 => CallError::Unusable(message),
        _ if wait.is_none() && mentions(said, &NO_CREDIT) => CallError::Unusable(message),
        429 => CallError::rate_limited_for(message, wait),
        _ if wait.is_none() && mentions(said, &SET_UP) => CallError::Unusable(message),
        408 | 500..=599 => CallError::overloaded(message, wait),
        400..=499 => CallError::Crashed(message),
        _ if mentions(said, &LIMITED) => CallError::rate_limited_for(message, wait),
        _ if mentions(said, &FAILING) => CallError::overloaded(message, wait),
        _ => CallError::Crashed(message),
    }
}

/// The wait in `Suggested retry after 3600s.` or `Please retry in 1.5s.`
fn stated_wait(said: &str) -> Option<Duration> {
    let labels = ["retry after ", "retry in "];
    let (_, rest) = labels.iter().find_map(|label| said.split_once(label))?;
    let (seconds, _) = rest.split_once('s')?;
    Duration::try_from_secs_f64(seconds.trim().parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_failure_has_its_kind() {
        for (code, said, expected) in [
            (-32000, "log in", "unusable"),
            (400, "API key not valid", "unusable"),
            (500, "models/x is not found", "unusable"),
            (400, "The input is too long", "crashed"),
            (429, "Suggested retry after 3600s.", "limited Some(3600s)"),
            (429, "Please retry in 1.5s.", "limited Some(1.5s)"),
            (429, "Too fast for this API key", "limited None"),
            (503, "", "overloaded"),
            (-32603, "Internal error: Rate limit reached", "limited None"),
            (
                -32603,
                "Internal error: Cannot connect to API",
                "overloaded",
            ),
            (-32603, "Internal error: no idea", "crashed"),
        ] {
            let kind = match classify("it", Some(code), said) {
                CallError::Unusable(_) => "unusable".into(),
                CallError::RateLimited {
                    is_overload: true, ..
                } => "overloaded".into(),
                CallError::RateLimited { retry_after, .. } => format!("limited {retry_after:?}"),
                _ => "crashed".to_owned(),
            };
            assert_eq!(kind, expected, "{said}");
        }
    }
}

//! What a server's error response means for the call.

use std::time::Duration;

use dr_agent::CallError;
use jiff::Timestamp;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::turn::{Flaw, Outcome};

const MESSAGE_CHARS: usize = 400;

// Servers share no error codes for these cases, and the status misleads, so the words decide.

/// Sent with 400 or 429, yet no wait cures them.
const NO_CREDIT: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "credit balance is too low",
    "billing_error",
    "spend_limit",
    "organization_usage_limit_exceeded",
    "reached your specified",
];
/// Sent with 400 or 500, and the same for every call.
const BAD_SETUP: &[&str] = &[
    "model_not_found",
    "invalid model",
    "not a valid model",
    "api key",
    "api_key",
    "api-key",
    "authentication",
    "unauthenticated",
    "failed_precondition",
    "deploymentnotfound",
    "unsupported_parameter",
    "does not support chat",
    "does not support function",
    "function calling is not enabled",
    "tools are not supported",
    "tool use is not supported",
    "tool calling is not supported",
    "--tool-call-parser",
    "does not support tools",
    "--enable-auto-tool-choice",
    "--jinja",
];
/// A server that says so of a 500 expects the same request to work later.
const PASSING: &[&str] = &["temporarily", "try again later", "unavailable, try again"];
const MODERATED: &[&str] = &["input was flagged", "flagged_input"];
const CONTEXT_FULL: &[&str] = &[
    "context_length",
    "context length",
    "context limit",
    "context size",
    "context window",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "maximum model length",
];
/// Local servers parse the model's tool calls, and blame themselves with a 500 when they cannot.
const BAD_TOOL_CALL: &[&str] = &[
    "failed to parse tool call",
    "failed to parse input at pos",
    "does not match the expected",
    "error parsing tool call",
    "tool_use_failed",
    "xml syntax error",
];

/// An error response.
pub(crate) struct Refusal<'a> {
    pub(crate) server: &'a str,
    pub(crate) status: u16,
    pub(crate) body: &'a str,
    pub(crate) retry_after: Option<Duration>,
    /// Whether it answers a Chat Completions request, as local servers get.
    pub(crate) is_chat: bool,
}

impl Refusal<'_> {
    /// What the conversation can recover from, or how the call ends.
    pub(crate) fn meaning(&self) -> Result<Outcome, CallError> {
        let message = format!("{} answered {}: {}", self.server, self.status, self.words());
        let body = servers_words(self.body);
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
        let retry_after = self.retry_after;
        match self.status {
            // OpenRouter sends these for one input, and for too many calls at once.
            403 if says(MODERATED) => Err(CallError::Crashed(message)),
            402 if retry_after.is_some() => Err(CallError::rate_limited_for(message, retry_after)),
            300..=399 | 401..=405 | 407 | 410 | 501 => Err(CallError::Unusable(message)),
            400 | 429 if retry_after.is_none() && says(NO_CREDIT) => {
                Err(CallError::Unusable(message))
            }
            400 | 500 if says(BAD_TOOL_CALL) => Ok(Outcome::Spoiled(Flaw::Malformed)),
            400 | 422 | 500 if says(CONTEXT_FULL) || counts_too_many_tokens(&body) => {
                Ok(Outcome::ContextFull(message))
            }
            429 if is_over_limit_alone(&body) => Ok(Outcome::ContextFull(message)),
            500 if says(PASSING) => Err(CallError::overloaded(message, retry_after)),
            400 | 422 | 500 if says(BAD_SETUP) => Err(CallError::Unusable(message)),
            413 => Ok(Outcome::ContextFull(message)),
            500 if self.is_chat && retry_after.unwrap_or_default().is_zero() => Ok(
                Outcome::InternalError(CallError::overloaded(message, retry_after)),
            ),
            429 if !says(&["overloaded"]) => Err(CallError::rate_limited_for(message, retry_after)),
            408 | 409 | 425 | 429 | 500.. => Err(CallError::overloaded(message, retry_after)),
            _ => Err(CallError::Crashed(message)),
        }
    }

    fn words(&self) -> String {
        let json: Value = serde_json::from_str(self.body).unwrap_or_default();
        let places = [
            "/error/message",
            "/error",
            "/message",
            "/detail",
            "/0/error/message",
        ];
        let said = places
            .iter()
            .find_map(|place| json.pointer(place)?.as_str());
        match dr_text::one_line(&dr_text::truncate(said.unwrap_or(self.body), MESSAGE_CHARS)) {
            words if words.is_empty() => "no reason given".into(),
            words => words,
        }
    }
}

/// `body` in lower case, less what it repeats of the request or of the model's output. Those may
/// hold any phrase.
pub(crate) fn servers_words(body: &str) -> String {
    let Ok(mut json) = serde_json::from_str::<Value>(body) else {
        return body.to_lowercase();
    };
    drop_echoes(&mut json);
    json.to_string().to_lowercase()
}

fn drop_echoes(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(drop_echoes),
        Value::Object(fields) => {
            fields.retain(|name, _| !matches!(name.as_str(), "input" | "failed_generation"));
            fields.values_mut().for_each(drop_echoes);
        }
        _ => {}
    }
}

/// Whether the words set a number of input tokens against a limit, however they put it.
fn counts_too_many_tokens(body: &str) -> bool {
    let says = |words: &[&str]| words.iter().any(|word| body.contains(word));
    says(&["token"])
        && says(&["input", "prompt", "message length", "messages"])
        && says(&["exceed", "too long", "too large", "too many", "longer than"])
}

/// Whether one request asks for more than a limit allows in all, so that no wait can cure it.
fn is_over_limit_alone(body: &str) -> bool {
    let number_after = |label: &str| {
        body.match_indices(label).find_map(|(at, _)| {
            let rest = body[at + label.len()..].trim_start_matches([':', ' ', '~']);
            let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
            digits.parse::<u64>().ok()
        })
    };
    match (number_after("limit"), number_after("requested")) {
        (Some(limit @ 1..), Some(requested)) => body.contains("token") && requested > limit,
        _ => body.contains("request too large"),
    }
}

/// The wait that a response asks for: in milliseconds, in seconds, or until a date.
pub(crate) fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let seconds = |name, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
    };
    seconds("retry-after-ms", 0.001)
        .or_else(|| seconds("retry-after", 1.0))
        .or_else(|| {
            let until = jiff::fmt::rfc2822::parse(header("retry-after")?).ok()?;
            Some(
                until
                    .timestamp()
                    .duration_since(now)
                    .try_into()
                    .unwrap_or_default(),
            )
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn class(status: u16, body: &str) -> &'static str {
        match (Refusal {
            server: "it",
            status,
            body,
            retry_after: None,
            is_chat: false,
        })
        .meaning()
        {
            Ok(Outcome::ContextFull(_)) => "full",
            Ok(_) => "spoiled",
            Err(CallError::Unusable(_)) => "unusable",
            Err(CallError::RateLimited { .. }) => "wait",
            Err(_) => "crashed",
        }
    }

    #[test]
    fn errors_are_told_apart() {
        for (status, body, expected) in [
            (401, "", "unusable"),
            (404, r#"{"error":"model 'x' not found"}"#, "unusable"),
            (307, "", "unusable"),
            (400, "Your credit balance is too low", "unusable"),
            (
                429,
                r#"{"error":{"type":"insufficient_quota"}}"#,
                "unusable",
            ),
            (
                429,
                r#"{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}"#,
                "unusable",
            ),
            (400, "gemma does not support tools", "unusable"),
            (429, "reduce the context length or wait", "wait"),
            (529, "", "wait"),
            (502, "<html>Bad Gateway</html>", "wait"),
            (400, "prompt is too long: 9 tokens > 8 maximum", "full"),
            (
                400,
                r#"{"error":{"code":"context_length_exceeded"}}"#,
                "full",
            ),
            (400, "request exceeds the available context size", "full"),
            (413, "", "full"),
            (
                400,
                "The input token count (9) exceeds the maximum (8).",
                "full",
            ),
            (429, "tokens per min: Limit 300, Requested 360.", "full"),
            (
                429,
                "tokens per min: Limit 300, Used 200, Requested 160.",
                "wait",
            ),
            (
                400,
                "API key expired. Please renew the API key.",
                "unusable",
            ),
            (
                500,
                "Failed to parse tool call arguments as JSON",
                "spoiled",
            ),
            (400, "tools.0: bad schema", "crashed"),
            (500, "Authentication is temporarily unavailable", "wait"),
            (422, r#"{"detail":[{"input":"an API key"}]}"#, "crashed"),
        ] {
            assert_eq!(class(status, body), expected, "{status} {body}");
        }
    }

    #[test]
    fn retry_after_comes_in_three_forms() {
        let now = "2030-01-01T00:00:00Z".parse().unwrap();
        for (name, value, millis) in [
            ("retry-after", "7", Some(7000)),
            ("retry-after", "1.5", Some(1500)),
            ("retry-after-ms", "250", Some(250)),
            ("retry-after", "Tue, 01 Jan 2030 00:01:00 GMT", Some(60_000)),
            ("retry-after", "Mon, 31 Dec 2029 00:00:00 GMT", Some(0)),
            ("retry-after", "-1", None),
            ("retry-after", "NaN", None),
            ("retry-after", "soon", None),
        ] {
            let mut headers = HeaderMap::new();
            headers.insert(name, value.parse().unwrap());
            assert_eq!(
                retry_after(&headers, now),
                millis.map(Duration::from_millis),
                "{value}"
            );
        }
    }
}

//! Keys and tokens in text.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

static SECRET: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?-u:\b)(?:sk-[A-Za-z0-9_-]{20,}|gh[pousr]_[A-Za-z0-9]{36,}|AKIA[0-9A-Z]{16})").ok()
});

/// Replaces every key or token in `text` with `[redacted]`.
pub fn redact_secrets(text: &str) -> Cow<'_, str> {
    match &*SECRET {
        Some(secret) => secret.replace_all(text, "[redacted]"),
        None => Cow::Borrowed(text),
    }
}

//! One pass over the bytes, with nothing to compile or set up, so the first call is as cheap as any.

use std::borrow::Cow;

use super::found::Secret;
use super::looks::run;
use super::{context, provider};

/// What stands where a secret stood.
pub const REDACTED: &str = "[redacted]";

/// The credentials in `text`, in order and without overlap.
///
/// It finds the keys and tokens of well-known providers, private key blocks, passwords in URLs,
/// `Bearer` and `Basic` credentials, and random-looking values assigned to a name such as `api_key`.
/// A name alone is no secret, nor is a placeholder such as `sk-your-key-here` or `${TOKEN}`.
///
/// ```
/// let text = "DATABASE_URL=postgres://app:t4Kq9zLw@db/app\nlet private_key = load_key(path);";
/// let secrets = dr_text::find_secrets(text);
/// assert_eq!(secrets.len(), 1);
/// assert_eq!(secrets[0].kind, "password in a URL");
/// assert_eq!(&text[secrets[0].range.clone()], "t4Kq9zLw");
/// ```
pub fn find_secrets(text: &str) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let mut secrets = Vec::new();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let (found, step) = match byte {
            // In JSON, `\n` is a line break and not the first letter of a word.
            b'\\' if matches!(bytes.get(at + 1), Some(b'n' | b'r' | b't')) => (None, 2),
            b'-' if bytes[at..].starts_with(b"-----BEGIN ") => (context::private_key(text, at), 1),
            b':' if bytes[at..].starts_with(b"://") => (context::url_password(text, at + 3), 3),
            _ if byte.is_ascii_alphanumeric() => {
                let word = at..at + run(&text[at..], "_-").len();
                let found = provider::key(text, at)
                    .or_else(|| context::authorization(text, word.clone()))
                    .or_else(|| context::assignment(text, word.clone()));
                (found, word.len())
            }
            _ => (None, 1),
        };
        at = found.as_ref().map_or(at + step, |secret| secret.range.end);
        secrets.extend(found);
    }
    secrets
}

/// Replaces everything that [`find_secrets`] finds with `[redacted]`.
///
/// A [`Redactor`](crate::Redactor) also hides the values that it knows, and keeps every line's place.
pub fn redact_secrets(text: &str) -> Cow<'_, str> {
    let secrets = find_secrets(text);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    for Secret { range, .. } in secrets {
        redacted.push_str(&text[copied..range.start]);
        redacted.push_str(REDACTED);
        copied = range.end;
    }
    redacted.push_str(&text[copied..]);
    Cow::Owned(redacted)
}

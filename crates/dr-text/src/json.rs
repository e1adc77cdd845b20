//! Taking the JSON out of a model's reply.

mod error;
mod parse;
mod scan;

use serde_json::Value;

pub use error::JsonError;
pub use parse::{JSON_DEPTH_LIMIT, parse_json};
use scan::{Candidate, Prominence, Scanner};

/// The JSON value that `text` answers with: all of it, or an object or array inside prose or a fence.
///
/// Of several, the last that is fenced or has its lines to itself wins, else the longest. A citation
/// such as `[1]` is no answer. Time is linear in the length of `text`.
///
/// # Errors
///
/// Nothing is repaired. If the answer is cut off or malformed, neither a complete value inside it
/// nor an earlier draft is returned in its place.
///
/// ```
/// use dr_text::{JsonError, extract_json};
///
/// assert_eq!(extract_json(r#"See [1]. I found {"ok": true}."#)?["ok"], true);
/// assert_eq!(extract_json(r#"[{"ok": true}, {"ok": fa"#), Err(JsonError::CutOff));
/// # Ok::<(), JsonError>(())
/// ```
pub fn extract_json(text: &str) -> Result<Value, JsonError> {
    extract_json_where(text, |_| true)
}

/// Like [`extract_json`], but passes over the values that `accept` refuses.
///
/// `accept` sees only outermost values, never their members.
///
/// # Errors
///
/// As for [`extract_json`], and [`JsonError::Invalid`] if every value was refused.
pub fn extract_json_where(text: &str, accept: impl Fn(&Value) -> bool) -> Result<Value, JsonError> {
    let wrong_shape = || JsonError::Invalid("it is not in the shape that was asked for".into());
    let text = text.trim_start_matches('\u{FEFF}');
    if let Ok(value) = parse_json(text) {
        return if accept(&value) {
            Ok(value)
        } else {
            Err(wrong_shape())
        };
    }
    let mut best: Option<Candidate> = None;
    let mut refused = false;
    for candidate in Scanner::new(text) {
        if best.as_ref().is_some_and(|best| !beats(&candidate, best)) {
            continue;
        }
        match &candidate.value {
            Ok(value) if !accept(value) => refused = true,
            _ => best = Some(candidate),
        }
    }
    match best {
        Some(best) => best.value,
        None if refused => Err(wrong_shape()),
        None => Err(JsonError::NotFound),
    }
}

fn beats(later: &Candidate, earlier: &Candidate) -> bool {
    match (later.place, earlier.place) {
        (Prominence::Block, _) => true,
        (a, b) if a == b => later.length >= earlier.length,
        (a, b) => a > b,
    }
}

use std::time::Duration;

use jiff::{SignedDuration, Span, SpanRelativeTo};

/// Text that is not a duration.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected a duration such as 500ms, 90s, 10m or 1h30m")]
#[non_exhaustive]
pub struct ParseDurationError;

/// Reads a flag's value such as `90s`, `10m`, `1h30m` or `2d`. A bare number is seconds.
///
/// # Errors
///
/// If the text has another form, is negative, or counts in months or years.
pub fn parse_duration(text: &str) -> Result<Duration, ParseDurationError> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => (text.parse::<Span>())
            .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
            .and_then(Duration::try_from)
            .ok(),
    };
    duration.ok_or(ParseDurationError)
}

/// A duration for people, such as `1m 30s`: to the second, or the millisecond if under one.
pub fn show_duration(duration: Duration) -> String {
    let shown = match i64::try_from(duration.as_secs()).unwrap_or(i64::MAX) {
        0 => SignedDuration::from_millis(duration.subsec_millis().into()),
        seconds => SignedDuration::from_secs(seconds),
    };
    format!("{shown:#}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_people_write_them() {
        for (text, shown) in [
            ("90", "1m 30s"),
            ("0.25", "250ms"),
            ("0", "0s"),
            ("500ms", "500ms"),
            ("1h30m", "1h 30m"),
            ("1.5h", "1h 30m"),
            ("2d", "48h"),
            ("10 minutes", "10m"),
        ] {
            assert_eq!(
                parse_duration(text).map(show_duration),
                Ok(shown.into()),
                "{text}"
            );
        }
        for bad in ["", "-1", "-5m", "NaN", "inf", "1e99", "soon", "1mo"] {
            assert!(parse_duration(bad).is_err(), "{bad}");
        }
    }
}

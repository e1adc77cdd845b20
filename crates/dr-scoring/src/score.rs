//! Verdicts, and the arithmetic of scores.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

/// The confidence of a claim that states none, or none that is a number.
pub const DEFAULT_CONFIDENCE: f64 = 0.5;

/// What a weakened claim loses when the adversary does not say.
pub const DEFAULT_DELTA: f64 = -0.3;

/// Scores are kept to six decimal places.
pub(crate) const SCALE: f64 = 1e6;

dr_words::words! {
    /// What the adversary made of a claim.
    Verdict {
        /// It holds, and keeps its confidence.
        Confirmed = "confirmed",
        /// It holds in part, and loses some.
        Weakened = "weakened",
        /// It is false, and scores 0.
        Refuted = "refuted",
        /// It could not be checked, and keeps half.
        Unverifiable = "unverifiable",
    }
}

impl Verdict {
    /// The score, from 0 to `confidence`, of a claim that got this verdict. `delta` matters only
    /// to a weakened claim, and never raises it.
    pub fn survival_score(self, confidence: f64, delta: Option<f64>) -> f64 {
        let confidence = unit(confidence);
        unit(match self {
            Self::Confirmed => confidence,
            Self::Weakened => confidence + delta.unwrap_or(DEFAULT_DELTA).min(0.0),
            Self::Refuted => 0.0,
            Self::Unverifiable => confidence * 0.5,
        })
    }

    pub(crate) fn of(value: Option<&Value>) -> Option<Self> {
        let word: String = value?.as_str()?.nfkc().collect();
        // `confirmed?` is not a verdict, so only the marks of a full stop or of emphasis go.
        let word = word.trim_matches(|c: char| c.is_whitespace() || ".。*_`".contains(c));
        word.parse().ok()
    }

    /// Whether the verdict counts against the claim, and so needs evidence.
    pub(crate) fn objects(self) -> bool {
        matches!(self, Self::Weakened | Self::Refuted)
    }
}

/// Clamps to 0..=1 and rounds away float noise. NaN and negative zero become 0.
pub(crate) fn unit(score: f64) -> f64 {
    if score > 0.0 {
        (score.min(1.0) * SCALE).round() / SCALE
    } else {
        0.0
    }
}

/// A finite number, even if it was written as a string.
pub(crate) fn number(value: Option<&Value>) -> Option<f64> {
    let value = value?;
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
        .filter(|number| number.is_finite())
}

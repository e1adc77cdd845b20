use serde::{Deserialize, Deserializer, Serialize};

use crate::turn::Tokens;

/// What a model costs, in US dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Price {
    /// Tokens sent.
    #[serde(deserialize_with = "rate")]
    pub input: f64,
    /// Tokens generated.
    #[serde(deserialize_with = "rate")]
    pub output: f64,
    /// Tokens read from the provider's cache. If absent, as much as `input`.
    #[serde(
        default,
        deserialize_with = "some_rate",
        skip_serializing_if = "Option::is_none"
    )]
    pub cache_read: Option<f64>,
    /// Tokens written to the provider's cache. If absent, a quarter more than `input`.
    #[serde(
        default,
        deserialize_with = "some_rate",
        skip_serializing_if = "Option::is_none"
    )]
    pub cache_write: Option<f64>,
}

impl Price {
    /// A price with no discount for cached tokens.
    pub fn new(input: f64, output: f64) -> Self {
        Self {
            input,
            output,
            cache_read: None,
            cache_write: None,
        }
    }

    pub(crate) fn of(&self, tokens: Tokens) -> f64 {
        let parts = [
            (tokens.fresh, self.input),
            (tokens.cache_read, self.cache_read.unwrap_or(self.input)),
            (
                tokens.cache_write,
                self.cache_write.unwrap_or(self.input * 1.25),
            ),
            (tokens.output, self.output),
        ];
        parts
            .iter()
            .map(|&(count, rate)| count as f64 * rate / 1e6)
            .sum()
    }
}

/// A negative or NaN rate would keep a cap from ever being reached.
fn rate<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Some(f64::deserialize(deserializer)?)
        .filter(|rate| rate.is_finite() && *rate >= 0.0)
        .ok_or_else(|| serde::de::Error::custom("expected dollars for a million tokens, 0 or more"))
}

fn some_rate<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    rate(deserializer).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_token_has_its_rate() {
        let tokens = Tokens {
            fresh: 1_000_000,
            cache_read: 2_000_000,
            cache_write: 4_000_000,
            output: 500_000,
        };
        let mut price = Price::new(2.0, 10.0);
        assert_eq!(price.of(tokens), 2.0 + 4.0 + 10.0 + 5.0);
        (price.cache_read, price.cache_write) = (Some(0.25), Some(4.0));
        assert_eq!(price.of(tokens), 2.0 + 0.5 + 16.0 + 5.0);
    }
}

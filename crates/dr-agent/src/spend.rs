use std::fmt;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::{Capabilities, Role};

/// Tokens and money used. What a runtime cannot measure is zero, or absent for the cost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Usage {
    /// Tokens sent, cached ones included.
    pub input_tokens: u64,
    /// Of those, the tokens read from the provider's cache.
    pub cached_tokens: u64,
    /// Tokens generated.
    pub output_tokens: u64,
    /// The cost in US dollars.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
}

impl Usage {
    /// Usage of so many tokens, none cached, at no known cost.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self {
            input_tokens,
            output_tokens,
            ..Self::default()
        }
    }

    /// Tokens in and out.
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    /// What this has over `other`, count by count.
    pub(crate) fn beyond(&self, other: &Self) -> Self {
        let paid = other.cost_usd.unwrap_or_default();
        Self {
            input_tokens: self.input_tokens.saturating_sub(other.input_tokens),
            cached_tokens: self.cached_tokens.saturating_sub(other.cached_tokens),
            output_tokens: self.output_tokens.saturating_sub(other.output_tokens),
            cost_usd: self.cost_usd.map(|cost| (cost - paid).max(0.0)),
        }
    }

    /// Whether nothing was measured.
    pub fn is_empty(&self) -> bool {
        self.tokens() == 0 && self.cost_usd.is_none()
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        if let Some(cost) = other.cost_usd {
            *self.cost_usd.get_or_insert_default() += cost;
        }
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} tokens", self.tokens())?;
        match self.cost_usd {
            Some(cost) if cost < 0.1 => write!(f, ", ${cost:.4}"),
            Some(cost) => write!(f, ", ${cost:.2}"),
            None => Ok(()),
        }
    }
}

/// What one call used, and for whom.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spend {
    /// The role that was called.
    pub role: Role,
    /// The tasks that the call was about.
    pub tasks: Vec<String>,
    /// What it used.
    #[serde(flatten)]
    pub usage: Usage,
}

/// Caps on a run. No call starts once one is reached, and calls under way take no step past
/// it where the runtime reports as it goes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Budget {
    /// The cap in US dollars.
    pub max_cost_usd: Option<f64>,
    /// The cap on tokens, in and out.
    pub max_tokens: Option<u64>,
}

/// A cap on something that the runtime does not report.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the {runtime} runtime does not report {what}, so a cap on it could not be kept")]
pub struct UnmeasurableCapError {
    runtime: String,
    what: &'static str,
}

impl Budget {
    pub(crate) fn check(
        &self,
        runtime: &str,
        can: Capabilities,
    ) -> Result<(), UnmeasurableCapError> {
        let what = if self.max_cost_usd.is_some() && !can.reports_cost {
            "cost"
        } else if self.max_tokens.is_some() && !can.reports_tokens {
            "token use"
        } else {
            return Ok(());
        };
        Err(UnmeasurableCapError {
            runtime: runtime.to_owned(),
            what,
        })
    }

    /// As [`reached_by`](Self::reached_by), if `spent` is over a cap and not just at it.
    pub(crate) fn passed_by(&self, spent: &Usage) -> Option<String> {
        let over_cost = self
            .max_cost_usd
            .zip(spent.cost_usd)
            .is_some_and(|(cap, cost)| cost > cap);
        let over_tokens = self.max_tokens.is_some_and(|cap| spent.tokens() > cap);
        self.reached_by(spent).filter(|_| over_cost || over_tokens)
    }

    /// Which cap `spent` has reached, in words.
    pub(crate) fn reached_by(&self, spent: &Usage) -> Option<String> {
        // A sum of cents falls just short of the round figure as often as not.
        let cost = spent.cost_usd.unwrap_or_default() + 1e-9;
        let cap = match (self.max_cost_usd, self.max_tokens) {
            (Some(cap), _) if cost >= cap => format!("${cap}"),
            (_, Some(cap)) if spent.tokens() >= cap => format!("{cap} tokens"),
            _ => return None,
        };
        Some(format!("the cap of {cap} is reached ({spent} spent)"))
    }
}

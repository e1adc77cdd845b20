//! The verdicts of a reply that are not used.

use serde::{Deserialize, Serialize};
use thiserror::Error;

/// Why one verdict of a reply was not used.
#[derive(Debug, Clone, PartialEq, Eq, Error, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DropReason {
    /// It does not fit the schema, even after repair.
    #[error("{0}")]
    Invalid(String),
    /// No such claim was sent.
    #[error("it matches no claim that was sent")]
    UnknownClaim,
    /// Its claim already has a verdict in this reply.
    #[error("its claim already has a verdict")]
    Duplicate,
    /// It could be about any of several claims.
    #[error("several claims read the same, and it does not say which `entity` it means")]
    Ambiguous,
}

/// A verdict that was not used.
#[derive(Debug, Clone, PartialEq, Eq, Error, Serialize, Deserialize)]
#[error("verdict {}: {reason}", .index.saturating_add(1))]
#[non_exhaustive]
pub struct Dropped {
    /// Its place in the reply, from 0. Displayed from 1.
    pub index: usize,
    /// Why.
    pub reason: DropReason,
}

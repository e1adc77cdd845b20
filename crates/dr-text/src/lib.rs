//! Quote matching, BM25 ranking and JSON out of prose.

mod secret;
mod show;

pub use secret::redact_secrets;
pub use show::{fence, one_line, truncate};

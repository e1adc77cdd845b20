//! Keys and tokens in text.

mod context;
mod found;
mod looks;
mod provider;
mod redactor;
mod scan;
mod variable;

pub use found::Secret;
pub use redactor::Redactor;
pub use scan::{REDACTED, find_secrets, redact_secrets};
pub use variable::names_a_secret;

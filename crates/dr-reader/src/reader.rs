//! The reader in the roles of the research loop.

mod adversary;
mod call;
mod choose;
mod claim_text;
mod researcher;
mod state;

pub use state::Reader;

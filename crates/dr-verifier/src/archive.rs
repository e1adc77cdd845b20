//! Finished tasks, and what verifying them turned out to be worth.

mod files;
mod front_matter;
mod rate;

pub use self::files::{Archive, TaskOutcome};
pub use self::rate::{DecisionHint, Rate, Tally};

//! The research loop: schedule tasks, check their output, set an adversary on the claims.

mod roles;

pub use roles::{
    Adversary, Advice, AdvisedEdge, AdvisedKind, Brief, Challenge, Correction, Format, PlannedTask,
    Planner, Refuted, Researcher,
};

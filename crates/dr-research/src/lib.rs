//! The research loop: schedule tasks, check their output, set an adversary on the claims.

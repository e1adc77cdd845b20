//! The `run-tasks` program.
fn main() {}

//! Check a piece of work in three layers and give a verdict.
fn main() {}

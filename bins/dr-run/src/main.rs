//! The `dr-run` program.
fn main() {}

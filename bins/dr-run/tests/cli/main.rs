//! The `dr-run` program, with shell scripts for agents.
#![cfg(test)]

mod bad_input;
mod commands;
#[cfg(feature = "reader")]
mod demo;
mod kills;
mod processes;
mod refresh;
mod runs;
mod support;

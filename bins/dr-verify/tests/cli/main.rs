//! The program, run as a user runs it.
#![cfg(test)]

mod archive;
mod change;
mod example;
mod fail_closed;
mod floor;
mod formats;
mod project;
mod providers;
mod reviewers;
mod shellcheck;
mod waivers;

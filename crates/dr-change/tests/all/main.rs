//! The crate against real git repositories and a real shell.
#![cfg(test)]

mod change;
mod integrity;
mod proof;
mod repository;
mod runner;

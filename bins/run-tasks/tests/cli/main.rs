//! The program, on scratch repositories, with shell scripts for agents.
#![cfg(test)]

mod checks;
mod commits;
mod crashes;
mod knowledge;
mod protocol;
mod repositories;
mod runtimes;
mod scratch;
mod users_work;
mod worktrees;

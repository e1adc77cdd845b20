//! The program, on scratch repositories, with shell scripts for agents.
#![cfg(test)]

mod checks;
mod commits;
mod crashes;
mod guards;
mod integrity;
mod kills;
mod knowledge;
mod maintainers;
mod old_state;
mod protocol;
mod repositories;
mod resuming;
mod runtimes;
mod scratch;
mod users_work;
mod worktrees;

//! The program, run as a user runs it.
#![cfg(test)]

mod action;
mod archive;
mod briefing;
mod change;
mod example;
mod fail_closed;
mod floor;
mod formats;
mod integrity;
mod project;
mod providers;
mod reviewers;
mod round_trip;
mod shellcheck;
mod specs;
mod subjects;
mod waivers;

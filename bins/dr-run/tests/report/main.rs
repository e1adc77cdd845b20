//! `dr-run status`, `review` and `report`, through the built program.
#![cfg(test)]

mod browser;
mod changes;
mod formats;
mod growing;
mod lasting;
mod review;
mod status;
mod support;
mod writer;

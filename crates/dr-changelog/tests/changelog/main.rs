//! The crate's behaviour, through its public API.
#![cfg(test)]

mod reading;
mod writing;

//! The crate's behaviour, through its public API.
#![cfg(test)]

mod cases;
mod model;
mod properties;

//! The research loop, with scripted agents.
#![cfg(test)]

mod adversary;
mod draft;
mod embedding;
mod improve;
mod large;
mod meddling;
mod parallel;
mod recovery;
mod released;
mod stops;
mod support;
mod tasks;

//! The research loop, with scripted agents.
#![cfg(test)]

mod adversary;
mod claims;
mod draft;
mod embedding;
mod improve;
mod large;
mod meddling;
mod parallel;
mod recovery;
mod refresh;
mod released;
mod stops;
mod support;
mod survey;
mod tasks;

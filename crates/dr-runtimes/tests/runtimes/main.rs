//! The runtimes against fake programs and, in the ignored tests, against the real ones.
#![cfg(test)]

mod acp;
mod command;
mod fake;
mod real;
mod support;

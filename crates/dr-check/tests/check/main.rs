//! Reading reports, and auditing them with a scripted judge.
#![cfg(test)]

mod audits;
mod shapes;

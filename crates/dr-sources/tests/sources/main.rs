//! Sources as a run uses them. Every address here is that of a server which the test started.
#![cfg(test)]

mod cache;
mod documents;
mod fetch;
mod pdf;
mod project;
mod search;
mod site;
mod tools;

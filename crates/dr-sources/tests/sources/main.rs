//! Sources as a run uses them. Every address here is that of a server which the test started.
#![cfg(test)]

mod cache;
mod documents;
mod fetch;
mod folder;
// Elsewhere the system's own trust store is used, whatever `SSL_CERT_FILE` says.
#[cfg(target_os = "linux")]
mod https;
mod pdf;
mod project;
mod refetch;
mod search;
mod site;
mod tools;

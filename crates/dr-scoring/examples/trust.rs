//! Prints how far the claims of a data file can be trusted, given its sidecar.
//!
//! ```text
//! cargo run -p dr-scoring --example trust -- data/x.json data/x.adversary.json FIELD...
//! ```
#![allow(clippy::print_stdout)]

use std::error::Error;

use dr_scoring::{Sidecar, Trust, claims};
use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [data, sidecar, fields @ ..] = arguments.as_slice() else {
        return Err("usage: trust DATA SIDECAR FIELD...".into());
    };
    let claims: Vec<_> = read(data)?
        .iter()
        .flat_map(|entry| claims(entry, fields))
        .collect();
    let trust = Trust::of(&claims, &Sidecar::from_values(read(sidecar)?));

    let Trust {
        confirmed,
        weakened,
        refuted,
        unverifiable,
        pending,
        quotes_found,
        ..
    } = trust;
    println!(
        "{} claims, {quotes_found} with their quote found",
        trust.claims()
    );
    println!(
        "{confirmed} confirmed, {weakened} weakened, {refuted} refuted, \
         {unverifiable} unverifiable, {pending} pending"
    );
    for (name, value) in [
        ("survival rate", trust.survival_rate()),
        ("trust score", trust.score()),
    ] {
        if let Some(value) = value {
            println!("{name} {value:.3}");
        }
    }
    Ok(())
}

fn read(path: &str) -> Result<Vec<Value>, String> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("{path}: {error}"))
}

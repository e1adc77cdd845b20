//! Lists what each citation of a Markdown report stands for. It reads no source.
//!
//! `cargo run --example claims -- REPORT.md`

#![allow(clippy::print_stdout)]

use std::error::Error;

use dr_check::Report;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os()
        .nth(1)
        .ok_or("usage: claims REPORT.md")?;
    let report = Report::from_markdown(&std::fs::read_to_string(path)?);
    for claim in report.claims() {
        println!("{}: {}", claim.line, claim.statement());
        claim.sources().for_each(|source| println!("    {source}"));
    }
    for uncited in report.uncited() {
        println!(
            "{}: no citation for {}",
            uncited.line,
            uncited.figures.join("; ")
        );
    }
    for reference in report.unused_references() {
        println!("{}: nothing cites {}", reference.line, reference.text);
    }
    Ok(())
}

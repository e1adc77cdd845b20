//! Prints the entries of a changelog in their standard form, without headings and notes.
//!
//! ```text
//! cargo run -p dr-changelog --example history -- .research/CHANGELOG.md
//! ```

use std::{error::Error, io};

use dr_changelog::Line;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: history CHANGELOG")?;
    let text = std::fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
    for entry in dr_changelog::read(&text).filter_map(Line::into_entry) {
        entry.write_to(io::stdout())?;
    }
    Ok(())
}

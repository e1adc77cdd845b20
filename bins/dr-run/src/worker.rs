//! The hidden subcommand that converts one document in a process of its own.

use std::io::Read;

use dr_cli::{Exit, Failure};

use crate::app::App;

/// The other end of `pdf_command`.
pub(crate) fn run(app: &App) -> Result<Exit, Failure> {
    let mut pdf = Vec::new();
    std::io::stdin()
        .read_to_end(&mut pdf)
        .map_err(Failure::bad_input)?;
    app.console
        .result(dr_sources::pdf_to_text(&pdf).map_err(Failure::bad_input)?);
    Ok(Exit::Done)
}

//! `dr-run correct`.

use dr_cli::{Exit, Failure};
use dr_research::{CorrectError, ValueCorrection};
use dr_text::one_line;
use serde_json::json;

use crate::app::App;
use crate::refresh::shown;
use crate::runner::failure_of;

#[derive(Debug, clap::Args)]
pub(crate) struct CorrectArgs {
    /// The entry's name
    entity: String,

    /// The field to set
    field: String,

    /// The right value; JSON where the field does not hold text
    #[arg(allow_hyphen_values = true)]
    value: String,

    /// Why; reports show it
    #[arg(long, value_name = "TEXT")]
    reason: String,

    /// The web address or document that bears it out
    #[arg(long, value_name = "SOURCE")]
    source: Option<String>,

    /// That source's own words, which are looked up
    #[arg(
        long,
        value_name = "TEXT",
        requires = "source",
        allow_hyphen_values = true
    )]
    quote: Option<String>,

    /// Where several entities have the name, a part of the site, place or id of the one meant
    #[arg(long, value_name = "TEXT")]
    which: Option<String>,
}

pub(crate) async fn run(app: &App, args: CorrectArgs) -> Result<Exit, Failure> {
    let project = app.project()?;
    let sources = app.sources(&project)?;
    let mut wanted = ValueCorrection::new(args.entity, args.field, args.value, args.reason);
    (wanted.source, wanted.quote, wanted.which) = (args.source, args.quote, args.which);
    let correcting = project.correct(&wanted, &*sources, app.clock.clone());
    let corrected = app
        .unless_interrupted(correcting)
        .await?
        .map_err(|error| match error {
            CorrectError::Run(error) => failure_of(error),
            CorrectError::Ambiguous { .. } => {
                Failure::bad_input(one_line(&format!("{error}; pick one with --which")))
            }
            _ => Failure::bad_input(one_line(&error.to_string())),
        })?;
    if let Some(why) = &corrected.unchecked {
        app.console
            .warning(one_line(&format!("the source was not checked: {why}")));
    }
    if app.flags.json {
        app.console.json(&json!(corrected));
        return Ok(Exit::Done);
    }
    let old = corrected.old.as_ref().map_or("nothing".into(), shown);
    app.console.result(one_line(&format!(
        "Corrected {}, {}: {old} -> {} in {}. `dr-run report` writes the report again.",
        corrected.entity,
        corrected.field_name,
        shown(&corrected.new),
        corrected.files.join(", "),
    )));
    Ok(Exit::Done)
}

//! `dr-run read`: the text that quotes are checked against.

use dr_agent::{Source, Sources};
use dr_cli::{Exit, Failure};
use dr_sources::ProjectSources;
use dr_store::Root;
use serde_json::json;

use crate::app::App;

#[derive(Debug, clap::Args)]
pub(crate) struct ReadArgs {
    /// file:sources/NAME, or a web address
    source: String,
}

/// It writes nothing to the project, so it can be used while a run is going on.
pub(crate) async fn run(app: &App, args: &ReadArgs) -> Result<Exit, Failure> {
    let (address, mut config) = (args.source.as_str(), app.sources_config());
    config.read_only = true;
    let sources = app.open_sources(&Root::new(".").map_err(Failure::bad_input)?, config)?;
    let text = match app.unless_interrupted(sources.read(address)).await? {
        Source::Text(text) => text,
        Source::Missing => return Err(missing(address, &sources)),
        Source::Unavailable(why) => {
            return Err(Failure::bad_input(format!("cannot read {address}: {why}")));
        }
    };
    let map = sources.source_map(address).await;
    if app.flags.json {
        app.console.json(&json!({
            "version": 1,
            "source": address,
            "title": map.title,
            "unread_pages": map.unread_pages,
            "ocr_pages": map.ocr_pages,
            "text": &*text,
        }));
    } else {
        app.console.result(text.trim_end_matches(['\r', '\n']));
    }
    if !map.ocr_pages.is_empty() {
        app.console
            .warning("some of this text was read by OCR, and may be misread");
    }
    for warning in sources.end_run() {
        app.console.warning(warning);
    }
    Ok(Exit::Done)
}

fn missing(address: &str, sources: &ProjectSources) -> Failure {
    let name = address.rsplit(['/', ':']).next().unwrap_or(address);
    let namesake = sources
        .documents()
        .into_iter()
        .find(|other| other.ends_with(&format!("/{name}")));
    let hint = namesake
        .map(|other| format!("; did you mean {other}?"))
        .unwrap_or_default();
    Failure::bad_input(format!("there is no source at {address}{hint}"))
}

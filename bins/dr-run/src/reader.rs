//! The embedded model, as researcher and adversary.

use std::sync::Arc;

use dr_agent::Sources;
use dr_cli::Failure;
use dr_reader::{Hub, ModelFiles, Progress, Reader};
use dr_research::{Team, layout};

use crate::App;

pub(crate) async fn team(app: &App, sources: Arc<dyn Sources>) -> Result<Team, Failure> {
    if app.flags.agents.has_budget() {
        return Err(Failure::bad_input(
            "the reader costs nothing and counts no tokens, so a cap could not be kept",
        ));
    }
    if sources.documents().is_empty() {
        return Err(Failure::bad_input(format!(
            "the reader reads the documents in {}/, and there are none",
            layout::SOURCES
        )));
    }
    let (console, mut download) = (&app.console, None);
    let report = move |progress| match progress {
        Progress::Downloading { done, total } => download
            .get_or_insert_with(|| console.download(Hub::MODEL, total))
            .set(done),
        _ => console.progress("Waiting for another download of the model."),
    };
    let loading = dr_reader::load_model(app.flags.model_dir.as_deref(), app.flags.offline, report);
    let model =
        app.unless_interrupted(loading)
            .await?
            .map_err(|error| match app.flags.model_dir {
                Some(_) => Failure::bad_input(error),
                None => Failure::stopped(error),
            })?;
    let reader = Arc::new(Reader::new(model, sources));
    Ok(Team::new(reader.clone(), reader))
}

/// Downloads nothing.
pub(crate) async fn diagnose(app: &App) -> Result<String, String> {
    let files = match &app.flags.model_dir {
        Some(folder) => ModelFiles::in_dir(folder).map_err(|error| error.to_string())?,
        None => match Hub::from_env()
            .map_err(|error| error.to_string())?
            .offline(true)
            .fetch(drop)
            .await
        {
            Ok(files) => files,
            Err(error) if app.flags.offline => return Err(error.to_string()),
            Err(_) => return Ok(format!("downloads {} at its first use", Hub::MODEL)),
        },
    };
    Ok(format!("the model is in {}", files.dir().display()))
}

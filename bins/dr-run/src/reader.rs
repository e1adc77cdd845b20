//! The embedded model, as researcher and adversary.

use std::path::PathBuf;
use std::sync::Arc;

use dr_agent::Sources;
use dr_cli::Failure;
use dr_reader::{FetchError, FlanT5, Hub, Progress, Reader};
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
    let model = app.unless_interrupted(load(app)).await??;
    let reader = Arc::new(Reader::new(model, sources));
    Ok(Team::new(reader.clone(), reader))
}

async fn load(app: &App) -> Result<FlanT5, Failure> {
    let dir = match &app.flags.model_dir {
        Some(dir) => dir.clone(),
        None => fetch(app).await.map_err(Failure::stopped)?,
    };
    let loaded = tokio::task::spawn_blocking(move || FlanT5::load(dir)).await;
    let loaded = loaded.map_err(Failure::stopped)?;
    loaded.map_err(|error| match app.flags.model_dir {
        Some(_) => Failure::bad_input(error),
        None => Failure::stopped(error),
    })
}

async fn fetch(app: &App) -> Result<PathBuf, FetchError> {
    let hub = Hub::from_env()?;
    if app.flags.offline {
        return hub.cached().await;
    }
    let (console, mut download) = (&app.console, None);
    let report = move |progress| match progress {
        Progress::Downloading { done, total, .. } => download
            .get_or_insert_with(|| console.download(Hub::MODEL, total))
            .set(done),
        _ => console.progress("Waiting for another download of the model."),
    };
    hub.fetch(report).await
}

/// Downloads nothing.
pub(crate) async fn diagnose(app: &App) -> Result<String, String> {
    let dir = match &app.flags.model_dir {
        Some(dir) => dir.clone(),
        None => {
            let hub = Hub::from_env().map_err(|error| error.to_string())?;
            match hub.cached().await {
                Ok(dir) => dir,
                Err(error) if app.flags.offline => return Err(error.to_string()),
                Err(_) => return Ok(format!("downloads {} at its first use", Hub::MODEL)),
            }
        }
    };
    FlanT5::check_files(&dir).map_err(|error| error.to_string())?;
    Ok(format!("the model is in {}", dir.display()))
}

//! The embedded model, as researcher, adversary and judge.

use std::path::PathBuf;
use std::sync::Arc;

use dr_agent::Sources;
use dr_check::Judge;
use dr_cli::Failure;
use dr_reader::{FetchError, FlanT5, Hub, Progress, Reader, ReaderJudge};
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
    let model = app.unless_interrupted(load(app, Hub::from_env())).await??.0;
    let reader = Arc::new(Reader::new(model, sources));
    Ok(Team::new(reader.clone(), reader))
}

pub(crate) async fn judge(app: &App) -> Result<Box<dyn Judge>, Failure> {
    let (model, dir) = app.unless_interrupted(load_judge(app)).await??;
    let weights = std::fs::metadata(dir.join("model.safetensors"));
    let stamp = weights.and_then(|file| Ok((file.len(), file.modified()?, dir.canonicalize()?)));
    Ok(Box::new(ReaderJudge::new(model, format!("{stamp:?}"))))
}

/// The larger model, or the smaller if only that can be had.
async fn load_judge(app: &App) -> Result<(FlanT5, PathBuf), Failure> {
    let failure = match load(app, Hub::from_env().map(Hub::for_judge)).await {
        Err(failure) if app.flags.model_dir.is_none() => failure,
        loaded => return loaded,
    };
    match Hub::from_env() {
        Ok(hub) if hub.cached().await.is_ok() => {
            let smaller = hub.model();
            (app.console).warning(format_args!(
                "{failure}; using {smaller}, which judges less well"
            ));
            load(app, Ok(hub)).await
        }
        _ => Err(failure),
    }
}

/// The model and its folder. With `--model-dir`, the hub is not needed.
async fn load(app: &App, hub: Result<Hub, FetchError>) -> Result<(FlanT5, PathBuf), Failure> {
    let dir = match &app.flags.model_dir {
        Some(dir) => dir.clone(),
        None => fetch(app, hub.map_err(Failure::stopped)?)
            .await
            .map_err(Failure::stopped)?,
    };
    let loaded =
        tokio::task::spawn_blocking(move || FlanT5::load(&dir).map(|model| (model, dir))).await;
    let loaded = loaded.map_err(Failure::stopped)?;
    loaded.map_err(|error| match app.flags.model_dir {
        Some(_) => Failure::bad_input(error),
        None => Failure::stopped(error),
    })
}

async fn fetch(app: &App, hub: Hub) -> Result<PathBuf, FetchError> {
    if app.flags.offline {
        return hub.cached().await;
    }
    let (console, name, mut download) = (&app.console, hub.model(), None);
    let report = move |progress| match progress {
        Progress::Downloading { done, total, .. } => download
            .get_or_insert_with(|| console.download(name, total))
            .set(done),
        Progress::RateLimited { wait, .. } => {
            console.rate_limited("the model hub has had too many requests", wait)
        }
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

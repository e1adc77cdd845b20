//! Who fills the roles: agents, or the embedded reader.

use std::sync::Arc;

use dr_agent::Dispatcher;
use dr_cli::{Failure, RuntimeName};
use dr_research::{Agents, Architect, Project, Team};
use dr_roadmap::Permission;
use dr_sources::ProjectSources;

use crate::app::App;
use crate::reader;

pub(crate) async fn choose(
    app: &App,
    project: &Project,
    sources: &Arc<ProjectSources>,
    permission: Permission,
) -> Result<Team, Failure> {
    if app.flags.agents.named_runtime()? == Some(RuntimeName::Reader) {
        return reader::team(app, sources.clone()).await;
    }
    let dispatcher = app
        .dispatcher(project.root(), permission == Permission::Ask)
        .await?;
    let agents = Agents::new(Arc::new(dispatcher), project).map_err(Failure::bad_input)?;
    Ok(agents
        .with_sources(sources.clone())
        .with_web_search(!app.flags.offline)
        .into_team())
}

/// An architect that reads `sources`, and knows what the researchers will be able to search.
pub(crate) fn architect<'a>(
    app: &App,
    dispatcher: &'a Dispatcher,
    sources: Arc<ProjectSources>,
) -> Architect<'a> {
    // The built-in agent has no search but ours. An agent program brings its own.
    let can_search = dispatcher.runtime().name() != "api" || app.sources_config().search.is_some();
    Architect::new(dispatcher)
        .with_sources(sources)
        .with_web(can_search && !app.flags.offline)
}

//! Who fills the roles of a run: agents, or the embedded reader.

use std::sync::Arc;

use dr_cli::{Failure, RuntimeName};
use dr_research::{Agents, Project, Team};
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

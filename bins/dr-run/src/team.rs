//! Plugging a runtime and the project's sources into the loop.

use std::io::Read;
use std::sync::Arc;

use dr_cli::{Exit, Failure, RuntimeName};
use dr_research::{Agents, Project, Team};
use dr_roadmap::Permission;
use dr_sources::{ProjectSources, SearchBackend, SourcesConfig};

use crate::{App, reader};

impl App {
    pub(crate) fn sources(&self, project: &Project) -> Result<Arc<ProjectSources>, Failure> {
        let mut config = SourcesConfig::default();
        config.offline = self.flags.offline;
        config.allowed_hosts.clone_from(&self.flags.allowed_hosts);
        config.search = search_backend();
        // In a process of its own, a hostile PDF can take down nothing but that process.
        if let Ok(program) = std::env::current_exe() {
            config.pdf_command = vec![program.into(), "pdf-to-text".into()];
        }
        let sources = ProjectSources::open(project.root(), config);
        sources.map(Arc::new).map_err(Failure::bad_input)
    }

    pub(crate) async fn team(
        &self,
        project: &Project,
        sources: &Arc<ProjectSources>,
        permission: Permission,
    ) -> Result<Team, Failure> {
        if self.flags.agents.named_runtime()? == Some(RuntimeName::Reader) {
            return reader::team(self, sources.clone()).await;
        }
        let dispatcher = self
            .dispatcher(project.root(), permission == Permission::Ask)
            .await?;
        let agents = Agents::new(Arc::new(dispatcher), project).map_err(Failure::bad_input)?;
        Ok(agents
            .with_sources(sources.clone())
            .with_web_search(!self.flags.offline)
            .into_team())
    }
}

pub(crate) fn search_backend() -> Option<SearchBackend> {
    SearchBackend::from_env()
}

/// The other end of `pdf_command`.
pub(crate) fn pdf_to_text(app: &App) -> Result<Exit, Failure> {
    let mut pdf = Vec::new();
    std::io::stdin()
        .read_to_end(&mut pdf)
        .map_err(Failure::bad_input)?;
    app.console
        .result(dr_sources::pdf_to_text(&pdf).map_err(Failure::bad_input)?);
    Ok(Exit::Done)
}

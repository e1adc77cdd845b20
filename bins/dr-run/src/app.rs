//! What every subcommand works with. It imports no subcommand.

use std::path::PathBuf;
use std::sync::Arc;

use dr_agent::{Clock, Dispatcher, Halt, Interrupt, Sources};
use dr_cli::{AgentArgs, CommonArgs, Console, Exit, Failure, PermissionMode};
use dr_research::{Project, layout};
use dr_sources::{ProjectSources, SearchBackend, SourcesConfig};
use dr_store::Root;

/// Flags that go with any subcommand.
#[derive(Debug, clap::Args)]
pub(crate) struct GlobalFlags {
    #[command(flatten)]
    pub(crate) common: CommonArgs,

    /// Print JSON; a run prints one event a line
    #[arg(long, global = true)]
    pub(crate) json: bool,

    /// Use only the source cache and local documents
    #[arg(long, global = true)]
    pub(crate) offline: bool,

    /// Fetch from HOST although it has a loopback or private address; may be repeated
    #[arg(long = "allow-host", value_name = "HOST", global = true)]
    pub(crate) allowed_hosts: Vec<String>,

    /// Take the reader's model from DIR instead of downloading it
    #[arg(long, value_name = "DIR", global = true)]
    pub(crate) model_dir: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) agents: AgentArgs,
}

pub(crate) struct App {
    pub(crate) flags: GlobalFlags,
    pub(crate) console: Console,
    pub(crate) interrupt: Interrupt,
    pub(crate) clock: Arc<dyn Clock>,
}

impl App {
    /// The project in the working folder.
    pub(crate) fn project(&self) -> Result<Project, Failure> {
        Project::load(".").map_err(Failure::bad_input)
    }

    /// How sources are read, as the flags and the environment say.
    pub(crate) fn sources_config(&self) -> SourcesConfig {
        let mut config = SourcesConfig::for_this_program();
        config.offline = self.flags.offline;
        config.allowed_hosts.clone_from(&self.flags.allowed_hosts);
        config.search = SearchBackend::from_env();
        config
    }

    /// A long conversion shows its progress.
    pub(crate) fn open_sources(
        &self,
        root: &Root,
        config: SourcesConfig,
    ) -> Result<ProjectSources, Failure> {
        let console = self.console.clone();
        let sources = ProjectSources::open(root, config).map_err(Failure::bad_input)?;
        Ok(sources.with_progress(move |name, page| {
            console.progress(format_args!("Reading {}: {page}", dr_text::one_line(name)))
        }))
    }

    pub(crate) fn sources(&self, project: &Project) -> Result<Arc<ProjectSources>, Failure> {
        (self.open_sources(project.root(), self.sources_config())).map(Arc::new)
    }

    /// The documents and pages that the project holds already. Nothing is fetched or written.
    pub(crate) fn saved_sources(&self, project: &Project) -> Result<ProjectSources, Failure> {
        self.saved_sources_in(project.root())
    }

    /// As [`saved_sources`](Self::saved_sources), in a folder that need not be a project.
    pub(crate) fn saved_sources_in(&self, root: &Root) -> Result<ProjectSources, Failure> {
        let mut config = self.sources_config();
        (config.offline, config.read_only) = (true, true);
        self.open_sources(root, config)
    }

    /// The saved sources, for a command that only reads. It goes on without them if need be.
    pub(crate) fn sources_to_check(&self, project: &Project) -> Box<dyn Sources> {
        match self.saved_sources(project) {
            Ok(sources) => Box::new(sources),
            Err(Failure { message, .. }) => {
                (self.console).warning(format_args!("no quote is looked up again: {message}"));
                Box::new(dr_report::Unread)
            }
        }
    }

    /// With `ask`, the user approves what agents do.
    pub(crate) async fn dispatcher(&self, root: &Root, ask: bool) -> Result<Dispatcher, Failure> {
        let logs = root.resolve(layout::LOGS).map_err(Failure::bad_input)?;
        let mode = match ask {
            true => PermissionMode::Ask,
            false => PermissionMode::Auto,
        };
        self.flags
            .agents
            .dispatcher(&logs, mode, self.clock.clone(), &self.console)
            .await
    }

    pub(crate) async fn unless_interrupted<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> Result<T, Failure> {
        tokio::select! {
            done = work => Ok(done),
            () = self.interrupt.raised() => Err(halted(Halt::Interrupted)),
        }
    }
}

/// The failure of a command whose one call was halted.
pub(crate) fn halted(halt: Halt) -> Failure {
    let is_interrupt = halt == Halt::Interrupted;
    Failure::new(
        if is_interrupt {
            Exit::Interrupted
        } else {
            Exit::Stopped
        },
        halt,
    )
}

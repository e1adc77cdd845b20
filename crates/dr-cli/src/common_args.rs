use std::path::PathBuf;
use std::time::Duration;

use dr_agent::Interrupt;
use dr_process::{Command, Ending};
use serde::Serialize;

use crate::{Console, Failure};

const NOTIFY_TIMEOUT: Duration = Duration::from_secs(60);

/// Flags that every program and subcommand takes.
#[derive(Debug, Clone, clap::Args)]
pub struct CommonArgs {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    folders: Vec<std::ffi::OsString>,

    /// Run CMD once when the run ends or stops, with a JSON summary on its standard input
    #[arg(long, value_name = "CMD", global = true)]
    notify: Option<String>,
}

impl CommonArgs {
    /// Moves to the folder that `-C` names, so that other paths are taken from there, as in git.
    ///
    /// # Errors
    ///
    /// If there is no such folder.
    pub fn enter_folder(&self) -> Result<(), Failure> {
        let folder: PathBuf = self.folders.iter().collect();
        if folder.as_os_str().is_empty() {
            return Ok(());
        }
        std::env::set_current_dir(&folder).map_err(|error| {
            Failure::bad_input(format!("cannot change to {}: {error}", folder.display()))
        })
    }

    /// Gives `summary` to the `--notify` command, if there is one. Its failure is only a warning.
    pub async fn notify(&self, summary: &impl Serialize, console: &Console, interrupt: &Interrupt) {
        let Some(command) = &self.notify else {
            return;
        };
        // The Ctrl+C that stopped the run must not also stop the news of it.
        let own = Interrupt::new();
        let interrupt = if interrupt.is_raised() {
            &own
        } else {
            interrupt
        };
        let mut input = serde_json::to_vec(summary).unwrap_or_default();
        input.push(b'\n');
        let command = Command::shell(command).timeout(NOTIFY_TIMEOUT);
        match command.run(&input, interrupt).await {
            Ok(output) if output.ending == Ending::Exited(0) => {}
            Ok(output) => {
                let said = output.stderr.text();
                let said = dr_text::one_line(&dr_text::truncate(&said, 300));
                console
                    .warning(format!("the --notify command {}. {said}", output.ending).trim_end());
            }
            Err(error) => console.warning(format!("could not run the --notify command: {error}")),
        }
    }
}

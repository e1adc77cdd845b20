//! Finding an agent program, and learning whether it can be used.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fmt};

use dr_agent::{CallError, Interrupt};
use dr_process::{Command, Ending};

use crate::words::last_words;

const PROBE_LIMIT: Duration = Duration::from_secs(30);

/// Why an agent program cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProbeError {
    /// There is no such program.
    #[error("{program} is not installed; get it with `npm install -g {package}`")]
    #[non_exhaustive]
    NotInstalled {
        /// The name or path that was looked for.
        program: String,
        /// The npm package that holds it.
        package: &'static str,
    },
    /// The program lacks an option that keeps an agent within its role.
    #[error(
        "{program} {version} is too old: it has no {option}; \
         update it with `npm install -g {package}@latest`"
    )]
    #[non_exhaustive]
    TooOld {
        /// The program's name.
        program: &'static str,
        /// Its version.
        version: String,
        /// The option that it lacks.
        option: &'static str,
        /// The npm package that holds it.
        package: &'static str,
    },
    /// The program is there and does not run, for this reason.
    #[error("{0}")]
    Broken(String),
}

impl From<ProbeError> for CallError {
    fn from(error: ProbeError) -> Self {
        Self::Unusable(error.to_string())
    }
}

/// What we know of a kind of program.
#[derive(Debug)]
pub(crate) struct Product {
    pub(crate) name: &'static str,
    pub(crate) package: &'static str,
    /// The version that the tests run. An older one is judged by its help text.
    pub(crate) tested: [u64; 3],
    pub(crate) help: &'static [&'static str],
    pub(crate) needs: &'static [&'static str],
}

/// An agent program and the environment that it runs in.
#[derive(Clone)]
pub(crate) struct Program {
    pub(crate) product: &'static Product,
    pub(crate) path: PathBuf,
    environment: Option<Vec<(OsString, OsString)>>,
}

impl Program {
    pub(crate) fn new(product: &'static Product) -> Self {
        Self {
            product,
            path: product.name.into(),
            environment: None,
        }
    }

    pub(crate) fn set_environment(
        &mut self,
        vars: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) {
        let owned = vars.into_iter().map(|(k, v)| (k.into(), v.into()));
        self.environment = Some(owned.collect());
    }

    /// A variable as the program will see it, unless it is empty.
    pub(crate) fn var(&self, name: &str) -> Option<OsString> {
        let value = match &self.environment {
            Some(vars) => vars.iter().rfind(|var| var.0 == name).map(|v| v.1.clone()),
            None => env::var_os(name),
        };
        value.filter(|value| !value.is_empty())
    }

    /// The names of the variables that the program will see.
    pub(crate) fn variable_names(&self) -> Vec<OsString> {
        match &self.environment {
            Some(vars) => vars.iter().map(|(name, _)| name.clone()).collect(),
            None => env::vars_os().map(|(name, _)| name).collect(),
        }
    }

    /// The folder that `variable` names, else `in_home` under the user's home folder.
    pub(crate) fn user_folder(&self, variable: &str, in_home: &str) -> Option<PathBuf> {
        let by_default = || Some(PathBuf::from(self.var("HOME")?).join(in_home));
        self.var(variable).map(PathBuf::from).or_else(by_default)
    }

    pub(crate) fn command(&self) -> Result<Command, ProbeError> {
        let path = self.locate().ok_or_else(|| ProbeError::NotInstalled {
            program: self.path.display().to_string(),
            package: self.product.package,
        })?;
        let command = Command::new(path);
        Ok(match &self.environment {
            Some(vars) => (vars.iter()).fold(command.env_clear(), |all, (k, v)| all.env(k, v)),
            None => command,
        })
    }

    /// Keeps requests to our MCP server, and its token, away from the user's proxy.
    pub(crate) fn bypassing_proxy(&self, command: Command) -> Command {
        let mut hosts = self.var("no_proxy").or_else(|| self.var("NO_PROXY"));
        match &mut hosts {
            Some(all) if all == "*" => {}
            Some(some) => some.push(",127.0.0.1"),
            None => {}
        }
        let hosts = hosts.as_deref().unwrap_or(OsStr::new("127.0.0.1"));
        command.env("NO_PROXY", hosts).env("no_proxy", hosts)
    }

    /// Relative `PATH` entries are skipped: they would let a project supply the program.
    fn locate(&self) -> Option<PathBuf> {
        if self.path.parent() != Some(Path::new("")) {
            return std::path::absolute(&self.path).ok().filter(|p| p.is_file());
        }
        let is_executable = |path: &PathBuf| {
            let metadata = path.metadata();
            metadata.is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
        };
        env::split_paths(&self.var("PATH")?)
            .filter(|folder| folder.is_absolute())
            .map(|folder| folder.join(&self.path))
            .find(is_executable)
    }

    pub(crate) async fn probe(&self) -> Result<String, ProbeError> {
        let said = self.ask(&["--version"]).await?;
        let numbered = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
        let version = said.split_whitespace().find(numbered).unwrap_or("unknown");
        let version = dr_text::one_line(&dr_text::truncate(version, 40));
        let numbers = version
            .split(['.', '-', '+'])
            .map_while(|n| n.parse::<u64>().ok());
        if numbers.lt(self.product.tested) {
            let help = self.ask(self.product.help).await?;
            if let Some(option) = self.product.needs.iter().find(|o| !help.contains(**o)) {
                return Err(ProbeError::TooOld {
                    program: self.product.name,
                    version,
                    option,
                    package: self.product.package,
                });
            }
        }
        Ok(version)
    }

    async fn ask(&self, args: &[&str]) -> Result<String, ProbeError> {
        let what = format!("`{} {}`", self.product.name, args.join(" "));
        let command = self.command()?.args(args).current_dir("/");
        let output = (command.timeout(PROBE_LIMIT))
            .run(b"", &Interrupt::new())
            .await
            .map_err(|error| ProbeError::Broken(format!("could not run {what}: {error}")))?;
        if output.ending == Ending::Exited(0) {
            // Some print their help as an error.
            return Ok((output.stdout.text() + output.stderr.text()).into_owned());
        }
        let words = last_words(&what, output.ending, &output.stderr.text());
        Err(ProbeError::Broken(words))
    }
}

/// The environment holds keys, so it is left out.
impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

//! The user's config file.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use dr_agent::Role;
use dr_api::Price;
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};

use crate::environment::Environment;
use crate::values::{FormatName, parse_cost, parse_model_name, parse_name};
use crate::{Failure, RuntimeName, parse_duration};

/// A misspelt key is an error, since it may be a cap.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    #[serde(rename = "version")]
    _version: Option<Setting<Version>>,
    pub(crate) runtime: Option<Setting<RuntimeName>>,
    pub(crate) agent_command: Option<String>,
    pub(crate) acp_command: Option<String>,
    pub(crate) base_url: Option<String>,
    pub(crate) api_format: Option<Setting<FormatName>>,
    pub(crate) model: Option<Setting<String>>,
    pub(crate) models: Option<BTreeMap<Setting<Role>, Setting<String>>>,
    pub(crate) max_cost: Option<Setting<f64>>,
    pub(crate) max_tokens: Option<u64>,
    pub(crate) rate_limit_wait: Option<Setting<Duration>>,
    pub(crate) wait_for_reset: Option<bool>,
    pub(crate) max_turns: Option<NonZeroU32>,
    pub(crate) max_output_tokens: Option<NonZeroU32>,
    pub(crate) prices: Option<BTreeMap<String, Price>>,
    pub(crate) sandbox: Option<bool>,
    pub(crate) writable: Option<Vec<PathBuf>>,
    pub(crate) pass_env: Option<Vec<String>>,
}

impl Config {
    pub(crate) fn path(environment: &Environment) -> Option<PathBuf> {
        let by_default = || Some(environment.folder("HOME")?.join(".config"));
        let folder = environment.folder("XDG_CONFIG_HOME").or_else(by_default)?;
        Some(folder.join("dr/config.yaml"))
    }

    /// The file at `path`, if there is one, for a run in the folder `project`.
    pub(crate) fn read(path: &Path, project: &Path) -> Result<Self, Failure> {
        // A container's user often has a home such as /root or /dev/null that it cannot look into.
        if path.parent().is_none_or(|folder| !folder.is_dir()) {
            return Ok(Self::default());
        }
        // The error quotes the file, where someone may have put a key.
        let config = dr_store::read_yaml::<Option<Self>>(path)
            .map_err(|error| Failure::bad_input(dr_text::redact_secrets(&error.to_string())))?;
        let config = config.flatten().unwrap_or_default();
        let powerful = [
            (
                config.agent_command.is_some(),
                "agent_command",
                "--agent-command",
            ),
            (config.acp_command.is_some(), "acp_command", "--acp-command"),
            (config.base_url.is_some(), "base_url", "--base-url"),
            (config.sandbox == Some(false), "sandbox", "--no-sandbox"),
            (config.writable.is_some(), "writable", "--writable"),
            (config.pass_env.is_some(), "pass_env", "--pass-env"),
        ];
        if let Some((_, key, flag)) = powerful.into_iter().find(|(is_set, ..)| *is_set)
            && is_inside(path, project)
        {
            return Err(Failure::bad_input(format!(
                "{} is inside the project, so it may not set {key}; \
                 remove that line and pass {flag}, or work in another folder",
                path.display()
            )));
        }
        Ok(config)
    }
}

/// Whether the project holds the file, or a link on the way to it.
fn is_inside(path: &Path, project: &Path) -> bool {
    let Ok(project) = project.canonicalize() else {
        return true;
    };
    let mut steps = path.ancestors().filter_map(|step| step.canonicalize().ok());
    steps.any(|step| step.starts_with(&project))
}

/// A value that is read as its flag would read it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Setting<T>(pub(crate) T);

trait FromFlag: Sized {
    fn from_flag(text: &str) -> Result<Self, String>;
}

#[derive(Debug)]
struct Version;

impl FromFlag for Version {
    fn from_flag(text: &str) -> Result<Self, String> {
        match text {
            "1" => Ok(Self),
            _ => Err("this program reads only version 1 of the file; update the program".into()),
        }
    }
}

impl FromFlag for RuntimeName {
    fn from_flag(text: &str) -> Result<Self, String> {
        parse_name(text)
    }
}

impl FromFlag for FormatName {
    fn from_flag(text: &str) -> Result<Self, String> {
        parse_name(text)
    }
}

impl FromFlag for Role {
    fn from_flag(text: &str) -> Result<Self, String> {
        text.parse().map_err(|error| format!("{error}"))
    }
}

impl FromFlag for String {
    fn from_flag(text: &str) -> Result<Self, String> {
        parse_model_name(text)
    }
}

impl FromFlag for f64 {
    fn from_flag(text: &str) -> Result<Self, String> {
        parse_cost(text)
    }
}

impl FromFlag for Duration {
    fn from_flag(text: &str) -> Result<Self, String> {
        parse_duration(text).map_err(|error| error.to_string())
    }
}

impl<'de, T: FromFlag> Deserialize<'de> for Setting<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Scalar(T::from_flag)).map(Self)
    }
}

/// Parses inside the visitor, where an error still gets its line.
struct Scalar<T>(fn(&str) -> Result<T, String>);

impl<T> Scalar<T> {
    fn parse<E: Error>(self, value: impl Display) -> Result<T, E> {
        self.0(&value.to_string()).map_err(E::custom)
    }
}

impl<T> Visitor<'_> for Scalar<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a word or a number")
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<T, E> {
        self.parse(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<T, E> {
        self.parse(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<T, E> {
        self.parse(value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<T, E> {
        self.parse(value)
    }
}

//! Values that flags, variables and the config file all read alike.

use std::fmt;
use std::str::FromStr;

use clap::ValueEnum;
use dr_api::ApiFormat;

/// A value of `--runtime`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum)]
#[non_exhaustive]
pub enum RuntimeName {
    /// The Claude Code program
    Claude,
    /// The Codex program
    Codex,
    /// The built-in agent, over the Anthropic API or an OpenAI-compatible one
    Api,
    /// Any program, given by --agent-command
    Command,
    /// The embedded model, which reads the documents in sources/ (dr-run only)
    Reader,
    /// The Gemini CLI program
    Gemini,
    /// The OpenCode program
    Opencode,
    /// Any agent that speaks the Agent Client Protocol, given by --acp-command
    Acp,
}

impl RuntimeName {
    /// The name as `--runtime` takes it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Api => "api",
            Self::Command => "command",
            Self::Reader => "reader",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
            Self::Acp => "acp",
        }
    }
}

impl fmt::Display for RuntimeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for RuntimeName {
    type Err = ParseRuntimeNameError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        parse_name(name).map_err(ParseRuntimeNameError)
    }
}

/// A name that is not a [`RuntimeName`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseRuntimeNameError(String);

/// A value of `--api-format`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum FormatName {
    Anthropic,
    Openai,
}

impl FormatName {
    pub(crate) fn format(self) -> ApiFormat {
        match self {
            Self::Anthropic => ApiFormat::Anthropic,
            Self::Openai => ApiFormat::OpenAi,
        }
    }

    pub(crate) fn key_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::Openai => "OPENAI_API_KEY",
        }
    }

    pub(crate) fn url_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_BASE_URL",
            Self::Openai => "OPENAI_BASE_URL",
        }
    }
}

pub(crate) fn parse_name<T: ValueEnum>(text: &str) -> Result<T, String> {
    <T as ValueEnum>::from_str(text.trim(), true).map_err(|_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<_> = values.map(|value| value.get_name().to_owned()).collect();
        format!("{text:?} is not one of {}", names.join(", "))
    })
}

pub(crate) fn parse_model_name(text: &str) -> Result<String, String> {
    match text.trim() {
        "" => Err("the model's name is empty".into()),
        model => Ok(model.to_owned()),
    }
}

pub(crate) fn parse_cost(text: &str) -> Result<f64, String> {
    let cost = text.trim_start_matches('$').parse::<f64>().ok();
    cost.filter(|cost| cost.is_finite() && *cost >= 0.0)
        .ok_or_else(|| "expected an amount of dollars, such as 2.50".into())
}

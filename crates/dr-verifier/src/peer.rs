//! The five steps that choose the peer reviewer.

use dr_agent::{Dispatcher, Role};
use dr_findings::{PeerMode, ProviderSource};
use dr_store::{parse_yaml, read_yaml};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::layout::{PLAIN_HOME, TASK_HOME};
use crate::settings::{Settings, SettingsFile};
use crate::{Options, Project, Provider, VerifyError};

const KEY: &str = "peer_review.provider";

/// The peer reviewer of a run.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PeerReview {
    /// A [`Provider`]'s name or, where the runtime's own model stands in, the runtime's.
    pub provider: String,
    /// How independent it is. `None` means that there is no peer review.
    pub mode: Option<PeerMode>,
    /// What chose it.
    pub source_layer: ProviderSource,
}

/// A provider that the user named, and where.
#[derive(Debug)]
pub(crate) struct Choice {
    provider: Provider,
    source: ProviderSource,
    place: String,
}

/// Steps 1 to 3: the flag, the project's config, the user's.
pub(crate) fn configured(
    project: &Project,
    options: &Options,
    settings: Settings<'_>,
) -> Result<Option<Choice>, VerifyError> {
    if let Some(provider) = options.peer_provider {
        let (source, place) = (ProviderSource::CliFlag, "--peer-provider".into());
        return Ok(Some(Choice {
            provider,
            source,
            place,
        }));
    }
    let other = if project.home == TASK_HOME {
        PLAIN_HOME
    } else {
        TASK_HOME
    };
    let paths = [project.home, other].map(|home| format!("{home}/config.yaml"));
    for SettingsFile { name, text } in settings.read(project, &paths)? {
        let config = parse_yaml(&text).map_err(|error| VerifyError::in_file(&name, error))?;
        if let Some(choice) = chosen_in(&config, name, ProviderSource::PerProjectConfig)? {
            return Ok(Some(choice));
        }
    }
    let Some(path) = &options.user_config else {
        return Ok(None);
    };
    let config = read_yaml(path)?.unwrap_or(Value::Null);
    chosen_in(
        &config,
        path.display().to_string(),
        ProviderSource::PerUserConfig,
    )
}

fn chosen_in(
    config: &Value,
    place: String,
    source: ProviderSource,
) -> Result<Option<Choice>, VerifyError> {
    let bad = |problem: String| VerifyError::in_file(&place, problem);
    let mut values = entries(config, KEY, "the file").map_err(bad)?;
    for section in entries(config, "peer_review", "the file").map_err(bad)? {
        values.extend(entries(section, "provider", "peer_review").map_err(bad)?);
    }
    let provider = match values.as_slice() {
        [] => return Ok(None),
        [Value::String(name)] => name.parse(),
        [other] => other.to_string().parse(),
        _ => return Err(bad(format!("{KEY} is set more than once; keep one"))),
    };
    let provider = provider.map_err(|error| bad(format!("{KEY}: {error}")))?;
    Ok(Some(Choice {
        provider,
        source,
        place,
    }))
}

/// The values of `key`, in any letter case and with `-` for `_`, that are not null.
fn entries<'a>(mapping: &'a Value, key: &str, name: &str) -> Result<Vec<&'a Value>, String> {
    match mapping {
        Value::Null => Ok(Vec::new()),
        Value::Object(mapping) => Ok(mapping
            .iter()
            .filter(|(given, value)| {
                given.replace('-', "_").eq_ignore_ascii_case(key) && !value.is_null()
            })
            .map(|(_, value)| value)
            .collect()),
        _ => Err(format!(
            "{name} is not a mapping; write `peer_review: {{provider: sonnet}}`"
        )),
    }
}

impl PeerReview {
    /// Holds the user's choice against the runtime, or takes steps 4 and 5.
    pub(crate) fn resolve(
        choice: Option<Choice>,
        dispatcher: &Dispatcher,
    ) -> Result<Self, VerifyError> {
        let runtime = dispatcher.runtime();
        let has_claude = runtime.capabilities().has_claude_models;
        let (provider, source_layer) = match with_model_flag(choice, dispatcher)? {
            Some(choice) if has_claude || choice.provider == Provider::None => {
                (choice.provider, choice.source)
            }
            Some(Choice {
                provider, place, ..
            }) => {
                let problem = format!(
                    "asks for {provider} as the peer reviewer, and the {} runtime has no \
                     Claude models; remove the setting, choose `none`, or use another --runtime",
                    runtime.name()
                );
                return Err(VerifyError::InvalidPeer {
                    setting: place,
                    problem,
                });
            }
            None if has_claude => (Provider::Sonnet, ProviderSource::FallbackSubagent),
            None => {
                return Ok(Self {
                    provider: runtime.name().to_owned(),
                    mode: Some(PeerMode::SameModelIsolated),
                    source_layer: ProviderSource::FallbackIsolated,
                });
            }
        };
        let mode = match provider {
            Provider::Sonnet | Provider::Haiku => Some(PeerMode::CrossClaudeFamily),
            Provider::Opus => Some(PeerMode::SameModelIsolated),
            Provider::None => None,
        };
        Ok(Self {
            provider: provider.to_string(),
            mode,
            source_layer,
        })
    }

    /// The model to ask for, unless that is the runtime's default.
    pub(crate) fn model(&self, dispatcher: &Dispatcher) -> Option<String> {
        match self.source_layer {
            ProviderSource::FallbackIsolated => {
                dispatcher.models().get(Role::Peer).map(str::to_owned)
            }
            _ => Some(self.provider.clone()),
        }
    }

    pub(crate) fn warning(&self) -> Option<String> {
        (self.source_layer == ProviderSource::FallbackIsolated).then(|| {
            format!(
                "the {} runtime has no Claude models, so the peer is the same model in an isolated \
                 context (experimental), and may share the author's blind spots",
                self.provider
            )
        })
    }
}

/// `--model peer=NAME` is another spelling of the flag, and meets the same list.
fn with_model_flag(
    choice: Option<Choice>,
    dispatcher: &Dispatcher,
) -> Result<Option<Choice>, VerifyError> {
    let Some(name) = dispatcher.models().named_for(Role::Peer) else {
        return Ok(choice);
    };
    let (source, place) = (ProviderSource::CliFlag, format!("--model peer={name}"));
    let refuse = |problem| VerifyError::InvalidPeer {
        setting: place.clone(),
        problem,
    };
    let provider = (name.parse()).map_err(|error| refuse(format!("is refused: {error}")))?;
    match choice {
        Some(flag) if flag.source == source && flag.provider != provider => Err(refuse(format!(
            "contradicts --peer-provider {}; give one",
            flag.provider
        ))),
        _ => Ok(Some(Choice {
            provider,
            source,
            place,
        })),
    }
}

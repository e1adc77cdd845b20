//! One request to the server, and its response or error in our own terms.

use std::collections::HashSet;
use std::error::Error;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use dr_agent::CallError;
use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatOptions, ChatRequest, ChatResponse, ChatRole, ContentPart, MessageContent,
    ReasoningEffort,
};
use genai::resolver::AuthData;
use genai::{ModelIden, ServiceTarget, webc};
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use crate::refusal::{Refusal, retry_after};
use crate::turn::{Outcome, Turn, Wire};
use crate::{ApiFormat, Endpoint};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const LISTING_TIMEOUT: Duration = Duration::from_secs(10);
/// Anthropic requires a limit, and advises streaming for replies much longer than this.
const ANTHROPIC_OUTPUT_TOKENS: u32 = 20_000;

#[derive(Debug)]
pub(crate) struct Client {
    endpoint: Endpoint,
    http: reqwest::Client,
    chat: genai::Client,
    /// The models for which the server has asked us to use the Responses API.
    moved: Mutex<HashSet<String>>,
}

impl Client {
    pub(crate) fn new(endpoint: &Endpoint) -> Result<Self, CallError> {
        if !endpoint.key().bytes().all(|byte| byte.is_ascii_graphic()) {
            let problem =
                "the API key holds a space or a character that is not ASCII; copy it again";
            return Err(CallError::Unusable(problem.into()));
        }
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("dr/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            // A redirect would carry the key to an address that the user never named.
            .redirect(reqwest::redirect::Policy::none());
        if endpoint.is_loopback() {
            builder = builder.no_proxy();
            if endpoint.url().scheme() == "http" {
                builder = builder.tls_certs_only([]);
            }
        }
        let unusable = |error: &dyn Error| {
            CallError::Unusable(format!(
                "could not set up an HTTP client: {}",
                root_cause(error)
            ))
        };
        let http = builder.build().map_err(|error| unusable(&error))?;
        let chat = genai::Client::builder().with_reqwest(http.clone()).build();
        Ok(Self {
            endpoint: endpoint.clone(),
            http,
            moved: Mutex::default(),
            chat: chat.map_err(|error| unusable(&error))?,
        })
    }

    /// OpenAI's newer models take tools only through the Responses API, which local servers may lack.
    pub(crate) async fn complete(
        &self,
        model: &str,
        request: &ChatRequest,
        max_output_tokens: Option<u32>,
    ) -> Result<Turn, CallError> {
        let mut wire = match self.endpoint.format() {
            ApiFormat::Anthropic => Wire::Messages,
            ApiFormat::OpenAi if self.endpoint.is_default() || self.moved().contains(model) => {
                Wire::Responses
            }
            ApiFormat::OpenAi => Wire::Chat,
        };
        let mut response = self
            .send(wire, model, request.clone(), max_output_tokens)
            .await;
        if wire == Wire::Chat && response.as_ref().is_err_and(asks_for_responses) {
            wire = Wire::Responses;
            self.moved().insert(model.to_owned());
            response = self
                .send(wire, model, request.clone(), max_output_tokens)
                .await;
        }
        match response {
            Ok(response) => {
                let mut content = response.content;
                if wire == Wire::Chat
                    && let Some(reasoning) = response.reasoning_content
                {
                    // Reasoning models expect it back beside their tool calls.
                    content.prepend(ContentPart::ReasoningContent(reasoning));
                }
                self.read(
                    wire,
                    &response.captured_raw_body.unwrap_or_default(),
                    Some(content),
                )
            }
            Err(genai::Error::ChatResponseGeneration { response_body, .. }) => {
                self.read(wire, &response_body, None)
            }
            Err(genai::Error::WebModelCall { webc_error, .. }) => {
                let outcome = self.failure(webc_error)?;
                Ok(Turn {
                    outcome,
                    tokens: None,
                })
            }
            Err(other) => Err(CallError::Crashed(
                self.endpoint.redact(dr_text::one_line(&other.to_string())),
            )),
        }
    }

    async fn send(
        &self,
        wire: Wire,
        model: &str,
        mut request: ChatRequest,
        max_output_tokens: Option<u32>,
    ) -> genai::Result<ChatResponse> {
        // genai reads options out of a name such as `qwen-max`, so the real name goes in the body.
        let mut options = ChatOptions::default()
            .with_capture_raw_body(true)
            .with_extra_body(json!({"model": model}));
        let plain_name = match ReasoningEffort::from_model_name(model) {
            (Some(_), _) => format!("{model}-"),
            (None, _) => model.to_owned(),
        };
        options.max_tokens = max_output_tokens;
        // Adds nothing to the request, and keeps genai from turning off OpenAI's automatic caching.
        options.cache_control = (wire != Wire::Messages).then_some(CacheControl::Ephemeral5m);
        let adapter = match wire {
            Wire::Messages => {
                options.max_tokens.get_or_insert(ANTHROPIC_OUTPUT_TOKENS);
                mark_for_caching(&mut request);
                AdapterKind::Anthropic
            }
            Wire::Chat => AdapterKind::OpenAI,
            Wire::Responses => {
                // Strict, the default there, makes every optional argument required.
                for tool in request.tools.iter_mut().flatten() {
                    tool.strict = Some(false);
                }
                AdapterKind::OpenAIResp
            }
        };
        let target = ServiceTarget {
            endpoint: genai::resolver::Endpoint::from_owned(self.endpoint.url().as_str()),
            auth: AuthData::from_single(self.endpoint.key()),
            model: ModelIden::new(adapter, plain_name),
        };
        self.chat.exec_chat(target, request, Some(&options)).await
    }

    fn moved(&self) -> MutexGuard<'_, HashSet<String>> {
        self.moved.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) async fn models(&self) -> Result<Vec<String>, CallError> {
        let mut url = self.endpoint.url().clone();
        url.set_path(&format!("{}models", url.path()));
        let request = self.http.get(url).timeout(LISTING_TIMEOUT);
        let request = match self.endpoint.format() {
            ApiFormat::Anthropic => request
                .header("x-api-key", self.endpoint.key())
                .header("anthropic-version", "2023-06-01"),
            ApiFormat::OpenAi => request.bearer_auth(self.endpoint.key()),
        };
        let response = request.send().await.map_err(|error| self.lost(&error))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = response.text().await.map_err(|error| self.lost(&error))?;
        if matches!(status.as_u16(), 404 | 405 | 501) {
            let server = &self.endpoint;
            return Err(CallError::Crashed(format!(
                "{server} has no list of models"
            )));
        }
        if !status.is_success() {
            self.refused(status.as_u16(), &body, &headers)?;
        }
        let body: Value = serde_json::from_str(&body).unwrap_or_default();
        // Ollama lists no models as null.
        let listed = body.get("data").ok_or_else(|| self.not_an_api())?;
        let listed = listed.as_array().into_iter().flatten();
        Ok(listed
            .filter_map(|model| Some(model["id"].as_str()?.to_owned()))
            .collect())
    }

    fn read(
        &self,
        wire: Wire,
        body: &Value,
        content: Option<MessageContent>,
    ) -> Result<Turn, CallError> {
        // A gateway that has already sent its status can report an error only in the body.
        if !body["error"].is_null() {
            let status = body["error"]["code"]
                .as_u64()
                .and_then(|code| code.try_into().ok());
            let outcome =
                self.refused(status.unwrap_or(500), &body.to_string(), &HeaderMap::new())?;
            return Ok(Turn {
                outcome,
                tokens: None,
            });
        }
        Turn::read(wire, body, content).ok_or_else(|| self.not_an_api())
    }

    fn failure(&self, error: webc::Error) -> Result<Outcome, CallError> {
        match error {
            webc::Error::ResponseFailedStatus {
                status,
                body,
                headers,
            } => self.refused(status.as_u16(), &body, &headers),
            webc::Error::Reqwest(error) => Err(self.lost(&error)),
            webc::Error::ResponseFailedInvalidJson { .. } => Err(CallError::rate_limited(format!(
                "the response from {} broke off",
                self.endpoint
            ))),
            _ => Err(self.not_an_api()),
        }
    }

    fn refused(&self, status: u16, body: &str, headers: &HeaderMap) -> Result<Outcome, CallError> {
        let refusal = Refusal {
            server: &self.endpoint.to_string(),
            status,
            body: &self.endpoint.redact(body.to_owned()),
            retry_after: retry_after(headers, jiff::Timestamp::now()),
        };
        refusal.meaning()
    }

    fn lost(&self, error: &reqwest::Error) -> CallError {
        let cause = root_cause(error);
        let message = format!("no answer from {}: {cause}", self.endpoint);
        if cause.contains("certificate") {
            CallError::Unusable(message)
        } else {
            CallError::rate_limited(message)
        }
    }

    fn not_an_api(&self) -> CallError {
        let format = match self.endpoint.format() {
            ApiFormat::Anthropic => "the Anthropic API",
            ApiFormat::OpenAi => "an OpenAI-compatible API",
        };
        CallError::Unusable(format!(
            "{} does not answer like {format}; check the base URL",
            self.endpoint
        ))
    }
}

fn asks_for_responses(error: &genai::Error) -> bool {
    matches!(error, genai::Error::WebModelCall {
        webc_error: webc::Error::ResponseFailedStatus { status, body, .. }, ..
    } if matches!(status.as_u16(), 400 | 404) && body.contains("v1/responses"))
}

/// Marks where this request ends and where the last one did. The server looks only a few blocks
/// back from a mark, so one mark would miss the cache after a turn with many tool calls.
fn mark_for_caching(request: &mut ChatRequest) {
    let ours = request
        .messages
        .iter_mut()
        .filter(|message| message.role != ChatRole::Assistant);
    for message in ours.rev().take(2) {
        message.options = Some(CacheControl::Ephemeral.into());
    }
}

fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

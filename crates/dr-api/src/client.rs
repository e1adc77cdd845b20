//! One request to the server, and its response or error in our own terms.

use std::collections::HashSet;
use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use dr_agent::CallError;
use dr_process::OUTPUT_LIMIT;
use dr_text::Redactor;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::{Value, json};

use crate::message::Request;
use crate::refusal::{Refusal, retry_after, servers_words};
use crate::turn::{Outcome, Turn};
use crate::wire::Wire;
use crate::{ApiFormat, Endpoint};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const LISTING_TIMEOUT: Duration = Duration::from_secs(10);

/// What the server sent.
struct Response {
    status: StatusCode,
    headers: HeaderMap,
    body: String,
}

impl Response {
    /// OpenAI names the other route. Azure and some gateways only turn this one down.
    fn asks_for_responses(&self) -> bool {
        let body = servers_words(&self.body);
        let signs = [
            "/responses",
            "responses api",
            "operationnotsupported",
            "operation is unsupported",
            "unsupported_api_for_model",
        ];
        matches!(self.status.as_u16(), 400 | 404) && signs.iter().any(|sign| body.contains(sign))
    }

    fn claims_to_be_json(&self) -> bool {
        let kind = self.headers.get(CONTENT_TYPE);
        kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"))
    }
}

#[derive(Debug)]
pub(crate) struct Client {
    endpoint: Endpoint,
    http: reqwest::Client,
    /// The models for which the server has asked us to use the Responses API.
    moved: Mutex<HashSet<String>>,
    has_parsed_a_call: AtomicBool,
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
        Ok(Self {
            endpoint: endpoint.clone(),
            http,
            moved: Mutex::default(),
            has_parsed_a_call: AtomicBool::new(false),
        })
    }

    /// OpenAI's newer models take tools only through the Responses API, which local servers may lack.
    pub(crate) async fn complete(&self, request: &Request<'_>) -> Result<Turn, CallError> {
        let mut wire = match self.endpoint.format() {
            ApiFormat::Anthropic => Wire::Messages,
            _ if self.endpoint.is_default()
                || self.endpoint.names_responses()
                || self.moved().contains(request.model) =>
            {
                Wire::Responses
            }
            ApiFormat::OpenAi => Wire::Chat,
        };
        let mut response = self.post(wire, request).await?;
        if wire == Wire::Chat && response.asks_for_responses() {
            wire = Wire::Responses;
            self.moved().insert(request.model.to_owned());
            response = self.post(wire, request).await?;
        }
        if !response.status.is_success() {
            return self.refused(response.status.as_u16(), &response, wire == Wire::Chat);
        }
        let body: Value = serde_json::from_str(&response.body).map_err(|_| {
            if response.claims_to_be_json() {
                CallError::overloaded(
                    format!("the response from {} broke off", self.endpoint),
                    None,
                )
            } else {
                self.not_an_api()
            }
        })?;
        // A gateway that has already sent its status can report an error only in the body.
        let errors = [&body["error"], &body["choices"][0]["error"]];
        if let Some(error) = errors.into_iter().find(|error| !error.is_null()) {
            let status = error["code"].as_u64().and_then(|code| code.try_into().ok());
            // What the model said before the error must not decide what it means.
            response.body = json!({"error": error}).to_string();
            return self.refused(status.unwrap_or(500), &response, false);
        }
        let turn = Turn::read(wire, &body).ok_or_else(|| self.not_an_api())?;
        if matches!(&turn.outcome, Outcome::Whole(message) if !message.calls.is_empty()) {
            self.has_parsed_a_call.store(true, Ordering::Relaxed);
        }
        Ok(turn)
    }

    /// Whether the server has shown that it can pass on a tool call.
    pub(crate) fn has_parsed_a_call(&self) -> bool {
        self.has_parsed_a_call.load(Ordering::Relaxed)
    }

    pub(crate) async fn models(&self) -> Result<Vec<String>, CallError> {
        let request = self.request(Method::GET, "models").timeout(LISTING_TIMEOUT);
        let response = self.send(request).await?;
        if matches!(response.status.as_u16(), 404 | 405 | 501) {
            let server = &self.endpoint;
            return Err(CallError::Crashed(format!(
                "{server} has no list of models"
            )));
        }
        if !response.status.is_success() {
            self.refused(response.status.as_u16(), &response, false)?;
        }
        let body: Value = serde_json::from_str(&response.body).unwrap_or_default();
        // Ollama lists no models as null.
        let listed = body.get("data").ok_or_else(|| self.not_an_api())?;
        let listed = listed.as_array().into_iter().flatten();
        Ok(listed
            .filter_map(|model| Some(model["id"].as_str()?.to_owned()))
            .collect())
    }

    fn moved(&self) -> MutexGuard<'_, HashSet<String>> {
        self.moved.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn post(&self, wire: Wire, request: &Request<'_>) -> Result<Response, CallError> {
        let body = wire.body(request).to_string();
        let post = self.request(Method::POST, wire.route());
        self.send(post.header(CONTENT_TYPE, "application/json").body(body))
            .await
    }

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let mut url = self.endpoint.url().clone();
        url.set_path(&format!("{}{route}", url.path()));
        let request = self.http.request(method, url);
        match self.endpoint.format() {
            ApiFormat::Anthropic => request
                .header("x-api-key", self.endpoint.key())
                .header("anthropic-version", "2023-06-01"),
            ApiFormat::OpenAi => request.bearer_auth(self.endpoint.key()),
        }
    }

    /// Reads no more than [`OUTPUT_LIMIT`]. An error that goes on for longer still has its status.
    async fn send(&self, request: RequestBuilder) -> Result<Response, CallError> {
        let mut response = request.send().await.map_err(|error| self.lost(&error))?;
        let (status, mut body) = (response.status(), Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(|error| self.lost(&error))? {
            if body.len() + chunk.len() <= OUTPUT_LIMIT {
                body.extend_from_slice(&chunk);
            } else if status.is_success() {
                let (server, limit) = (&self.endpoint, OUTPUT_LIMIT >> 20);
                return Err(CallError::Crashed(format!(
                    "the response from {server} is over the limit of {limit} MiB"
                )));
            } else {
                break;
            }
        }
        Ok(Response {
            status,
            headers: std::mem::take(response.headers_mut()),
            body: String::from_utf8_lossy(&body).into_owned(),
        })
    }

    fn refused(&self, status: u16, response: &Response, is_chat: bool) -> Result<Turn, CallError> {
        let refusal = Refusal {
            server: &self.endpoint.to_string(),
            status,
            body: &self
                .endpoint
                .hiding_key(Redactor::new())
                .redact(&response.body),
            is_chat,
            retry_after: retry_after(&response.headers, jiff::Timestamp::now()),
        };
        let (outcome, tokens) = (refusal.meaning()?, None);
        Ok(Turn { outcome, tokens })
    }

    fn lost(&self, error: &reqwest::Error) -> CallError {
        let cause = root_cause(error);
        let message = format!("no answer from {}: {cause}", self.endpoint);
        if cause.contains("certificate") {
            CallError::Unusable(message)
        } else {
            CallError::overloaded(message, None)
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

fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
